// Deforms vertices for transform feedback, as `CachedVertex` in src/render/cache.rs.
#include "attributes.glsl"
#include "rigl/stream.glsl"
#include "table.glsl"
#include "rigl/bones.glsl"
#include "deform.glsl"

out vec3 rigl_out_position;
out vec3 rigl_out_normal;
out vec4 rigl_out_tangent;
out vec3 rigl_out_previous;

void main() {
    RiglVertex vertex = rigl_deform(0);
    rigl_out_position = vertex.position;
    rigl_out_normal = vertex.normal;
    rigl_out_tangent = vertex.tangent;
    rigl_out_previous = RIGL_AGES > 1 ? rigl_deform(1).position : vertex.position;
    gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
}
