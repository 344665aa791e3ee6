// From the vertex to the fragment stage. RIGL_VARYING is `out` in one and `in` in the other.
RIGL_VARYING vec3 rigl_from_eye;
RIGL_VARYING vec3 rigl_vertex_normal;
RIGL_VARYING vec4 rigl_vertex_tangent;
RIGL_VARYING vec4 rigl_vertex_uvs;
RIGL_VARYING vec4 rigl_vertex_color;
RIGL_VARYING vec4 rigl_host0, rigl_host1, rigl_host2, rigl_host3;
#if defined(RIGL_PBR) || defined(RIGL_LAMBERT)
// Without `flat` it shares a slot with the others, and llvmpipe stores a sixth less for each triangle.
RIGL_VARYING vec4 rigl_instance_tint;
#else
flat RIGL_VARYING vec4 rigl_instance_tint;
#endif
flat RIGL_VARYING vec4 rigl_instance_user_data;
flat RIGL_VARYING float rigl_layer;
