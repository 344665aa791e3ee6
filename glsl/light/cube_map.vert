// Captures the texels of an equirectangular image from a cube map, one for each vertex.
#include "math.glsl"

uniform samplerCube rigl_cube_map;
out vec3 rigl_out_color;

// A texel is the mean of this many samples along each side.
const int RIGL_SAMPLES = 3;

void main() {
    vec2 corner = vec2(gl_VertexID % RIGL_WIDTH, gl_VertexID / RIGL_WIDTH);
    // Four faces go round the equator.
    float level = log2(float(4 * textureSize(rigl_cube_map, 0).x) / float(RIGL_WIDTH * RIGL_SAMPLES));

    rigl_out_color = vec3(0.0);
    for (int index = 0; index < RIGL_SAMPLES * RIGL_SAMPLES; index++) {
        vec2 within = (vec2(index % RIGL_SAMPLES, index / RIGL_SAMPLES) + 0.5) / float(RIGL_SAMPLES);
        vec2 angles = (corner + within) / float(RIGL_WIDTH) * RIGL_TAU;
        vec3 direction = vec3(-cos(angles.x) * sin(angles.y), cos(angles.y), -sin(angles.x) * sin(angles.y));
        rigl_out_color += textureLod(rigl_cube_map, direction, level).rgb / float(RIGL_SAMPLES * RIGL_SAMPLES);
    }
    gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
}
