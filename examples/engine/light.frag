// Lights the G-buffer with a sun and its shadow map.
uniform sampler2D albedos, normals, positions;
uniform sampler2DShadow shadow_map;
uniform mat4 sun_view_projection;
uniform vec3 to_sun;
out vec4 color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 albedo = texelFetch(albedos, pixel, 0);
    vec3 normal = texelFetch(normals, pixel, 0).xyz, position = texelFetch(positions, pixel, 0).xyz;
    vec3 in_map = (sun_view_projection * vec4(position + 0.015 * normal, 1.0)).xyz * 0.5 + 0.5;
    float sunlit = all(lessThan(abs(in_map - 0.5), vec3(0.5))) ? textureLod(shadow_map, in_map, 0.0) : 1.0;
    vec3 light = vec3(0.25, 0.3, 0.4) * (0.75 + 0.25 * normal.y) + vec3(1.3, 1.15, 0.9) * sunlit * max(dot(normal, to_sun), 0.0);
    color = vec4(pow(mix(vec3(0.45, 0.6, 0.8), albedo.rgb * light, albedo.a), vec3(1.0 / 2.2)), 1.0);
}
