// Materials, garments, passes, shaders, light and configuration, by their pixels.
#include "support.h"

static void switch_to(Stage stage, RiglHandle model) {
    CHECK(rigl_instance_set_model(stage.instance, model) && rigl_destroy(model));
}

static void draw_pass(RiglHandle renderer, RiglHandle scene, RiglHandle pass) {
    RiglView view = front_view();
    CHECK(rigl_frame_draw(renderer, scene, &view, pass) && rigl_end_frame(renderer));
}

static void instances_have_their_own_look(Stage stage, RiglHandle renderer) {
    RiglHandle arm = stage.instance;
    CHECK(rigl_instance_set_material_color(arm, rigl_name("palm"), FLOATS(1, 1, 0, 1)));
    CHECK(rigl_instance_set_tint(arm, FLOATS(0, 1, 1, 1)));
    draw(renderer, stage.scene);
    CHECK(color_at(2, 0) == GREEN);
    CHECK(rigl_instance_set_flash(arm, FLOATS(1, 0, 1)));
    draw(renderer, stage.scene);
    CHECK(color_at(2, 0) == WHITE);

    CHECK(rigl_instance_set_opacity(arm, 0));
    draw(renderer, stage.scene);
    CHECK(color_at(2, 0) == BLACK);
    CHECK(rigl_instance_set_opacity(arm, 1) && rigl_instance_set_visible(arm, false));
    draw(renderer, stage.scene);
    CHECK(color_at(2, 0) == BLACK);

    RiglView view = front_view();
    view.layer_mask = 2;
    CHECK(rigl_instance_set_visible(arm, true) && rigl_renderer_draw(renderer, stage.scene, &view));
    CHECK(color_at(2, 0) == BLACK);
    CHECK(rigl_instance_set_layer_mask(arm, 2) && rigl_renderer_draw(renderer, stage.scene, &view));
    CHECK(color_at(2, 0) == WHITE);
}

static void a_textured_garment_is_worn(Stage stage, RiglHandle renderer) {
    RiglMaterial material;
    CHECK(rigl_model_material(stage.model, rigl_index(0), &material, sizeof material));
    material.base_color_map = rigl_image_from_rgba(1, 1, (const uint8_t[]){0, 0, 255, 255}, 4);
    RiglHandle glove = rigl_model_with_material(stage.model, rigl_index(0), &material);
    switch_to(stage, rigl_model_with_garment(stage.model, "glove", glove));
    CHECK(rigl_destroy(glove) && rigl_destroy(material.base_color_map));

    CHECK(rigl_instance_set_part_visible(stage.instance, rigl_name("palm"), false));
    draw(renderer, stage.scene);
    CHECK(color_at(2, 0) == BLUE);
    CHECK(rigl_instance_set_material_visible(stage.instance, rigl_name("glove/palm"), false));
    draw(renderer, stage.scene);
    CHECK(color_at(2, 0) == BLACK);
}

