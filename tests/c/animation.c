// Playback, layers, events, root motion, IK, attachments and picking.
#include "support.h"

static void clips_fade_and_blend(Stage stage) {
    RiglHandle arm = stage.instance;
    CHECK(rigl_instance_cross_fade(arm, rigl_name("up"), 0) && rigl_instance_set_wrap(arm, RIGL_WRAP_ONCE));
    CHECK(rigl_scene_advance(stage.scene, 5));
    CHECK_HAND(arm, 2, 2);
    CHECK(rigl_instance_time(arm) == 1);

    CHECK(rigl_instance_cross_fade(arm, rigl_index(1), 1) && rigl_scene_advance(stage.scene, 0.5f));
    CHECK_NEAR(rigl_instance_clip_weight(arm, rigl_name("right")), 0.5f);
    CHECK(rigl_instance_fade_out(arm, 0));
    CHECK_HAND(arm, 2, 0);

    const RiglKey clips[] = {rigl_name("up"), rigl_name("right")};
    CHECK(rigl_instance_blend(arm, clips, FLOATS(3, 1), 2) && rigl_instance_seek(arm, 1));
    CHECK_HAND(arm, 2.5f, 1.5f);

    RiglHandle line = rigl_blend_space_line(stage.model, clips, FLOATS(0, 4), 2);
    CHECK(rigl_instance_blend_at(arm, line, 3, 0) && rigl_instance_seek(arm, 1));
    CHECK_HAND(arm, 3.5f, 0.5f);
    RiglHandle plane = rigl_blend_space_plane(stage.model, clips, FLOATS(0, 1, 0, -1), 2);
    CHECK(rigl_instance_blend_at(arm, plane, 0, 1) && rigl_instance_seek(arm, 1));
    CHECK_HAND(arm, 2, 2);
    CHECK(rigl_destroy(line) && rigl_destroy(plane));
    CHECK_ERROR(!rigl_instance_set_wrap(arm, 9), "RIGL_WRAP_");
}

static void speeds_multiply(Stage stage) {
    CHECK(rigl_instance_play(stage.instance, rigl_name("up")) && rigl_instance_set_speed(stage.instance, 3));
    CHECK(rigl_instance_set_time_scale(stage.instance, 0.5f) && rigl_scene_advance(stage.scene, 0.5f));
    CHECK_HAND(stage.instance, 2, 1.5f);
}

static void a_one_shot_plays_and_gives_way(Stage stage) {
    RiglHandle arm = stage.instance;
    RiglKey up = rigl_name("up");
    RiglOneShot settings;
    CHECK(rigl_one_shot_default(&settings, sizeof settings));
    settings.speed = 2;
    CHECK(rigl_instance_one_shot_state(arm, up) == RIGL_ONE_SHOT_NONE);

    CHECK(rigl_instance_play_once(arm, up, &settings) && rigl_scene_advance(stage.scene, 0.25f));
    CHECK(rigl_instance_one_shot_state(arm, up) == RIGL_ONE_SHOT_PLAYING);
    CHECK_HAND(arm, 2, 1);
    CHECK(rigl_scene_advance(stage.scene, 1));
    CHECK(rigl_instance_one_shot_state(arm, up) == RIGL_ONE_SHOT_FINISHED);

    CHECK(rigl_animation_layer_play_once(arm, 3, up, NULL) && rigl_animation_layer_stop_one_shot(arm, 3, 0));
    CHECK(rigl_animation_layer_one_shot_state(arm, 3, up) == RIGL_ONE_SHOT_INTERRUPTED);
}

static void a_layer_adds_under_its_mask(Stage stage) {
    RiglHandle arm = stage.instance;
    CHECK(rigl_instance_play(arm, rigl_name("right")));
    CHECK(rigl_animation_layer_cross_fade(arm, 0, rigl_name("up"), 0) && rigl_animation_layer_set_additive(arm, 0, true));
    CHECK(rigl_animation_layer_set_weight(arm, 0, 0.5f) && rigl_animation_layer_set_speed(arm, 0, 0.5f));
    CHECK(rigl_scene_advance(stage.scene, 0.5f));
    CHECK_NEAR(rigl_animation_layer_time(arm, 0), 0.25f);
    CHECK_HAND(arm, 3, 0.25f);

    CHECK(rigl_animation_layer_set_branch_mask(arm, 0, rigl_name("elbow"), 1));
    CHECK_HAND(arm, 3, 0);
}

