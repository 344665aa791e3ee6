#include "gbuffer.glsl"
in vec3 position;

void main() {
    float checker = mod(floor(position.x) + floor(position.z), 2.0);
    write_gbuffer(mix(vec3(0.42, 0.45, 0.38), vec3(0.5, 0.53, 0.45), checker), vec3(0.0, 1.0, 0.0), position);
}
