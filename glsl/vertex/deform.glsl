// Blend shapes, then bones, then any effect: the one deformation that every pass and read-back shares.
// The including file supplies the inputs, rigl_fetch, rigl_table and rigl_bone.
#include "vertex.glsl"
#ifdef RIGL_EFFECT
#include "effect.glsl"
#endif

void rigl_morph(inout RiglVertex vertex, int record) {
#ifdef RIGL_MORPHS
    for (int texel = int(rigl_in_morphs.x); texel < int(rigl_in_morphs.y); texel += RIGL_MORPH_STRIDE) {
        uvec4 offset = rigl_table(texel);
        float weight = rigl_fetch(record + RIGL_MORPH_WEIGHTS + int(offset.w >> 2))[offset.w & 3u];
        vertex.position += weight * uintBitsToFloat(offset.xyz);
        if (RIGL_MORPH_STRIDE > 1) vertex.normal += weight * uintBitsToFloat(rigl_table(texel + 1).xyz);
        if (RIGL_MORPH_STRIDE > 2) vertex.tangent.xyz += weight * uintBitsToFloat(rigl_table(texel + 2).xyz);
    }
#endif
}

#if RIGL_INFLUENCES > 0
// Three weights are stored, with their number in `w`; the heaviest is what remains.
RiglVertex rigl_skin_packed(RiglVertex vertex, int age) {
    ivec4 bones = ivec4(rigl_in_bones);
    mat3x4 skin = rigl_bone(bones.x, age);
#if RIGL_INFLUENCES > 1
    vec4 weights = rigl_in_weights;
    skin = skin * (1.0 - weights.x - weights.y - weights.z) + rigl_bone(bones.y, age) * weights.x;
#endif
#if RIGL_INFLUENCES > 2
    if (weights.w > 0.5) skin += rigl_bone(bones.z, age) * weights.y;
#endif
#if RIGL_INFLUENCES > 3
    if (weights.w > 0.9) skin += rigl_bone(bones.w, age) * weights.z;
#endif
    return rigl_transform(vertex, skin, rigl_linear(skin));
}

#endif

// The vertex's slice of the table holds each bone with its weight, and for accurate normals a second
// texel with the weight's gradient: see src/mesh/gradients.rs.
RiglVertex rigl_skin_listed(RiglVertex vertex, int age) {
    mat3x4 skin = mat3x4(rigl_in_bones.x == rigl_in_bones.y ? 1.0 : 0.0);
    mat3 sliding = mat3(0.0);
    vec3 slopes = vec3(0.0);
    for (int texel = int(rigl_in_bones.x); texel < int(rigl_in_bones.y); texel++) {
        uvec4 influence = rigl_table(texel);
        mat3x4 bone = rigl_bone(int(influence.x), age);
        skin += bone * uintBitsToFloat(influence.y);
#ifdef RIGL_ACCURATE
        vec3 slope = uintBitsToFloat(rigl_table(++texel).xyz);
        sliding += outerProduct(vec4(vertex.position, 1.0) * bone, slope);
        slopes += slope;
#endif
    }
    // The slopes sum to zero but for rounding, which must not tilt the rest pose.
    sliding -= outerProduct(vec4(vertex.position, 1.0) * skin, slopes);
    return rigl_transform(vertex, skin, rigl_linear(skin) + sliding);
}

// The vertex in model space. `age` is 1 for the previous frame.
RiglVertex rigl_deform(int age) {
    RiglVertex vertex = rigl_stored_vertex();
    int record = RIGL_RECORD + age * RIGL_RECORD_SIZE;
    rigl_morph(vertex, record);
#if defined(RIGL_LISTED)
    vertex = rigl_skin_listed(vertex, age);
#elif RIGL_INFLUENCES > 0
    vertex = rigl_skin_packed(vertex, age);
#else
    vertex = rigl_transform(vertex, mat3x4(1.0), mat3(1.0));
#endif
#ifdef RIGL_EFFECT
    vertex = rigl_apply_effect(vertex, record + 5);
#endif
    return vertex;
}
