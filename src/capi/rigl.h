// rigl's C interface. It is generated from the Rust sources by `.ci/header --update`, and docs/c.md is its manual.
//
// Failures. A call that fails returns 0, false, null, -1 or NaN, and rigl_last_error says why. Null pointers and null, stale
// or mistyped handles are such failures.
//
// Pointers. Any other pointer must be valid for the call, and rigl copies what it keeps. A string is UTF-8 and ends in NUL,
// a matrix is 16 floats by columns, and an array has the length given with it.
//
// Structs. One that begins with `size` may grow. Set it up with its function and its sizeof, and then change its fields:
//     RiglConfig config;
//     rigl_config_default(&config, sizeof config);
//
// Threads. A renderer belongs to the thread that made it; everything else may be used from any thread.
//
// Units. Axes are right-handed with +y up, times are in seconds, angles in radians, and colours linear.

#ifndef RIGL_H
#define RIGL_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define RIGL_COLOR_BASE 0

#define RIGL_COLOR_EMISSIVE 1

#define RIGL_COLOR_SHADE 2

#define RIGL_COLOR_MATCAP 3

#define RIGL_COLOR_RIM 4

#define RIGL_COLOR_OUTLINE 5

// VRM's names for speech, blinking and looking decide the kind.
#define RIGL_EXPRESSION_BY_NAME 0

#define RIGL_EXPRESSION_MOUTH 1

#define RIGL_EXPRESSION_BLINK 2

#define RIGL_EXPRESSION_GAZE 3

// No other expression holds it back.
#define RIGL_EXPRESSION_OTHER 4

#define RIGL_OVERRIDE_NONE 0

// They are off while it has any weight.
#define RIGL_OVERRIDE_BLOCK 1

// They weaken as its weight grows.
#define RIGL_OVERRIDE_BLEND 2

// The joint takes its source's whole turn.
#define RIGL_CONSTRAINT_ROTATION 0

// It takes the part of that turn which is about the axis.
#define RIGL_CONSTRAINT_ROLL 1

// The axis points at the source.
#define RIGL_CONSTRAINT_AIM 2

// Only what the head moves is hidden from the first person.
#define RIGL_SEEN_BY_AUTO 0

#define RIGL_SEEN_BY_BOTH 1

#define RIGL_SEEN_BY_FIRST_PERSON 2

#define RIGL_SEEN_BY_THIRD_PERSON 3

// A texture buffer where the context has them, and otherwise a 2D texture. Any other choice is honoured or refused.
#define RIGL_BONES_BEST 0

#define RIGL_BONES_TEXTURE_BUFFER 1

#define RIGL_BONES_TEXTURE 2

#define RIGL_BONES_UNIFORM 3

#define RIGL_BONES_CPU 4

// The manual's page on drivers explains the ways to upload.
#define RIGL_UPLOAD_RING 0

#define RIGL_UPLOAD_PERSISTENT 1

#define RIGL_UPLOAD_ORPHAN 2

#define RIGL_UPLOAD_SUB_DATA 3

#define RIGL_SHADING_PBR 0

// Cheap shading for large crowds.
#define RIGL_SHADING_LAMBERT 1

#define RIGL_NORMALS_STANDARD 0

// Normals also follow the gradients of the skin weights.
#define RIGL_NORMALS_ACCURATE 1

// The skin cache is filled by compute where the driver has it.
#define RIGL_SKIN_METHOD_BEST 0

#define RIGL_SKIN_METHOD_FEEDBACK 1

#define RIGL_SKIN_METHOD_COMPUTE 2

// Clip depth runs from 0 to 1.
#define RIGL_VIEW_ZERO_TO_ONE 1

// Near things have the greater depth.
#define RIGL_VIEW_REVERSED 2

// Shadow casters before the near plane are drawn, clamped to it.
#define RIGL_VIEW_NO_NEAR_CULL 4

// Colour is written linear, for a float or sRGB target.
#define RIGL_VIEW_LINEAR_OUTPUT 8

// Far instances keep to simplified meshes, which have their UVs, and are not drawn as proxies.
#define RIGL_VIEW_NO_PROXIES 16

#define RIGL_ROOT_MOTION_OFF 0

// The joint's travel along model space's x and z.
#define RIGL_ROOT_MOTION_TRANSLATION 1

// That travel, and its turning about y.
#define RIGL_ROOT_MOTION_TRANSLATION_AND_YAW 2

// Both, and the height of a clip that climbs.
#define RIGL_ROOT_MOTION_FULL 3

#define RIGL_TONE_MAPPING_NONE 0

// Khronos PBR Neutral.
#define RIGL_TONE_MAPPING_PBR_NEUTRAL 1

// Alpha is ignored.
#define RIGL_ALPHA_OPAQUE 0

// Fragments whose alpha is below the cutoff are discarded.
#define RIGL_ALPHA_MASK 1

// The surface is blended with what lies behind it.
#define RIGL_ALPHA_BLEND 2

// A model's clips.
#define RIGL_LIST_CLIPS 0

// Its joints, parents first.
#define RIGL_LIST_JOINTS 1

// Its blend shapes.
#define RIGL_LIST_MORPHS 2

#define RIGL_LIST_PARTS 3

#define RIGL_LIST_MATERIALS 4

#define RIGL_LIST_EXPRESSIONS 5

#define RIGL_LIST_MATERIAL_VARIANTS 6

// The texts of its warnings.
#define RIGL_LIST_WARNINGS 7

#define RIGL_TOPOLOGY_TRIANGLES 0

#define RIGL_TOPOLOGY_LINES 1

#define RIGL_TOPOLOGY_POINTS 2

// A joint's translation, with 3 floats a key.
#define RIGL_TRACK_TRANSLATION 0

// A joint's rotation, with the x, y, z and w of a quaternion for each key.
#define RIGL_TRACK_ROTATION 1

// A joint's scale, with 3 floats a key.
#define RIGL_TRACK_SCALE 2

// A blend shape's weight, with 1 float a key.
#define RIGL_TRACK_MORPH_WEIGHT 3

#define RIGL_INTERPOLATION_LINEAR 0

#define RIGL_INTERPOLATION_STEP 1

// Each time has three keys: the in-tangent, the value and the out-tangent.
#define RIGL_INTERPOLATION_CUBIC 2

// Opaque and masked materials, into depth alone.
#define RIGL_PASS_DEPTH 0

// Opaque and masked materials, shaded.
#define RIGL_PASS_OPAQUE 1

// Blended materials, back to front.
#define RIGL_PASS_BLENDED 2

// Blended materials where their alpha is 1, into depth alone. Draw it before `RIGL_PASS_BLENDED`.
#define RIGL_PASS_BLENDED_DEPTH 3

// Both faces of all materials, into the depth of a shadow map.
#define RIGL_PASS_SHADOW 4

// The outlines of toon materials.
#define RIGL_PASS_OUTLINES 5

// Fragments pass in front of what is there, or at the same depth.
#define RIGL_DEPTH_TEST_NEARER 0

// They pass behind it, which is what an x-ray shows.
#define RIGL_DEPTH_TEST_FARTHER 1

#define RIGL_DEPTH_TEST_EQUAL 2

#define RIGL_DEPTH_TEST_ALWAYS 3

// The back faces of materials that are not double-sided are culled.
#define RIGL_CULL_BY_MATERIAL 0

#define RIGL_CULL_BACK 1

#define RIGL_CULL_FRONT 2

#define RIGL_CULL_NONE 3

// A colour replaces what is there.
#define RIGL_BLEND_OFF 0

#define RIGL_BLEND_ALPHA 1

#define RIGL_BLEND_PREMULTIPLIED 2

#define RIGL_BLEND_ADD 3

#define RIGL_BLEND_MULTIPLY 4

// Opaque and masked materials.
#define RIGL_SURFACES_OPAQUE 0

#define RIGL_SURFACES_BLENDED 1

#define RIGL_SURFACES_ALL 2

// At its end, a clip starts again.
#define RIGL_WRAP_LOOP 0

// It holds its last pose.
#define RIGL_WRAP_ONCE 1

// It runs back, and then forwards again.
#define RIGL_WRAP_PING_PONG 2

// The clip has not been played as a one-shot.
#define RIGL_ONE_SHOT_NONE 0

#define RIGL_ONE_SHOT_PLAYING 1

