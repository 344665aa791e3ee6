// Bones from the frame's stream.
#include "record.glsl"
#ifdef RIGL_REDUCED
#include "animation_tables.glsl"
#endif

// Where a bone of the model lies in the palette.
int rigl_palette_slot(int bone) {
#ifdef RIGL_REDUCED
    // A texel holds four slots. A bone that was left out has that of its stand-in.
    vec4 slots = rigl_animation_texel(RIGL_SLOTS + (bone >> 2));
    return int(slots[bone & 3]);
#else
    return bone;
#endif
}

mat3x4 rigl_bone(int bone, int frames_ago) {
    int palette = RIGL_PALETTE + frames_ago * RIGL_PALETTE_SIZE;
    int texel = palette + RIGL_ROWS_PER_BONE * rigl_palette_slot(RIGL_FIRST_BONE + bone);
    return mat3x4(rigl_fetch(texel), rigl_fetch(texel + 1), rigl_fetch(texel + 2));
}
