// Glows where the surface turns away from the eye.
#include "rigl/surface.glsl"

out vec4 color;

void main() {
    float rim = 1.0 - abs(dot(rigl_normal(), rigl_to_eye()));
    color = rigl_encode(vec4(0.1, 0.7, 1.0, 0.2 + 0.8 * rim * rim));
}
