// rigl's C interface. Generated from mod.rs: after a change, run `RIGL_UPDATE=1 tests/run header`.
//
// A call that fails returns 0, false or -1, and rigl_last_error says why. Null pointers and null, stale
// or mistyped handles are such failures. Any other pointer must be valid for the call: a string is
// UTF-8 and ends in NUL, a matrix is 16 floats by columns, and an array has the length given with it.
// A renderer belongs to the thread that made it; everything else may be used from any thread.

#ifndef RIGL_H
#define RIGL_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// Opaque and masked materials, into depth alone.
#define RIGL_PASS_DEPTH 0

// Opaque and masked materials, shaded.
#define RIGL_PASS_OPAQUE 1

// Blended materials, back to front.
#define RIGL_PASS_BLENDED 2

// Blended materials where their alpha is 1, into depth alone. Draw it before `RIGL_PASS_BLENDED`.
#define RIGL_PASS_BLENDED_DEPTH 3

// Clip depth runs from 0 to 1.
#define RIGL_VIEW_ZERO_TO_ONE 1

// Near things have the greater depth.
#define RIGL_VIEW_REVERSED 2

// Shadow casters before the near plane are drawn, clamped to it.
#define RIGL_VIEW_NO_NEAR_CULL 4

// Colour is written linear, for a float or sRGB target.
#define RIGL_VIEW_LINEAR_OUTPUT 8

// A model, scene, instance or renderer. 0 is never a valid handle.
typedef uint64_t RiglHandle;

// A joint relative to its parent.
typedef struct RiglTransform {
  float translation[3];
  // A unit quaternion: x, y, z, w.
  float rotation[4];
  float scale[3];
} RiglTransform;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why the last failed call on this thread failed. The text lives until the next one fails.
const char *rigl_last_error(void);

// Destroys any handle. A scene takes its instances with it; a model lives on in its instances.
bool rigl_destroy(RiglHandle handle);

// Adds an instance at the origin, in its rest pose.
RiglHandle rigl_spawn(RiglHandle scene, RiglHandle model);

// Moves an instance.
bool rigl_instance_set_transform(RiglHandle instance, const float *transform);

// Loops a clip from its start, in place of any pose that was set. A null name means the first clip.
bool rigl_instance_play(RiglHandle instance, const char *clip, float speed);

// Sets every joint from the host's own animation system.
bool rigl_instance_set_pose(RiglHandle instance, const struct RiglTransform *pose, size_t count);

// Reads a model file. Needs no GL.
RiglHandle rigl_model_load(const char *path);

// Reads a model that refers to no other file from memory. `name` stands for it in messages.
RiglHandle rigl_model_from_bytes(const char *name, const uint8_t *bytes, size_t length);

// Writes a model's rest pose to the first `capacity` places of `pose`, which may be null if that is
// 0, and returns how many joints the model has. Parents come before their children.
ptrdiff_t rigl_model_rest_pose(RiglHandle model, struct RiglTransform *pose, size_t capacity);

// A joint's place in a pose.
ptrdiff_t rigl_model_find_joint(RiglHandle model, const char *name);

// A renderer for the current context, which must be current on this thread for every call on it.
RiglHandle rigl_renderer_new(const void *(*get_proc_address)(const char *name));

// Draws one `RIGL_PASS_` into the bound framebuffer and viewport. `flags` are `RIGL_VIEW_` bits.
// The draws up to `rigl_end_frame` share their poses and uploads.
bool rigl_draw(RiglHandle renderer,
               RiglHandle scene,
               const float *view,
               const float *projection,
               uint32_t pass,
               uint32_t flags);

// Ends a frame. Call it once after each frame's draws, so that their memory can be used again.
bool rigl_end_frame(RiglHandle renderer);

// Frees a renderer whose context is lost, with no GL call.
bool rigl_renderer_abandon(RiglHandle renderer);

// An empty scene.
RiglHandle rigl_scene_new(void);

// Moves a scene's clocks on.
bool rigl_scene_advance(RiglHandle scene, float seconds);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* RIGL_H */
