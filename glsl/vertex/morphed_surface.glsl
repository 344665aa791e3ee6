// The blend shapes of colours and UVs. The skin cache holds neither, so every draw applies them itself.
#include "table.glsl"

// These texels of a morph offset follow those of deform.glsl.
const int RIGL_MORPH_COLOR_TEXEL = 3;
const int RIGL_MORPH_UVS_TEXEL = 4;

void rigl_morph_surface() {
    ivec2 slice = RIGL_MORPH_STRIDE > 0 ? rigl_table_slice(rigl_in_morphs) : ivec2(0);
    for (int texel = slice.x; texel < slice.y; texel += RIGL_MORPH_STRIDE) {
        uint morph = rigl_table(texel).w;
        float weight = rigl_fetch(RIGL_RECORD + RIGL_MORPH_WEIGHTS + int(morph >> 2))[morph & 3u];
        rigl_vertex_color += weight * uintBitsToFloat(rigl_table(texel + RIGL_MORPH_COLOR_TEXEL));
        rigl_vertex_uvs += weight * uintBitsToFloat(rigl_table(texel + RIGL_MORPH_UVS_TEXEL));
    }
    rigl_vertex_color = clamp(rigl_vertex_color, 0.0, 1.0);
}
