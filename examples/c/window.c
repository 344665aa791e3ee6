// A GLFW host with a crowd that moves and blends, shadows, and picking. `examples/c/run window` builds and runs it.
#include <GLFW/glfw3.h>
#include <math.h>
#include <png.h>
#include <string.h>

#include "camera.h"
#include "check.h"
#include "options.h"
#include "shapes.h"

enum { SIDE = 7, COUNT = SIDE * SIDE, MOST_CLIPS = 2 };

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

static void report_glfw_error(int code, const char *description) {
    fprintf(stderr, "error: GLFW %#x: %s\n", code, description);
}

static GLFWwindow *open_window(const Options *options) {
    glfwSetErrorCallback(report_glfw_error);
    if (!glfwInit()) {
        exit(1);
    }
    glfwWindowHint(GLFW_CLIENT_API, options->gles ? GLFW_OPENGL_ES_API : GLFW_OPENGL_API);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, options->gles ? 0 : 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_SAMPLES, 4);

    GLFWwindow *window = glfwCreateWindow(options->width, options->height, "rigl in GLFW", NULL, NULL);
    if (!window) {
        exit(1);
    }
    glfwMakeContextCurrent(window);
    glfwSwapInterval(1);
    glfwSetInputMode(window, GLFW_STICKY_KEYS, GLFW_TRUE);
    return window;
}

static const void *get_proc_address(const char *name) {
    return (const void *)glfwGetProcAddress(name);
}

static RiglHandle load_model(const Options *options) {
    RiglHandle model = options->model ? rigl_model_load(options->model) : build_worm();
    CHECK(model);
    for (ptrdiff_t index = 0; index < rigl_model_count(model, RIGL_LIST_WARNINGS); index++) {
        fprintf(stderr, "warning: %s\n", rigl_model_name(model, RIGL_LIST_WARNINGS, index));
    }
    if (!options->clips) {
        return model;
    }

    RiglHandle source = rigl_model_load(options->clips);
    CHECK(source);
    RiglHandle bare = rigl_model_without_clips(model);
    RiglHandle retargeted = rigl_model_with_retargeted_clips(bare, source);
    CHECK(retargeted && rigl_destroy(source) && rigl_destroy(bare) && rigl_destroy(model));
    return retargeted;
}

static void set_light(const Game *game) {
    RiglLighting lighting;
    CHECK(rigl_lighting_default(&lighting, sizeof lighting));
    lighting.environment = rigl_environment_studio();
    lighting.environment_intensity = 0.6f;
    lighting.tone_mapping = RIGL_TONE_MAPPING_PBR_NEUTRAL;
    lighting.shadow_near = 0.3f * game->distance;
    lighting.shadow_far = 2 * game->distance;
    lighting.shadow_cascades = 1;
    CHECK(rigl_scene_set_lighting(game->scene, &lighting));
    CHECK(rigl_destroy(lighting.environment));
}

static Game start_game(const Options *options) {
    Game game = {.model = load_model(options), .scene = rigl_scene_new(), .renderer = rigl_renderer_new(get_proc_address, NULL)};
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

    int width, height;
    glfwGetFramebufferSize(window, &width, &height);
    if (width == 0 || height == 0) {
        return;
    }
    aim_camera(&game->view, game->distance, (float)width / height);
    game->view.lod_pixels = 0.5f;
    game->view.lod_height = height;

    glViewport(0, 0, width, height);
    glClearColor(0.13f, 0.15f, 0.18f, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    CHECK(rigl_renderer_draw(game->renderer, game->scene, &game->view));
}

static bool write_screenshot(GLFWwindow *window, const char *path) {
    int width, height;
    glfwGetFramebufferSize(window, &width, &height);
    png_image image = {.version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_RGBA};
    void *pixels = malloc(PNG_IMAGE_SIZE(image));
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);

    // GL's rows run from the bottom up.
    int stride = -(int)PNG_IMAGE_ROW_STRIDE(image);
    bool is_written = png_image_write_to_file(&image, path, false, pixels, stride, NULL);
    if (!is_written) {
        fprintf(stderr, "error: %s: %s\n", path, image.message);
    }
    free(pixels);
    return is_written;
}

static void play(Game *game, GLFWwindow *window) {
    glfwSetWindowUserPointer(window, game);
    glfwSetMouseButtonCallback(window, on_click);
    double last_frame = glfwGetTime();
    while (!glfwWindowShouldClose(window) && glfwGetKey(window, GLFW_KEY_ESCAPE) != GLFW_PRESS) {
        double now = glfwGetTime();
        draw_frame(game, window, now - last_frame);
        last_frame = now;
        glfwSwapBuffers(window);
        glfwPollEvents();
    }
}

int main(int argc, char **argv) {
    Options options = parse_options(argc, argv);
    GLFWwindow *window = open_window(&options);
    Game game = start_game(&options);
    draw_frame(&game, window, options.time);

    bool succeeded = true;
    if (options.screenshot) {
        succeeded = write_screenshot(window, options.screenshot);
    } else {
        play(&game, window);
    }

    CHECK(rigl_destroy(game.scene) && rigl_destroy(game.model) && rigl_destroy(game.renderer));
    glfwTerminate();
    return !succeeded;
}
