#include "host.h"

#include <png.h>

#include "check.h"

static void report_glfw_error(int code, const char *description) {
    fprintf(stderr, "error: GLFW %#x: %s\n", code, description);
}

GLFWwindow *open_window(const Options *options) {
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

const void *get_proc_address(const char *name) {
    return (const void *)glfwGetProcAddress(name);
}

RiglHandle load_model(const char *path, const char *clips) {
    RiglHandle model = rigl_model_load(path);
    CHECK(model);
    for (ptrdiff_t index = 0; index < rigl_model_count(model, RIGL_LIST_WARNINGS); index++) {
        fprintf(stderr, "warning: %s\n", rigl_model_name(model, RIGL_LIST_WARNINGS, index));
    }
    if (!clips) {
        return model;
    }

    RiglHandle source = rigl_model_load(clips);
    CHECK(source);
    RiglHandle bare = rigl_model_without_clips(model);
    RiglHandle retargeted = rigl_model_with_retargeted_clips(bare, source);
    CHECK(retargeted && rigl_destroy(source) && rigl_destroy(bare) && rigl_destroy(model));
    return retargeted;
}

bool write_screenshot(GLFWwindow *window, const char *path) {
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

float begin_picture(GLFWwindow *window) {
    int width, height;
    glfwGetFramebufferSize(window, &width, &height);
    glViewport(0, 0, width, height);
    glClearColor(0.13f, 0.15f, 0.18f, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    return height > 0 ? (float)width / height : 0;
}

bool next_frame(GLFWwindow *window, float *seconds) {
    glfwSwapBuffers(window);
    glfwPollEvents();
    *seconds = glfwGetTime();
    glfwSetTime(0);
    return !glfwWindowShouldClose(window) && glfwGetKey(window, GLFW_KEY_ESCAPE) != GLFW_PRESS;
}
