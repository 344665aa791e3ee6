// The layout of an instance's data in the stream: `Layout` in Rust.

// Values of `frames_ago`. Under motion history, a record or a palette is followed by the previous frame's.
const int RIGL_THIS_FRAME = 0;
const int RIGL_PREVIOUS_FRAME = 1;

// The texels of a record. The transform has three, one for each row.
const int RIGL_TRANSFORM_TEXEL = 0;
const int RIGL_TINT_TEXEL = 3;
const int RIGL_USER_DATA_TEXEL = 4;

// The texels that follow if the instance has an effect. The morph weights come last.
const int RIGL_EFFECT_PARAMETERS_TEXEL = 5;
const int RIGL_EFFECT_LAG_TEXEL = 6;
const int RIGL_EFFECT_ANCHOR_TEXEL = 7;
const int RIGL_EFFECT_SIZE_TEXEL = 8;

// A palette holds the rows of an affine matrix for each bone.
const int RIGL_ROWS_PER_BONE = 3;
