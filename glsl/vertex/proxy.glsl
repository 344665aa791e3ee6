// Hands on the look of a proxy's vertex, and its instance's paint: see `far/stage.rs` and `proxy/shape.rs` in Rust.
#include "table.glsl"

// The texels of a paint. Each recoloured material has the change in the root of its colour, and its index in `w`.
const int RIGL_PAINT_TINT_TEXEL = 0;
const int RIGL_PAINT_USER_DATA_TEXEL = 1;
const int RIGL_PAINT_FLASH_TEXEL = 2;
const int RIGL_PAINT_COUNT_TEXEL = 3;
const int RIGL_PAINT_MATERIALS_TEXEL = 4;

// The table begins with what each of the draw's materials adds to each vertex, at a colour of 1.
vec3 rigl_recoloring() {
    vec3 change = vec3(0.0);
    int count = min(int(rigl_fetch(RIGL_PAINT + RIGL_PAINT_COUNT_TEXEL).x), 256);
    for (int index = 0; index < count; index++) {
        vec4 recolored = rigl_fetch(RIGL_PAINT + RIGL_PAINT_MATERIALS_TEXEL + index);
        int material = int(recolored.w) - RIGL_FIRST_MATERIAL;
        if (material >= 0 && material < RIGL_MATERIAL_COUNT) {
            change += recolored.rgb * uintBitsToFloat(rigl_table(gl_VertexID * RIGL_MATERIAL_COUNT + material).rgb);
        }
    }
    return change;
}

void rigl_output_proxy() {
    rigl_instance_tint = rigl_fetch(RIGL_PAINT + RIGL_PAINT_TINT_TEXEL);
    rigl_user_data_texel = rigl_split(uint(RIGL_PAINT + RIGL_PAINT_USER_DATA_TEXEL));
#ifdef RIGL_COLORED
    rigl_instance_flash = rigl_fetch(RIGL_PAINT + RIGL_PAINT_FLASH_TEXEL);
    rigl_vertex_color.rgb += rigl_recoloring();
#endif
}
