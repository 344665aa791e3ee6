// What C defines for an avatar, and how it drives one.
#include "support.h"

static void use_model(Stage stage, RiglHandle model) {
    CHECK(model && rigl_instance_set_model(stage.instance, model) && rigl_destroy(model));
}

static float lift_of(RiglHandle instance) {
    float lift;
    CHECK(rigl_instance_drawn_morph_weights(instance, &lift, 1) == 1);
    return lift;
}

static RiglHandle with_lifting(RiglHandle model, const char *name) {
    RiglExpression expression;
    CHECK(rigl_expression_default(&expression, sizeof expression));
    const RiglExpressionMorph lift = {rigl_name("lift"), 0.5f};
    const RiglExpressionColor red = {rigl_name("palm"), RIGL_COLOR_BASE, {1, 0, 0, 1}};
    expression.morph_count = expression.color_count = 1;
    expression.morphs = &lift;
    expression.colors = &red;
    return rigl_model_with_expression(model, name, &expression);
}

static void arkit_drives_an_expression_of_ones_own(Stage stage, RiglHandle renderer) {
    use_model(stage, with_lifting(stage.model, "blinkLeft"));
    CHECK(rigl_instance_set_arkit(stage.instance, (RiglString[]){"EyeBlinkLeft"}, FLOATS(1), 1));
    draw(renderer, stage.scene);
    CHECK(lift_of(stage.instance) == 0.5f && color_at(2, 0.8f) == RED);
    CHECK(rigl_instance_clear_arkit(stage.instance) && lift_of(stage.instance) == 0);
    CHECK(!strcmp(rigl_arkit_name(51), "tongueOut") && !rigl_arkit_name(52));
    CHECK_ERROR(!rigl_instance_set_arkit(stage.instance, (RiglString[]){"wink"}, FLOATS(1), 1), "wink");
}

static void a_gaze_goes_by_the_facing(Stage stage, RiglHandle renderer) {
    (void)renderer;
    RiglGaze gaze;
    CHECK(rigl_gaze_default(&gaze, sizeof gaze));
    gaze.outward = (RiglGazeRange){0.1f, 1};
    RiglHandle looking = with_lifting(stage.model, "lookLeft"), turned = rigl_model_with_forward(looking, FLOATS(0, 0, -1));
    RiglHandle gazing = rigl_model_with_gaze(turned, &gaze);
    CHECK(rigl_model_gaze(gazing, &gaze, sizeof gaze) && gaze.outward.input == 0.1f && gaze.up.input > 0 && gaze.eyes[0] == -1);
    use_model(stage, gazing);
    CHECK(rigl_instance_set_gaze(stage.instance, FLOATS(-1, 0, -5)) && lift_of(stage.instance) == 0.5f);
    CHECK(rigl_destroy(looking) && rigl_destroy(turned));
}

static void springs_fall_onto_a_collider(Stage stage, RiglHandle renderer) {
    RiglSpringJoint joints[2];
    CHECK(rigl_model_spring_chain(stage.model, rigl_name("elbow"), joints, 2) == 2 && joints[0].tail[0] == 1);
    joints[0].stiffness = 0;
    joints[0].gravity[1] = -5;
    const RiglCollider floor = {0, RIGL_COLLIDER_PLANE, {0, -0.6f, 0}, {0, 1, 0}, 0, false};
    RiglSpringChain chain = {1, joints, 1, &floor, -1};
    RiglHandle swinging = rigl_model_with_springs(stage.model, &chain, 1);
    CHECK(rigl_model_springs(swinging, &chain, 1) == 1 && chain.joints != joints);
    CHECK(chain.joints[0].gravity[1] == -5 && chain.colliders[0].shape == RIGL_COLLIDER_PLANE && chain.center == -1);
    use_model(stage, swinging);

    for (int frame = 0; frame < 40; frame++) {
        CHECK(rigl_scene_advance(stage.scene, 0.1f));
        draw(renderer, stage.scene);
    }
    float hand[16];
    CHECK(rigl_instance_joint_transform(stage.instance, rigl_name("hand"), hand) && fabsf(hand[13] + 0.6f) < 0.08f);
}

static void a_constraint_copies_a_turn(Stage stage, RiglHandle renderer) {
    (void)renderer;
    RiglConstraint constraint = {1, 0, RIGL_CONSTRAINT_ROLL, {0, 0, 1}, 1}, read;
    RiglHandle bending = rigl_model_with_constraints(stage.model, &constraint, 1);
    CHECK(rigl_model_constraints(bending, &read, 1) == 1 && read.kind == RIGL_CONSTRAINT_ROLL && read.axis[2] == 1);
    use_model(stage, bending);
    CHECK(rigl_instance_set_joint(stage.instance, rigl_index(0), &(RiglTransform){{0, 0, 0}, {0, 0, 0.70711f, 0.70711f}, {1, 1, 1}}));
    CHECK_HAND(stage.instance, -1, 1);
}

