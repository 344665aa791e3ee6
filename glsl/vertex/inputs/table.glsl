// A batch's influence lists, morph offsets and palette slots.
uniform usampler2D rigl_table_texture;

uvec4 rigl_table(int texel) {
    return texelFetch(rigl_table_texture, ivec2(texel & ((1 << RIGL_TABLE_SHIFT) - 1), texel >> RIGL_TABLE_SHIFT), 0);
}