#define RIGL_ONE_SHOT_FINISHED 2

#define RIGL_ONE_SHOT_INTERRUPTED 3

// A sphere around `start`.
#define RIGL_COLLIDER_SPHERE 0

// A capsule from `start` to `end`.
#define RIGL_COLLIDER_CAPSULE 1

// A plane through `start`, with `end` as its normal.
#define RIGL_COLLIDER_PLANE 2

// UTF-8 text that ends in NUL.
typedef const char *RiglString;

// Picks a clip, joint, blend shape, part or material. Make one with `rigl_name` or `rigl_index`.
typedef struct RiglKey {
  // If it is null, `index` counts.
  RiglString name;
  size_t index;
} RiglKey;

// Any of rigl's objects. 0 is never a valid handle. Free each with `rigl_destroy`.
typedef uint64_t RiglHandle;

// Points to 3 floats.
typedef const float *RiglVec3;

// What an expression at full weight adds to a blend shape.
typedef struct RiglExpressionMorph {
  struct RiglKey morph;
  float weight;
} RiglExpressionMorph;

// The linear colour that an expression at full weight gives a material.
typedef struct RiglExpressionColor {
  struct RiglKey material;
  // A `RIGL_COLOR_` constant.
  uint32_t which;
  float color[4];
} RiglExpressionColor;

// At an expression's full weight, a material's maps are read at `offset + scale * uv`.
typedef struct RiglExpressionUv {
  struct RiglKey material;
  float offset[2];
  float scale[2];
} RiglExpressionUv;

// One name that drives blend shapes, colours and texture transforms together.
typedef struct RiglExpression {
  size_t size;
  size_t morph_count;
  const struct RiglExpressionMorph *morphs;
  size_t color_count;
  const struct RiglExpressionColor *colors;
  size_t uv_count;
  const struct RiglExpressionUv *uvs;
  // The `RIGL_EXPRESSION_` constant by which others can hold it back.
  uint32_t kind;
  // For the expressions of the mouth, of blinking and of the gaze, the `RIGL_OVERRIDE_` constant by which it holds them back.
  uint32_t overrides[3];
  // Whether it is wholly on above a weight of 0.5, and wholly off otherwise.
  bool is_binary;
} RiglExpression;

// How far the eyes follow a target in one direction. If both are 0, they follow as a person's do.
typedef struct RiglGazeRange {
  // The target's angle at which they stop.
  float input;
  // The angle of an eye's joint there, or the weight of the expression.
  float output;
} RiglGazeRange;

// How a model's eyes move. Joints are given by their indices.
typedef struct RiglGaze {
  size_t size;
  size_t head;
  // The left and the right eye, or -1. With neither, the expressions "lookLeft", "lookRight", "lookUp" and "lookDown" are driven.
  ptrdiff_t eyes[2];
  // The point between the eyes, in the head's space.
  float origin[3];
  struct RiglGazeRange inward;
  struct RiglGazeRange outward;
  struct RiglGazeRange up;
  struct RiglGazeRange down;
} RiglGaze;

// Makes the joint of one index follow that of another.
typedef struct RiglConstraint {
  size_t joint;
  size_t source;
  // A `RIGL_CONSTRAINT_` constant.
  uint32_t kind;
  // In the joint's own space.
  float axis[3];
  float weight;
} RiglConstraint;

// A joint that swings. The numbers mean what they do in VRM.
typedef struct RiglSpringJoint {
  // Its index.
  size_t joint;
  // The far end of what it carries, in its own space.
  float tail[3];
  float stiffness;
  // From 0 to 1.
  float drag;
  // In world space.
  float gravity[3];
  // How far the tail keeps from colliders.
  float radius;
} RiglSpringJoint;

// A shape in the space of the joint that has this index.
typedef struct RiglCollider {
  size_t joint;
  // A `RIGL_COLLIDER_` constant.
  uint32_t shape;
  float start[3];
  float end[3];
  float radius;
  // Whether it holds tails in, where it would otherwise keep them out.
  bool is_inside;
} RiglCollider;

// Joints that swing against the same colliders.
typedef struct RiglSpringChain {
  size_t joint_count;
  const struct RiglSpringJoint *joints;
  size_t collider_count;
  const struct RiglCollider *colliders;
  // The index of the joint against which they feel motion, or -1 for the world.
  ptrdiff_t center;
} RiglSpringChain;

// How a renderer works.
typedef struct RiglConfig {
  size_t size;
  // How many frames may be in flight before the CPU waits, from 1 to 64.
  size_t ring_size;
  size_t skin_cache_bytes;
  // The memory for the clips that far instances play from tables.
  size_t animation_table_bytes;
  // A `RIGL_BONES_` constant.
  uint32_t bones;
  // A `RIGL_UPLOAD_` constant.
  uint32_t upload;
  // A `RIGL_SHADING_` constant.
  uint32_t shading;
  // A `RIGL_NORMALS_` constant.
  uint32_t normals;
  // A `RIGL_SKIN_METHOD_` constant.
  uint32_t skin_method;
  // Whether the built-in passes lay down depth before they shade.
  bool depth_prepass;
  // Whether instances are deformed once into the skin cache, for every pass to draw from.
  bool skin_once;
  // Whether the statistics have the GPU's time.
  bool gpu_timing;
  // Whether GL state is read before each call and put back after it. On by default.
  bool restore_state;
} RiglConfig;

// New values for many instances. Each array has an entry for each instance, or is null to leave that value alone. Clips go
// together with weights, and a blend space with points.
typedef struct RiglCrowd {
  size_t size;
  size_t count;
  const RiglHandle *instances;
  // 16 floats each, by columns.
  const float *transforms;
  // One that is above 0 starts a fade of that length, as `rigl_instance_fade_out` does, to the clips that follow. Set it
  // only in the frame in which the instance's clips change, since each call starts the fade anew.
  const float *fade_out_seconds;
  // How many of `clips` and of `weights` each instance has, for `rigl_instance_blend`; 0 by default.
  size_t clips_per_instance;
  // Indices of clips.
  const uint32_t *clips;
  const float *weights;
  // In place of clips and weights, the space for `rigl_instance_blend_at`; 0 by default.
  RiglHandle blend_space;
  // 2 floats each, of which a line reads the first.
  const float *points;
  // Seconds to seek to.
  const float *times;
  const float *speeds;
  // 4 floats each.
  const float *tints;
  // 4 floats each.
  const float *user_data;
} RiglCrowd;

// A joint relative to its parent.
typedef struct RiglTransform {
  float translation[3];
  // A unit quaternion: x, y, z, w.
  float rotation[4];
  float scale[3];
} RiglTransform;

// Points to 16 floats, by columns.
typedef const float *RiglMat4;

// A camera, and how much detail it needs.
typedef struct RiglView {
  size_t size;
  // From the world to the camera, by columns.
  float view[16];
  // From the camera to clip space, by columns.
  float projection[16];
  // `RIGL_VIEW_` bits.
  uint32_t flags;
  // Only instances that share a bit with this are drawn. All bits by default.
  uint32_t layer_mask;
  // The error that levels of detail may make, in pixels; 0, the default, draws everything.
  float lod_pixels;
  // The viewport's height in pixels, which levels of detail need.
  uint32_t lod_height;
  // For a shadow map, the matrices of the camera whose levels of detail it shares. Null means its own.
  RiglMat4 lod_view;
  RiglMat4 lod_projection;
  // The previous frame's matrices, for motion vectors. Null means that they are the same.
  RiglMat4 previous_view;
  RiglMat4 previous_projection;
} RiglView;

// Draws the host's own geometry into the bound depth map with plain GL, through the sun's matrices. Its depth test must
// keep the smaller value. It cannot call a renderer.
typedef void (*RiglDrawCasters)(void *user, const float *view, const float *projection);

// What the host's own program needs to receive shadows through `rigl/shadow.glsl`.
typedef struct RiglShadowMap {
  // The `GL_TEXTURE_2D_ARRAY` for the sampler `rigl_shadow_map`. Bind it with no sampler object.
  uint32_t texture;
  // The value of `uniform vec4 rigl_shadow[8]`.
  float uniforms[8][4];
} RiglShadowMap;

