#include "shapes.h"

#include <math.h>
#include <string.h>

#include "check.h"

enum { JOINTS = 5, RINGS = 17, SIDES = 12, KEYS = 17, X_AXIS = 0, Z_AXIS = 2 };

static const float TURN = 6.2831853f;
static const float RADIUS = 0.14f;

// A mesh with no vertices yet, in a part and a material of its own.
static RiglMesh new_mesh(RiglHandle builder, const char *name, const float color[3]) {
    RiglMaterial material;
    CHECK(rigl_material_default(&material, sizeof material));
    memcpy(material.base_color, color, 3 * sizeof *color);
    material.metallic = 0;
    material.roughness = 0.6f;

    RiglMesh mesh;
    CHECK(rigl_mesh_default(&mesh, sizeof mesh));
    mesh.part = rigl_model_builder_add_part(builder, name);
    mesh.material = rigl_model_builder_add_material(builder, name, &material);
    return mesh;
}

static ptrdiff_t add_spine(RiglHandle builder) {
    uint32_t joints[JOINTS];
    for (int joint = 0; joint < JOINTS; joint++) {
        float rise = joint == 0 ? 0 : 1.0f / JOINTS;
        RiglTransform rest = {.translation = {0, rise, 0}, .rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
        joints[joint] = rigl_model_builder_add_joint(builder, "", joint - 1, &rest);
    }
    return rigl_model_builder_add_skin(builder, joints, NULL, JOINTS);
}

// Each vertex follows the two joints around it.
static void add_body(RiglHandle builder, ptrdiff_t skin) {
    float positions[RINGS][SIDES][3], normals[RINGS][SIDES][3], weights[RINGS][SIDES][2];
    uint32_t bones[RINGS][SIDES][2];
    for (int ring = 0; ring < RINGS; ring++) {
        float height = sinf(TURN / 4 * ring / (RINGS - 1));
        float width = sqrtf(fmaxf(1 - powf(height, 8), 0));
        float place = fminf(height * JOINTS, JOINTS - 1);
        uint32_t lower = fminf(place, JOINTS - 2);
        for (int side = 0; side < SIDES; side++) {
            float x = width * sinf(TURN * side / SIDES);
            float z = width * cosf(TURN * side / SIDES);
            memcpy(positions[ring][side], (float[]){RADIUS * x, height, RADIUS * z}, sizeof positions[0][0]);
            memcpy(normals[ring][side], (float[]){x, 1 - width, z}, sizeof normals[0][0]);
            memcpy(bones[ring][side], (uint32_t[]){lower, lower + 1}, sizeof bones[0][0]);
            memcpy(weights[ring][side], (float[]){lower + 1 - place, place - lower}, sizeof weights[0][0]);
        }
    }

    uint32_t indices[RINGS - 1][SIDES][6];
    for (int ring = 0; ring < RINGS - 1; ring++) {
        for (int side = 0; side < SIDES; side++) {
            uint32_t left = ring * SIDES + side;
            uint32_t right = ring * SIDES + (side + 1) % SIDES;
            const uint32_t quad[6] = {left, right, right + SIDES, left, right + SIDES, left + SIDES};
            memcpy(indices[ring][side], quad, sizeof quad);
        }
    }

    RiglMesh mesh = new_mesh(builder, "body", (float[]){0.15f, 0.5f, 0.12f});
    mesh.skin = skin;
    mesh.vertex_count = RINGS * SIDES;
    mesh.positions = positions[0][0];
    mesh.normals = normals[0][0];
    mesh.influences_per_vertex = 2;
    mesh.bones = bones[0][0];
    mesh.weights = weights[0][0];
    mesh.index_count = sizeof indices / sizeof(uint32_t);
    mesh.indices = indices[0][0];
    CHECK(rigl_model_builder_add_mesh(builder, &mesh));
}

// A wave runs up the spine, and bends it about one axis.
static void add_wave(RiglHandle builder, const char *name, int axis) {
    const float duration = 2, largest_angle = 0.35f, lag = 0.6f;

    float times[KEYS];
    for (int key = 0; key < KEYS; key++) {
        times[key] = duration * key / (KEYS - 1);
    }
    float rotations[JOINTS][KEYS][4] = {0};
    RiglTrack tracks[JOINTS];
    for (int joint = 0; joint < JOINTS; joint++) {
        for (int key = 0; key < KEYS; key++) {
            float angle = largest_angle * sinf(TURN * times[key] / duration - lag * joint);
            rotations[joint][key][axis] = sinf(angle / 2);
            rotations[joint][key][3] = cosf(angle / 2);
        }
        tracks[joint] = (RiglTrack){
            .property = RIGL_TRACK_ROTATION, .target = joint, .count = KEYS, .times = times, .keys = rotations[joint][0]};
    }
    CHECK(rigl_model_builder_add_clip(builder, name, tracks, JOINTS) >= 0);
}

RiglHandle build_worm(void) {
    RiglHandle builder = rigl_model_builder_new(NULL);
    add_body(builder, add_spine(builder));
    add_wave(builder, "sway", Z_AXIS);
    add_wave(builder, "nod", X_AXIS);
    return rigl_model_builder_build(builder);
}

RiglHandle build_floor(float reach, float height) {
    const float corners[4][3] = {{-reach, height, reach}, {reach, height, reach}, {reach, height, -reach}, {-reach, height, -reach}};
    const uint32_t indices[6] = {0, 1, 2, 0, 2, 3};

    RiglHandle builder = rigl_model_builder_new(NULL);
    RiglMesh mesh = new_mesh(builder, "floor", (float[]){0.4f, 0.4f, 0.4f});
    mesh.vertex_count = 4;
    mesh.positions = corners[0];
    mesh.index_count = 6;
    mesh.indices = indices;
    CHECK(rigl_model_builder_add_mesh(builder, &mesh));
    return rigl_model_builder_build(builder);
}
