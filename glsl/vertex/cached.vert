// Vertices that were deformed beforehand, and are fetched from the skin cache.
#include "place.glsl"
#include "cache_buffer.glsl"

void main() {
    rigl_place(rigl_cached_vertex(), rigl_cached_vector(RIGL_CACHED_PREVIOUS));
}
