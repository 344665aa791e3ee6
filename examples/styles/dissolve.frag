// Burns away as the first of the instance's user data goes from 0 to 1. The shadow pass runs it too.
#include "rigl/identity.glsl"
#include "rigl/lighting.glsl"

uniform vec3 ember;
out vec4 color;

void main() {
    RiglSurface surface = rigl_surface();
    vec3 place = 14.0 * rigl_rest_position();
    float fuel = 0.5 + dot(sin(place), cos(1.3 * place.yzx)) / 4.0 - rigl_user_data().x;
    if (fuel < 0.0) {
        discard;
    }
    surface.emissive += ember * (1.0 - smoothstep(0.0, 0.07, fuel));
    color = rigl_encode(vec4(rigl_tone_map(rigl_light(surface)), 1.0));
}
