// Applies an instance's procedural effect, as src/scene/effect.rs does on the CPU.
#include "vertex.glsl"

struct RiglEffect {
    vec4 parameters;
    vec3 lag;
    float time;
    vec3 anchor;
    float margin;
    float size;
};

#include "rigl/host_effect.glsl"

// Held to the declared margin, so that culling stays right whatever the effect does.
vec3 rigl_effect_offset(vec3 position, vec3 normal, RiglEffect effect) {
    vec3 offset = rigl_effect(position, normal, effect) - position;
    return offset * min(1.0, effect.margin / max(length(offset), 1e-20));
}

RiglVertex rigl_apply_effect(RiglVertex vertex, int texel) {
    vec4 motion = rigl_fetch(texel + 1), reach = rigl_fetch(texel + 2);
    RiglEffect effect = RiglEffect(rigl_fetch(texel), motion.xyz, motion.w, reach.xyz, reach.w, rigl_fetch(texel + 3).x);
    vec3 offset = rigl_effect_offset(vertex.position, vertex.normal, effect);
    // Normals and tangents follow by finite differences.
    float nudge = 1e-3 * effect.size;
    mat3 surface = mat3(1.0);
    for (int axis = 0; axis < 3; axis++) {
        surface[axis] += (rigl_effect_offset(vertex.position + nudge * surface[axis], vertex.normal, effect) - offset) / nudge;
    }
    vertex.position += offset;
    return rigl_transform(vertex, mat3x4(1.0), surface);
}
