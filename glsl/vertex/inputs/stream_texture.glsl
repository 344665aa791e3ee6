// This frame's instance records and palettes, in a 2D texture.
uniform sampler2D rigl_stream;

// The texture is 1,024 texels wide: `ROW_TEXELS` in Rust.
const int RIGL_STREAM_SHIFT = 10;
const int RIGL_STREAM_WIDTH = 1 << RIGL_STREAM_SHIFT;

vec4 rigl_fetch(int texel) {
    int column = texel & (RIGL_STREAM_WIDTH - 1);
    int row = texel >> RIGL_STREAM_SHIFT;
    return texelFetch(rigl_stream, ivec2(column, row), 0);
}
