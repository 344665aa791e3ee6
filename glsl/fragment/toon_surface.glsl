// What toon shading needs beside `RiglSurface`. `rigl_surface` sets it.
vec3 rigl_shade = vec3(0.0);
float rigl_shift = 0.0;
vec3 rigl_rim = vec3(0.0);

// Where a normal lies on the picture of a ball, whose top is towards +y.
vec2 rigl_matcap_uv(vec3 normal, vec3 to_eye) {
    vec3 right = rigl_unit(vec3(to_eye.z, 0.0, -to_eye.x), vec3(1.0, 0.0, 0.0));
    return 0.5 + 0.495 * vec2(dot(right, normal), -dot(cross(to_eye, right), normal));
}

void rigl_read_toon(vec3 normal) {
#ifdef RIGL_PROXY
    rigl_shade = RIGL_PROXY_SHADE * rigl_instance_tint.rgb;
#else
    rigl_shade = rigl_toon_color(RIGL_SHADE_COLOR) * rigl_instance_tint.rgb;
#endif
#ifdef RIGL_SHADE_MAP
    rigl_shade *= texture(rigl_shade_map, rigl_optional_uv(RIGL_SHADE_MAP)).rgb;
#endif

    rigl_shift = RIGL_SHIFT;
#ifdef RIGL_SHIFT_MAP
    rigl_shift += RIGL_SHIFT_SCALE * texture(rigl_shift_map, rigl_optional_uv(RIGL_SHIFT_MAP)).r;
#endif

    vec3 to_eye = rigl_to_eye();
    float turned_away = clamp(1.0 - dot(normal, to_eye) + RIGL_RIM_LIFT, 0.0, 1.0);
    rigl_rim = rigl_toon_color(RIGL_RIM_COLOR) * pow(turned_away, RIGL_RIM_POWER);
#ifdef RIGL_MATCAP_MAP
    rigl_rim += rigl_toon_color(RIGL_MATCAP_COLOR) * texture(rigl_matcap_map, rigl_matcap_uv(normal, to_eye)).rgb;
#endif
#ifdef RIGL_RIM_MAP
    rigl_rim *= texture(rigl_rim_map, rigl_optional_uv(RIGL_RIM_MAP)).rgb;
#endif
}
