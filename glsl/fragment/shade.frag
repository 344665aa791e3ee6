// The built-in fragment shader of static and rigged programs alike.
#include "lighting.glsl"

layout(location = 0) out vec4 rigl_color;

void main() {
#if defined(RIGL_PBR)
    RiglSurface surface = rigl_surface();
    rigl_color = rigl_encode(vec4(rigl_light(surface), surface.base_color.a));
#elif defined(RIGL_LAMBERT)
    vec3 normal = rigl_geometry_normal();
    vec4 color = rigl_base_color();
    rigl_color = rigl_encode(vec4(RIGL_UNLIT ? color.rgb : rigl_lambert(color.rgb, normal), color.a));
#elif defined(RIGL_MASKED)
    rigl_color = rigl_base_color();
#endif
}
