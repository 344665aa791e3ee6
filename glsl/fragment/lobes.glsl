// What KHR_materials_specular, ior, clearcoat and sheen add to a surface. A macro is defined for each lobe and each map
// that the material has, so the others cost nothing. The including file supplies the normals.

#define RIGL_SPECULAR_FACTORS rigl_lobes[0]
#define RIGL_IOR_REFLECTANCE rigl_lobes[1].x
#define RIGL_COAT_FACTOR rigl_lobes[1].y
#define RIGL_COAT_ROUGHNESS rigl_lobes[1].z
#define RIGL_COAT_NORMAL_SCALE rigl_lobes[1].w
#define RIGL_SHEEN_FACTORS rigl_lobes[2]

// Each of these maps is defined as its place in `Material::optional_maps`.
uniform sampler2D rigl_specular_map;
uniform sampler2D rigl_specular_color_map;
uniform sampler2D rigl_coat_map;
uniform sampler2D rigl_coat_roughness_map;
uniform sampler2D rigl_coat_normal_map;
uniform sampler2D rigl_sheen_color_map;
uniform sampler2D rigl_sheen_roughness_map;

// What a surface that is no metal reflects head-on, by default.
const float RIGL_DIELECTRIC_REFLECTANCE = 0.04;

// These lie beside `RiglSurface`, whose fields hosts may rely on. `rigl_surface` sets them.
vec3 rigl_head_on_reflectance = vec3(RIGL_DIELECTRIC_REFLECTANCE);
float rigl_grazing_reflectance = 1.0;
float rigl_coat = 0.0;
float rigl_coat_roughness = 0.0;
vec3 rigl_coat_normal = vec3(0.0, 1.0, 0.0);
vec3 rigl_sheen = vec3(0.0);
float rigl_sheen_roughness = 0.0;

void rigl_read_specular() {
    vec4 factors = RIGL_SPECULAR_FACTORS;
#ifdef RIGL_SPECULAR_MAP
    factors.a *= texture(rigl_specular_map, rigl_optional_uv(RIGL_SPECULAR_MAP)).a;
#endif
#ifdef RIGL_SPECULAR_COLOR_MAP
    factors.rgb *= texture(rigl_specular_color_map, rigl_optional_uv(RIGL_SPECULAR_COLOR_MAP)).rgb;
#endif
    rigl_head_on_reflectance = min(RIGL_IOR_REFLECTANCE * factors.rgb, 1.0) * factors.a;
    rigl_grazing_reflectance = factors.a;
}

void rigl_read_coat() {
    rigl_coat = RIGL_COAT_FACTOR;
    rigl_coat_roughness = RIGL_COAT_ROUGHNESS;
    rigl_coat_normal = rigl_geometry_normal();
#ifdef RIGL_COAT_MAP
    rigl_coat *= texture(rigl_coat_map, rigl_optional_uv(RIGL_COAT_MAP)).r;
#endif
#ifdef RIGL_COAT_ROUGHNESS_MAP
    rigl_coat_roughness *= texture(rigl_coat_roughness_map, rigl_optional_uv(RIGL_COAT_ROUGHNESS_MAP)).g;
#endif
#ifdef RIGL_COAT_NORMAL_MAP
    vec2 uv = rigl_optional_uv(RIGL_COAT_NORMAL_MAP);
    vec3 mapped = texture(rigl_coat_normal_map, uv).xyz * 2.0 - 1.0;
    mapped.xy *= RIGL_COAT_NORMAL_SCALE;
    rigl_coat_normal = rigl_unit(rigl_tangent_frame(rigl_coat_normal, uv) * mapped, rigl_coat_normal);
#endif
}

void rigl_read_sheen() {
    rigl_sheen = RIGL_SHEEN_FACTORS.rgb;
    rigl_sheen_roughness = RIGL_SHEEN_FACTORS.a;
#ifdef RIGL_SHEEN_COLOR_MAP
    rigl_sheen *= texture(rigl_sheen_color_map, rigl_optional_uv(RIGL_SHEEN_COLOR_MAP)).rgb;
#endif
#ifdef RIGL_SHEEN_ROUGHNESS_MAP
    rigl_sheen_roughness *= texture(rigl_sheen_roughness_map, rigl_optional_uv(RIGL_SHEEN_ROUGHNESS_MAP)).a;
#endif
}

void rigl_read_lobes() {
#ifdef RIGL_SPECULAR
    rigl_read_specular();
#endif
#ifdef RIGL_COAT
    rigl_read_coat();
#endif
#ifdef RIGL_SHEEN
    rigl_read_sheen();
#endif
}
