// What the vertex stage hands to the fragment stage. RIGL_VARYING is `out` in one and `in` in the other.

// The world-space position, relative to the eye.
RIGL_VARYING vec3 rigl_from_eye;
RIGL_VARYING vec3 rigl_vertex_normal;
RIGL_VARYING vec4 rigl_vertex_tangent;
// UV set 0 in `xy`, and set 1 in `zw`.
RIGL_VARYING vec4 rigl_vertex_uvs;
RIGL_VARYING vec4 rigl_vertex_color;

// The host's own vertex attributes.
RIGL_VARYING vec4 rigl_host0;
RIGL_VARYING vec4 rigl_host1;
RIGL_VARYING vec4 rigl_host2;
RIGL_VARYING vec4 rigl_host3;

#if defined(RIGL_PBR) || defined(RIGL_LAMBERT)
// Without `flat` the tint shares a slot with the others, and llvmpipe stores a sixth less for each triangle.
RIGL_VARYING vec4 rigl_instance_tint;
#else
flat RIGL_VARYING vec4 rigl_instance_tint;
#endif
flat RIGL_VARYING vec4 rigl_instance_user_data;

#ifdef RIGL_COLORED
flat RIGL_VARYING vec4 rigl_instance_material_color;
// With the opacity in `a`.
flat RIGL_VARYING vec4 rigl_instance_flash;
#endif

#ifdef RIGL_IDENTITY
RIGL_VARYING vec3 rigl_stored_position;
flat RIGL_VARYING uint rigl_instance_number;
#endif

#ifdef RIGL_ANIMATED_MATERIAL
// The texel of the stream at which the instance's blend-shape weights begin.
flat RIGL_VARYING int rigl_first_weights;
#endif

#ifdef RIGL_OUTLINE
RIGL_VARYING float rigl_hull_width;
#endif

// The image of the base-colour array.
flat RIGL_VARYING float rigl_array_index;
