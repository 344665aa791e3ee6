// Bones from the frame's stream. `age` is 1 for the previous frame's pose.
mat3x4 rigl_bone(int bone, int age) {
    int texel = RIGL_PALETTE + age * RIGL_PALETTE_SIZE + 3 * (RIGL_FIRST_BONE + bone);
    return mat3x4(rigl_fetch(texel), rigl_fetch(texel + 1), rigl_fetch(texel + 2));
}
