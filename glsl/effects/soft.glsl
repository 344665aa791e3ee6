// A soft patch that lags behind its anchor. `Effect::soft` has the same in Rust.
vec3 rigl_effect(vec3 position, vec3 normal, RiglEffect effect) {
    vec3 center = effect.parameters.xyz;
    float radius = max(effect.parameters.w, 1e-9);

    vec3 from_center = (position - effect.anchor - center) / radius;
    float softness = max(1.0 - dot(from_center, from_center), 0.0);
    return position + effect.lag * softness * softness;
}
