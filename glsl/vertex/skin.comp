#version 430 core
// Deforms many batches of many instances into the skin cache, one vertex in each invocation.
#include "vertex.glsl"
#include "rigl/stream.glsl"

// `GROUP_SIZE` in Rust. It is a macro because GLSL 4.30 allows only a literal in a layout.
#define RIGL_GROUP_SIZE 64

layout(local_size_x = RIGL_GROUP_SIZE) in;

// One batch of one instance: `Job` in Rust. Jobs are sorted by their first work group.
struct RiglJob {
    int first_group;
    int vertex_count;
    // The batch's first texel in the pool.
    int source;
    // The batch's first vertex in the cache.
    int target;

    // What a vertex shader gets from its instance attribute and from `Addressing`.
    int record;
    int palette;
    int record_size;
    int palette_size;
    int first_bone;
    int morph_weights;
    int morph_stride;

    int padding;
};

layout(std430, binding = 0) readonly buffer Jobs {
    RiglJob rigl_jobs[];
};

// The vertices of each batch, followed by its table.
layout(std430, binding = 1) readonly buffer Pool {
    uvec4 rigl_pool[];
};

layout(std430, binding = 2) writeonly buffer Cache {
    float rigl_cache[];
};

// The texels of a vertex in the pool. The last holds two slices of the table: the influences in `xy`,
// and the morph offsets in `zw`.
const int RIGL_POOL_POSITION = 0;
const int RIGL_POOL_NORMAL = 1;
const int RIGL_POOL_TANGENT = 2;
const int RIGL_POOL_SLICES = 3;
const int RIGL_POOL_VERTEX_TEXELS = 4;

// The floats of a vertex in the cache: `CachedVertex` in Rust.
const int RIGL_CACHE_POSITION = 0;
const int RIGL_CACHE_NORMAL = 3;
const int RIGL_CACHE_TANGENT = 6;
const int RIGL_CACHE_TANGENT_SIGN = 9;
const int RIGL_CACHE_PREVIOUS = 10;
const int RIGL_CACHE_VERTEX_FLOATS = 13;

// This invocation's job, and the first texel of its vertex in the pool.
RiglJob rigl_job;
int rigl_vertex_texel;

// What deform.glsl reads from attributes and uniforms in a vertex shader.
#define RIGL_RECORD rigl_job.record
#define RIGL_PALETTE rigl_job.palette
#define RIGL_RECORD_SIZE rigl_job.record_size
#define RIGL_PALETTE_SIZE rigl_job.palette_size
#define RIGL_FIRST_BONE rigl_job.first_bone
#define RIGL_MORPH_WEIGHTS rigl_job.morph_weights
#define RIGL_MORPH_STRIDE rigl_job.morph_stride
#define rigl_in_bones rigl_pool[rigl_vertex_texel + RIGL_POOL_SLICES]
#define rigl_in_morphs rigl_pool[rigl_vertex_texel + RIGL_POOL_SLICES].zw

uvec4 rigl_table(int texel) {
    int table_start = rigl_job.source + RIGL_POOL_VERTEX_TEXELS * rigl_job.vertex_count;
    return rigl_pool[table_start + texel];
}

ivec2 rigl_table_slice(uvec2 stored) {
    return ivec2(stored);
}

RiglVertex rigl_stored_vertex() {
    vec3 position = uintBitsToFloat(rigl_pool[rigl_vertex_texel + RIGL_POOL_POSITION].xyz);
    vec3 normal = uintBitsToFloat(rigl_pool[rigl_vertex_texel + RIGL_POOL_NORMAL].xyz);
    vec4 tangent = uintBitsToFloat(rigl_pool[rigl_vertex_texel + RIGL_POOL_TANGENT]);
    return RiglVertex(position, normal, tangent);
}

#include "bones_stream.glsl"
#include "deform.glsl"

// The last job that begins at or before a work group, by binary search.
RiglJob rigl_find_job(int group) {
    int low = 0;
    int high = rigl_jobs.length();
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (rigl_jobs[middle].first_group <= group) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return rigl_jobs[low];
}

void rigl_write_cache(int cache_index, RiglVertex vertex, vec3 previous_position) {
    int first = RIGL_CACHE_VERTEX_FLOATS * cache_index;
    for (int axis = 0; axis < 3; axis++) {
        rigl_cache[first + RIGL_CACHE_POSITION + axis] = vertex.position[axis];
        rigl_cache[first + RIGL_CACHE_NORMAL + axis] = vertex.normal[axis];
        rigl_cache[first + RIGL_CACHE_TANGENT + axis] = vertex.tangent[axis];
        rigl_cache[first + RIGL_CACHE_PREVIOUS + axis] = previous_position[axis];
    }
    rigl_cache[first + RIGL_CACHE_TANGENT_SIGN] = vertex.tangent.w;
}

void main() {
    int group = int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x);
    rigl_job = rigl_find_job(group);

    int index = (group - rigl_job.first_group) * RIGL_GROUP_SIZE + int(gl_LocalInvocationID.x);
    if (index >= rigl_job.vertex_count) {
        return;
    }
    rigl_vertex_texel = rigl_job.source + RIGL_POOL_VERTEX_TEXELS * index;

    RiglVertex vertex = rigl_deform(RIGL_THIS_FRAME);
    rigl_write_cache(rigl_job.target + index, vertex, rigl_previous_position(vertex));
}
