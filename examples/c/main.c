// Draws a rigged square from C on a headless context, and checks its pixels. `examples/c/run` builds it.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <stdio.h>
#include <string.h>

#include "rigl.h"

enum { SIZE = 64 };

#define CHECK(holds)                                                                  \
    do {                                                                              \
        if (!(holds)) {                                                               \
            fprintf(stderr, "line %d: %s: %s\n", __LINE__, #holds, rigl_last_error()); \
            exit(1);                                                                  \
        }                                                                             \
    } while (0)

static const float IDENTITY[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
// Shows x and y from -4 to 4.
static const float PROJECTION[16] = {0.25f, 0, 0, 0, 0, 0.25f, 0, 0, 0, 0, -0.25f, 0, 0, 0, 0, 1};

static const void *get_proc_address(const char *name) {
    return (const void *)eglGetProcAddress(name);
}

// An engine has all of this already.
static void open_context(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    CHECK(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
    CHECK(eglMakeCurrent(display, NULL, NULL, eglCreateContext(display, EGL_NO_CONFIG_KHR, NULL, version)));
    GLuint framebuffer, color;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(1, &color);
    glBindRenderbuffer(GL_RENDERBUFFER, color);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, SIZE, SIZE);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
    glViewport(0, 0, SIZE, SIZE);
}

static void draw(RiglHandle renderer, RiglHandle scene) {
    glClear(GL_COLOR_BUFFER_BIT);
    CHECK(rigl_draw(renderer, scene, IDENTITY, PROJECTION, RIGL_PASS_OPAQUE, 0));
    CHECK(rigl_draw(renderer, scene, IDENTITY, PROJECTION, RIGL_PASS_BLENDED, 0));
    CHECK(rigl_end_frame(renderer));
}

static bool is_green_at(int x, int y) {
    unsigned char pixel[4];
    glReadPixels(SIZE / 2 + 8 * x, SIZE / 2 + 8 * y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    return pixel[0] == 0 && pixel[1] == 255 && pixel[2] == 0;
}

int main(int argc, char **argv) {
    open_context();
    RiglHandle renderer = rigl_renderer_new(get_proc_address), scene = rigl_scene_new();
    RiglHandle model = rigl_model_load(argc > 1 ? argv[1] : "square.gltf"), square = rigl_spawn(scene, model);
    CHECK(renderer && square);

    // The clip slides the square one unit a second along x.
    float raised[16];
    memcpy(raised, IDENTITY, sizeof raised);
    raised[13] = 1;
    CHECK(rigl_instance_set_transform(square, raised) && rigl_instance_play(square, "slide", 2));
    CHECK(rigl_scene_advance(scene, 1));
    draw(renderer, scene);
    CHECK(is_green_at(2, 1) && !is_green_at(0, 1));

    RiglTransform pose[1];
    CHECK(rigl_model_rest_pose(model, pose, 1) == 1 && rigl_model_find_joint(model, "root") == 0);
    pose[0].translation[1] = -3;
    CHECK(rigl_instance_set_pose(square, pose, 1));
    draw(renderer, scene);
    CHECK(is_green_at(0, -2) && !is_green_at(2, 1));

    CHECK(!rigl_instance_play(square, "slid", 1) && strstr(rigl_last_error(), "\"slide\""));
    CHECK(!rigl_model_from_bytes("empty.glb", (const uint8_t *)"", 0) && strstr(rigl_last_error(), "empty.glb"));
    CHECK(!rigl_model_load(NULL) && !rigl_instance_set_transform(square, NULL) && !rigl_renderer_new(NULL));
    CHECK(!rigl_spawn(0, model) && !rigl_spawn(model, scene) && !rigl_draw(scene, scene, IDENTITY, IDENTITY, 0, 0));
    CHECK(rigl_destroy(square) && !rigl_destroy(square) && !rigl_instance_play(square, NULL, 1));
    draw(renderer, scene);
    CHECK(!is_green_at(0, -2));

    RiglHandle lost = rigl_renderer_new(get_proc_address);
    CHECK(rigl_renderer_abandon(lost) && !rigl_destroy(lost));

    square = rigl_spawn(scene, model);
    CHECK(rigl_destroy(model) && rigl_destroy(scene) && rigl_destroy(renderer));
    CHECK(!rigl_destroy(square) && !rigl_end_frame(renderer) && glGetError() == GL_NO_ERROR);
    puts("the C example drew what it should");
}
