// Lets a pass move vertices after they are deformed. docs/shaders.md lists the names that hosts can rely on.
#include "inputs.glsl"

struct RiglHookVertex {
    // In world space. The normal is zero where the mesh has none.
    vec3 position;
    vec3 normal;
    // Moves the vertex after projection, in units of which the viewport spans 2.
    vec3 clip_offset;
};

// A world-space point, whose `w` is 1, or a direction, whose `w` is 0, in clip space.
vec4 rigl_to_clip(vec4 world) {
    return RIGL_TO_CLIP * vec4(world.xyz - RIGL_EYE * world.w, world.w);
}

// Defines `void rigl_vertex(inout RiglHookVertex vertex)`.
#include "rigl/host_hook.glsl"

// Moves a vertex that is relative to the eye, and returns its offset in clip space.
vec3 rigl_run_hook(inout RiglVertex placed) {
    vec3 position = placed.position + RIGL_EYE;
    RiglHookVertex vertex = RiglHookVertex(position, vec3(0.0), vec3(0.0));
#ifdef RIGL_HAS_NORMAL
    vertex.normal = placed.normal;
#endif
    rigl_vertex(vertex);

    // Only the change is taken, which keeps the precision far from the origin.
    placed.position += vertex.position - position;
    placed.normal = rigl_unit(vertex.normal, placed.normal);
    return vertex.clip_offset;
}
