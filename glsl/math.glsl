// Matrix and vector helpers.
//
// An affine matrix is a mat3x4 whose columns are its three rows, so a point is `vec4(p, 1) * matrix`.

const float RIGL_TAU = 6.2831853;

// The rotation, scale and shear of an affine matrix.
mat3 rigl_linear(mat3x4 affine) {
    return transpose(mat3(affine));
}

// The inverse transpose times the determinant, which stays finite at zero scale.
mat3 rigl_cofactors(mat3 matrix) {
    return mat3(cross(matrix[1], matrix[2]), cross(matrix[2], matrix[0]), cross(matrix[0], matrix[1]));
}

// -1 for a matrix that mirrors, and 1 for any other.
float rigl_handedness(mat3 matrix) {
    float volume = dot(matrix[0], cross(matrix[1], matrix[2]));
    return volume < 0.0 ? -1.0 : 1.0;
}

// `direction` at unit length, or `fallback` if it is too short to normalise.
vec3 rigl_unit(vec3 direction, vec3 fallback) {
    float length_squared = dot(direction, direction);
    return length_squared > 1e-36 ? direction * inversesqrt(length_squared) : fallback;
}

// UVs that have turned about their middle by `travel.z`, and then moved by `travel.xy`.
vec2 rigl_travelled(vec2 uv, vec3 travel) {
    mat2 turn = mat2(cos(travel.z), -sin(travel.z), sin(travel.z), cos(travel.z));
    return turn * (uv - 0.5) + 0.5 + travel.xy;
}
