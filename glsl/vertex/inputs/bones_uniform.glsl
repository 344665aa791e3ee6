// Bones from a uniform array that holds the palettes of as many instances as fit.
#include "record.glsl"
#include "table.glsl"

uniform vec4 rigl_palettes[RIGL_ROWS_PER_BONE * RIGL_UNIFORM_BONES];

// Where a bone of the batch lies in the palette.
int rigl_palette_slot(int bone) {
#ifdef RIGL_SPLIT
    // The table holds four slots in each texel.
    uvec4 slots = rigl_table(RIGL_SLOTS + (bone >> 2));
    return int(slots[bone & 3]);
#else
    return bone;
#endif
}

mat3x4 rigl_bone(int bone, int frames_ago) {
    int palette = (gl_InstanceID * RIGL_FRAME_COUNT + frames_ago) * RIGL_PALETTE_SIZE;
    int row = palette + RIGL_ROWS_PER_BONE * rigl_palette_slot(bone);
    return mat3x4(rigl_palettes[row], rigl_palettes[row + 1], rigl_palettes[row + 2]);
}
