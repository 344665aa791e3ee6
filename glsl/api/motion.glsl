// Motion vectors. Including this file makes a pass deform each vertex for the previous frame as well.
in vec4 rigl_clip_now;
in vec4 rigl_clip_before;

// How far this point has moved since the previous frame, where the viewport is 1 wide and 1 high.
vec2 rigl_motion() {
    return 0.5 * (rigl_clip_now.xy / rigl_clip_now.w - rigl_clip_before.xy / rigl_clip_before.w);
}
