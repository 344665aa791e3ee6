// Drives any characters from one stream of bone and face values. `examples/c/run avatars MODEL...` builds and runs it.
#include <math.h>

#include "camera.h"
#include "check.h"
#include "host.h"

enum { MOST_MODELS = 8, BONE_COUNT = 9, FACE_COUNT = 10 };

static const char USAGE[] = "Drives characters side by side, as a tracker would. Escape quits.\n\nusage: avatars MODEL...";

// Each character is scaled to a height of 1.
static const float SPACING = 0.62f;
// A long lens shows them all from the front.
static const float ZOOM = 4;

static const RiglString BONES[BONE_COUNT] = {"spine",         "upperChest",    "head",         "leftUpperArm", "leftLowerArm",
                                             "rightUpperArm", "rightLowerArm", "leftUpperLeg", "leftLowerLeg"};
static const RiglString FACE[FACE_COUNT] = {"jawOpen",        "mouthSmileLeft", "mouthSmileRight", "eyeBlinkLeft",   "eyeBlinkRight",
                                            "eyeLookOutLeft", "eyeLookInRight", "eyeLookInLeft",   "eyeLookOutRight", "browInnerUp"};

typedef struct {
    float x, y, z, w;
} Rotation;

// What a tracker sends in each frame. It knows nothing of any rig.
typedef struct {
    Rotation bones[BONE_COUNT];
    float face[FACE_COUNT];
} Packet;

// +x is the body's left, +y is up, and +z is ahead.
static Rotation turn(float x, float y, float z, float angle) {
    float sine = sinf(angle / 2);
    return (Rotation){x * sine, y * sine, z * sine, cosf(angle / 2)};
}

// In place of a tracker: someone who waves, lifts a knee, talks, glances about and winks.
static Packet receive(float time) {
    float sway = sinf(time), knee = fmaxf(0, sway), smile = 0.3f - 0.3f * sway;
    float wink = fmodf(time, 3) > 2.6f, glance = sinf(1.3f * time);
    return (Packet){
        .bones = {turn(0, 0, 1, 0.08f * sway), turn(0, 1, 0, 0.2f * sway), turn(0, 1, 0, -0.3f * sway), turn(0, 0, 1, -1.2f),
                  turn(0, 1, 0, -0.5f), turn(0, 0, 1, 0.3f), turn(0, 0, 1, -1.7f + 0.3f * sinf(6 * time)), turn(1, 0, 0, -knee),
                  turn(1, 0, 0, 1.5f * knee)},
        .face = {fmaxf(0, 0.7f * sinf(7 * time)), smile, smile, wink, 0, glance, glance, -glance, -glance, knee},
    };
}

typedef struct {
    RiglHandle renderer, scene, avatars[MOST_MODELS];
    bool has_body[MOST_MODELS];
    int count;
    float time;
} Stage;

// Stands a model at `x`, one unit tall and facing the camera.
static RiglHandle spawn(RiglHandle scene, RiglHandle model, float x) {
    RiglAabb box;
    float ahead[3];
    CHECK(rigl_model_bounds(model, &box) && rigl_model_forward(model, ahead));
    float scale = 1 / (box.max[1] - box.min[1]), cosine = scale * ahead[2], sine = scale * ahead[0];
    const float placed[16] = {cosine, 0, sine, 0, 0, scale, 0, 0, -sine, 0, cosine, 0, x, -0.5f - scale * box.min[1], 0, 1};

    RiglHandle avatar = rigl_spawn(scene, model);
    CHECK(avatar && rigl_instance_set_transform(avatar, placed));
    return avatar;
}

static Stage set_stage(const Options *options) {
    Stage stage = {.renderer = rigl_renderer_new(get_proc_address, NULL), .scene = rigl_scene_new(), .count = options->model_count};
    RiglLighting lighting;
    CHECK(stage.renderer && rigl_lighting_studio(&lighting, sizeof lighting));
    CHECK(rigl_scene_set_lighting(stage.scene, &lighting) && rigl_destroy(lighting.environment));

    for (int index = 0; index < stage.count; index++) {
        RiglHandle model = load_model(options->models[index], options->clips);
        stage.avatars[index] = spawn(stage.scene, model, SPACING * (index - (stage.count - 1) / 2.0f));
        CHECK(!options->clips || rigl_instance_play(stage.avatars[index], rigl_index(0)));
        CHECK(rigl_destroy(model));

        float rotation[4];
        stage.has_body[index] = rigl_instance_bone_rotation(stage.avatars[index], "hips", rotation);
        if (!stage.has_body[index]) {
            fprintf(stderr, "%s: only its face is driven, since %s\n", options->models[index], rigl_last_error());
        }
    }
    return stage;
}

static void draw_frame(Stage *stage, GLFWwindow *window, float seconds) {
    stage->time += seconds;
    CHECK(rigl_scene_advance(stage->scene, seconds));
    Packet packet = receive(stage->time);
    for (int index = 0; index < stage->count; index++) {
        RiglHandle avatar = stage->avatars[index];
        CHECK(!stage->has_body[index] || rigl_instance_set_bones(avatar, BONES, &packet.bones[0].x, NULL, BONE_COUNT));
        CHECK(rigl_instance_set_arkit(avatar, FACE, packet.face, FACE_COUNT));
    }

    float aspect = begin_picture(window);
    if (aspect > 0) {
        RiglView view;
        CHECK(rigl_view_default(&view, sizeof view));
        aim_camera(&view, 1.7f * ZOOM * fmaxf(1, stage->count * SPACING / aspect), 0, aspect);
        view.projection[0] *= ZOOM;
        view.projection[5] *= ZOOM;
        CHECK(rigl_renderer_draw(stage->renderer, stage->scene, &view));
    }
}

int main(int argc, char **argv) {
    Options options = parse_options(argc, argv, USAGE, 1, MOST_MODELS);
    GLFWwindow *window = open_window(&options);
    Stage stage = set_stage(&options);
    draw_frame(&stage, window, options.time);

    bool succeeded = !options.screenshot || write_screenshot(window, options.screenshot);
    for (float seconds; !options.screenshot && next_frame(window, &seconds);) {
        draw_frame(&stage, window, seconds);
    }
    CHECK(rigl_destroy(stage.scene) && rigl_destroy(stage.renderer));
    glfwTerminate();
    return !succeeded;
}
