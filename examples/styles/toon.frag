// Two flat tones, parted where the sun ends.
#include "rigl/lighting.glsl"

out vec4 color;

void main() {
    float sunlight = dot(rigl_normal(), rigl_to_sun()) * rigl_sun_shadow();
    vec3 tone = mix(vec3(0.45, 0.4, 0.6), vec3(1.0), smoothstep(0.15, 0.2, sunlight));
    color = rigl_encode(vec4(rigl_base_color().rgb * tone, 1.0));
}
