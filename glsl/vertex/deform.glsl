// Blend shapes, then bones, then any effect: the one deformation that every pass and read-back shares.
// The including file supplies the inputs, `rigl_fetch`, `rigl_table`, `rigl_table_slice` and `rigl_bone`.
#include "record.glsl"
#include "vertex.glsl"
#ifdef RIGL_DUAL
#include "dual_skin.glsl"
#endif
#ifdef RIGL_EFFECT
#include "effect.glsl"
#endif

// A morph offset's first texel moves the position, and has the morph's index in `w`. These texels
// follow, as far as RIGL_MORPH_STRIDE reaches.
const int RIGL_MORPH_NORMAL_TEXEL = 1;
const int RIGL_MORPH_TANGENT_TEXEL = 2;

vec3 rigl_table_vector(int texel) {
    return uintBitsToFloat(rigl_table(texel).xyz);
}

// A record holds four morph weights in each texel.
float rigl_morph_weight(int record, uint morph) {
    vec4 weights = rigl_fetch(record + RIGL_MORPH_WEIGHTS + int(morph >> 2));
    return weights[morph & 3u];
}

// The vertex's slice of the table holds an offset for each blend shape that moves it.
void rigl_morph(inout RiglVertex vertex, int record) {
#ifdef RIGL_MORPHS
    ivec2 slice = RIGL_MORPH_STRIDE > 0 ? rigl_table_slice(rigl_in_morphs) : ivec2(0);
    for (int texel = slice.x; texel < slice.y; texel += RIGL_MORPH_STRIDE) {
        uvec4 offset = rigl_table(texel);
        float weight = rigl_morph_weight(record, offset.w);
        if (weight == 0.0) {
            continue;
        }

        vertex.position += weight * uintBitsToFloat(offset.xyz);
        if (RIGL_MORPH_STRIDE > RIGL_MORPH_NORMAL_TEXEL) {
            vertex.normal += weight * rigl_table_vector(texel + RIGL_MORPH_NORMAL_TEXEL);
        }
        if (RIGL_MORPH_STRIDE > RIGL_MORPH_TANGENT_TEXEL) {
            vertex.tangent.xyz += weight * rigl_table_vector(texel + RIGL_MORPH_TANGENT_TEXEL);
        }
    }
#endif
}

#if RIGL_INFLUENCES > 0
// Up to four bones, from the attributes. The three lighter weights are stored, and `w` is their number
// divided by 3. The heaviest weight is what remains.
RiglVertex rigl_skin_packed(RiglVertex vertex, int frames_ago) {
    ivec4 bones = ivec4(rigl_in_bones);
    mat3x4 skin = rigl_bone(bones.x, frames_ago);

#if RIGL_INFLUENCES > 1
    vec4 weights = rigl_in_weights;
    skin *= 1.0 - weights.x - weights.y - weights.z;
    skin += rigl_bone(bones.y, frames_ago) * weights.x;
#endif
#if RIGL_INFLUENCES > 2
    bool has_third_bone = weights.w > 0.5;
    if (has_third_bone) {
        skin += rigl_bone(bones.z, frames_ago) * weights.y;
    }
#endif
#if RIGL_INFLUENCES > 3
    bool has_fourth_bone = weights.w > 0.9;
    if (has_fourth_bone) {
        skin += rigl_bone(bones.w, frames_ago) * weights.z;
    }
#endif

    return rigl_transform(vertex, skin, rigl_linear(skin));
}
#endif

// For accurate normals, the texel of a bone and its weight is followed by the weight's gradient: see
// `Gradients` in Rust.
#ifdef RIGL_ACCURATE
const int RIGL_TEXELS_PER_INFLUENCE = 2;
#else
const int RIGL_TEXELS_PER_INFLUENCE = 1;
#endif
const int RIGL_GRADIENT_TEXEL = 1;

// Any number of bones, from the vertex's slice of the table.
RiglVertex rigl_skin_listed(RiglVertex vertex, int frames_ago) {
    ivec2 slice = rigl_table_slice(rigl_in_bones.xy);
    vec4 rest_position = vec4(vertex.position, 1.0);

    // A vertex with no bones stays where it is.
    mat3x4 skin = mat3x4(slice.x == slice.y ? 1.0 : 0.0);
    // What the change of the weights across the surface adds to the Jacobian.
    mat3 gradient_term = mat3(0.0);
    vec3 gradient_sum = vec3(0.0);
#ifdef RIGL_DUAL
    RiglDualSum dual_sum = rigl_empty_dual_sum();
    float dual_share = 0.0;
    float dual_margin = 0.0;
#endif

    for (int texel = slice.x; texel < slice.y; texel += RIGL_TEXELS_PER_INFLUENCE) {
        uvec4 influence = rigl_table(texel);
        mat3x4 bone = rigl_bone(int(influence.x), frames_ago);
        float weight = uintBitsToFloat(influence.y);
        skin += bone * weight;

#ifdef RIGL_DUAL
        dual_share = uintBitsToFloat(influence.z);
        dual_margin = uintBitsToFloat(influence.w);
        rigl_add_dual(dual_sum, bone, weight);
#endif
#ifdef RIGL_ACCURATE
        vec3 gradient = rigl_table_vector(texel + RIGL_GRADIENT_TEXEL);
        gradient_term += outerProduct(rest_position * bone, gradient);
        gradient_sum += gradient;
#endif
    }

#ifdef RIGL_DUAL
    if (dual_share > 0.0) {
        skin = rigl_mix_dual(dual_sum, skin, rest_position, dual_share, dual_margin);
    }
#endif

    // The gradients sum to zero but for rounding, which must not tilt the rest pose.
    gradient_term -= outerProduct(rest_position * skin, gradient_sum);
    return rigl_transform(vertex, skin, rigl_linear(skin) + gradient_term);
}

// The deformed vertex in model space.
RiglVertex rigl_deform(int frames_ago) {
    RiglVertex vertex = rigl_stored_vertex();
    int record = RIGL_RECORD + frames_ago * RIGL_RECORD_SIZE;

    rigl_morph(vertex, record);

#if defined(RIGL_LISTED)
    vertex = rigl_skin_listed(vertex, frames_ago);
#elif RIGL_INFLUENCES > 0
    vertex = rigl_skin_packed(vertex, frames_ago);
#else
    // With no bones, this only brings the directions back to unit length.
    vertex = rigl_transform(vertex, mat3x4(1.0), mat3(1.0));
#endif

#ifdef RIGL_EFFECT
    vertex = rigl_apply_effect(vertex, record);
#endif
    return vertex;
}

// The model-space position in the previous frame. Without motion history, it is that of `current`.
vec3 rigl_previous_position(RiglVertex current) {
#if RIGL_FRAME_COUNT > 1
    return rigl_deform(RIGL_PREVIOUS_FRAME).position;
#else
    return current.position;
#endif
}
