// Unlit lines and triangles, in the colours of their vertices.
in vec4 rigl_sketch_color;

layout(location = 0) out vec4 rigl_color;

void main() {
    rigl_color = rigl_sketch_color;
}
