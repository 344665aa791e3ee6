// A camera that looks down at the origin from +z. An engine has its own.
#pragma once
#include <rigl.h>

typedef struct {
    float origin[3];
    float direction[3];
} Ray;

// Sets the view's two matrices.
void aim_camera(RiglView *view, float distance, float pitch, float aspect);

// The ray through a place in the view. `x` and `y` run from -1 to 1.
Ray ray_through(const RiglView *view, float x, float y);
