// The sun's shadow. It stands alone, so a host's own programs can include it: see `ShadowMap` in Rust.
uniform sampler2DArrayShadow rigl_shadow_map;

// The axes of the sun's view, then each cascade's centre along them with the inverse of its half width, and then the
// number of cascades and the size of a texel.
uniform vec4 rigl_shadow[8];

const int RIGL_FIRST_CASCADE = 3;
#define RIGL_CASCADE_COUNT int(rigl_shadow[7].x)
#define RIGL_SHADOW_TEXEL rigl_shadow[7].y

// A cascade gives way to the next between these shares of its half width. `USED_SHARE` in Rust is the first.
const float RIGL_CASCADE_FADE_START = 0.85;
const float RIGL_CASCADE_FADE_END = 0.95;

// A map is this many times as deep as it is wide, and its cascade lies at the far end.
const float RIGL_SHADOW_DEPTH = 32.0;

// A receiver is moved this many texels along its normal, which clears the filter's reach.
const float RIGL_NORMAL_OFFSET = 2.0;

// The loop over the cascades diverges, where a lookup may take no implicit derivatives.
float rigl_shadow_tap(vec2 uv, int cascade, float depth) {
    return textureGrad(rigl_shadow_map, vec4(uv, float(cascade), depth), vec2(0.0), vec2(0.0));
}

// Nine bilinear taps under a tent. `place` runs from 0 to 1.
float rigl_filtered_shadow(vec3 place, int cascade) {
#ifdef RIGL_PROXY
    // A proxy is too small to show a soft edge.
    return rigl_shadow_tap(place.xy, cascade, place.z);
#else
    float sum = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec2 uv = place.xy + vec2(x, y) * RIGL_SHADOW_TEXEL;
            sum += float((2 - abs(x)) * (2 - abs(y))) * rigl_shadow_tap(uv, cascade, place.z);
        }
    }
    return sum / 16.0;
#endif
}

// How much of the sun reaches a world-space point on a surface: 0 in full shadow, and 1 outside it or beyond the cascades.
float rigl_shadow_at(vec3 position, vec3 normal) {
    mat3 axes = mat3(rigl_shadow[0].xyz, rigl_shadow[1].xyz, rigl_shadow[2].xyz);
    float shade = 0.0;
    float undecided = 1.0;
    for (int index = 0; index < RIGL_CASCADE_COUNT && undecided > 0.0; index++) {
        vec4 cascade = rigl_shadow[RIGL_FIRST_CASCADE + index];
        vec3 place = (position * axes - cascade.xyz) * cascade.w;
        float outwards = max(max(abs(place.x), abs(place.y)), abs(place.z));
        float share = undecided * (1.0 - smoothstep(RIGL_CASCADE_FADE_START, RIGL_CASCADE_FADE_END, outwards));
        if (share > 0.0) {
            vec3 in_map = 0.5 + 0.5 * place + normal * axes * RIGL_NORMAL_OFFSET * RIGL_SHADOW_TEXEL;
            in_map.z = 1.0 - in_map.z / RIGL_SHADOW_DEPTH;
            shade += share * (1.0 - rigl_filtered_shadow(in_map, index));
            undecided -= share;
        }
    }
    return 1.0 - shade;
}
