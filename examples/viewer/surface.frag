// The base colour or the normals, with no light.
#include "rigl/surface.glsl"

out vec4 color;

void main() {
    color = rigl_encode(rigl_base_color());
#if SHOWS_NORMALS
    color.rgb = 0.5 + 0.5 * rigl_normal();
#endif
}
