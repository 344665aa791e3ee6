// What the vertex stage hands to the fragment stage. RIGL_VARYING is `out` in one and `in` in the other.
//
// None is `flat`, since ANGLE then adds a geometry shader on Direct3D, and rewrites the indices on Metal. An integer travels
// as two halves instead, which are small enough to survive interpolation.
vec2 rigl_split(uint number) {
    return vec2(number & 0xffffu, number >> 16);
}

uint rigl_joined(vec2 halves) {
    return uint(halves.x + 0.5) | uint(halves.y + 0.5) << 16;
}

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

RIGL_VARYING vec4 rigl_instance_tint;
// The texel of the stream that has the user data, which must arrive bit for bit.
RIGL_VARYING vec2 rigl_user_data_texel;

#ifdef RIGL_COLORED
RIGL_VARYING vec4 rigl_instance_material_color;
// With the opacity in `a`.
RIGL_VARYING vec4 rigl_instance_flash;
#endif

#ifdef RIGL_IDENTITY
RIGL_VARYING vec3 rigl_stored_position;
RIGL_VARYING vec2 rigl_instance_number;
#endif

#ifdef RIGL_ANIMATED_MATERIAL
// The texel of the stream at which the instance's blend-shape weights begin.
RIGL_VARYING vec2 rigl_first_weights;
#endif

#ifdef RIGL_OUTLINE
RIGL_VARYING float rigl_hull_width;
#endif

#ifdef RIGL_IMAGE_ARRAY
// The image of the base-colour array. A lookup rounds it.
RIGL_VARYING float rigl_array_index;
#endif
