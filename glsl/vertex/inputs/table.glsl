// A batch's influence lists, morph offsets and palette slots.
uniform usampler2D rigl_table_texture;

uvec4 rigl_table(int texel) {
    int width = 1 << RIGL_TABLE_SHIFT;
    int column = texel & (width - 1);
    int row = texel >> RIGL_TABLE_SHIFT;
    return texelFetch(rigl_table_texture, ivec2(column, row), 0);
}

// The texels at which a vertex's slice starts and ends. softpipe also runs the shader on spare lanes, whose inputs
// are left over from earlier draws. Held within the table, their loops end.
ivec2 rigl_table_slice(uvec2 stored) {
    int texel_count = textureSize(rigl_table_texture, 0).y << RIGL_TABLE_SHIFT;
    return ivec2(min(stored, uint(texel_count)));
}
