#version 430 core
// Deforms many batches of many instances into the skin cache. `Job` is in src/render/compute.rs.
#include "vertex.glsl"
#include "rigl/stream.glsl"

layout(local_size_x = 64) in;

struct RiglJob {
    int first_group, vertex_count, source, target;
    int record, palette, record_size, palette_size;
    int first_bone, morph_weights, morph_stride, unused;
};

layout(std430, binding = 0) readonly buffer Jobs { RiglJob rigl_jobs[]; };
layout(std430, binding = 1) readonly buffer Pool { uvec4 rigl_pool[]; };
layout(std430, binding = 2) writeonly buffer Cache { float rigl_cache[]; };

// What deform.glsl reads from attributes and uniforms in a vertex shader.
RiglJob rigl_job;
int rigl_source;
#define RIGL_RECORD rigl_job.record
#define RIGL_PALETTE rigl_job.palette
#define RIGL_RECORD_SIZE rigl_job.record_size
#define RIGL_PALETTE_SIZE rigl_job.palette_size
#define RIGL_FIRST_BONE rigl_job.first_bone
#define RIGL_MORPH_WEIGHTS rigl_job.morph_weights
#define RIGL_MORPH_STRIDE rigl_job.morph_stride
#define rigl_in_bones rigl_pool[rigl_source + 3]
#define rigl_in_morphs rigl_pool[rigl_source + 3].zw

uvec4 rigl_table(int texel) {
    return rigl_pool[rigl_job.source + 4 * rigl_job.vertex_count + texel];
}

RiglVertex rigl_stored_vertex() {
    return RiglVertex(
        uintBitsToFloat(rigl_pool[rigl_source].xyz),
        uintBitsToFloat(rigl_pool[rigl_source + 1].xyz),
        uintBitsToFloat(rigl_pool[rigl_source + 2]));
}

#include "bones_stream.glsl"
#include "deform.glsl"

void main() {
    int group = int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x);
    int low = 0, high = rigl_jobs.length();
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (rigl_jobs[middle].first_group <= group) low = middle; else high = middle;
    }
    rigl_job = rigl_jobs[low];
    int index = (group - rigl_job.first_group) * 64 + int(gl_LocalInvocationID.x);
    if (index >= rigl_job.vertex_count) return;

    rigl_source = rigl_job.source + 4 * index;
    RiglVertex vertex = rigl_deform(0);
    vec3 previous = RIGL_AGES > 1 ? rigl_deform(1).position : vertex.position;
    int first = 13 * (rigl_job.target + index);
    for (int axis = 0; axis < 3; axis++) {
        rigl_cache[first + axis] = vertex.position[axis];
        rigl_cache[first + 3 + axis] = vertex.normal[axis];
        rigl_cache[first + 6 + axis] = vertex.tangent[axis];
        rigl_cache[first + 10 + axis] = previous[axis];
    }
    rigl_cache[first + 9] = vertex.tangent.w;
}
