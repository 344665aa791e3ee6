// The skin cache as a buffer texture of floats, from which all instances of a batch are drawn in one call.
#include "attributes.glsl"

uniform samplerBuffer rigl_skin_cache;

// The floats of `CachedVertex` in Rust.
const int RIGL_CACHED_POSITION = 0;
const int RIGL_CACHED_NORMAL = 3;
const int RIGL_CACHED_TANGENT = 6;
const int RIGL_CACHED_PREVIOUS = 10;
const int RIGL_CACHED_FLOATS = 13;

float rigl_cached_float(int field) {
    int vertex = RIGL_FIRST_CACHED_VERTEX + RIGL_FIRST_BATCH_VERTEX + gl_VertexID;
    return texelFetch(rigl_skin_cache, RIGL_CACHED_FLOATS * vertex + field).x;
}

vec3 rigl_cached_vector(int field) {
    return vec3(rigl_cached_float(field), rigl_cached_float(field + 1), rigl_cached_float(field + 2));
}

RiglVertex rigl_cached_vertex() {
    RiglVertex vertex = rigl_plain_vertex(rigl_cached_vector(RIGL_CACHED_POSITION));
#ifdef RIGL_HAS_NORMAL
    vertex.normal = rigl_cached_vector(RIGL_CACHED_NORMAL);
#endif
#ifdef RIGL_HAS_TANGENT
    float handedness = rigl_cached_float(RIGL_CACHED_TANGENT + 3);
    vertex.tangent = vec4(rigl_cached_vector(RIGL_CACHED_TANGENT), handedness);
#endif
    return vertex;
}
