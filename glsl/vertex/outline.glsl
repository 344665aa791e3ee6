// Swells a toon material's surface into the hull of its outline.

// `outline_uniforms` in Rust: the widths, and then the rows of the map's UV transform.
uniform vec4 rigl_outline[3];
uniform sampler2D rigl_outline_map;

#define RIGL_WIDTH_IN_MODEL rigl_outline[0].x
#define RIGL_WIDTH_ON_SCREEN rigl_outline[0].y
#define RIGL_OUTLINE_MAX_DISTANCE rigl_outline[0].z

// In world units, for a vertex that is relative to the eye and an instance of some scale.
float rigl_outline_width(vec3 position, float scale) {
    float depth = min((RIGL_TO_CLIP * vec4(position, 1.0)).w, RIGL_ORTHOGRAPHIC ? 1.0 : RIGL_OUTLINE_MAX_DISTANCE);
    float viewport_height = 2.0 * depth / length(transpose(RIGL_TO_CLIP)[1].xyz);
    float width = RIGL_WIDTH_IN_MODEL * scale + RIGL_WIDTH_ON_SCREEN * max(viewport_height, 0.0);
#ifdef RIGL_OUTLINE_MAP
    vec3 uv = vec3(rigl_outline[1].w > 0.5 ? rigl_vertex_uvs.zw : rigl_vertex_uvs.xy, 1.0);
    width *= textureLod(rigl_outline_map, vec2(dot(rigl_outline[1].xyz, uv), dot(rigl_outline[2].xyz, uv)), 0.0).g;
#endif
    return width;
}
