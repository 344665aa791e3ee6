// Loading, listing and editing models, and structs that grow.
#include "support.h"

static const char OBJ[] = "mtllib a.mtl\nusemtl red\nv 0 0 0\nv 2 0 0\nv 0 3 0\nf 1 2 3\n";

static bool resolve(void *user, const char *name, const uint8_t **bytes, size_t *length) {
    *bytes = user;
    *length = strlen(user);
    return strcmp(name, "a.mtl") == 0;
}

static RiglHandle load_obj(const RiglLoadOptions *options, RiglResolver resolver) {
    return rigl_model_from_bytes("a.obj", (const uint8_t *)OBJ, strlen(OBJ), options, resolver, "newmtl red\nKd 1 0 0\n");
}

static void a_resolver_finds_files_and_a_missing_one_is_a_warning(void) {
    RiglHandle resolved = load_obj(NULL, resolve);
    RiglMaterial red;
    CHECK(rigl_model_material(resolved, rigl_name("red"), &red, sizeof red));
    CHECK(red.base_color[0] == 1 && red.base_color[1] == 0);
    CHECK(rigl_model_count(resolved, RIGL_LIST_WARNINGS) == 0);

    RiglAabb bounds;
    CHECK(rigl_model_make_levels(resolved) && !rigl_model_make_levels(0));
    CHECK(rigl_model_bounds(resolved, &bounds));
    CHECK_NEAR(bounds.max[1], 3);

    RiglHandle alone = load_obj(NULL, NULL);
    CHECK(strstr(rigl_model_name(alone, RIGL_LIST_WARNINGS, 0), "a.mtl"));
    CHECK(rigl_destroy(resolved) && rigl_destroy(alone));
}

static void options_may_be_newer_than_the_library(void) {
    RiglLoadOptions options;
    CHECK(rigl_load_options_default(&options, sizeof options));
    options.max_vertices = 2;
    CHECK_ERROR(!load_obj(&options, resolve), "vertices");
    CHECK_ERROR(!rigl_model_load_with("nowhere.glb", &options), "nowhere.glb");

    CHECK_ERROR(!rigl_load_options_default(&options, sizeof &options), "not a pointer's");

    struct {
        RiglLoadOptions known;
        size_t unknown;
    } newer = {.unknown = 7};
    CHECK(rigl_load_options_default(&newer.known, sizeof newer) && newer.unknown == 0);
    CHECK(rigl_destroy(load_obj(&newer.known, resolve)));
    newer.unknown = 1;
    CHECK_ERROR(!load_obj(&newer.known, resolve), "older version");

    options.size = 0;
    CHECK_ERROR(!load_obj(&options, resolve), "rigl_load_options_default");
}

static void lists_name_what_is_in_a_model(void) {
    RiglHandle arm = build_arm();
    const char *first = rigl_model_name(arm, RIGL_LIST_CLIPS, 0);
    const char *second = rigl_model_name(arm, RIGL_LIST_CLIPS, 1);
    CHECK(strcmp(first, "up") == 0 && strcmp(second, "right") == 0);
    CHECK(rigl_model_count(arm, RIGL_LIST_JOINTS) == 3);
    CHECK(strcmp(rigl_model_name(arm, RIGL_LIST_MORPHS, 0), "lift") == 0);
    CHECK(rigl_model_find(arm, RIGL_LIST_PARTS, "palm") == 0 && rigl_model_find(arm, RIGL_LIST_CLIPS, "right") == 1);
    CHECK(rigl_model_clip_duration(arm, rigl_index(1)) == 1);

    ptrdiff_t parent;
    CHECK(rigl_model_joint_parent(arm, rigl_name("hand"), &parent) && parent == 1);
    CHECK(rigl_model_joint_parent(arm, rigl_index(0), &parent) && parent == -1);

    CHECK_ERROR(!rigl_model_name(arm, RIGL_LIST_CLIPS, 2), "no entry 2");
    CHECK_ERROR(rigl_model_count(arm, 99) == -1, "RIGL_LIST_");
    CHECK_ERROR(isnan(rigl_model_clip_duration(arm, rigl_name("rihgt"))), "\"right\"");
    CHECK_ERROR(isnan(rigl_model_clip_duration(arm, rigl_name("\xff"))), "UTF-8");
    CHECK(isnan(rigl_model_clip_duration(arm, rigl_name(NULL))));
    CHECK(rigl_destroy(arm));
}

