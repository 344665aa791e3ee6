// A chequered floor.
#include "gbuffer.glsl"

const vec3 DARK_SQUARE = vec3(0.42, 0.45, 0.38);
const vec3 LIGHT_SQUARE = vec3(0.5, 0.53, 0.45);
const vec3 UP = vec3(0.0, 1.0, 0.0);

in vec3 position;

void main() {
    float checker = mod(floor(position.x) + floor(position.z), 2.0);
    vec3 albedo = mix(DARK_SQUARE, LIGHT_SQUARE, checker);
    write_gbuffer(albedo, UP, position);
}
