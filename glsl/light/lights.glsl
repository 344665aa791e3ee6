// The scene's lights: `LightUniforms` and `spot_uniforms` in Rust.
uniform vec4 rigl_lights[20];
uniform vec4 rigl_spots[24];

#define RIGL_TO_SUN rigl_lights[0].xyz
#define RIGL_POINT_COUNT int(rigl_lights[0].w)
#define RIGL_SUN rigl_lights[1].rgb
#define RIGL_SPOT_COUNT int(rigl_lights[1].w)
#define RIGL_LAMP_COUNT (RIGL_POINT_COUNT + RIGL_SPOT_COUNT)
#define RIGL_SKY rigl_lights[2].rgb
#define RIGL_ENVIRONMENT_INTENSITY rigl_lights[2].w
#define RIGL_GROUND rigl_lights[3].rgb
#define RIGL_ENVIRONMENT_TURNS rigl_lights[3].w

// Each point light is two vectors: its position relative to the eye, and its colour.
const int RIGL_FIRST_POINT_LIGHT = 4;
const int RIGL_VECTORS_PER_POINT_LIGHT = 2;

// A spot light has its direction too. The `w` of the first two are the scale and the offset of its cone's cosine.
const int RIGL_VECTORS_PER_SPOT_LIGHT = 3;

// The light that reaches this fragment from one lamp.
struct RiglRay {
    vec3 to_light;
    vec3 color;
};

// The point lights come first, and then the spots, whose cones fade as KHR_lights_punctual recommends. One loop serves both,
// since llvmpipe runs a loop's body once even for no light.
RiglRay rigl_lamp_ray(int index) {
    bool is_spot = index >= RIGL_POINT_COUNT;
    int point = RIGL_FIRST_POINT_LIGHT + RIGL_VECTORS_PER_POINT_LIGHT * (is_spot ? 0 : index);
    int spot = RIGL_VECTORS_PER_SPOT_LIGHT * (is_spot ? index - RIGL_POINT_COUNT : 0);
    vec4 place = is_spot ? rigl_spots[spot] : rigl_lights[point];
    vec4 color = is_spot ? rigl_spots[spot + 1] : rigl_lights[point + 1];

    vec3 to_light = place.xyz - rigl_from_eye;
    RiglRay ray = RiglRay(rigl_unit(to_light, vec3(0.0, 1.0, 0.0)), color.rgb / max(dot(to_light, to_light), 1e-8));
    float within = clamp(dot(rigl_spots[spot + 2].xyz, -ray.to_light) * place.w + color.w, 0.0, 1.0);
    ray.color *= is_spot ? within * within : 1.0;
    return ray;
}
