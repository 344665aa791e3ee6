// Bends what is above the anchor, in gusts. `Effect::wind` has the same in Rust.
vec3 rigl_effect(vec3 position, vec3 normal, RiglEffect effect) {
    vec3 offset_at_top = effect.parameters.xyz;
    float gusts_per_second = effect.parameters.w;

    float height = max(position.y - effect.anchor.y, 0.0) / effect.size;
    float phase = RIGL_TAU * gusts_per_second * effect.time - 3.0 * height;
    float gust = 0.6 + 0.3 * sin(phase) + 0.1 * sin(2.7 * phase);
    return position + offset_at_top * height * height * gust;
}
