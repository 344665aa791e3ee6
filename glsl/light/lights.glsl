// The scene's lights: `LightUniforms` and `spot_uniforms` in Rust.
uniform vec4 rigl_lights[20];
uniform vec4 rigl_spots[24];

#define RIGL_TO_SUN rigl_lights[0].xyz
#define RIGL_POINT_COUNT int(rigl_lights[0].w)
#define RIGL_SUN rigl_lights[1].rgb
#define RIGL_SPOT_COUNT int(rigl_lights[1].w)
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

RiglRay rigl_ray_from(vec3 light_from_eye, vec3 color) {
    vec3 to_light = light_from_eye - rigl_from_eye;
    return RiglRay(rigl_unit(to_light, vec3(0.0, 1.0, 0.0)), color / max(dot(to_light, to_light), 1e-8));
}

RiglRay rigl_point_ray(int index) {
    int first = RIGL_FIRST_POINT_LIGHT + RIGL_VECTORS_PER_POINT_LIGHT * index;
    return rigl_ray_from(rigl_lights[first].xyz, rigl_lights[first + 1].rgb);
}

// The cone fades as KHR_lights_punctual recommends.
RiglRay rigl_spot_ray(int index) {
    int first = RIGL_VECTORS_PER_SPOT_LIGHT * index;
    RiglRay ray = rigl_ray_from(rigl_spots[first].xyz, rigl_spots[first + 1].rgb);
    float cosine = dot(rigl_spots[first + 2].xyz, -ray.to_light);
    float within = clamp(cosine * rigl_spots[first].w + rigl_spots[first + 1].w, 0.0, 1.0);
    ray.color *= within * within;
    return ray;
}