static void a_builder_refuses_what_is_out_of_range(void) {
    RiglHandle builder = rigl_model_builder_new(NULL);
    RiglTransform rest = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    CHECK_ERROR(rigl_model_builder_add_joint(builder, "orphan", 5, &rest) == -1, "joint");
    RiglTrack track = {RIGL_TRACK_ROTATION, 5, RIGL_INTERPOLATION_STEP, 1, FLOATS(0), FLOATS(0, 0, 0, 1)};
    CHECK_ERROR(rigl_model_builder_add_clip(builder, "", &track, 1) == -1, "joint");

    RiglMesh mesh;
    CHECK(rigl_mesh_default(&mesh, sizeof mesh));
    mesh.vertex_count = mesh.index_count = 3;
    mesh.positions = FLOATS(0, 0, 0, 1, 0, 0, 0, 1, 0);
    mesh.indices = (const uint32_t[]){0, 1, 2};
    mesh.material = rigl_model_builder_add_material(builder, "", NULL);
    CHECK_ERROR(!rigl_model_builder_add_mesh(builder, &mesh), "part");
    mesh.part = rigl_model_builder_add_part(builder, "");
    mesh.vertex_count = SIZE_MAX;
    CHECK_ERROR(!rigl_model_builder_add_mesh(builder, &mesh), "elements");
    CHECK(rigl_destroy(builder));
}

static ptrdiff_t add_bone(RiglHandle builder, const char *side, const char *bone, ptrdiff_t parent, float x, float y, float z) {
    char name[32];
    snprintf(name, sizeof name, "%s%s", side, bone);
    RiglTransform rest = {{x, y, z}, {0, 0, 0, 1}, {1, 1, 1}};
    return rigl_model_builder_add_joint(builder, name, parent, &rest);
}

// Its one clip walks as far as it is `tall`.
static RiglHandle build_humanoid(float tall) {
    RiglHandle builder = rigl_model_builder_new(NULL);
    float unit = tall / 10;
    ptrdiff_t hips = add_bone(builder, "", "Hips", -1, 0, 5 * unit, 0);
    ptrdiff_t spine = add_bone(builder, "", "Spine", hips, 0, 2 * unit, 0);
    add_bone(builder, "", "Head", spine, 0, 2 * unit, 0);
    for (float sign = 1; sign >= -1; sign -= 2) {
        const char *side = sign > 0 ? "Left" : "Right";
        ptrdiff_t limb = add_bone(builder, side, "Arm", spine, sign * unit, unit, 0);
        limb = add_bone(builder, side, "ForeArm", limb, sign * 2 * unit, 0, 0);
        add_bone(builder, side, "Hand", limb, sign * 2 * unit, 0, 0);
        limb = add_bone(builder, side, "UpLeg", hips, sign * unit, 0, 0);
        limb = add_bone(builder, side, "Leg", limb, 0, -2.5f * unit, 0);
        add_bone(builder, side, "Foot", limb, 0, -2.5f * unit, 0);
    }
    RiglTrack walk = {RIGL_TRACK_TRANSLATION, hips, RIGL_INTERPOLATION_LINEAR, 2, FLOATS(0, 1), FLOATS(0, 5 * unit, 0, 0, 5 * unit, tall)};
    CHECK(rigl_model_builder_add_clip(builder, "walk", &walk, 1) == 0);
    return rigl_model_builder_build(builder);
}

static void clips_are_retargeted_through_a_map_that_can_be_corrected(void) {
    RiglHandle small = build_humanoid(1);
    RiglHandle large = build_humanoid(4);
    RiglHandle bare = rigl_model_without_clips(large);
    CHECK(rigl_model_count(bare, RIGL_LIST_CLIPS) == 0);
    CHECK(rigl_model_humanoid_joint(bare, "leftLowerArm") == rigl_model_find(bare, RIGL_LIST_JOINTS, "LeftForeArm"));

    Stage stage = open_stage(rigl_model_with_retargeted_clips(bare, small));
    float hips[16];
    CHECK(rigl_instance_play(stage.instance, rigl_name("walk")) && rigl_instance_seek(stage.instance, 0.5f));
    CHECK(rigl_instance_joint_transform(stage.instance, rigl_name("Hips"), hips));
    CHECK_NEAR(hips[14], 2);
    close_stage(stage);

    RiglHandle arm = build_arm();
    CHECK_ERROR(!rigl_model_with_retargeted_clips(arm, small), "the rigs differ");
    CHECK(rigl_destroy(arm));

    RiglHandle lame = rigl_model_with_humanoid(bare, (const RiglString[]){"leftFoot"}, (const ptrdiff_t[]){-1}, 1);
    CHECK_ERROR(rigl_model_humanoid_joint(lame, "leftFoot") == -1, "no LeftFoot");
    CHECK(!rigl_model_with_retargeted_clips(lame, small));
    CHECK(rigl_destroy(small) && rigl_destroy(large) && rigl_destroy(bare) && rigl_destroy(lame));
}

static bool raised_ground(const float *point, RiglGround *ground, void *height) {
    (void)point;
    ground->height = *(float *)height;
    return true;
}

