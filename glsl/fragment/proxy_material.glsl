// A proxy has its material in its vertices, where a mesh has the host's attributes. Colours are stored as their roots.

vec3 rigl_squared(vec3 root) {
    return root * max(root, 0.0);
}

#define RIGL_PROXY_COLOR vec4(rigl_squared(rigl_vertex_color.rgb), rigl_vertex_color.a)
#define RIGL_PROXY_GLOW rigl_squared(rigl_host0.rgb)
#define RIGL_PROXY_FACETING rigl_host0.w
#define RIGL_PROXY_METALLIC rigl_host1.x
#define RIGL_PROXY_ROUGHNESS rigl_host1.y
#define RIGL_PROXY_OCCLUSION rigl_host1.z
#define RIGL_PROXY_SHADE rigl_squared(rigl_host2.rgb)

// What was see-through loses pixels by its alpha.
#undef RIGL_ALPHA_CUTOFF
#define RIGL_ALPHA_CUTOFF rigl_dither()