// What the last frame did.
typedef struct RiglFrameStats {
  size_t size;
  // Instances that some draw showed.
  size_t visible;
  size_t posed;
  size_t uploaded;
  // Uploaded instances whose rig was too large for the chosen bone storage.
  size_t texture_fallbacks;
  // Instances that were deformed into the skin cache.
  size_t skinned;
  size_t dispatches;
  size_t draw_calls;
  size_t triangles;
  size_t uploaded_bytes;
  // 1 if the frame waited for the GPU.
  size_t stalls;
  // The GPU memory of all uploaded models.
  size_t model_bytes;
  // The time of all but the draw calls.
  double cpu_seconds;
  // Under `gpu_timing`, the GPU's time for the latest frame that it has finished. Otherwise -1.
  double gpu_seconds;
} RiglFrameStats;

// A box along the axes.
typedef struct RiglAabb {
  float min[3];
  float max[3];
} RiglAabb;

// Points to 4 floats.
typedef const float *RiglVec4;

// The options of a two-bone IK.
typedef struct RiglTwoBoneIk {
  size_t size;
  // The world-space quaternion that the last joint gets, or null to leave it alone.
  RiglVec4 end_rotation;
  // Over this last share of its length, the limb falls short more and more, so that it does not snap straight.
  float softness;
} RiglTwoBoneIk;

// How a head turns to a target.
typedef struct RiglLookAt {
  size_t size;
  // The direction in the joint's own space that points at the target. While it is zero, the default, both axes come from
  // the rig.
  float forward[3];
  // The direction in the joint's own space that stays upright. It is +y by default.
  float up[3];
  float max_yaw;
  float max_pitch;
  // How many joints share the turn: this one, and its nearest ancestors.
  uint32_t chain_length;
} RiglLookAt;

// The ground under a point, in world space. It is level and still unless you say otherwise.
typedef struct RiglGround {
  float height;
  float normal[3];
  float velocity[3];
} RiglGround;

// Fills in the ground above or below a world-space point of 3 floats, or returns false if there is none. It runs while the scene
// is locked, so it must not call rigl on that scene.
typedef bool (*RiglGroundUnder)(const float *point, struct RiglGround *ground, void *user);

// A lamp that shines in all directions.
typedef struct RiglPointLight {
  float position[3];
  // At a distance of 1.
  float color[3];
} RiglPointLight;

// A lamp that shines in a cone.
typedef struct RiglSpotLight {
  float position[3];
  float direction[3];
  // At a distance of 1, on its axis.
  float color[3];
  // The angle from the axis at which it begins to fade.
  float inner_angle;
  // The angle from the axis at which it is dark.
  float outer_angle;
} RiglSpotLight;

// The light of the built-in shading, in world space. The manual's page on light explains it.
typedef struct RiglLighting {
  size_t size;
  // Towards the sun.
  float sun_direction[3];
  float sun[3];
  float sky[3];
  float ground[3];
  // At most 8.
  size_t point_count;
  const struct RiglPointLight *points;
  // At most 8.
  size_t spot_count;
  const struct RiglSpotLight *spots;
  // The distance along the view from which the sun's shadows are shown.
  float shadow_near;
  // The distance up to which they are shown; 0, the default, for no shadows.
  float shadow_far;
  // From 1 to 4.
  uint32_t shadow_cascades;
  // The width of each shadow map in texels.
  uint32_t shadow_size;
  // Only instances that share a bit with this cast shadows.
  uint32_t shadow_layer_mask;
  // A `RIGL_TONE_MAPPING_` constant.
  uint32_t tone_mapping;
  // In place of `sky` and `ground`; 0, the default, for none.
  RiglHandle environment;
  float environment_intensity;
  // The angle by which it is turned about +y.
  float environment_rotation;
  float exposure;
} RiglLighting;

// A metallic-roughness material, as in glTF. Colours are linear.
typedef struct RiglMaterial {
  size_t size;
  float base_color[4];
  float emissive[3];
  float metallic;
  float roughness;
  float normal_scale;
  float occlusion_strength;
  // A `RIGL_ALPHA_` constant.
  uint32_t alpha_mode;
  float alpha_cutoff;
  // The bits by which `rigl_pass_set_material_tags` chooses it.
  uint32_t tags;
  int32_t render_queue;
  bool double_sided;
  bool unlit;
  // Each map is an image, or 0 to keep the map that the material has.
  RiglHandle base_color_map;
  RiglHandle metallic_roughness_map;
  RiglHandle normal_map;
  RiglHandle occlusion_map;
  RiglHandle emissive_map;
  // The shader source of its own fragment shader, or 0 to keep the one that it has. Passes set its uniforms.
  RiglHandle shader;
} RiglMaterial;

// Takes work until none is left, and touches no GL.
typedef void (*RiglJob)(void *data);

// Calls `job(data)` on any number of threads at once, and returns when they all have returned. It cannot call rigl.
typedef void (*RiglRunJob)(void *user, RiglJob job, void *data);

// How a model is loaded and built. The limits are those of `Limits` in the manual's page on formats.
typedef struct RiglLoadOptions {
  size_t size;
  // A wider folder under which the files that a model names may lie, or null for the model's own.
  RiglString root;
  size_t max_decoded_bytes;
  size_t max_vertices;
  size_t max_indices;
  size_t max_objects;
  uint32_t max_image_size;
  // Whether vertices keep all their precision on the GPU.
  bool float_vertices;
  // Whether triangles are drawn as strips.
  bool strips;
  // Whether materials that differ only in a same-sized base-colour image share a draw call.
  bool texture_arrays;
  // On by default, which costs nothing until a view has a `lod_pixels`.
  bool levels_of_detail;
  uint64_t max_steps_per_megabyte;
  // Threads that the images of a glTF file are decoded on, or null.
  RiglRunJob run_job;
  void *job_user;
  // As `rigl_model_without_meshes`, and no image is read.
  bool without_meshes;
} RiglLoadOptions;

// Finds a file that a model names, and returns whether there is one. rigl copies the bytes before it calls again or returns.
typedef bool (*RiglResolver)(void *user, const char *name, const uint8_t **bytes, size_t *length);

// What one blend shape does to a mesh.
typedef struct RiglMorphTarget {
  // From `rigl_model_builder_add_morph`.
  uint32_t morph;
  // How many vertices move.
  size_t count;
  const uint32_t *vertices;
  // An offset of 3 floats for each of them.
  const float *positions;
  // Likewise, or null.
  const float *normals;
  // Likewise, or null.
  const float *tangents;
} RiglMorphTarget;

// An indexed mesh. All attributes but the positions may be null.
typedef struct RiglMesh {
  size_t size;
  // From `rigl_model_builder_add_part`.
  uint32_t part;
  // From `rigl_model_builder_add_material`.
  uint32_t material;
  // The skin that moves it, or -1, the default, for none.
  ptrdiff_t skin;
  // Without a skin, the joint in whose space it is, or -1, the default, for model space.
  ptrdiff_t joint;
  // A `RIGL_TOPOLOGY_` constant.
  uint32_t topology;
  size_t vertex_count;
  // 3 floats a vertex.
  const float *positions;
  // 3 floats a vertex. Without them the mesh is shaded flat.
  const float *normals;
  // 4 floats a vertex.
  const float *tangents;
  // 2 floats a vertex, with the origin at an image's top left.
  const float *uvs;
  // 4 floats a vertex, in linear RGBA.
  const float *colors;
  // How many of `bones` and of `weights` each vertex of a skinned mesh has; 4 by default.
  size_t influences_per_vertex;
  // Places in the skin's list of joints.
  const uint32_t *bones;
  const float *weights;
  size_t index_count;
  const uint32_t *indices;
  size_t morph_count;
  const struct RiglMorphTarget *morphs;
} RiglMesh;

// The keys of one property in a clip.
typedef struct RiglTrack {
  // A `RIGL_TRACK_` constant.
  uint32_t property;
  // The index of the joint or the blend shape.
  uint32_t target;
  // A `RIGL_INTERPOLATION_` constant.
  uint32_t interpolation;
  // How many times there are.
  size_t count;
  const float *times;
  const float *keys;
} RiglTrack;

// How a clip is played once.
typedef struct RiglOneShot {
  size_t size;
  // A negative one plays from the end.
  float speed;
  // The seconds in which the clip takes over.
  float fade_in;
  // The seconds before its end in which it gives way again.
  float fade_out;
} RiglOneShot;