static void passes_take_shaders_and_state(Stage stage, RiglHandle renderer) {
    RiglHandle main = rigl_shader_source_new("flat.frag", "#include \"ink.glsl\"\nout vec4 color;\nvoid main() { color = INK; }");
    RiglHandle pass = rigl_pass_new(RIGL_PASS_OPAQUE);
    CHECK_ERROR(!rigl_renderer_set_shader(renderer, pass, main), "flat.frag:1");
    RiglHandle with_file = rigl_shader_source_with_file(main, "ink.glsl", "uniform vec4 ink;\nuniform int gain;\n");
    RiglHandle whole = rigl_shader_source_with_define(with_file, "INK", "(ink * float(gain))");
    CHECK(strstr(rigl_renderer_expand(renderer, whole), "uniform vec4 ink"));
    CHECK(rigl_renderer_set_shader(renderer, pass, whole));
    CHECK(rigl_pass_set_floats(pass, "ink", FLOATS(0.5f, 0.5f, 0, 1), 4) && rigl_pass_set_ints(pass, "gain", (const int32_t[]){2}, 1));
    CHECK(rigl_pass_set_color_mask(pass, true, false, true, true));

    RiglHandle hook = rigl_shader_source_new("up.glsl", "void rigl_vertex(inout RiglHookVertex vertex) { vertex.position.y += 2.0; }");
    CHECK(rigl_renderer_set_vertex_hook(renderer, pass, hook, 2));
    clear();
    draw_pass(renderer, stage.scene, pass);
    CHECK(color_at(2, 2) == RED && color_at(2, 0) == BLACK);

    CHECK(rigl_pass_set_floats(pass, "ink", FLOATS(0, 0, 1, 1), 4) && rigl_pass_set_blend(pass, RIGL_BLEND_ADD));
    CHECK(rigl_pass_set_depth_test(pass, RIGL_DEPTH_TEST_FARTHER));
    draw_pass(renderer, stage.scene, pass);
    CHECK(rigl_pass_set_depth_test(pass, RIGL_DEPTH_TEST_ALWAYS) && rigl_pass_set_cull(pass, RIGL_CULL_FRONT));
    draw_pass(renderer, stage.scene, pass);
    CHECK(rigl_pass_set_cull(pass, RIGL_CULL_NONE) && rigl_pass_set_surfaces(pass, RIGL_SURFACES_BLENDED));
    draw_pass(renderer, stage.scene, pass);
    CHECK(rigl_pass_set_surfaces(pass, RIGL_SURFACES_ALL) && rigl_pass_set_material_tags(pass, 0));
    draw_pass(renderer, stage.scene, pass);
    CHECK(color_at(2, 2) == RED);
    CHECK(rigl_pass_set_material_tags(pass, 1));
    draw_pass(renderer, stage.scene, pass);
    CHECK(color_at(2, 2) == (RED | BLUE));
    CHECK(rigl_destroy(main) && rigl_destroy(with_file) && rigl_destroy(whole) && rigl_destroy(hook) && rigl_destroy(pass));
}

static void a_material_takes_a_shader(Stage stage, RiglHandle renderer) {
    RiglMaterial material;
    CHECK(rigl_material_default(&material, sizeof material));
    material.shader = rigl_shader_source_new("data.frag", "#include \"rigl/surface.glsl\"\nout vec4 color;\nvoid main() { color = rigl_user_data(); }");
    switch_to(stage, rigl_model_with_material(stage.model, rigl_index(0), &material));
    CHECK(rigl_destroy(material.shader) && rigl_instance_set_user_data(stage.instance, FLOATS(0, 1, 0, 1)));
    draw(renderer, stage.scene);
    CHECK(color_at(2, 0) == GREEN);
}

typedef struct {
    RiglHandle renderer, instance;
    int cascades;
} Caster;

// Shades everything, as a roof would.
static void cast_a_shadow(void *user, const float *view, const float *projection) {
    Caster *caster = user;
    caster->cascades++;
    CHECK(view[15] == 1 && projection[15] == 1);
    CHECK_HAND(caster->instance, 2, 0);
    CHECK_ERROR(!rigl_end_frame(caster->renderer), "callback");
    glClearBufferfv(GL_DEPTH, 0, FLOATS(0));
}

static void light_has_lamps_shadows_and_an_environment(Stage stage, RiglHandle renderer) {
    RiglMaterial material;
    CHECK(rigl_model_material(stage.model, rigl_index(0), &material, sizeof material));
    material.unlit = false;
    switch_to(stage, rigl_model_with_material(stage.model, rigl_index(0), &material));
    CHECK(rigl_instance_set_transform(stage.instance, AT(0, 0, -1)));

    RiglLighting lighting;
    CHECK(rigl_lighting_default(&lighting, sizeof lighting));
    memcpy(lighting.sun, FLOATS(9, 0, 0), sizeof lighting.sun);
    memset(lighting.sky, 0, sizeof lighting.sky);
    memset(lighting.ground, 0, sizeof lighting.ground);
    lighting.points = &(RiglPointLight){{2, 0, 0}, {0, 9, 0}};
    lighting.spots = &(RiglSpotLight){{2, 0, 0}, {0, 0, -1}, {0, 0, 9}, 0.5f, 0.6f};
    lighting.point_count = lighting.spot_count = 1;
    lighting.shadow_far = 4;
    lighting.shadow_cascades = 7;
    CHECK_ERROR(!rigl_scene_set_lighting(stage.scene, &lighting), "cascades");
    lighting.shadow_cascades = 3;
    lighting.shadow_size = 256;
    CHECK(rigl_scene_set_lighting(stage.scene, &lighting));
    draw(renderer, stage.scene);
    CHECK(color_at(2, 0) == WHITE);

    RiglView view = front_view();
    Caster caster = {renderer, stage.instance, 0};
    RiglShadowMap map;
    CHECK(rigl_frame_draw_shadows(renderer, stage.scene, &view, cast_a_shadow, &caster));
    CHECK(rigl_frame_shadow_map(renderer, &map) && glIsTexture(map.texture));
    CHECK(rigl_frame_draw_builtin(renderer, stage.scene, &view) && rigl_end_frame(renderer));
    CHECK(caster.cascades == 3 && color_at(2, 0) == (GREEN | BLUE));

    memset(lighting.sun, 0, sizeof lighting.sun);
    lighting.point_count = lighting.spot_count = 0;
    lighting.environment = rigl_environment_studio();
    lighting.exposure = 100;
    CHECK(rigl_scene_set_lighting(stage.scene, &lighting) && rigl_destroy(lighting.environment));
    draw(renderer, stage.scene);
    CHECK(color_at(2, 0) == WHITE);
    CHECK_ERROR(!rigl_scene_set_lighting(stage.scene, &lighting), "not an environment");
}

