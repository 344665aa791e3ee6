// Vertices that are deformed as they are drawn.
#include "place.glsl"
#include "table.glsl"
#include "rigl/bones.glsl"
#include "deform.glsl"

void main() {
    rigl_place(rigl_deform(0));
}
