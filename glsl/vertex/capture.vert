// Deforms vertices for transform feedback.
#include "attributes.glsl"
#include "rigl/stream.glsl"
#include "table.glsl"
#include "rigl/bones.glsl"
#include "deform.glsl"

// `CachedVertex` in Rust.
out vec3 rigl_out_position;
out vec3 rigl_out_normal;
out vec4 rigl_out_tangent;
out vec3 rigl_out_previous;

void main() {
    RiglVertex vertex = rigl_deform(RIGL_THIS_FRAME);
    rigl_out_position = vertex.position;
    rigl_out_normal = vertex.normal;
    rigl_out_tangent = vertex.tangent;
    rigl_out_previous = rigl_previous_position(vertex);

    // Nothing is rasterised, so any position will do.
    gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
}
