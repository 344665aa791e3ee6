// False colour by batch or by level of detail.
#include "surface.glsl"

// `Addressing` in Rust. RIGL_LABEL_SHIFT picks one of the label's two 16-bit halves.
uniform ivec4 rigl_addressing[3];
#define RIGL_LABEL rigl_addressing[1].w

// The golden angle in turns, which keeps the hues of nearby labels far apart.
const float RIGL_HUE_STEP = 0.382;

layout(location = 0) out vec4 rigl_color;

vec3 rigl_label_color(int label) {
    vec3 turns = RIGL_HUE_STEP * float(label) + vec3(0.67, 0.0, 0.33);
    vec3 hue = 0.5 + 0.45 * cos(RIGL_TAU * turns);
    return hue * hue;
}

void main() {
    int label = (RIGL_LABEL >> RIGL_LABEL_SHIFT) & 0xffff;

    // A light at the eye shows the shape.
    float facing = max(dot(rigl_geometry_normal(), rigl_to_eye()), 0.0);
    float brightness = 0.4 + 0.6 * facing;
    rigl_color = rigl_encode(vec4(rigl_label_color(label) * brightness, 1.0));
}