static void a_configuration_shows_in_the_statistics(Stage stage, RiglHandle plain) {
    draw(plain, stage.scene);
    CHECK(stats_of(plain).triangles == 2 && stats_of(plain).skinned == 0 && stats_of(plain).gpu_seconds == -1);
    CHECK(rigl_renderer_release(plain, stage.model) && stats_of(plain).model_bytes == 0);
    CHECK(rigl_renderer_upload(plain, stage.model) && stats_of(plain).model_bytes > 0);

    RiglConfig config;
    CHECK(rigl_config_default(&config, sizeof config));
    config.bones = RIGL_BONES_UNIFORM;
    config.upload = RIGL_UPLOAD_ORPHAN;
    config.skin_once = config.depth_prepass = true;
    RiglHandle renderer = rigl_renderer_new(NULL, &config);
    draw(renderer, stage.scene);
    CHECK(color_at(2, 0) == WHITE && stats_of(renderer).triangles == 4 && stats_of(renderer).skinned == 1);
    CHECK(rigl_destroy(renderer));

    config.shading = 9;
    CHECK_ERROR(!rigl_renderer_new(NULL, &config), "RIGL_SHADING_");
}

static void a_draw_lies_between_two_steps(Stage stage, RiglHandle renderer) {
    CHECK(rigl_scene_draw_between_steps(stage.scene, 1));
    draw(renderer, stage.scene);
    int palm = color_at(2, 0);
    CHECK(rigl_scene_advance(stage.scene, 1) && rigl_instance_set_transform(stage.instance, AT(0, 3, 0)));
    CHECK(rigl_scene_draw_between_steps(stage.scene, 0.5f));
    draw(renderer, stage.scene);
    CHECK(palm != BLACK && color_at(2, 1.5f) == palm && color_at(2, 3) == BLACK);
    CHECK_HAND(stage.instance, 2, 3);
}

static void warming_up_takes_several_calls_under_a_budget(Stage stage, RiglHandle renderer) {
    RiglWarmUp options;
    CHECK(rigl_warm_up_default(&options, sizeof options));
    options.budget_seconds = 1e-9f;
    int calls = 1;
    while (rigl_renderer_warm_up(renderer, stage.model, stage.scene, &options) == 0) {
        calls++;
    }
    CHECK(calls > 3 && rigl_renderer_warm_up(renderer, stage.model, stage.scene, NULL) == 1);
    draw(renderer, stage.scene);
    CHECK(color_at(2, 0) != BLACK);
}

void test_drawing(void) {
    void (*const tests[])(Stage, RiglHandle) = {
        instances_have_their_own_look,
        a_textured_garment_is_worn,
        passes_take_shaders_and_state,
        a_material_takes_a_shader,
        light_has_lamps_shadows_and_an_environment,
        a_configuration_shows_in_the_statistics,
        a_draw_lies_between_two_steps,
        warming_up_takes_several_calls_under_a_budget,
    };
    for (size_t index = 0; index < sizeof tests / sizeof *tests; index++) {
        Stage stage = open_stage(build_arm());
        RiglHandle renderer = rigl_renderer_new(NULL, NULL);
        tests[index](stage, renderer);
        CHECK(rigl_destroy(renderer));
        close_stage(stage);
    }
}
