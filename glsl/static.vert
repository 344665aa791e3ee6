// Vertices that are already in model space: unrigged, or deformed beforehand.
#include "place.glsl"

void main() {
    rigl_place(rigl_stored_vertex());
}
