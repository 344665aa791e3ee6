// Takes a model-space vertex to the screen: the part that static and rigged programs share.
#define RIGL_VARYING out
#include "attributes.glsl"
#include "record.glsl"
#include "rigl/stream.glsl"
#include "varyings.glsl"
#include "view.glsl"
#ifdef RIGL_MORPHED_SURFACE
#include "morphed_surface.glsl"
#endif
#ifdef RIGL_PROXY
#include "proxy.glsl"
#endif
#ifdef RIGL_OUTLINE
#include "outline.glsl"
#endif
#ifdef RIGL_VERTEX_HOOK
#include "hook.glsl"
#endif

// The depth pre-pass uses this same source, so that both passes reach the same depth.
invariant gl_Position;

#if RIGL_FRAME_COUNT > 1
// The inputs of motion.glsl.
out vec4 rigl_clip_position;
out vec4 rigl_previous_clip_position;
#endif

// From model space to the world, with the eye as its origin.
mat3x4 rigl_instance_transform(int frames_ago) {
    int texel = RIGL_RECORD + frames_ago * RIGL_RECORD_SIZE + RIGL_TRANSFORM_TEXEL;
    mat3x4 rows = mat3x4(rigl_fetch(texel), rigl_fetch(texel + 1), rigl_fetch(texel + 2));
    for (int axis = 0; axis < 3; axis++) {
        rows[axis].w -= RIGL_EYE[axis];
    }
    return rows;
}

// Hands on the UVs, the colour and the array index, with defaults for those that the batch lacks.
void rigl_output_material_attributes() {
    rigl_vertex_uvs = vec4(0.0);
    rigl_vertex_color = vec4(1.0);

#ifdef RIGL_HAS_UV0
    rigl_vertex_uvs.xy = rigl_in_uv0;
#endif
#ifdef RIGL_HAS_UV1
    rigl_vertex_uvs.zw = rigl_in_uv1;
#endif
#ifdef RIGL_HAS_COLOR
    rigl_vertex_color = rigl_in_color;
#endif
#ifdef RIGL_IMAGE_ARRAY
    rigl_array_index = float(rigl_in_array_index);
#endif
}

// Hands on the host's own attributes, with zero for those that the batch lacks.
void rigl_output_host_attributes() {
    rigl_host0 = vec4(0.0);
    rigl_host1 = vec4(0.0);
    rigl_host2 = vec4(0.0);
    rigl_host3 = vec4(0.0);

#ifdef RIGL_HAS_HOST0
    rigl_host0 = rigl_in_host0;
#endif
#ifdef RIGL_HAS_HOST1
    rigl_host1 = rigl_in_host1;
#endif
#ifdef RIGL_HAS_HOST2
    rigl_host2 = rigl_in_host2;
#endif
#ifdef RIGL_HAS_HOST3
    rigl_host3 = rigl_in_host3;
#endif
}

// Hands on what the instance's record and address say.
void rigl_output_instance() {
#ifdef RIGL_PROXY
    rigl_output_proxy();
#else
    rigl_instance_tint = rigl_fetch(RIGL_RECORD + RIGL_TINT_TEXEL);
    rigl_user_data_texel = rigl_split(uint(RIGL_RECORD + RIGL_USER_DATA_TEXEL));
#ifdef RIGL_COLORED
    rigl_instance_flash = rigl_fetch(RIGL_RECORD + RIGL_FLASH_TEXEL);
    rigl_instance_material_color = rigl_fetch(RIGL_RECORD + RIGL_MATERIAL_COLOR_TEXEL);
#endif
#endif
#ifdef RIGL_IDENTITY
    rigl_instance_number = rigl_split(rigl_in_instance.w);
    rigl_stored_position = RIGL_STORED_POSITION;
#endif
#ifdef RIGL_ANIMATED_MATERIAL
    rigl_first_weights = rigl_split(uint(RIGL_RECORD + RIGL_MORPH_WEIGHTS));
#endif
}

// Writes every output of the vertex stage. Both arguments are in model space.
void rigl_place(RiglVertex vertex, vec3 previous_position) {
    rigl_output_material_attributes();
    rigl_output_host_attributes();
    rigl_output_instance();
#ifdef RIGL_MORPHED_SURFACE
    rigl_morph_surface();
#endif

    mat3x4 transform = rigl_instance_transform(RIGL_THIS_FRAME);
    RiglVertex transformed = rigl_transform(vertex, transform, rigl_linear(transform));
#if defined(RIGL_OUTLINE) && defined(RIGL_HAS_NORMAL)
    rigl_hull_width = rigl_outline_width(transformed.position, length(transform[0].xyz));
    transformed.position += rigl_hull_width * transformed.normal;
#elif defined(RIGL_OUTLINE)
    rigl_hull_width = 0.0;
#endif
#ifdef RIGL_VERTEX_HOOK
    vec3 before_hook = transformed.position;
    vec3 clip_offset = rigl_run_hook(transformed);
#endif

    gl_Position = RIGL_TO_CLIP * vec4(transformed.position, 1.0);
#ifdef RIGL_VERTEX_HOOK
    gl_Position.xyz += clip_offset * gl_Position.w;
#endif
#ifdef GL_ES
    gl_PointSize = 1.0;
    // In place of depth clamping. It tilts the depths of a triangle that crosses the near plane.
    if (gl_Position.w > 0.0 && gl_Position.z * RIGL_CLAMPING_PLANE > gl_Position.w) {
        gl_Position.z = gl_Position.w * RIGL_CLAMPING_PLANE;
    }
#endif

#if RIGL_FRAME_COUNT > 1
    vec3 previous_from_eye = vec4(previous_position, 1.0) * rigl_instance_transform(RIGL_PREVIOUS_FRAME);
    rigl_clip_position = gl_Position;
    rigl_previous_clip_position = RIGL_PREVIOUS_TO_CLIP * vec4(previous_from_eye, 1.0);
#ifdef RIGL_VERTEX_HOOK
    // The hook is taken to have moved the vertex alike in the previous frame.
    rigl_previous_clip_position += RIGL_PREVIOUS_TO_CLIP * vec4(transformed.position - before_hook, 0.0);
    rigl_previous_clip_position.xyz += clip_offset * rigl_previous_clip_position.w;
#endif
#endif

    rigl_from_eye = transformed.position;
    rigl_vertex_normal = transformed.normal;
    rigl_vertex_tangent = transformed.tangent;
}