static void events_and_root_motion_are_reported(Stage stage) {
    RiglHandle model = rigl_model_with_events(stage.model, rigl_name("right"), FLOATS(0.1f, 0.4f), (const RiglString[]){"lift", "step"}, 2);
    RiglHandle arm = stage.instance;
    CHECK(rigl_instance_set_model(arm, model) && rigl_destroy(model));
    CHECK(rigl_instance_set_event_reporting(arm, true) && rigl_instance_play(arm, rigl_name("right")));
    CHECK(rigl_instance_set_root_motion(arm, rigl_name("shoulder"), RIGL_ROOT_MOTION_TRANSLATION));
    CHECK(rigl_scene_advance(stage.scene, 0.5f));

    RiglEvent first, both[2];
    CHECK(rigl_scene_events(stage.scene, NULL, 0) == 2 && rigl_scene_events(stage.scene, &first, 1) == 2);
    CHECK(rigl_scene_events(stage.scene, both, 2) == 2);
    CHECK(strcmp(first.name, "lift") == 0 && strcmp(both[1].name, "step") == 0);
    CHECK(both[1].instance == arm && both[1].clip == 1);
    CHECK_NEAR(both[1].fraction, 0.8f);

    RiglTransform single, of_crowd;
    CHECK(rigl_instance_root_motion(arm, &single) && rigl_scene_root_motions(stage.scene, &arm, &of_crowd, 1));
    CHECK_NEAR(single.translation[0], 1);
    CHECK_NEAR(of_crowd.translation[0], 1);
    CHECK_HAND(arm, 2, 0);
}

static void ik_reaches_and_looks(Stage stage) {
    RiglHandle arm = stage.instance;
    RiglKey shoulder = rigl_name("shoulder"), elbow = rigl_name("elbow"), hand = rigl_name("hand");
    RiglTwoBoneIk options;
    CHECK(rigl_two_bone_ik_default(&options, sizeof options));
    options.end_rotation = FLOATS(0, 0, 1, 0);
    CHECK(rigl_instance_set_two_bone_ik(arm, shoulder, elbow, hand, &options, FLOATS(1, 1, 0), FLOATS(0, 5, 0), 1));

    float pose[3][16];
    CHECK(rigl_instance_model_pose(arm, pose[0], 3) == 3);
    CHECK_NEAR(pose[1][13], 1);
    CHECK_NEAR(pose[2][12], 1);
    CHECK_NEAR(pose[2][0], -1);
    CHECK(rigl_instance_model_pose_before_ik(arm, pose[0], 3) == 3);
    CHECK_NEAR(pose[2][12], 2);
    CHECK(rigl_instance_set_two_bone_ik(arm, shoulder, elbow, hand, NULL, FLOATS(1, 1, 0), FLOATS(0, 5, 0), 0));

    CHECK(rigl_instance_set_chain_ik(arm, shoulder, hand, FLOATS(0, -9, 0), 1));
    CHECK_HAND(arm, 0, -2);
    CHECK(rigl_instance_set_chain_ik(arm, shoulder, hand, FLOATS(0, -9, 0), 0));
    CHECK(rigl_instance_set_aim(arm, elbow, FLOATS(1, 0, 0), FLOATS(1, 9, 0), 1));
    CHECK_HAND(arm, 1, 1);

    RiglLookAt look;
    CHECK(rigl_look_at_default(&look, sizeof look));
    memcpy(look.forward, FLOATS(1, 0, 0), sizeof look.forward);
    look.max_pitch = 0.5f;
    CHECK(rigl_instance_set_look_at(arm, elbow, &look, FLOATS(2, 9, 0), 1));
    CHECK_HAND(arm, 1 + cosf(0.5f), sinf(0.5f));
}