// Gives the address of a GL function, as `glfwGetProcAddress` does.
typedef const void *(*RiglLoader)(const char *name);

// What `rigl_renderer_warm_up` readies, and how long it may take.
typedef struct RiglWarmUp {
  size_t size;
  // Whether to ready the passes of `rigl_renderer_draw`. On by default.
  bool builtin;
  // Whether to ready `rigl_instance_set_skin_once` too. On by default.
  bool skin_once;
  // The time after which a call begins no further piece of work. With 0, the default, it does them all.
  float budget_seconds;
  // The host's own passes.
  size_t pass_count;
  const RiglHandle *passes;
} RiglWarmUp;

// A named moment of a clip, which an instance has passed.
typedef struct RiglEvent {
  RiglHandle instance;
  // It lives as long as the scene.
  const char *name;
  // The index of the clip.
  size_t clip;
  // The clip's weight, by which a blend's doubled footsteps can be told apart.
  float weight;
  // Where in the step it lay, from 0 to 1.
  float fraction;
} RiglEvent;

// Where a ray met a posed triangle.
typedef struct RiglHit {
  size_t size;
  // 0 if the ray met nothing.
  RiglHandle instance;
  size_t part;
  // The joint with the most weight there, or -1 on a static mesh.
  ptrdiff_t joint;
  // In world space.
  float point[3];
  float distance;
} RiglHit;

// Two tones with a rim and an outline, as in VRM's MToon. The lit tone is the material's base colour. Colours are linear.
typedef struct RiglToon {
  size_t size;
  float shade_color[3];
  // Moves the border between the tones, from -1, all shade, to 1, all lit.
  float shift;
  // Scales the red of `shift_map`, which is added to that.
  float shift_scale;
  // How sharp the border is, from 0 to 1.
  float sharpness;
  float ambient_evenness;
  float matcap_color[3];
  float rim_color[3];
  float rim_power;
  float rim_lift;
  float rim_lighting;
  // In the model's units, or as a share of the viewport's height. 0, the default, draws none.
  float outline_width;
  bool is_outline_on_screen;
  // Beyond this distance, an outline on the screen shrinks with the model.
  float outline_max_distance;
  float outline_color[3];
  float outline_lighting;
  // How far the UVs move and turn in a second.
  float uv_scroll[2];
  float uv_spin;
  // Each map is an image, or 0 to keep the map that the material has.
  RiglHandle shade_map;
  RiglHandle shift_map;
  RiglHandle matcap_map;
  RiglHandle rim_map;
  RiglHandle outline_map;
  RiglHandle uv_speed_map;
} RiglToon;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// A key for the first thing that has this name. The key borrows the string.
struct RiglKey rigl_name(RiglString name);

// A key for the thing at this place in its model's list.
struct RiglKey rigl_index(size_t index);

// A model with the clips of `source` after its own: copied where the rigs agree, and otherwise retargeted.
RiglHandle rigl_model_with_retargeted_clips(RiglHandle model, RiglHandle source);

// A model with no clips.
RiglHandle rigl_model_without_clips(RiglHandle model);

// A model without one of its clips.
RiglHandle rigl_model_without_clip(RiglHandle model, struct RiglKey clip);

// A model with another name for a clip.
RiglHandle rigl_model_with_renamed_clip(RiglHandle model, struct RiglKey clip, RiglString name);

// A humanoid with one more clip, called `name`, in which each side does what the other does in `clip`.
RiglHandle rigl_model_with_mirrored_clip(RiglHandle model, struct RiglKey clip, RiglString name);

// A model in which a clip has so many `cycles` of a step with each foot, and its left foot ahead at `first_step` seconds.
RiglHandle rigl_model_with_gait(RiglHandle model,
                                struct RiglKey clip,
                                uint8_t cycles,
                                float first_step);

// Writes the model-space velocity of a looping clip, as 3 floats: that of its travel, or else that of its feet.
bool rigl_model_clip_velocity(RiglHandle model, struct RiglKey clip, float *velocity);

// A model with `count` events added to a clip, each with a time in seconds and a name.
RiglHandle rigl_model_with_events(RiglHandle model,
                                  struct RiglKey clip,
                                  const float *times,
                                  const RiglString *names,
                                  size_t count);

// A model that wears the meshes of `garment` on its own skeleton, as one more part called `name`. A warning lists the joints
// that matched nothing.
RiglHandle rigl_model_with_garment(RiglHandle model,
                                   RiglString name,
                                   RiglHandle garment);

// A model with the materials of one of its variants.
RiglHandle rigl_model_with_material_variant(RiglHandle model, RiglString name);

// A model that mixes this share of dual-quaternion skinning, from 0 to 1, with linear.
RiglHandle rigl_model_with_dual_quaternion_skinning(RiglHandle model, float share);

// An avatar whose head is drawn only in views that have a bit of `third_person` in their layer mask, and whose
// first-person meshes only in those with a bit of `first_person`. Views must also match the instance's own mask.
RiglHandle rigl_model_with_first_person(RiglHandle model, uint32_t first_person, uint32_t third_person);

// A model with ARKit's blend shapes that has gained VRM's expressions, such as "aa", "blink" and "happy".
RiglHandle rigl_model_with_standard_face(RiglHandle model);

// The index of the joint that is one of VRM's bones, such as "leftUpperArm". It fails if the model lacks that bone.
ptrdiff_t rigl_model_humanoid_joint(RiglHandle model, RiglString bone);

// A model whose humanoid map gives each of `count` bones the joint of that index, or none for -1. Other bones keep theirs.
RiglHandle rigl_model_with_humanoid(RiglHandle model,
                                    const RiglString *bones,
                                    const ptrdiff_t *joints,
                                    size_t count);

// A model that faces along another level direction, which its gaze goes by. No vertex moves.
RiglHandle rigl_model_with_forward(RiglHandle model, RiglVec3 forward);

// Writes an avatar's picture, a PNG or JPEG file, to the first `capacity` of `bytes`. Returns its length, which is 0 if there is none.
ptrdiff_t rigl_model_thumbnail(RiglHandle model,
                               uint8_t *bytes,
                               size_t capacity);

// The `RIGL_SEEN_BY_` constant of a part, which `rigl_model_with_first_person` acts on.
ptrdiff_t rigl_model_seen_by(RiglHandle model, struct RiglKey part);

// A model in which a part has another such constant.
RiglHandle rigl_model_with_seen_by(RiglHandle model, struct RiglKey part, uint32_t seen_by);

// Sets an expression to one that drives nothing.
bool rigl_expression_default(struct RiglExpression *expression, size_t size);

// A model with one more expression. If the name is taken, it replaces the old one.
RiglHandle rigl_model_with_expression(RiglHandle model, RiglString name, const struct RiglExpression *expression);

// Sets a gaze to one without eye joints, and with a person's ranges.
bool rigl_gaze_default(struct RiglGaze *gaze, size_t size);

// Writes a model's gaze. It fails if the model has none.
bool rigl_model_gaze(RiglHandle model, struct RiglGaze *gaze, size_t size);

// A model with eyes that `rigl_instance_set_gaze` aims.
RiglHandle rigl_model_with_gaze(RiglHandle model, const struct RiglGaze *gaze);

// Writes a model's constraints to the first `capacity` places of `constraints`, and returns how many it has.
ptrdiff_t rigl_model_constraints(RiglHandle model, struct RiglConstraint *constraints, size_t capacity);

// A model with `count` constraints in place of its own.
RiglHandle rigl_model_with_constraints(RiglHandle model, const struct RiglConstraint *constraints, size_t count);

// Writes a model's chains to the first `capacity` places of `chains`, and returns how many it has. Their arrays live as long as
// the model's handle.
ptrdiff_t rigl_model_springs(RiglHandle model,
                             struct RiglSpringChain *chains,
                             size_t capacity);

// Writes springs with the usual numbers for `root` and all the joints below it to the first `capacity` places of `joints`, and
// returns how many there are.
ptrdiff_t rigl_model_spring_chain(RiglHandle model,
                                  struct RiglKey root,
                                  struct RiglSpringJoint *joints,
                                  size_t capacity);

// A model with `count` chains of springs in place of its own.
RiglHandle rigl_model_with_springs(RiglHandle model, const struct RiglSpringChain *chains, size_t count);

