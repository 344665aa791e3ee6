// Vertices that are deformed as they are drawn.
#include "place.glsl"
#include "table.glsl"
#include "rigl/bones.glsl"
#include "deform.glsl"

void main() {
    RiglVertex vertex = rigl_deform(0);
    rigl_place(vertex, RIGL_AGES > 1 ? rigl_deform(1).position : vertex.position);
}