static void joints_are_set_and_a_ragdoll_blends_in(Stage stage) {
    RiglHandle arm = stage.instance;
    RiglTransform raised = {{0, 1, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    CHECK(rigl_instance_set_joint(arm, rigl_name("elbow"), &raised));
    CHECK(rigl_instance_set_joint_offset(arm, rigl_name("hand"), &raised));
    CHECK_HAND(arm, 1, 2);

    float pose[3][16];
    CHECK(rigl_instance_model_pose(arm, pose[0], 3) == 3);
    CHECK(rigl_instance_clear_joint(arm, rigl_name("elbow")) && rigl_instance_clear_joint(arm, rigl_name("hand")));
    CHECK_HAND(arm, 2, 0);
    CHECK(rigl_instance_blend_model_pose(arm, pose[0], NULL, 3, 0.5f));
    CHECK_HAND(arm, 1.5f, 1);
    CHECK(rigl_instance_set_model_pose(arm, pose[0], 3));
    CHECK_HAND(arm, 1, 2);
}

static void a_carried_instance_is_picked(Stage stage) {
    RiglHandle sword = rigl_spawn(stage.scene, stage.model);
    CHECK(rigl_scene_attach(stage.scene, sword, stage.instance, rigl_name("hand")));
    CHECK(rigl_instance_set_morph_weight(sword, rigl_name("lift"), 2));
    CHECK(rigl_instance_morph_weight(sword, rigl_index(0)) == 2);

    CHECK(rigl_instance_number(sword) >= 0 && rigl_instance_number(sword) != rigl_instance_number(stage.instance));

    RiglHit hit;
    const float *origin = FLOATS(4, 2, 3), *direction = FLOATS(0, 0, -1);
    CHECK(rigl_scene_pick(stage.scene, origin, direction, 1, &hit, sizeof hit) == 1);
    CHECK(hit.instance == sword && hit.joint == 2 && hit.part == 0);
    CHECK_NEAR(hit.distance, 3);
    CHECK(rigl_scene_pick(stage.scene, origin, direction, 2, &hit, sizeof hit) == 0 && hit.instance == 0);
    CHECK(rigl_instance_clear_morph_weight(sword, rigl_name("lift")));
    CHECK(rigl_scene_pick(stage.scene, origin, direction, 1, &hit, sizeof hit) == 0);

    CHECK(rigl_scene_detach(stage.scene, sword) && rigl_instance_set_transform(sword, AT(0, 7, 0)));
    CHECK_HAND(sword, 2, 7);
}

static void a_fade_is_saved_and_restored(Stage stage) {
    RiglHandle arm = stage.instance;
    uint8_t saved[128];
    CHECK(rigl_instance_play(arm, rigl_name("up")) && rigl_instance_cross_fade(arm, rigl_name("right"), 1));
    CHECK(rigl_scene_advance(stage.scene, 0.25f));
    ptrdiff_t length = rigl_instance_playback(arm, saved, sizeof saved);
    CHECK(length > 0 && length <= 128 && rigl_scene_advance(stage.scene, 5));
    CHECK(rigl_instance_set_playback(arm, saved, (size_t)length) && rigl_scene_advance(stage.scene, 0.25f));
    CHECK_NEAR(rigl_instance_clip_weight(arm, rigl_name("right")), 0.5f);
    CHECK_ERROR(!rigl_instance_set_playback(arm, saved, (size_t)length - 1), "damaged");
}

static void a_server_keeps_hit_boxes(Stage stage) {
    RiglHandle bare = rigl_model_without_meshes(stage.model);
    size_t with_vertices = 0;
    for (ptrdiff_t joint = 0; joint < rigl_model_count(bare, RIGL_LIST_JOINTS); joint++) {
        RiglAabb box;
        CHECK(rigl_model_hit_box(bare, rigl_index((size_t)joint), &box));
        with_vertices += box.min[0] <= box.max[0];
    }
    CHECK(with_vertices > 0 && rigl_destroy(bare));
}

void test_animation(void) {
    void (*const tests[])(Stage) = {
        clips_fade_and_blend,
        speeds_multiply,
        a_one_shot_plays_and_gives_way,
        a_layer_adds_under_its_mask,
        events_and_root_motion_are_reported,
        ik_reaches_and_looks,
        joints_are_set_and_a_ragdoll_blends_in,
        a_carried_instance_is_picked,
        a_fade_is_saved_and_restored,
        a_server_keeps_hit_boxes,
    };
    for (size_t index = 0; index < sizeof tests / sizeof *tests; index++) {
        Stage stage = open_stage(build_arm());
        tests[index](stage);
        close_stage(stage);
    }
}
