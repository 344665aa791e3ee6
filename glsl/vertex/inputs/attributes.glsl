// The inputs of a vertex shader. The locations are those of `Attribute` in Rust.
#include "vertex.glsl"

layout(location = 0) in vec3 rigl_in_position;
layout(location = 1) in vec3 rigl_in_normal;
layout(location = 2) in vec4 rigl_in_tangent;
layout(location = 3) in vec2 rigl_in_uv0;
layout(location = 4) in vec2 rigl_in_uv1;
layout(location = 5) in vec4 rigl_in_color;
layout(location = 6) in uvec4 rigl_in_bones;
layout(location = 7) in vec4 rigl_in_weights;
layout(location = 8) in uvec2 rigl_in_morphs;
layout(location = 9) in uvec4 rigl_in_instance;
layout(location = 10) in vec3 rigl_in_previous;
layout(location = 11) in uint rigl_in_array_index;
layout(location = 12) in vec4 rigl_in_host0;
layout(location = 13) in vec4 rigl_in_host1;
layout(location = 14) in vec4 rigl_in_host2;
layout(location = 15) in vec4 rigl_in_host3;

// The texels of the stream at which this instance's record and its palette begin.
#define RIGL_RECORD int(rigl_in_instance.x)
#define RIGL_PALETTE int(rigl_in_instance.y)

// Where its vertices begin in the skin cache.
#define RIGL_FIRST_CACHED_VERTEX int(rigl_in_instance.z)
// What is not cached has a proxy's paint there, or the shift of a garment's own bones.
#define RIGL_PAINT int(rigl_in_instance.z)
#define RIGL_OUTFIT_SHIFT int(rigl_in_instance.z)

// `Addressing` in Rust.
uniform ivec4 rigl_addressing[3];

#define RIGL_FIRST_BONE rigl_addressing[0].x
#define RIGL_MORPH_WEIGHTS rigl_addressing[0].y
#define RIGL_MORPH_STRIDE rigl_addressing[0].z
#define RIGL_TABLE_SHIFT rigl_addressing[0].w
#define RIGL_RECORD_SIZE rigl_addressing[1].x
#define RIGL_PALETTE_SIZE rigl_addressing[1].y
#define RIGL_SLOTS rigl_addressing[1].z
#define RIGL_BODY_BONE_COUNT rigl_addressing[1].z
#define RIGL_FLASH_TEXEL rigl_addressing[2].x
#define RIGL_MATERIAL_COLOR_TEXEL rigl_addressing[2].y
#define RIGL_FIRST_MATERIAL rigl_addressing[2].z
#define RIGL_MATERIAL_COUNT rigl_addressing[2].w

// A draw from the skin cache has no bones, and says in their place where the batch begins in its model.
#define RIGL_FIRST_BATCH_VERTEX RIGL_FIRST_BONE

// A batch stores its directions in 0 to 1, and the skin cache stores them as they are. A draw from the cache has no
// weights, and gets the batch's own position in their place.
#ifdef RIGL_CACHED
#define RIGL_DECODE_DIRECTION(stored) (stored)
#define RIGL_STORED_POSITION rigl_in_weights.xyz
#else
#define RIGL_STORED_POSITION rigl_in_position
#define RIGL_DECODE_DIRECTION(stored) ((stored) * 2.0 - 1.0)
#endif

// A vertex with the normal and the tangent that stand in where a batch has none.
RiglVertex rigl_plain_vertex(vec3 position) {
    return RiglVertex(position, vec3(0.0, 0.0, 1.0), vec4(1.0, 0.0, 0.0, 1.0));
}

// The vertex as its attributes give it. An attribute that the batch lacks is never read: its value would
// be whatever the host left.
RiglVertex rigl_stored_vertex() {
    RiglVertex vertex = rigl_plain_vertex(rigl_in_position);
#ifdef RIGL_HAS_NORMAL
    vertex.normal = RIGL_DECODE_DIRECTION(rigl_in_normal);
#endif
#ifdef RIGL_HAS_TANGENT
    vertex.tangent = RIGL_DECODE_DIRECTION(rigl_in_tangent);
#endif
    return vertex;
}