// A blend space of `count` clips on a line, each at its speed. It serves any model that has clips of the same names.
RiglHandle rigl_blend_space_line(RiglHandle model, const struct RiglKey *clips, const float *speeds, size_t count);

// A blend space of `count` clips in a plane, each at its velocity of 2 floats.
RiglHandle rigl_blend_space_plane(RiglHandle model, const struct RiglKey *clips, const float *velocities, size_t count);

// A plane of `count` clips, each at the velocity that it is found to have, as x and z of model space. With root motion on, an
// instance travels at the velocity of its point, even where the clips were made in place.
RiglHandle rigl_blend_space_by_velocity(RiglHandle model,
                                        const struct RiglKey *clips,
                                        size_t count);

// A new blend space that fades for this many seconds after a jump of its point, in place of 0.3. 0 turns that off.
RiglHandle rigl_blend_space_with_smoothing(RiglHandle blend_space, float seconds);

// Why the last failed call on this thread failed. The text lives until the next one fails.
const char *rigl_last_error(void);

// Sets a configuration to its defaults.
bool rigl_config_default(struct RiglConfig *config, size_t size);

// Sets a crowd to its defaults, with no instances.
bool rigl_crowd_default(struct RiglCrowd *crowd, size_t size);

// Adds `count` instances, each at its matrix in `transforms`, and writes their handles to `instances`.
bool rigl_scene_spawn(RiglHandle scene, RiglHandle model, const float *transforms, RiglHandle *instances, size_t count);

// Sets the values of a crowd, in the order of its fields. It stops at the first instance that fails, and names it.
bool rigl_scene_set_crowd(RiglHandle scene, const struct RiglCrowd *crowd);

// Writes the `rigl_instance_root_motion` of each of `count` instances to `motions`.
bool rigl_scene_root_motions(RiglHandle scene,
                             const RiglHandle *instances,
                             struct RiglTransform *motions,
                             size_t count);

// Destroys any handle. A scene takes its instances with it. A model, an image, an environment or a shader source lives on in
// whatever uses it.
bool rigl_destroy(RiglHandle handle);

// Draws a whole frame into the bound framebuffer and viewport: the shadow maps, the built-in passes and `rigl_end_frame`.
bool rigl_renderer_draw(RiglHandle renderer,
                        RiglHandle scene,
                        const struct RiglView *view);

// Draws one pass into the bound framebuffer and viewport. The draws up to `rigl_end_frame` share their poses and uploads.
bool rigl_frame_draw(RiglHandle renderer,
                     RiglHandle scene,
                     const struct RiglView *view,
                     RiglHandle pass);

// Draws all the built-in passes but the shadows, and leaves the frame open.
bool rigl_frame_draw_builtin(RiglHandle renderer, RiglHandle scene, const struct RiglView *view);

// Draws the shadow maps for a camera, if the scene's light has shadows. `draw_casters` may be null, and is otherwise called
// for each cascade.
bool rigl_frame_draw_shadows(RiglHandle renderer,
                             RiglHandle scene,
                             const struct RiglView *view,
                             RiglDrawCasters draw_casters,
                             void *user);

// Writes the shadow maps that were last drawn. It fails if there are none.
bool rigl_frame_shadow_map(RiglHandle renderer, struct RiglShadowMap *shadow_map);

// Ends a frame. Call it once after each frame's draws, so that their memory can be used again.
bool rigl_end_frame(RiglHandle renderer);

// Sets a view to its defaults, with identity matrices.
bool rigl_view_default(struct RiglView *view, size_t size);

// Writes the statistics of the last frame.
bool rigl_renderer_stats(RiglHandle renderer, struct RiglFrameStats *stats, size_t size);

// Adds an instance at the origin, in its rest pose.
RiglHandle rigl_spawn(RiglHandle scene, RiglHandle model);

// Switches to another model and plays on, with clips, joints, parts and shapes matched by name. It fails if that model
// lacks a clip that is playing, or a joint that carries an instance.
bool rigl_instance_set_model(RiglHandle instance, RiglHandle model);

// Moves an instance.
bool rigl_instance_set_transform(RiglHandle instance, RiglMat4 transform);

// Writes an instance's transform, as 16 floats.
bool rigl_instance_transform(RiglHandle instance, float *transform);

// Writes a model-space box around an instance's present pose.
bool rigl_instance_bounds(RiglHandle instance, struct RiglAabb *bounds);

// Tells motion vectors and springs that the instance has been teleported.
bool rigl_instance_reset_motion(RiglHandle instance);

// Keeps a joint's motion out of the pose, and gives it to `rigl_instance_root_motion`. `motion` is a `RIGL_ROOT_MOTION_`
// constant.
bool rigl_instance_set_root_motion(RiglHandle instance,
                                   struct RiglKey joint,
                                   uint32_t motion);

// Writes the root motion of the last `rigl_scene_advance`. Multiply the instance's transform by it, from the right.
bool rigl_instance_root_motion(RiglHandle instance, struct RiglTransform *motion);

// The number that shaders read as `rigl_instance_id()`.
ptrdiff_t rigl_instance_number(RiglHandle instance);

// Shows or hides an instance, with all that it carries.
bool rigl_instance_set_visible(RiglHandle instance, bool visible);

// Shows or hides a part, such as a garment.
bool rigl_instance_set_part_visible(RiglHandle instance, struct RiglKey part, bool visible);

// Shows or hides all that hangs from a joint, whatever the clips say. The file or a clip must give the joint a visibility.
bool rigl_instance_set_joint_visible(RiglHandle instance,
                                     struct RiglKey joint,
                                     bool visible);

// Gives a joint's visibility back to the clips.
bool rigl_instance_clear_joint_visible(RiglHandle instance, struct RiglKey joint);

// Shows or hides the meshes of a material.
bool rigl_instance_set_material_visible(RiglHandle instance, struct RiglKey material, bool visible);

// Replaces a material's base colour in this instance.
bool rigl_instance_set_material_color(RiglHandle instance, struct RiglKey material, RiglVec4 color);

// Sets an RGBA colour that multiplies every base colour.
bool rigl_instance_set_tint(RiglHandle instance, RiglVec4 tint);

// Sets a colour that is added after lighting, as on a hit.
bool rigl_instance_set_flash(RiglHandle instance, RiglVec3 color);

// Fades an instance with all that it carries, from 0 for gone to 1 for whole.
bool rigl_instance_set_opacity(RiglHandle instance, float opacity);

// Sets the values that shaders read as `rigl_user_data()`.
bool rigl_instance_set_user_data(RiglHandle instance, RiglVec4 values);

// Sets the bits by which views, shadows and rays choose the instance; 1 by default.
bool rigl_instance_set_layer_mask(RiglHandle instance, uint32_t layer_mask);

// Sets whether the instance is deformed once a frame into the skin cache, for all its passes.
bool rigl_instance_set_skin_once(RiglHandle instance, bool skin_once);

// Sets a blend shape's weight, whatever the clips say. The first shape of a name stands for all that have it.
bool rigl_instance_set_morph_weight(RiglHandle instance, struct RiglKey morph, float weight);

// Gives a blend shape back to the clips.
bool rigl_instance_clear_morph_weight(RiglHandle instance, struct RiglKey morph);

// A blend shape's weight, from the clips or as it was set.
float rigl_instance_morph_weight(RiglHandle instance, struct RiglKey morph);

// Sets an expression's weight, from 0 to 1, whatever the clips say.
bool rigl_instance_set_expression(RiglHandle instance, struct RiglKey expression, float weight);

// Gives an expression back to the clips.
bool rigl_instance_clear_expression(RiglHandle instance, struct RiglKey expression);

// An expression's weight, from the clips or as it was set.
float rigl_instance_expression(RiglHandle instance, struct RiglKey expression);

// Makes an avatar's eyes follow a world-space point. A null `target` gives them back to the clips.
bool rigl_instance_set_gaze(RiglHandle instance, RiglVec3 target);

// Turns the model's springs off, or on again.
bool rigl_instance_set_springs(RiglHandle instance, bool are_on);

// Sets a world-space pull on all springs, which must be on.
bool rigl_instance_set_wind(RiglHandle instance, RiglVec3 wind);

// Sets every joint from the host's own animation system.
bool rigl_instance_set_local_pose(RiglHandle instance, const struct RiglTransform *pose, size_t count);

