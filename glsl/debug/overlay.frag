// False colour by batch or by level of detail.
#include "surface.glsl"

uniform ivec4 rigl_addressing[2];
layout(location = 0) out vec4 rigl_color;

void main() {
    int label = rigl_addressing[1].w >> RIGL_LABEL_SHIFT & 0xffff;
    vec3 hue = 0.5 + 0.45 * cos(6.2831853 * (0.382 * float(label) + vec3(0.67, 0.0, 0.33)));
    rigl_color = rigl_encode(vec4(hue * hue * (0.4 + 0.6 * max(dot(rigl_geometry_normal(), rigl_to_eye()), 0.0)), 1.0));
}
