// A GLFW host with a crowd that moves and blends, shadows, and picking. `examples/c/run window` builds and runs it.
#include <math.h>
#include <string.h>

#include "camera.h"
#include "check.h"
#include "host.h"
#include "shapes.h"

enum { SIDE = 7, COUNT = SIDE * SIDE, MOST_CLIPS = 2 };

static const char USAGE[] = "Shows a crowd. A click makes a character flash, and Escape quits.\n\nusage: window [MODEL]";

// How far the camera looks down, in radians.
static const float PITCH = 0.5f;
// The share of a flash that is left after a second.
static const float FLASH_DECAY = 0.05f;

typedef struct {
    RiglHandle renderer, scene, model;
    RiglHandle characters[COUNT];
    RiglView view;
    // From one character to the next, and from the camera to the middle one.
    float spacing, distance;
    float time;
    RiglHandle flashing;
    float flash;
} Game;

static void set_light(const Game *game) {
    RiglLighting lighting;
    CHECK(rigl_lighting_studio(&lighting, sizeof lighting));
    lighting.shadow_near = 0.3f * game->distance;
    lighting.shadow_far = 2 * game->distance;
    lighting.shadow_cascades = 1;
    CHECK(rigl_scene_set_lighting(game->scene, &lighting));
    CHECK(rigl_destroy(lighting.environment));
}

static Game start_game(const Options *options) {
    RiglHandle model = options->model_count > 0 ? load_model(options->models[0], options->clips) : build_worm();
    Game game = {.model = model, .scene = rigl_scene_new(), .renderer = rigl_renderer_new(get_proc_address, NULL)};
    CHECK(game.renderer);
    CHECK(rigl_view_default(&game.view, sizeof game.view));

    RiglAabb bounds;
    CHECK(rigl_model_bounds(game.model, &bounds));
    for (int axis = 0; axis < 3; axis++) {
        game.spacing = fmaxf(game.spacing, bounds.max[axis] - bounds.min[axis]);
    }
    game.distance = 1.3f * SIDE * game.spacing;
    set_light(&game);

    RiglHandle ground = build_floor(0.6f * SIDE * game.spacing, bounds.min[1]);
    CHECK(rigl_spawn(game.scene, ground) && rigl_destroy(ground));
    for (int index = 0; index < COUNT; index++) {
        game.characters[index] = rigl_spawn(game.scene, game.model);
    }
    return game;
}

// One call turns every character, and gives each its own blend of the first two clips.
static void move_crowd(const Game *game) {
    size_t clip_count = fmin(rigl_model_count(game->model, RIGL_LIST_CLIPS), MOST_CLIPS);
    float transforms[COUNT][4][4], weights[COUNT * MOST_CLIPS], speeds[COUNT];
    uint32_t clips[COUNT * MOST_CLIPS];
    for (int index = 0; index < COUNT; index++) {
        float x = (index % SIDE - SIDE / 2) * game->spacing;
        float z = (index / SIDE - SIDE / 2) * game->spacing;
        float yaw = index + 0.3f * game->time;
        const float placed[4][4] = {{cosf(yaw), 0, -sinf(yaw), 0}, {0, 1, 0, 0}, {sinf(yaw), 0, cosf(yaw), 0}, {x, 0, z, 1}};
        memcpy(transforms[index], placed, sizeof placed);

        speeds[index] = 1 + 0.3f * sinf(5.0f * index);
        for (size_t clip = 0; clip < clip_count; clip++) {
            clips[index * clip_count + clip] = clip;
            weights[index * clip_count + clip] = clip == 0 ? 1 : 1 + sinf(index + game->time);
        }
    }

    RiglCrowd crowd;
    CHECK(rigl_crowd_default(&crowd, sizeof crowd));
    crowd.count = COUNT;
    crowd.instances = game->characters;
    crowd.transforms = transforms[0][0];
    crowd.speeds = speeds;
    if (clip_count > 0) {
        crowd.clips_per_instance = clip_count;
        crowd.clips = clips;
        crowd.weights = weights;
    }
    CHECK(rigl_scene_set_crowd(game->scene, &crowd));
}

static void set_flash(Game *game, float strength) {
    game->flash = strength;
    if (game->flashing) {
        CHECK(rigl_instance_set_flash(game->flashing, (float[]){strength, 0.3f * strength, 0}));
    }
}

static void on_click(GLFWwindow *window, int button, int action, int modifiers) {
    (void)modifiers;
    if (button != GLFW_MOUSE_BUTTON_LEFT || action != GLFW_PRESS) {
        return;
    }
    Game *game = glfwGetWindowUserPointer(window);
    double x, y;
    int width, height;
    glfwGetCursorPos(window, &x, &y);
    glfwGetWindowSize(window, &width, &height);

    Ray ray = ray_through(&game->view, 2 * x / width - 1, 1 - 2 * y / height);
    RiglHit hit;
    CHECK(rigl_scene_pick(game->scene, ray.origin, ray.direction, UINT32_MAX, &hit, sizeof hit) >= 0);
    set_flash(game, 0);
    game->flashing = hit.instance;
    set_flash(game, 1);
}

static void draw_frame(Game *game, GLFWwindow *window, float seconds) {
    game->time += seconds;
    move_crowd(game);
    set_flash(game, game->flash * powf(FLASH_DECAY, seconds));
    CHECK(rigl_scene_advance(game->scene, seconds));

    float aspect = begin_picture(window);
    if (aspect == 0) {
        return;
    }
    int height;
    glfwGetFramebufferSize(window, NULL, &height);
    aim_camera(&game->view, game->distance, PITCH, aspect);
    game->view.lod_pixels = 0.5f;
    game->view.lod_height = height;
    CHECK(rigl_renderer_draw(game->renderer, game->scene, &game->view));
}

int main(int argc, char **argv) {
    Options options = parse_options(argc, argv, USAGE, 0, 1);
    GLFWwindow *window = open_window(&options);
    Game game = start_game(&options);
    draw_frame(&game, window, options.time);

    bool succeeded = true;
    if (options.screenshot) {
        succeeded = write_screenshot(window, options.screenshot);
    } else {
        glfwSetWindowUserPointer(window, &game);
        glfwSetMouseButtonCallback(window, on_click);
        for (float seconds; next_frame(window, &seconds);) {
            draw_frame(&game, window, seconds);
        }
    }

    CHECK(rigl_destroy(game.scene) && rigl_destroy(game.model) && rigl_destroy(game.renderer));
    glfwTerminate();
    return !succeeded;
}
