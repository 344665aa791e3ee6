// Which material and which instance a point belongs to, and where it rests. A model is drawn mesh by mesh for a shader
// that includes this file.
#ifndef RIGL_VERTEX_HOOK
#include "surface.glsl"
#endif

// `identity_uniforms` in Rust: the rows of the mesh's matrix at rest, and then the material's index.
uniform vec4 rigl_identity[4];

// `MaterialId::index`.
int rigl_material_id() {
    return int(rigl_identity[3].x);
}

// `InstanceId::number`.
uint rigl_instance_id() {
    return rigl_joined(rigl_instance_number);
}

// The model-space position in the rest pose, which stays with the skin as it moves.
vec3 rigl_rest_position() {
    return vec4(rigl_stored_position, 1.0) * mat3x4(rigl_identity[0], rigl_identity[1], rigl_identity[2]);
}