static void a_humanoid_is_mirrored_planted_and_armed(void) {
    RiglHandle body = build_humanoid(2);
    RiglHandle mirrored = rigl_model_with_mirrored_clip(body, rigl_name("walk"), "other");
    RiglHandle renamed = rigl_model_with_renamed_clip(mirrored, rigl_name("other"), "limp");
    Stage stage = open_stage(rigl_model_without_clip(renamed, rigl_name("walk")));
    float velocity[3], foot[16], hand[16], grip[16], height = 0.25f;
    CHECK(rigl_model_count(stage.model, RIGL_LIST_CLIPS) == 1);
    CHECK(rigl_model_clip_velocity(stage.model, rigl_name("limp"), velocity));
    CHECK_NEAR(velocity[2], 2);

    CHECK(rigl_instance_plant_feet(stage.instance, raised_ground, &height, 1));
    CHECK(rigl_instance_bone_transform(stage.instance, "leftFoot", foot));
    CHECK_NEAR(foot[13], height);

    RiglHandle prop;
    CHECK(rigl_scene_spawn(stage.scene, body, FLOATS(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1), &prop, 1));
    CHECK(rigl_scene_attach_to_bone(stage.scene, prop, stage.instance, "rightHand"));
    CHECK(rigl_instance_bone_transform(stage.instance, "rightHand", hand));
    CHECK(rigl_instance_joint_transform(prop, rigl_name("Hips"), grip));
    CHECK_NEAR(grip[13], hand[13] + 1);
    close_stage(stage);
    CHECK(rigl_destroy(body) && rigl_destroy(mirrored) && rigl_destroy(renamed));
}

static void arkit_shapes_become_expressions(void) {
    RiglHandle builder = rigl_model_builder_new(NULL);
    CHECK(rigl_model_builder_add_morph(builder, "jawOpen", 0) == 0);
    RiglHandle face = rigl_model_builder_build(builder);
    Stage stage = open_stage(rigl_model_with_standard_face(face));
    CHECK(strcmp(rigl_model_name(stage.model, RIGL_LIST_EXPRESSIONS, 0), "aa") == 0);

    CHECK(rigl_model_find(stage.model, RIGL_LIST_EXPRESSIONS, "aa") == 0);
    CHECK(rigl_instance_set_expression(stage.instance, rigl_name("aa"), 0.25f));
    CHECK(rigl_instance_expression(stage.instance, rigl_name("aa")) == 0.25f);
    CHECK(rigl_instance_clear_expression(stage.instance, rigl_name("aa")));
    CHECK(rigl_instance_expression(stage.instance, rigl_name("aa")) == 0);
    CHECK_ERROR(!rigl_instance_set_gaze(stage.instance, FLOATS(0, 0, 1)), "no gaze");
    close_stage(stage);
    CHECK(rigl_destroy(face));
}

static void an_avatar_has_credits_and_a_place_for_a_camera(void) {
    const char *bones[] = {"hips", "head", "leftUpperLeg", "leftLowerLeg", "leftFoot", "rightUpperLeg", "rightLowerLeg", "rightFoot",
                           "leftUpperArm", "leftLowerArm", "leftHand", "rightUpperArm", "rightLowerArm", "rightHand"};
    char vrm[2048] = "{\"asset\": {\"version\": \"2.0\"}, \"nodes\": [{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}],"
                     "\"extensions\": {\"VRMC_vrm\": {\"meta\": {\"name\": \"Doll\", \"authors\": [\"A\", \"B\"]},"
                     "\"lookAt\": {\"offsetFromHeadBone\": [0, 0.25, 0]}, \"humanoid\": {\"humanBones\": {";
    for (int node = 0; node < 14; node++) {
        sprintf(vrm + strlen(vrm), "\"%s\": {\"node\": %d}%s", bones[node], node, node < 13 ? "," : "}}}}}");
    }
    RiglHandle avatar = rigl_model_from_bytes("a.vrm", (const uint8_t *)vrm, strlen(vrm), NULL, NULL, NULL);
    CHECK(strcmp(rigl_model_metadata(avatar, "name"), "Doll") == 0 && strcmp(rigl_model_metadata(avatar, "authors"), "A\nB") == 0);
    CHECK(strcmp(rigl_model_metadata(avatar, "avatarPermission"), "onlyAuthor") == 0);
    CHECK_ERROR(!rigl_model_metadata(avatar, "nam"), "\"nam\"");

    float origin[3];
    CHECK(rigl_model_gaze_origin(avatar, origin) == rigl_model_humanoid_joint(avatar, "head") && origin[1] == 0.25f);
    CHECK(rigl_destroy(avatar));
}

void test_models(void) {
    an_avatar_has_credits_and_a_place_for_a_camera();
    a_resolver_finds_files_and_a_missing_one_is_a_warning();
    options_may_be_newer_than_the_library();
    lists_name_what_is_in_a_model();
    a_builder_refuses_what_is_out_of_range();
    clips_are_retargeted_through_a_map_that_can_be_corrected();
    a_humanoid_is_mirrored_planted_and_armed();
    arkit_shapes_become_expressions();
}