// Sets the model-space matrices of all `count` joints, in place of everything else that poses them.
bool rigl_instance_set_model_pose(RiglHandle instance, const float *matrices, size_t count);

// Drops the poses that the host has set, so that the clips show again.
bool rigl_instance_clear_pose(RiglHandle instance);

// Sets one joint's local transform, whatever the clips say.
bool rigl_instance_set_joint(RiglHandle instance, struct RiglKey joint, const struct RiglTransform *local);

// Adds a transform to one joint's animation.
bool rigl_instance_set_joint_offset(RiglHandle instance, struct RiglKey joint, const struct RiglTransform *offset);

// Gives a joint back to the clips.
bool rigl_instance_clear_joint(RiglHandle instance, struct RiglKey joint);

// Writes a joint's world-space matrix, as 16 floats. Like all matrices of joints here, it lacks the joint's scale at rest.
bool rigl_instance_joint_transform(RiglHandle instance,
                                   struct RiglKey joint,
                                   float *transform);

// The same for one of VRM's bones, such as "rightHand", in the frame of `rigl_scene_attach_to_bone`.
bool rigl_instance_bone_transform(RiglHandle instance, RiglString bone, float *transform);

// Writes the model-space matrices of the first `capacity` joints, and returns how many joints there are.
ptrdiff_t rigl_instance_model_pose(RiglHandle instance, float *matrices, size_t capacity);

// As `rigl_instance_model_pose`, for where the animation alone would put the joints.
ptrdiff_t rigl_instance_model_pose_before_ik(RiglHandle instance, float *matrices, size_t capacity);

// Moves the pose by `weight` towards the model-space matrices of all `count` joints, such as those of a ragdoll. `mask` has
// a weight for each joint, or is null for all.
bool rigl_instance_blend_model_pose(RiglHandle instance,
                                    const float *matrices,
                                    const float *mask,
                                    size_t count,
                                    float weight);

// Sets the options to their defaults.
bool rigl_two_bone_ik_default(struct RiglTwoBoneIk *options, size_t size);

// Turns `root` and `middle` so that `end` reaches the world-space `target`, with `middle` towards `pole`. `options` may be
// null. A weight of 0 turns it off.
bool rigl_instance_set_two_bone_ik(RiglHandle instance,
                                   struct RiglKey root,
                                   struct RiglKey middle,
                                   struct RiglKey end,
                                   const struct RiglTwoBoneIk *options,
                                   RiglVec3 target,
                                   RiglVec3 pole,
                                   float weight);

// Bends the joints from `root` down to `tip`, so that the tip reaches the world-space `target`.
bool rigl_instance_set_chain_ik(RiglHandle instance,
                                struct RiglKey root,
                                struct RiglKey tip,
                                RiglVec3 target,
                                float weight);

// Turns a joint by the shortest arc, so that `forward` in its own space points at the world-space `target`.
bool rigl_instance_set_aim(RiglHandle instance, struct RiglKey joint, RiglVec3 forward, RiglVec3 target, float weight);

// Sets a look to its defaults, with no limits.
bool rigl_look_at_default(struct RiglLookAt *look, size_t size);

// Turns a head to the world-space `target`, upright and within limits. `look` may be null.
bool rigl_instance_set_look_at(RiglHandle instance,
                               struct RiglKey joint,
                               const struct RiglLookAt *look,
                               RiglVec3 target,
                               float weight);

// Sets a humanoid's hips and legs so that its feet stand on the ground and do not slide. Call it in every frame, after
// `rigl_scene_advance` and after moving the instance.
bool rigl_instance_plant_feet(RiglHandle instance, RiglGroundUnder ground_under, void *user, float weight);

// Sets the light to that of a new scene: a sun, and a sky over a ground.
bool rigl_lighting_default(struct RiglLighting *lighting, size_t size);

// Sets the light to a look for showing a character. Destroy its `environment` once you have handed it to a scene.
bool rigl_lighting_studio(struct RiglLighting *lighting, size_t size);

// Replaces a scene's light.
bool rigl_scene_set_lighting(RiglHandle scene, const struct RiglLighting *lighting);

// A grey room with soft lights.
RiglHandle rigl_environment_studio(void);

// Reads an equirectangular .hdr file.
RiglHandle rigl_environment_load(RiglString path);

// Reads an .hdr file from memory. `name` stands for it in messages.
RiglHandle rigl_environment_from_bytes(RiglString name, const uint8_t *bytes, size_t length);

// Reads one of the host's cube maps back from the GPU, so it is for loading time.
RiglHandle rigl_renderer_environment_from_cube_map(RiglHandle renderer, uint32_t texture);

// Sets a material to its defaults.
bool rigl_material_default(struct RiglMaterial *material, size_t size);

// Writes one of a model's materials, with 0 for its maps and its shader.
bool rigl_model_material(RiglHandle model, struct RiglKey key, struct RiglMaterial *material, size_t size);

// A model with one material changed. What the struct has no field for, such as toon shading, is kept.
RiglHandle rigl_model_with_material(RiglHandle model, struct RiglKey key, const struct RiglMaterial *material);

// An image from a copy of `length` bytes of 8-bit RGBA, top row first.
RiglHandle rigl_image_from_rgba(uint32_t width, uint32_t height, const uint8_t *pixels, size_t length);

// An image that is one of the host's `GL_TEXTURE_2D`s. The host keeps it alive, and it must give linear values.
RiglHandle rigl_image_from_gl(uint32_t texture);

// Sets the options to their defaults.
bool rigl_load_options_default(struct RiglLoadOptions *options, size_t size);

// Reads a model file. Needs no GL.
RiglHandle rigl_model_load(RiglString path);

// Reads a model file with `options`, which may be null. `RIGL_LIST_WARNINGS` lists the damage that it survived.
RiglHandle rigl_model_load_with(RiglString path, const struct RiglLoadOptions *options);

// Reads a model from memory, and asks `resolve` for the files that it names. `name` stands for it in messages.
// `options` and `resolve` may be null.
RiglHandle rigl_model_from_bytes(RiglString name,
                                 const uint8_t *bytes,
                                 size_t length,
                                 const struct RiglLoadOptions *options,
                                 RiglResolver resolve,
                                 void *user);

// How many things one of a model's `RIGL_LIST_` lists has.
ptrdiff_t rigl_model_count(RiglHandle model, uint32_t list);

// The name at `index` in a list. It may be empty, and it lives as long as the model's handle.
const char *rigl_model_name(RiglHandle model, uint32_t list, size_t index);

// The index of the first thing in a list that has a name.
ptrdiff_t rigl_model_find(RiglHandle model, uint32_t list, RiglString name);

// A clip's length in seconds.
float rigl_model_clip_duration(RiglHandle model, struct RiglKey clip);

// Writes the index of a joint's parent, or -1 if it has none.
bool rigl_model_joint_parent(RiglHandle model, struct RiglKey joint, ptrdiff_t *parent);

// Writes a model's rest pose to the first `capacity` places of `pose`, which may be null if that is
// 0, and returns how many joints the model has. Parents come before their children.
ptrdiff_t rigl_model_rest_pose(RiglHandle model, struct RiglTransform *pose, size_t capacity);

// Writes the model-space box around the rest pose.
bool rigl_model_bounds(RiglHandle model, struct RiglAabb *bounds);

// Makes the levels of detail, on any thread. Otherwise the first frame that needs them does.
bool rigl_model_make_levels(RiglHandle model);

// Writes the direction in which the model faces at rest, as 3 floats.
bool rigl_model_forward(RiglHandle model, float *forward);

// A text from an avatar's credits, which lives as long as the model's handle. `key` is "name", "version", "copyright",
// "contact" or "license"; "authors" or "references", which give a line for each; or one of VRM 1.0's terms of use, such as
// "avatarPermission". It fails for a model that has no credits.
const char *rigl_model_metadata(RiglHandle model,
                                RiglString key);

// Returns the index of an avatar's head joint, and writes the point between its eyes in that joint's space, as 3 floats. A
// first-person camera belongs there.
ptrdiff_t rigl_model_gaze_origin(RiglHandle model,
                                 float *origin);

// The model with no meshes and no images, for a server. It has the same poses, and rays meet its hit boxes.
RiglHandle rigl_model_without_meshes(RiglHandle model);

