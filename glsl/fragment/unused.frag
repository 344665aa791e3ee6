// GLSL ES links no program without a fragment shader, even for a capture that rasterises nothing.
layout(location = 0) out vec4 rigl_color;

void main() {
    rigl_color = vec4(0.0);
}
