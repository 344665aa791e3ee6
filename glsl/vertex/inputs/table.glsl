// A batch's influence lists, morph offsets and palette slots.
uniform usampler2D rigl_table_texture;

uvec4 rigl_table(int texel) {
    int width = 1 << RIGL_TABLE_SHIFT;
    int column = texel & (width - 1);
    int row = texel >> RIGL_TABLE_SHIFT;
    return texelFetch(rigl_table_texture, ivec2(column, row), 0);
}
