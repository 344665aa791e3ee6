uniform mat4 view_projection;
out vec3 position;

void main() {
    position = vec3(gl_VertexID & 1, 0.5, gl_VertexID >> 1) * 40.0 - 20.0;
    gl_Position = view_projection * vec4(position, 1.0);
}
