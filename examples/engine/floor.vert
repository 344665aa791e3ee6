// A level square around the origin, from a strip of four vertices with no attributes.
const float SIDE = 40.0;

uniform mat4 view_projection;
out vec3 position;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * SIDE - SIDE / 2.0;
    position = vec3(corner.x, 0.0, corner.y);
    gl_Position = view_projection * vec4(position, 1.0);
}
