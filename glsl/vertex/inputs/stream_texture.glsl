// This frame's instance records and palettes, in a 2D texture 1,024 texels wide.
uniform sampler2D rigl_stream;

vec4 rigl_fetch(int texel) {
    return texelFetch(rigl_stream, ivec2(texel & 1023, texel >> 10), 0);
}
