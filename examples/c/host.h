// What any host has: a window with a GL context, a frame loop, and files.
#pragma once
#include <GLFW/glfw3.h>
#include <rigl.h>

#include "options.h"

// These two end the program if they fail. `clips` may be null.
GLFWwindow *open_window(const Options *options);
RiglHandle load_model(const char *path, const char *clips);

const void *get_proc_address(const char *name);

// Clears the window, and returns its aspect, which is 0 while it is minimised.
float begin_picture(GLFWwindow *window);

// Shows the picture, and writes the time since the last one. Returns false once the user has quit.
bool next_frame(GLFWwindow *window, float *seconds);

bool write_screenshot(GLFWwindow *window, const char *path);