// Writes a box in a joint's frame, around the vertices that follow it most. If there are none, `min` lies above `max`.
bool rigl_model_hit_box(RiglHandle model, struct RiglKey joint, struct RiglAabb *bounds);

// An empty builder. `options` may be null, and its root and its limits are not used.
RiglHandle rigl_model_builder_new(const struct RiglLoadOptions *options);

// Adds a joint under an earlier one, or under none for a `parent` of -1, and returns its index.
ptrdiff_t rigl_model_builder_add_joint(RiglHandle builder,
                                       RiglString name,
                                       ptrdiff_t parent,
                                       const struct RiglTransform *rest);

// Adds a skin of `count` joints, and returns its index. `inverse_binds` has a matrix for each, or is null for meshes that
// are modelled around the rest pose.
ptrdiff_t rigl_model_builder_add_skin(RiglHandle builder,
                                      const uint32_t *joints,
                                      const float *inverse_binds,
                                      size_t count);

// Adds a blend shape, and returns its index.
ptrdiff_t rigl_model_builder_add_morph(RiglHandle builder, RiglString name, float rest_weight);

// Adds a named group of meshes, and returns its index.
ptrdiff_t rigl_model_builder_add_part(RiglHandle builder, RiglString name);

// Adds a material, or the default one for null, and returns its index.
ptrdiff_t rigl_model_builder_add_material(RiglHandle builder, RiglString name, const struct RiglMaterial *material);

// Adds a mesh.
bool rigl_model_builder_add_mesh(RiglHandle builder, const struct RiglMesh *mesh);

// Adds a clip of `count` tracks, and returns its index.
ptrdiff_t rigl_model_builder_add_clip(RiglHandle builder,
                                      RiglString name,
                                      const struct RiglTrack *tracks,
                                      size_t count);

// Makes the model, and destroys the builder.
RiglHandle rigl_model_builder_build(RiglHandle builder);

// Sets a mesh to its defaults, with no vertices.
bool rigl_mesh_default(struct RiglMesh *mesh, size_t size);

// A pass that starts as one of the `RIGL_PASS_` constants, and can be changed.
RiglHandle rigl_pass_new(uint32_t kind);

// Sets which fragments pass, by a `RIGL_DEPTH_TEST_` constant.
bool rigl_pass_set_depth_test(RiglHandle pass, uint32_t test);

// Sets whether depth is written.
bool rigl_pass_set_depth_write(RiglHandle pass, bool writes);

// Offsets depth as `glPolygonOffset` does.
bool rigl_pass_set_depth_bias(RiglHandle pass, float factor, float units);

// Sets which faces are culled, by a `RIGL_CULL_` constant.
bool rigl_pass_set_cull(RiglHandle pass, uint32_t cull);

// Sets how colours meet those in the target, by a `RIGL_BLEND_` constant.
bool rigl_pass_set_blend(RiglHandle pass, uint32_t blend);

// Sets which channels are written.
bool rigl_pass_set_color_mask(RiglHandle pass, bool red, bool green, bool blue, bool alpha);

// Sets whether the edges of masked materials are smoothed in a multisampled target.
bool rigl_pass_set_alpha_to_coverage(RiglHandle pass, bool is_on);

// Sets which materials are drawn, by a `RIGL_SURFACES_` constant.
bool rigl_pass_set_surfaces(RiglHandle pass, uint32_t surfaces);

// Draws only the materials whose tags share a bit with `mask`.
bool rigl_pass_set_material_tags(RiglHandle pass, uint32_t mask);

// Sets whether a material's own shader draws it. By default it does unless the pass has one.
bool rigl_pass_set_material_shaders(RiglHandle pass, bool are_used);

// Sets a uniform that is a float, a vector, a square matrix or an array of them.
bool rigl_pass_set_floats(RiglHandle pass, RiglString name, const float *values, size_t count);

// Sets a uniform that is made of integers or booleans, or a sampler's unit.
bool rigl_pass_set_ints(RiglHandle pass, RiglString name, const int32_t *values, size_t count);

// Sets a sampler to one of the host's GL textures.
bool rigl_pass_set_texture(RiglHandle pass, RiglString name, uint32_t texture);

// Sets the binding of a uniform block.
bool rigl_pass_set_uniform_block(RiglHandle pass, RiglString name, uint32_t binding);

// Cuts to the start of a clip.
bool rigl_instance_play(RiglHandle instance, struct RiglKey clip);

// Fades to the start of a clip. 0 seconds cuts to it.
bool rigl_instance_cross_fade(RiglHandle instance, struct RiglKey clip, float seconds);

// Fades out what is playing. If you then call `rigl_instance_blend` or `rigl_instance_blend_at`, their clips fade in.
// Otherwise the rest pose does.
bool rigl_instance_fade_out(RiglHandle instance, float seconds);

// Plays `count` clips together, in proportion to their weights. Clips that are playing play on.
bool rigl_instance_blend(RiglHandle instance, const struct RiglKey *clips, const float *weights, size_t count);

// Plays the clips of a blend space around a point, looping and in step. A line reads only `x`.
bool rigl_instance_blend_at(RiglHandle instance, RiglHandle blend_space, float x, float y);

// Goes to a time in the clips.
bool rigl_instance_seek(RiglHandle instance, float seconds);

// Sets the clips' seconds in one of the scene's.
bool rigl_instance_set_speed(RiglHandle instance, float speed);

// Sets what clips do at their end, by a `RIGL_WRAP_` constant.
bool rigl_instance_set_wrap(RiglHandle instance, uint32_t wrap);

// Slows or stops all that the instance plays, with its fades, layers and one-shots.
bool rigl_instance_set_time_scale(RiglHandle instance, float scale);

// Sets whether blended clips keep step, as those of a blend space do.
bool rigl_instance_set_phase_matching(RiglHandle instance, bool matches);

// Sets whether `rigl_scene_events` lists the instance's events.
bool rigl_instance_set_event_reporting(RiglHandle instance, bool reports);

// The time in the clip that plays.
float rigl_instance_time(RiglHandle instance);

// How much of the pose a clip makes up, from 0 to 1.
float rigl_instance_clip_weight(RiglHandle instance, struct RiglKey clip);

// Sets the settings to their defaults.
bool rigl_one_shot_default(struct RiglOneShot *settings, size_t size);

// Plays a clip once over whatever is playing, and then gives way again. `settings` may be null.
bool rigl_instance_play_once(RiglHandle instance, struct RiglKey clip, const struct RiglOneShot *settings);

// Interrupts the one-shot, and fades it out.
bool rigl_instance_stop_one_shot(RiglHandle instance, float seconds);

// The `RIGL_ONE_SHOT_` state of a clip's last one-shot.
ptrdiff_t rigl_instance_one_shot_state(RiglHandle instance, struct RiglKey clip);

// Fades a layer to the start of a clip. Layers lie over the instance's own clips in the order of their numbers, and an
// empty one fades in. 0 seconds cuts.
bool rigl_animation_layer_cross_fade(RiglHandle instance, uint8_t layer, struct RiglKey clip, float seconds);

// Fades a layer until it is empty.
bool rigl_animation_layer_fade_out(RiglHandle instance, uint8_t layer, float seconds);

// As `rigl_instance_blend`, on a layer.
bool rigl_animation_layer_blend(RiglHandle instance,
                                uint8_t layer,
                                const struct RiglKey *clips,
                                const float *weights,
                                size_t count);

// As `rigl_instance_blend_at`, on a layer.
bool rigl_animation_layer_blend_at(RiglHandle instance, uint8_t layer, RiglHandle blend_space, float x, float y);

// As `rigl_instance_play_once`, on a layer.
bool rigl_animation_layer_play_once(RiglHandle instance,
                                    uint8_t layer,
                                    struct RiglKey clip,
                                    const struct RiglOneShot *settings);

// As `rigl_instance_stop_one_shot`, on a layer.
bool rigl_animation_layer_stop_one_shot(RiglHandle instance, uint8_t layer, float seconds);

// As `rigl_instance_one_shot_state`, on a layer.
ptrdiff_t rigl_animation_layer_one_shot_state(RiglHandle instance, uint8_t layer, struct RiglKey clip);

