// The lighting of VRMC_materials_mtoon.
#include "environment.glsl"

// The tone of a surface under one light, of which a share `shadow` reaches it.
vec3 rigl_tone(RiglSurface surface, vec3 to_light, float shadow) {
    float half_ramp = max(1.0 - RIGL_SHARPNESS, 1e-4);
    float lit = clamp(0.5 + 0.5 * (dot(surface.normal, to_light) + rigl_shift) / half_ramp, 0.0, 1.0);
    return mix(rigl_shade, surface.base_color.rgb, lit * shadow);
}

vec3 rigl_toon_light(RiglSurface surface, float sun_shadow) {
    vec3 even = (rigl_ambient(vec3(0.0, 1.0, 0.0)) + rigl_ambient(vec3(0.0, -1.0, 0.0))) / 2.0;
    vec3 ambient = mix(rigl_ambient(surface.normal), even, RIGL_AMBIENT_EVENNESS);
    vec3 arriving = ambient + RIGL_SUN;
    vec3 tone = rigl_tone(surface, RIGL_TO_SUN, sun_shadow);
    // MToon gives the surroundings the lit colour, which would wash the shade out. They take the sun's tone as far as it outshines them.
    float sun_share = min(rigl_largest(RIGL_SUN) / max(rigl_largest(even), 1e-6), 1.0);
    vec3 color = ambient * mix(surface.base_color.rgb, tone, sun_share) + RIGL_SUN * tone;

    for (int index = 0; index < RIGL_LAMP_COUNT; index++) {
        RiglRay ray = rigl_lamp_ray(index);
        arriving += ray.color;
        color += ray.color * rigl_tone(surface, ray.to_light, 1.0);
    }

    color += surface.emissive + rigl_rim * mix(vec3(1.0), arriving, RIGL_RIM_LIGHTING);
#ifdef RIGL_OUTLINE
    color = rigl_toon_color(RIGL_OUTLINE_COLOR) * mix(vec3(1.0), color, RIGL_OUTLINE_LIGHTING);
#endif
    return color;
}
