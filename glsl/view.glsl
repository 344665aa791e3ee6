// The camera: `ViewUniforms` in Rust. Positions are relative to the eye, which keeps their precision
// far from the origin.
uniform vec4 rigl_view[11];

#define RIGL_TO_CLIP mat4(rigl_view[0], rigl_view[1], rigl_view[2], rigl_view[3])
#define RIGL_PREVIOUS_TO_CLIP mat4(rigl_view[4], rigl_view[5], rigl_view[6], rigl_view[7])
#define RIGL_EYE rigl_view[8].xyz
#define RIGL_LINEAR_OUTPUT (rigl_view[8].w > 0.5)
#define RIGL_BACKWARD rigl_view[9].xyz
#define RIGL_ORTHOGRAPHIC (rigl_view[9].w > 0.5)
#define RIGL_CLAMPING_PLANE rigl_view[10].x
#define RIGL_EXPOSURE rigl_view[10].y
#define RIGL_TIME rigl_view[10].z
