// A model's texture of far animation: the slots of its reduced rigs, and then its clips as tables of
// palettes. It is 1,024 texels wide.
uniform sampler2D rigl_animation_tables;

vec4 rigl_animation_texel(int texel) {
    return texelFetch(rigl_animation_tables, ivec2(texel & 1023, texel >> 10), 0);
}
