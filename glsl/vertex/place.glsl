// Takes a model-space vertex to the screen: the part that static and rigged programs share.
#define RIGL_VARYING out
#include "attributes.glsl"
#include "rigl/stream.glsl"
#include "varyings.glsl"
#include "view.glsl"

// The depth pre-pass uses this same source, so that both passes reach the same depth.
invariant gl_Position;

// From model space to the world as seen from the eye.
mat3x4 rigl_placement(int record) {
    mat3x4 rows = mat3x4(rigl_fetch(record), rigl_fetch(record + 1), rigl_fetch(record + 2));
    for (int axis = 0; axis < 3; axis++) rows[axis].w -= RIGL_EYE[axis];
    return rows;
}

#if RIGL_AGES > 1
out vec4 rigl_clip_now;
out vec4 rigl_clip_before;
#endif

// `before` is the model-space position in the previous frame.
void rigl_place(RiglVertex vertex, vec3 before) {
    mat3x4 placement = rigl_placement(RIGL_RECORD);
    vertex = rigl_transform(vertex, placement, rigl_linear(placement));
    gl_Position = RIGL_CLIP(0) * vec4(vertex.position, 1.0);
    rigl_from_eye = vertex.position;
#if RIGL_AGES > 1
    rigl_clip_now = gl_Position;
    rigl_clip_before = RIGL_CLIP(1) * vec4(vec4(before, 1.0) * rigl_placement(RIGL_RECORD + RIGL_RECORD_SIZE), 1.0);
#endif
    rigl_vertex_normal = vertex.normal;
    rigl_vertex_tangent = vertex.tangent;
    rigl_instance_tint = rigl_fetch(RIGL_RECORD + 3);
    rigl_instance_user_data = rigl_fetch(RIGL_RECORD + 4);

    rigl_vertex_uvs = rigl_host0 = rigl_host1 = rigl_host2 = rigl_host3 = vec4(0.0);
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
#ifdef RIGL_LAYERED
    rigl_layer = float(rigl_in_layer);
#endif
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
