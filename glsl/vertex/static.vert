// Vertices that are already in model space: unrigged, or deformed beforehand.
#include "place.glsl"

void main() {
#ifdef RIGL_CACHED
    rigl_place(rigl_stored_vertex(), rigl_in_previous);
#else
    rigl_place(rigl_stored_vertex(), rigl_in_position);
#endif
}
