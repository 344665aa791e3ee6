#include "rigl/surface.glsl"

out vec4 color;

void main() {
    color = rigl_encode(vec4(0.04 * rigl_base_color().rgb, 1.0));
}
