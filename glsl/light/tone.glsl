// Exposure and tone mapping.
#include "view.glsl"

// Khronos PBR Neutral. It takes off what a dielectric reflects head-on, keeps colours as they then are, and from a knee
// on compresses them and pales them towards white.
vec3 rigl_pbr_neutral(vec3 color) {
    const float REFLECTANCE = 0.04;
    const float KNEE = 0.8 - REFLECTANCE;
    const float PALING = 0.15;

    float darkest = min(min(color.r, color.g), color.b);
    color -= darkest < 2.0 * REFLECTANCE ? darkest - darkest * darkest / (4.0 * REFLECTANCE) : REFLECTANCE;

    float peak = max(max(color.r, color.g), color.b);
    if (peak <= KNEE) {
        return color;
    }
    float compressed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    float saturation = 1.0 / (PALING * (peak - compressed) + 1.0);
    return compressed * mix(vec3(1.0), color / peak, saturation);
}

// A linear colour after the scene's exposure and tone mapping.
vec3 rigl_tone_map(vec3 color) {
    color *= RIGL_EXPOSURE;
#ifdef RIGL_PBR_NEUTRAL
    color = rigl_pbr_neutral(color);
#endif
    return color;
}
