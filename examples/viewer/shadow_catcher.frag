// A floor that shows nothing but the shadow on it.
#include "rigl/lighting.glsl"

const float DARKNESS = 0.45;

out vec4 color;

void main() {
    color = vec4(0.0, 0.0, 0.0, DARKNESS * (1.0 - rigl_sun_shadow()));
}
