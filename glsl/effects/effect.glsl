// Applies an instance's procedural effect, as `Effect` does on the CPU.
#include "record.glsl"
#include "vertex.glsl"

// `EffectInput` in Rust.
struct RiglEffect {
    vec4 parameters;
    vec3 lag;
    float time;
    vec3 anchor;
    float margin;
    float size;
};

// Defines `rigl_effect`.
#include "rigl/host_effect.glsl"

// The step of the finite differences, as a fraction of the effect's size.
const float RIGL_DIFFERENCE_STEP = 1e-3;

RiglEffect rigl_fetch_effect(int record) {
    vec4 parameters = rigl_fetch(record + RIGL_EFFECT_PARAMETERS_TEXEL);
    vec4 lag_and_time = rigl_fetch(record + RIGL_EFFECT_LAG_TEXEL);
    vec4 anchor_and_margin = rigl_fetch(record + RIGL_EFFECT_ANCHOR_TEXEL);
    float size = rigl_fetch(record + RIGL_EFFECT_SIZE_TEXEL).x;

    return RiglEffect(
        parameters,
        lag_and_time.xyz,
        lag_and_time.w,
        anchor_and_margin.xyz,
        anchor_and_margin.w,
        size);
}

// How far the effect moves a point. The offset is held to the declared margin, so that culling stays
// right whatever the effect does.
vec3 rigl_effect_offset(vec3 position, vec3 normal, RiglEffect effect) {
    vec3 offset = rigl_effect(position, normal, effect) - position;
    float scale = min(1.0, effect.margin / max(length(offset), 1e-20));
    return offset * scale;
}

RiglVertex rigl_apply_effect(RiglVertex vertex, int record) {
    RiglEffect effect = rigl_fetch_effect(record);
    vec3 offset = rigl_effect_offset(vertex.position, vertex.normal, effect);

    // Normals and tangents follow by finite differences.
    float step_size = RIGL_DIFFERENCE_STEP * effect.size;
    mat3 jacobian = mat3(1.0);
    for (int axis = 0; axis < 3; axis++) {
        vec3 neighbour = vertex.position + step_size * jacobian[axis];
        vec3 neighbour_offset = rigl_effect_offset(neighbour, vertex.normal, effect);
        jacobian[axis] += (neighbour_offset - offset) / step_size;
    }

    vertex.position += offset;
    return rigl_transform(vertex, mat3x4(1.0), jacobian);
}
