// Bones from a frame of a clip's table, or mixed from two. The instance's record says which.
#include "animation_tables.glsl"
#include "record.glsl"

mat3x4 rigl_table_bone(float palette, int bone) {
    int texel = int(palette) + RIGL_ROWS_PER_BONE * (RIGL_FIRST_BONE + bone);
    return mat3x4(
        rigl_animation_texel(texel), rigl_animation_texel(texel + 1), rigl_animation_texel(texel + 2));
}

mat3x4 rigl_bone(int bone, int frames_ago) {
    // The first texels of two palettes, and the weight of the second.
    vec4 frames = rigl_fetch(RIGL_RECORD + frames_ago * RIGL_RECORD_SIZE + RIGL_TABLE_FRAMES_TEXEL);
    mat3x4 first = rigl_table_bone(frames.x, bone);
#ifdef RIGL_BLENDED_TABLES
    return first * (1.0 - frames.z) + rigl_table_bone(frames.y, bone) * frames.z;
#else
    return first;
#endif
}
