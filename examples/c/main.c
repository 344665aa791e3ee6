// Draws a rigged square from C on a headless context, and checks its pixels. `examples/c/run` builds it.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rigl.h"

enum {
    // The framebuffer's width and height.
    SIZE = 64,
    PIXELS_PER_UNIT = 8,
    // Where a column-major matrix keeps the y of its translation.
    TRANSLATION_Y = 13,
    NO_HANDLE = 0,
    NO_VIEW_FLAGS = 0,
};

// Ends the program, with rigl's last error, unless a call succeeds or a condition holds.
#define CHECK(holds)                                                                   \
    do {                                                                               \
        if (!(holds)) {                                                                \
            fprintf(stderr, "line %d: %s: %s\n", __LINE__, #holds, rigl_last_error()); \
            exit(1);                                                                   \
        }                                                                              \
    } while (0)

static const float IDENTITY[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
// Shows x and y from -4 to 4.
static const float PROJECTION[16] = {0.25f, 0, 0, 0, 0, 0.25f, 0, 0, 0, 0, -0.25f, 0, 0, 0, 0, 1};

static const void *get_proc_address(const char *name) {
    return (const void *)eglGetProcAddress(name);
}

// An engine has a context already.
static void open_context(bool is_es) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    CHECK(eglInitialize(display, NULL, NULL));
    CHECK(eglBindAPI(is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API));

    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, is_es ? 0 : 3, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    CHECK(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
}

// An engine has a framebuffer already.
static void bind_new_framebuffer(void) {
    GLuint color;
    glGenRenderbuffers(1, &color);
    glBindRenderbuffer(GL_RENDERBUFFER, color);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, SIZE, SIZE);

    GLuint framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
    glViewport(0, 0, SIZE, SIZE);
}

static void draw(RiglHandle renderer, RiglHandle scene) {
    glClear(GL_COLOR_BUFFER_BIT);
    CHECK(rigl_draw(renderer, scene, IDENTITY, PROJECTION, RIGL_PASS_OPAQUE, NO_VIEW_FLAGS));
    CHECK(rigl_draw(renderer, scene, IDENTITY, PROJECTION, RIGL_PASS_BLENDED, NO_VIEW_FLAGS));
    CHECK(rigl_end_frame(renderer));
}

// Whether the square, which is green, covers a world-space position.
static bool is_green_at(int x, int y) {
    int column = SIZE / 2 + PIXELS_PER_UNIT * x;
    int row = SIZE / 2 + PIXELS_PER_UNIT * y;

    struct {
        unsigned char red, green, blue, alpha;
    } pixel;
    glReadPixels(column, row, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel);
    return pixel.red == 0 && pixel.green == 255 && pixel.blue == 0;
}

static bool last_error_mentions(const char *text) {
    return strstr(rigl_last_error(), text) != NULL;
}

// The clip slides the square one unit a second along x.
static void play_a_clip(RiglHandle renderer, RiglHandle scene, RiglHandle square) {
    float raised[16];
    memcpy(raised, IDENTITY, sizeof raised);
    raised[TRANSLATION_Y] = 1;
    CHECK(rigl_instance_set_transform(square, raised));

    const float speed = 2;
    const float seconds = 1;
    CHECK(rigl_instance_play(square, "slide", speed));
    CHECK(rigl_scene_advance(scene, seconds));

    draw(renderer, scene);
    CHECK(is_green_at(2, 1));
    CHECK(!is_green_at(0, 1));
}

static void set_a_pose(RiglHandle renderer, RiglHandle scene, RiglHandle model, RiglHandle square) {
    enum { ROOT = 0, JOINT_COUNT = 1, Y = 1 };
    RiglTransform pose[JOINT_COUNT];
    CHECK(rigl_model_rest_pose(model, pose, JOINT_COUNT) == JOINT_COUNT);
    CHECK(rigl_model_find_joint(model, "root") == ROOT);

    pose[ROOT].translation[Y] = -3;
    CHECK(rigl_instance_set_pose(square, pose, JOINT_COUNT));

    draw(renderer, scene);
    CHECK(is_green_at(0, -2));
    CHECK(!is_green_at(2, 1));
}

static void pass_bad_arguments(RiglHandle scene, RiglHandle model, RiglHandle square) {
    // A misspelt name and an empty file.
    CHECK(!rigl_instance_play(square, "slid", 1));
    CHECK(last_error_mentions("\"slide\""));
    CHECK(!rigl_model_from_bytes("empty.glb", (const uint8_t *)"", 0));
    CHECK(last_error_mentions("empty.glb"));

    // Null pointers.
    CHECK(!rigl_model_load(NULL));
    CHECK(!rigl_instance_set_transform(square, NULL));
    CHECK(!rigl_renderer_new(NULL));

    // No handle, and handles of the wrong kind.
    CHECK(!rigl_spawn(NO_HANDLE, model));
    CHECK(!rigl_spawn(model, scene));
    CHECK(!rigl_draw(scene, scene, IDENTITY, IDENTITY, RIGL_PASS_DEPTH, NO_VIEW_FLAGS));
}

static void destroy_an_instance(RiglHandle renderer, RiglHandle scene, RiglHandle square) {
    CHECK(rigl_destroy(square));
    CHECK(!rigl_destroy(square));
    CHECK(!rigl_instance_play(square, NULL, 1));

    draw(renderer, scene);
    CHECK(!is_green_at(0, -2));
}

// This is what an engine does once it has lost its context.
static void abandon_a_renderer(void) {
    RiglHandle renderer = rigl_renderer_new(get_proc_address);
    CHECK(rigl_renderer_abandon(renderer));
    CHECK(!rigl_destroy(renderer));
}

// A scene takes its instances with it.
static void destroy_everything(RiglHandle renderer, RiglHandle scene, RiglHandle model) {
    RiglHandle instance = rigl_spawn(scene, model);
    CHECK(rigl_destroy(model));
    CHECK(rigl_destroy(scene));
    CHECK(rigl_destroy(renderer));

    CHECK(!rigl_destroy(instance));
    CHECK(!rigl_end_frame(renderer));
}

// c-example [MODEL [--gles]]
int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "square.gltf";
    open_context(argc > 2 && strcmp(argv[2], "--gles") == 0);
    bind_new_framebuffer();

    RiglHandle renderer = rigl_renderer_new(get_proc_address);
    RiglHandle scene = rigl_scene_new();
    RiglHandle model = rigl_model_load(path);
    RiglHandle square = rigl_spawn(scene, model);
    CHECK(renderer && square);

    play_a_clip(renderer, scene, square);
    set_a_pose(renderer, scene, model, square);
    pass_bad_arguments(scene, model, square);
    destroy_an_instance(renderer, scene, square);
    abandon_a_renderer();
    destroy_everything(renderer, scene, model);

    CHECK(glGetError() == GL_NO_ERROR);
    puts("the C example drew what it should");
}
