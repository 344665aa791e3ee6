// Bones from a uniform array that holds the palettes of as many instances as fit.
#include "table.glsl"

uniform vec4 rigl_palettes[3 * RIGL_UNIFORM_BONES];

mat3x4 rigl_bone(int bone, int age) {
#ifdef RIGL_SPLIT
    bone = int(rigl_table(RIGL_SLOTS + (bone >> 2))[bone & 3]);
#endif
    int row = (gl_InstanceID * RIGL_AGES + age) * RIGL_PALETTE_SIZE + 3 * bone;
    return mat3x4(rigl_palettes[row], rigl_palettes[row + 1], rigl_palettes[row + 2]);
}
