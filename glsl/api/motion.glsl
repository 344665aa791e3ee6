// Motion vectors. Including this file makes a pass deform each vertex for the previous frame as well.
in vec4 rigl_clip_position;
in vec4 rigl_previous_clip_position;

// How far this point has moved since the previous frame, where the viewport is 1 wide and 1 high.
vec2 rigl_motion() {
    vec2 current = rigl_clip_position.xy / rigl_clip_position.w;
    vec2 previous = rigl_previous_clip_position.xy / rigl_previous_clip_position.w;
    return 0.5 * (current - previous);
}
