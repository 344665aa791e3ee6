// The built-in light of `Scene::lighting`. docs/shaders.md lists the names that hosts can rely on.
#include "surface.glsl"
#include "environment.glsl"
#include "tone.glsl"
#ifdef RIGL_TOON
#include "toon.glsl"
#endif
#ifdef RIGL_SHADOWS
#include "shadow.glsl"
#endif

// The unit direction towards the sun.
vec3 rigl_to_sun() {
    return RIGL_TO_SUN;
}

vec3 rigl_sun_color() {
    return RIGL_SUN;
}

// How much of the sun reaches this fragment, from 0 to 1. Call it before anything discards.
float rigl_sun_shadow() {
#ifdef RIGL_SHADOWS
    return rigl_shadow_at(rigl_position(), rigl_geometry_normal());
#else
    return 1.0;
#endif
}

// The diffuse light of the sun and the surroundings.
vec3 rigl_lambert(vec3 color, vec3 normal, float sun_shadow) {
    vec3 sunlight = RIGL_SUN * sun_shadow * max(dot(normal, RIGL_TO_SUN), 0.0);
    return color * (rigl_ambient(normal) + sunlight);
}

// The surface's linear colour under all of the scene's light, of whose sun `sun_shadow` reaches it.
vec3 rigl_light(RiglSurface surface, float sun_shadow) {
#ifdef RIGL_TOON
    return rigl_toon_light(surface, sun_shadow);
#endif
    if (surface.unlit) {
        return surface.base_color.rgb + (RIGL_GLOWS ? surface.emissive : rigl_flash());
    }

    vec3 to_eye = rigl_to_eye();
    vec3 color = surface.emissive;
#ifdef RIGL_COAT
    color *= 1.0 - rigl_coat_reflectance(to_eye);
#endif
    color += RIGL_SUN * sun_shadow * rigl_brdf(surface, to_eye, RIGL_TO_SUN);
    for (int index = 0; index < RIGL_LAMP_COUNT; index++) {
        RiglRay ray = rigl_lamp_ray(index);
        color += ray.color * rigl_brdf(surface, to_eye, ray.to_light);
    }
    color += rigl_environment_light(surface, to_eye);
    return color;
}

// The surface's linear colour under all of the scene's light, with the scene's own shadows.
vec3 rigl_light(RiglSurface surface) {
#ifdef RIGL_SHADOWS
    // A surface that the host has made itself has only its own normal.
    vec3 normal = rigl_receiving_normal == vec3(0.0) ? surface.normal : rigl_receiving_normal;
    return rigl_light(surface, rigl_shadow_at(rigl_position(), normal));
#else
    return rigl_light(surface, 1.0);
#endif
}
