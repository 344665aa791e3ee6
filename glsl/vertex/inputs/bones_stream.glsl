// Bones from the frame's stream.
#include "record.glsl"

mat3x4 rigl_bone(int bone, int frames_ago) {
    int palette = RIGL_PALETTE + frames_ago * RIGL_PALETTE_SIZE;
    int texel = palette + RIGL_ROWS_PER_BONE * (RIGL_FIRST_BONE + bone);
    return mat3x4(rigl_fetch(texel), rigl_fetch(texel + 1), rigl_fetch(texel + 2));
}