static void toon_shading_shows_in_the_studio(Stage stage, RiglHandle renderer) {
    RiglLighting studio;
    CHECK(rigl_lighting_studio(&studio, sizeof studio) && rigl_scene_set_lighting(stage.scene, &studio));
    RiglMaterial material;
    CHECK(rigl_destroy(studio.environment) && rigl_material_default(&material, sizeof material));
    RiglHandle lit = rigl_model_with_material(stage.model, rigl_index(0), &material);

    RiglToon toon;
    CHECK(rigl_model_toon(lit, rigl_index(0), &toon, sizeof toon) == 0);
    toon.shift = -2;
    toon.shade_color[2] = 1;
    RiglHandle shaded = rigl_model_with_toon(lit, rigl_index(0), &toon);
    CHECK(rigl_model_toon(shaded, rigl_index(0), &toon, sizeof toon) == 1 && toon.shift == -2 && rigl_destroy(lit));
    use_model(stage, shaded);
    draw(renderer, stage.scene);
    CHECK((color_at(2, 0) & BLUE) > 200 && color_at(2, 0) >> 16 < 160);
}

static void parts_are_annotated_and_a_model_without_credits_has_no_picture(Stage stage, RiglHandle renderer) {
    (void)renderer;
    RiglHandle annotated = rigl_model_with_seen_by(stage.model, rigl_index(0), RIGL_SEEN_BY_FIRST_PERSON);
    CHECK(rigl_model_seen_by(annotated, rigl_index(0)) == RIGL_SEEN_BY_FIRST_PERSON);
    CHECK(rigl_model_thumbnail(annotated, NULL, 0) == 0 && rigl_destroy(annotated));
}

// Bones alone, with its arms hanging down.
static const char BODY[] =
    "HIERARCHY ROOT Hips { OFFSET 0 10 0 CHANNELS 1 Xrotation"
    " JOINT LeftUpLeg { OFFSET 1 0 0 CHANNELS 0 JOINT LeftLeg { OFFSET 0 -5 0 CHANNELS 0 JOINT LeftFoot { OFFSET 0 -5 0 CHANNELS 0 } } }"
    " JOINT RightUpLeg { OFFSET -1 0 0 CHANNELS 0 JOINT RightLeg { OFFSET 0 -5 0 CHANNELS 0 JOINT RightFoot { OFFSET 0 -5 0 CHANNELS 0 } } }"
    " JOINT Spine { OFFSET 0 2 0 CHANNELS 0 JOINT Head { OFFSET 0 5 0 CHANNELS 0 }"
    " JOINT LeftArm { OFFSET 2 4 0 CHANNELS 0 JOINT LeftForeArm { OFFSET 1 -2 0 CHANNELS 0 JOINT hand { OFFSET 1 -2 0 CHANNELS 0 } } }"
    " JOINT RightArm { OFFSET -2 4 0 CHANNELS 0 JOINT RightForeArm { OFFSET -1 -2 0 CHANNELS 0 JOINT other { OFFSET -1 -2 0 CHANNELS 0 } } } } }"
    "\nMOTION\nFrames: 1\nFrame Time: 1\n0\n";

static void bones_count_from_the_t_pose(Stage stage, RiglHandle renderer) {
    (void)renderer;
    use_model(stage, rigl_model_from_bytes("body.bvh", (const uint8_t *)BODY, strlen(BODY), NULL, NULL, NULL));
    const RiglString arm[] = {"leftUpperArm"};
    CHECK(rigl_instance_set_bones(stage.instance, arm, FLOATS(0, 0, 0.70711f, 0.70711f), NULL, 1));
    CHECK_HAND(stage.instance, 2, 16 + 2 * sqrtf(5));
    float rotation[4];
    CHECK(rigl_instance_bone_rotation(stage.instance, arm[0], rotation));
    CHECK_NEAR(rotation[2] * rotation[3], 0.5f);
    CHECK(rigl_instance_set_bones(stage.instance, arm, rotation, FLOATS(0), 1));
    CHECK_HAND(stage.instance, 4, 12);
}

void test_avatars(void) {
    void (*const tests[])(Stage, RiglHandle) = {
        arkit_drives_an_expression_of_ones_own,
        a_gaze_goes_by_the_facing,
        springs_fall_onto_a_collider,
        a_constraint_copies_a_turn,
        toon_shading_shows_in_the_studio,
        parts_are_annotated_and_a_model_without_credits_has_no_picture,
        bones_count_from_the_t_pose,
    };
    RiglHandle renderer = rigl_renderer_new(NULL, NULL);
    for (size_t index = 0; index < sizeof tests / sizeof *tests; index++) {
        Stage stage = open_stage(build_arm());
        tests[index](stage, renderer);
        close_stage(stage);
    }
    CHECK(rigl_destroy(renderer));
}
