// Each program puts stream_buffer.glsl or stream_texture.glsl in the place of this file. It serves a shader that is
// expanded with no program.
#include "stream_texture.glsl"
