// Lights the G-buffer with a sun and its shadow map.
const vec3 SUN = vec3(1.3, 1.15, 0.9);
const vec3 AMBIENT = vec3(0.25, 0.3, 0.4);
const vec3 SKY = vec3(0.45, 0.6, 0.8);
const float GAMMA = 2.2;
// Looking the shadow up this far off a surface keeps the surface from shadowing itself.
const float NORMAL_OFFSET = 0.015;

uniform sampler2D albedos;
uniform sampler2D normals;
uniform sampler2D positions;
uniform sampler2DShadow shadow_map;
uniform mat4 sun_view_projection;
uniform vec3 to_sun;
out vec4 color;

// From 0 in shadow to 1 in the sun. Everything outside the shadow map is lit.
float sun_visibility(vec3 position, vec3 normal) {
    vec4 in_clip_space = sun_view_projection * vec4(position + NORMAL_OFFSET * normal, 1.0);
    vec3 in_map = in_clip_space.xyz * 0.5 + 0.5;
    bool is_inside = all(lessThan(abs(in_map - 0.5), vec3(0.5)));
    return is_inside ? textureLod(shadow_map, in_map, 0.0) : 1.0;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 albedo = texelFetch(albedos, pixel, 0);
    vec3 normal = texelFetch(normals, pixel, 0).xyz;
    vec3 position = texelFetch(positions, pixel, 0).xyz;

    vec3 ambient = AMBIENT * (0.75 + 0.25 * normal.y);
    vec3 direct = SUN * sun_visibility(position, normal) * max(dot(normal, to_sun), 0.0);

    // The albedo's alpha is 0 where nothing was drawn.
    vec3 linear_color = mix(SKY, albedo.rgb * (ambient + direct), albedo.a);
    color = vec4(pow(linear_color, vec3(1.0 / GAMMA)), 1.0);
}
