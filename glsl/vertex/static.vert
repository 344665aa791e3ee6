// Vertices that are already in model space: unrigged, or deformed beforehand.
#include "place.glsl"

void main() {
#ifdef RIGL_CACHED
    vec3 previous_position = rigl_in_previous;
#else
    vec3 previous_position = rigl_in_position;
#endif
    rigl_place(rigl_stored_vertex(), previous_position);
}
