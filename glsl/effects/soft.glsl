// `Effect::soft`, which has the same in Rust.
vec3 rigl_effect(vec3 position, vec3 normal, RiglEffect effect) {
    vec3 relative = (position - effect.anchor - effect.parameters.xyz) / max(effect.parameters.w, 1e-9);
    float softness = max(1.0 - dot(relative, relative), 0.0);
    return position + effect.lag * softness * softness;
}
