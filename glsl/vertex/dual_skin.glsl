// Dual-quaternion skinning from a palette of matrices: `DualBlend` in Rust, which gives the reasons.
// A quaternion is a vec4 whose `w` is the scalar part.
#include "math.glsl"

vec4 rigl_quaternion_product(vec4 a, vec4 b) {
    return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

mat3 rigl_rotation_matrix(vec4 unit) {
    mat3 crossing = mat3(0.0, unit.z, -unit.y, -unit.z, 0.0, unit.x, unit.y, -unit.x, 0.0);
    return mat3(2.0 * unit.w * unit.w - 1.0) + 2.0 * (outerProduct(unit.xyz, unit.xyz) + unit.w * crossing);
}

// The rotation of a matrix, by Gram and Schmidt.
vec4 rigl_rotation_of(mat3 matrix) {
    float handedness = rigl_handedness(matrix);
    vec3 x = rigl_unit(matrix[0] * handedness, vec3(0.0));
    vec3 z = rigl_unit(cross(x, matrix[1] * handedness), vec3(0.0));
    if (z == vec3(0.0)) {
        return vec4(0.0, 0.0, 0.0, 1.0);
    }
    vec3 y = cross(z, x);

    // Each of these is the quaternion times one of its parts. The branches pick a large part.
    vec4 scaled;
    if (z.z < 0.0) {
        scaled = x.x > y.y ? vec4(1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y)
                           : vec4(x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z);
    } else {
        scaled = x.x < -y.y ? vec4(x.z + z.x, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x)
                            : vec4(y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z);
    }
    return normalize(scaled);
}

// A bound on how much a matrix shrinks any direction, by Gershgorin's circles.
float rigl_least_stretch(mat3 matrix) {
    mat3 products = transpose(matrix) * matrix;
    vec3 diagonal = vec3(products[0].x, products[1].y, products[2].z);
    vec3 bounds = 2.0 * diagonal - abs(products[0]) - abs(products[1]) - abs(products[2]);
    return sqrt(max(min(min(bounds.x, bounds.y), bounds.z), 0.0));
}

// The weighted sums over a vertex's bones.
struct RiglDualSum {
    // The first bone's rotation, which decides the signs. It is zero until a bone is added.
    vec4 reference;
    vec4 real;
    vec4 dual;
    mat3 stretch;
    float least_stretch;
};

RiglDualSum rigl_empty_dual_sum() {
    return RiglDualSum(vec4(0.0), vec4(0.0), vec4(0.0), mat3(0.0), 0.0);
}

void rigl_add_dual(inout RiglDualSum sum, mat3x4 bone, float weight) {
    mat3 matrix = rigl_linear(bone);
    vec4 translation = vec4(bone[0].w, bone[1].w, bone[2].w, 0.0);
    vec4 rotation = rigl_rotation_of(matrix);
    if (sum.reference == vec4(0.0)) {
        sum.reference = rotation;
    }
    float signed_weight = dot(rotation, sum.reference) < 0.0 ? -weight : weight;

    sum.real += rotation * signed_weight;
    sum.dual += rigl_quaternion_product(translation, rotation) * signed_weight;
    sum.stretch += transpose(rigl_rotation_matrix(rotation)) * matrix * weight;
    sum.least_stretch += rigl_least_stretch(matrix) * weight;
}

// The skinning matrix of a vertex, given its `linear` one.
mat3x4 rigl_mix_dual(RiglDualSum sum, mat3x4 linear, vec4 position, float share, float margin) {
    float scale = inversesqrt(dot(sum.real, sum.real));
    vec4 rotation = sum.real * scale;
    vec3 translation = rigl_quaternion_product(sum.dual * scale, vec4(-rotation.xyz, rotation.w)).xyz;
    mat3 rows = transpose(rigl_rotation_matrix(rotation) * sum.stretch);
    mat3x4 dual = mat3x4(rows[0], translation.x, rows[1], translation.y, rows[2], translation.z);

    float deviation = distance(position * dual, position * linear);
    float allowed = margin * sum.least_stretch;
    if (share * deviation > allowed) {
        share = allowed / deviation;
    }
    return linear * (1.0 - share) + dual * share;
}
