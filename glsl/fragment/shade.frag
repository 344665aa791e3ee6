// The built-in fragment shader of static and rigged programs alike.
#include "lighting.glsl"

layout(location = 0) out vec4 rigl_color;

void main() {
#if defined(RIGL_PBR)
    RiglSurface surface = rigl_surface();
    vec3 shaded = rigl_light(surface);
    rigl_color = rigl_encode(vec4(shaded, surface.base_color.a));
#elif defined(RIGL_LAMBERT)
    vec3 normal = rigl_geometry_normal();
    vec4 base_color = rigl_base_color();
    vec3 shaded = RIGL_UNLIT ? base_color.rgb : rigl_lambert(base_color.rgb, normal);
    rigl_color = rigl_encode(vec4(shaded + rigl_flash(), base_color.a));
#elif defined(RIGL_MASKED) || defined(RIGL_BLENDED_DEPTH)
    // A depth pass needs the colour only for what its alpha discards.
    rigl_color = rigl_base_color();
#endif
}
