// The engine's shading for rigl's characters.
#include "rigl/surface.glsl"
#include "gbuffer.glsl"

void main() {
    vec3 normal = rigl_normal();
    write_gbuffer(rigl_base_color().rgb, normal, rigl_position());
}
