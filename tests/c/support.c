#include "support.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>

enum { SIZE = 64, PIXELS_PER_UNIT = 8 };

static void attach_new_buffer(GLenum attachment, GLenum format) {
    GLuint buffer;
    glGenRenderbuffers(1, &buffer);
    glBindRenderbuffer(GL_RENDERBUFFER, buffer);
    glRenderbufferStorage(GL_RENDERBUFFER, format, SIZE, SIZE);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
}

void open_context(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    CHECK(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    CHECK(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));

    GLuint framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    attach_new_buffer(GL_COLOR_ATTACHMENT0, GL_RGBA8);
    attach_new_buffer(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24);
    glViewport(0, 0, SIZE, SIZE);
}

static void add_slide(RiglHandle builder, const char *name, float x, float y) {
    RiglTrack track = {RIGL_TRACK_TRANSLATION, 0, RIGL_INTERPOLATION_LINEAR, 2, FLOATS(0, 1), FLOATS(0, 0, 0, x, y, 0)};
    CHECK(rigl_model_builder_add_clip(builder, name, &track, 1) >= 0);
}

RiglHandle build_arm(void) {
    RiglHandle builder = rigl_model_builder_new(NULL);
    RiglTransform rest = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    CHECK(rigl_model_builder_add_joint(builder, "shoulder", -1, &rest) == 0);
    rest.translation[0] = 1;
    CHECK(rigl_model_builder_add_joint(builder, "elbow", 0, &rest) == 1);
    CHECK(rigl_model_builder_add_joint(builder, "hand", 1, &rest) == 2);

    RiglMaterial material;
    CHECK(rigl_material_default(&material, sizeof material));
    material.unlit = true;
    material.metallic = 0;

    const uint32_t corners[] = {0, 1, 2, 3};
    RiglMorphTarget lift = {rigl_model_builder_add_morph(builder, "lift", 0), 4, corners, FLOATS(0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0), NULL, NULL};

    RiglMesh mesh;
    CHECK(rigl_mesh_default(&mesh, sizeof mesh));
    mesh.part = rigl_model_builder_add_part(builder, "palm");
    mesh.material = rigl_model_builder_add_material(builder, "palm", &material);
    mesh.skin = rigl_model_builder_add_skin(builder, (const uint32_t[]){1, 2}, NULL, 2);
    mesh.vertex_count = 4;
    mesh.positions = FLOATS(1.5f, -0.5f, 0, 2.5f, -0.5f, 0, 2.5f, 0.5f, 0, 1.5f, 0.5f, 0);
    mesh.normals = FLOATS(0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    mesh.uvs = FLOATS(0, 1, 1, 1, 1, 0, 0, 0);
    mesh.influences_per_vertex = 2;
    mesh.bones = (const uint32_t[]){0, 1, 0, 1, 0, 1, 0, 1};
    mesh.weights = FLOATS(0, 1, 0, 1, 0, 1, 0, 1);
    mesh.index_count = 6;
    mesh.indices = (const uint32_t[]){0, 1, 2, 0, 2, 3};
    mesh.morph_count = 1;
    mesh.morphs = &lift;
    CHECK(rigl_model_builder_add_mesh(builder, &mesh));

    add_slide(builder, "up", 0, 2);
    add_slide(builder, "right", 2, 0);
    RiglHandle model = rigl_model_builder_build(builder);
    CHECK(model && !rigl_destroy(builder));
    return model;
}

Stage open_stage(RiglHandle model) {
    Stage stage = {model, rigl_scene_new(), 0};
    stage.instance = rigl_spawn(stage.scene, model);
    CHECK(stage.instance);
    return stage;
}

void close_stage(Stage stage) {
    CHECK(rigl_destroy(stage.scene) && rigl_destroy(stage.model));
}

RiglView front_view(void) {
    RiglView view;
    CHECK(rigl_view_default(&view, sizeof view));
    view.projection[0] = view.projection[5] = 0.25f;
    view.projection[10] = -0.25f;
    return view;
}

void clear(void) {
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

void draw(RiglHandle renderer, RiglHandle scene) {
    RiglView view = front_view();
    clear();
    CHECK(rigl_renderer_draw(renderer, scene, &view));
}

int color_at(float x, float y) {
    unsigned char rgba[4];
    glReadPixels(SIZE / 2 + PIXELS_PER_UNIT * x, SIZE / 2 + PIXELS_PER_UNIT * y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
    return rgba[0] << 16 | rgba[1] << 8 | rgba[2];
}

RiglFrameStats stats_of(RiglHandle renderer) {
    RiglFrameStats stats;
    CHECK(rigl_renderer_stats(renderer, &stats, sizeof stats));
    return stats;
}
