// An affine matrix is a mat3x4 whose columns are its three rows, so a point is `vec4(p, 1) * matrix`.

mat3 rigl_linear(mat3x4 affine) {
    return transpose(mat3(affine));
}

// The inverse transpose times the determinant, which stays finite at zero scale.
mat3 rigl_cofactors(mat3 m) {
    return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

float rigl_handedness(mat3 m) {
    return dot(m[0], cross(m[1], m[2])) < 0.0 ? -1.0 : 1.0;
}

vec3 rigl_unit(vec3 direction, vec3 fallback) {
    float squared = dot(direction, direction);
    return squared > 1e-36 ? direction * inversesqrt(squared) : fallback;
}
