// `view_uniforms` in src/render/uniforms.rs. Positions are relative to the eye, which keeps their
// precision far from the origin.
uniform vec4 rigl_view[10];
#define RIGL_CLIP(age) mat4(rigl_view[4 * age], rigl_view[4 * age + 1], rigl_view[4 * age + 2], rigl_view[4 * age + 3])
#define RIGL_EYE rigl_view[8].xyz
#define RIGL_LINEAR_OUTPUT (rigl_view[8].w > 0.5)
#define RIGL_BACKWARD rigl_view[9].xyz
#define RIGL_ORTHOGRAPHIC (rigl_view[9].w > 0.5)