// As `rigl_instance_seek`, on a layer.
bool rigl_animation_layer_seek(RiglHandle instance, uint8_t layer, float seconds);

// As `rigl_instance_time`, on a layer.
float rigl_animation_layer_time(RiglHandle instance, uint8_t layer);

// As `rigl_instance_set_speed`, on a layer.
bool rigl_animation_layer_set_speed(RiglHandle instance, uint8_t layer, float speed);

// As `rigl_instance_set_wrap`, on a layer.
bool rigl_animation_layer_set_wrap(RiglHandle instance, uint8_t layer, uint32_t wrap);

// Sets how much of a layer shows, from 0 to 1.
bool rigl_animation_layer_set_weight(RiglHandle instance, uint8_t layer, float weight);

// Sets whether a layer adds to the pose beneath it, where it would otherwise replace it.
bool rigl_animation_layer_set_additive(RiglHandle instance, uint8_t layer, bool is_additive);

// Sets whether the branches of a layer's mask point in model space as they do in its clips, whatever the legs do.
bool rigl_animation_layer_set_model_space(RiglHandle instance, uint8_t layer, bool is_in_model_space);

// Sets a layer's weight for a joint and all below it. Joints that no call has covered are then left out.
bool rigl_animation_layer_set_branch_mask(RiglHandle instance, uint8_t layer, struct RiglKey joint, float weight);

// Sets whether a layer's clips count towards the instance's root motion, as they do by default.
bool rigl_animation_layer_set_root_motion(RiglHandle instance, uint8_t layer, bool counts);

// As `rigl_instance_set_phase_matching`, on a layer.
bool rigl_animation_layer_set_phase_matching(RiglHandle instance, uint8_t layer, bool matches);

// A renderer for the current context, which must be current on this thread for every call on it. `config` may be null.
// With a null loader, rigl asks the system for the context's functions.
RiglHandle rigl_renderer_new(RiglLoader get_proc_address, const struct RiglConfig *config);

// Frees a renderer whose context is lost, with no GL call.
bool rigl_renderer_abandon(RiglHandle renderer);

// Copies a model to the GPU now, and not at its first draw.
bool rigl_renderer_upload(RiglHandle renderer, RiglHandle model);

// Sets the options to their defaults.
bool rigl_warm_up_default(struct RiglWarmUp *options, size_t size);

// Readies all that drawing a model under the light of `scene` may need. `options` may be null. Returns 1 once that is done, and
// 0 if the budget has run out before.
ptrdiff_t rigl_renderer_warm_up(RiglHandle renderer,
                                RiglHandle model,
                                RiglHandle scene,
                                const struct RiglWarmUp *options);

// Frees a model's copy on the GPU now.
bool rigl_renderer_release(RiglHandle renderer, RiglHandle model);

// Culls and poses crowds through `run_job` from now on. Null goes back to the calling thread.
bool rigl_renderer_set_job_pool(RiglHandle renderer, RiglRunJob run_job, void *user);

// GLSL text that may `#include` other files. `name` stands for it in messages.
RiglHandle rigl_shader_source_new(RiglString name, RiglString text);

// A new source, with one more file for `#include` to find.
RiglHandle rigl_shader_source_with_file(RiglHandle source, RiglString name, RiglString text);

// A new source, with one more `#define`.
RiglHandle rigl_shader_source_with_define(RiglHandle source, RiglString name, RiglString value);

// Compiles a fragment shader for a pass. If that fails, the error names the file and the line, and the pass keeps its old one.
bool rigl_renderer_set_shader(RiglHandle renderer,
                              RiglHandle pass,
                              RiglHandle source);

// Compiles a vertex hook for a pass. `margin` is how far it may move a vertex in the world.
bool rigl_renderer_set_vertex_hook(RiglHandle renderer, RiglHandle pass, RiglHandle source, float margin);

// The text of a source with its includes resolved, for a program that the host links itself in the renderer's context. It
// lives until the next such call on the renderer.
const char *rigl_renderer_expand(RiglHandle renderer,
                                 RiglHandle source);

// Writes all that an instance plays, in its stored form, to the first `capacity` places of `bytes`, and returns how many
// it has. Its transform and its appearance are not part of that.
ptrdiff_t rigl_instance_playback(RiglHandle instance,
                                 uint8_t *bytes,
                                 size_t capacity);

// Plays on from the bytes of any instance of this model, in any scene. Damaged bytes, or those of another rig, change nothing.
bool rigl_instance_set_playback(RiglHandle instance,
                                const uint8_t *bytes,
                                size_t length);

// An empty scene.
RiglHandle rigl_scene_new(void);

// Moves a scene's clocks on.
bool rigl_scene_advance(RiglHandle scene, float seconds);

// Until the next `rigl_scene_advance`, draws show the scene as it was at `share` of the way through its last step, from 0 to 1.
// Nothing else changes.
bool rigl_scene_draw_between_steps(RiglHandle scene,
                                   float share);

// Writes the events of the last `rigl_scene_advance` to the first `capacity` places of `events`, and returns how many there
// are. An instance reports them after `rigl_instance_set_event_reporting`.
ptrdiff_t rigl_scene_events(RiglHandle scene,
                            struct RiglEvent *events,
                            size_t capacity);

// Sets whether the scene keeps the previous frame, which a shader that writes motion vectors needs.
bool rigl_scene_set_motion_history(RiglHandle scene, bool keep);

// Makes `child` follow a joint of `parent`. Its transform is relative to that joint from now on.
bool rigl_scene_attach(RiglHandle scene, RiglHandle child, RiglHandle parent, struct RiglKey joint);

// The same for one of VRM's bones, such as "rightHand", in the frame that it has in the standard T-pose: +x to the body's
// left, +y up and +z ahead.
bool rigl_scene_attach_to_bone(RiglHandle scene,
                               RiglHandle child,
                               RiglHandle parent,
                               RiglString bone);

// Lets go of an attached instance.
bool rigl_scene_detach(RiglHandle scene, RiglHandle child);

// Writes the nearest hit of a world-space ray on the instances that share a bit with `layer_mask`. Returns 1 if there is
// one, and 0 if not.
ptrdiff_t rigl_scene_pick(RiglHandle scene,
                          RiglVec3 origin,
                          RiglVec3 direction,
                          uint32_t layer_mask,
                          struct RiglHit *hit,
                          size_t size);

// Sets toon shading to MToon's defaults.
bool rigl_toon_default(struct RiglToon *toon, size_t size);

// Writes a material's toon shading, with 0 for its maps, and returns 1. If it has none, this writes the defaults and returns 0.
ptrdiff_t rigl_model_toon(RiglHandle model,
                          struct RiglKey key,
                          struct RiglToon *toon,
                          size_t size);

// A model in which a material has this toon shading, or none if `toon` is null.
RiglHandle rigl_model_with_toon(RiglHandle model, struct RiglKey key, const struct RiglToon *toon);

// Poses a humanoid, in place of the last call. Each of `count` `bones` has a name of VRM, such as "leftUpperArm", a quaternion
// in `rotations`, and a weight in `weights`, which may be null for 1. A rotation turns a bone from the T-pose against the
// bone that carries it, with +x to the body's left, +y up and +z ahead. While clips play beneath, call it after each advance.
bool rigl_instance_set_bones(RiglHandle instance,
                             const RiglString *bones,
                             const float *rotations,
                             const float *weights,
                             size_t count);

// Writes a bone's rotation in the current pose, as the 4 floats that `rigl_instance_set_bones` takes.
bool rigl_instance_bone_rotation(RiglHandle instance, RiglString bone, float *rotation);

// Gives any face `count` of ARKit's 52 values, from 0 to 1, by their `names`, such as "jawOpen".
bool rigl_instance_set_arkit(RiglHandle instance, const RiglString *names, const float *values, size_t count);

// One of ARKit's names, which lives for ever. It fails from the index 52 on.
const char *rigl_arkit_name(size_t index);

// Gives all that `rigl_instance_set_arkit` can move back to the clips.
bool rigl_instance_clear_arkit(RiglHandle instance);

// Writes the blend shapes' weights as they are drawn, with what expressions and the gaze add, to the first `capacity` places of
// `weights`. Returns how many shapes there are.
ptrdiff_t rigl_instance_drawn_morph_weights(RiglHandle instance,
                                            float *weights,
                                            size_t capacity);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* RIGL_H */
