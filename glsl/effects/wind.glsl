// `Effect::wind`, which has the same in Rust.
vec3 rigl_effect(vec3 position, vec3 normal, RiglEffect effect) {
    float height = max(position.y - effect.anchor.y, 0.0) / effect.size;
    float phase = 6.2831853 * effect.parameters.w * effect.time - 3.0 * height;
    return position + effect.parameters.xyz * height * height * (0.6 + 0.3 * sin(phase) + 0.1 * sin(2.7 * phase));
}
