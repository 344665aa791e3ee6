// Bones from the frame's stream.
#include "record.glsl"

mat3x4 rigl_bone(int bone, int frames_ago) {
    int slot = RIGL_FIRST_BONE + bone;
#ifdef RIGL_DRESSED
    // The palette lacks the bones of hidden garments.
    slot -= slot >= RIGL_BODY_BONE_COUNT ? RIGL_OUTFIT_SHIFT : 0;
#endif
    int palette = RIGL_PALETTE + frames_ago * RIGL_PALETTE_SIZE;
    int texel = palette + RIGL_ROWS_PER_BONE * slot;
    return mat3x4(rigl_fetch(texel), rigl_fetch(texel + 1), rigl_fetch(texel + 2));
}
