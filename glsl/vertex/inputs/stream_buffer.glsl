// This frame's instance records and palettes, in a texture buffer.
uniform samplerBuffer rigl_stream;

vec4 rigl_fetch(int texel) {
    return texelFetch(rigl_stream, texel);
}
