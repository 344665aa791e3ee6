// Vertices that are deformed as they are drawn.
#include "place.glsl"
#include "table.glsl"
#include "rigl/bones.glsl"
#include "deform.glsl"

void main() {
    RiglVertex vertex = rigl_deform(RIGL_THIS_FRAME);
    rigl_place(vertex, rigl_previous_position(vertex));
}
