// World-space lines and triangles with a colour for each vertex.
#include "view.glsl"

layout(location = 0) in vec3 rigl_in_position;
layout(location = 1) in vec4 rigl_in_color;

out vec4 rigl_sketch_color;

void main() {
    rigl_sketch_color = rigl_in_color;
    gl_Position = RIGL_TO_CLIP * vec4(rigl_in_position - RIGL_EYE, 1.0);
}
