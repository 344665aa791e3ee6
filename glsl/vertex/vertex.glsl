// A vertex in any space, and how a matrix moves it.
#include "math.glsl"

struct RiglVertex {
    vec3 position;
    vec3 normal;
    // With the sign of the bitangent in `w`.
    vec4 tangent;
};

// `affine` moves the position, and `jacobian` is what the transform does to directions near the vertex.
RiglVertex rigl_transform(RiglVertex vertex, mat3x4 affine, mat3 jacobian) {
    float handedness = rigl_handedness(rigl_linear(affine));

    vec3 position = vec4(vertex.position, 1.0) * affine;
    vec3 normal = rigl_unit(rigl_cofactors(jacobian) * vertex.normal * handedness, vertex.normal);
    vec3 tangent = rigl_unit(jacobian * vertex.tangent.xyz, vertex.tangent.xyz);
    return RiglVertex(position, normal, vec4(tangent, vertex.tangent.w * handedness));
}
