// The engine's G-buffer. Its floor and rigl's characters both write it through this file.
layout(location = 0) out vec4 g_albedo;
layout(location = 1) out vec4 g_normal;
layout(location = 2) out vec4 g_position;

void write_gbuffer(vec3 albedo, vec3 normal, vec3 position) {
    g_albedo = vec4(albedo, 1.0);
    g_normal = vec4(normal, 0.0);
    g_position = vec4(position, 1.0);
}
