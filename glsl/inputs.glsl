// What both a fragment shader and a vertex hook can read. The including file supplies the varyings.
#include "rigl/stream.glsl"

// UV set 0 or 1; zero if the mesh lacks it.
vec2 rigl_uv(int set) {
    return set == 0 ? rigl_vertex_uvs.xy : rigl_vertex_uvs.zw;
}

// The host's vertex attribute 0 to 3; zero if the mesh lacks it.
vec4 rigl_attribute(int index) {
#ifdef RIGL_PROXY
    return vec4(0.0);
#endif
    return index == 0 ? rigl_host0
         : index == 1 ? rigl_host1
         : index == 2 ? rigl_host2
         : rigl_host3;
}

vec4 rigl_tint() {
    return rigl_instance_tint;
}

vec4 rigl_user_data() {
    return rigl_fetch(int(rigl_joined(rigl_user_data_texel)));
}
