#include "camera.h"

#include <math.h>
#include <string.h>

// In radians.
static const float FIELD_OF_VIEW = 0.7f;

void aim_camera(RiglView *view, float distance, float pitch, float aspect) {
    float cosine = cosf(pitch);
    float sine = sinf(pitch);
    const float to_camera[4][4] = {{1, 0, 0, 0}, {0, cosine, sine, 0}, {0, -sine, cosine, 0}, {0, 0, -distance, 1}};
    memcpy(view->view, to_camera, sizeof to_camera);

    // The far plane is at infinity.
    float zoom = 1 / tanf(FIELD_OF_VIEW / 2);
    float nearest = 0.05f * distance;
    const float to_clip[4][4] = {{zoom / aspect, 0, 0, 0}, {0, zoom, 0, 0}, {0, 0, -1, -1}, {0, 0, -2 * nearest, 0}};
    memcpy(view->projection, to_clip, sizeof to_clip);
}

Ray ray_through(const RiglView *view, float x, float y) {
    const float in_camera[3] = {x / view->projection[0], y / view->projection[5], -1};
    const float *translation = &view->view[12];

    // The inverse of the view's rotation is its transpose.
    Ray ray = {0};
    for (int axis = 0; axis < 3; axis++) {
        const float *column = &view->view[4 * axis];
        for (int row = 0; row < 3; row++) {
            ray.origin[axis] -= column[row] * translation[row];
            ray.direction[axis] += column[row] * in_camera[row];
        }
    }
    return ray;
}
