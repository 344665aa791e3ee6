// The built-in fragment shader of static and rigged programs alike. Unlit colours are not tone-mapped.
#include "lighting.glsl"

layout(location = 0) out vec4 rigl_color;

void main() {
#if defined(RIGL_PBR) && defined(RIGL_TOON)
    RiglSurface surface = rigl_surface();
    rigl_color = rigl_encode(vec4(rigl_tone_map(rigl_light(surface)), surface.base_color.a));
#elif defined(RIGL_PBR)
    RiglSurface surface = rigl_surface();
    vec3 shaded = rigl_light(surface);
    rigl_color = rigl_encode(vec4(surface.unlit ? shaded : rigl_tone_map(shaded), surface.base_color.a));
#elif defined(RIGL_LAMBERT)
    vec3 normal = rigl_geometry_normal();
    float sun_shadow = rigl_sun_shadow();
    vec4 base_color = rigl_base_color();
    vec3 shaded = RIGL_UNLIT ? base_color.rgb : rigl_tone_map(rigl_lambert(base_color.rgb, normal, sun_shadow));
    rigl_color = rigl_encode(vec4(shaded + rigl_flash(), base_color.a));
#elif defined(RIGL_MASKED) || defined(RIGL_BLENDED) || defined(RIGL_FADING) || defined(RIGL_COVERAGE)
    // A depth pass needs the colour only for its alpha.
    rigl_color = rigl_base_color();
#endif
}
