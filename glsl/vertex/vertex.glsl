// A vertex in any space, and how a matrix moves it.
#include "math.glsl"

struct RiglVertex {
    vec3 position;
    vec3 normal;
    vec4 tangent;
};

// `surface` is what the transform does to directions near the vertex.
RiglVertex rigl_transform(RiglVertex vertex, mat3x4 affine, mat3 surface) {
    float handedness = rigl_handedness(rigl_linear(affine));
    return RiglVertex(
        vec4(vertex.position, 1.0) * affine,
        rigl_unit(rigl_cofactors(surface) * vertex.normal * handedness, vertex.normal),
        vec4(rigl_unit(surface * vertex.tangent.xyz, vertex.tangent.xyz), vertex.tangent.w * handedness));
}
