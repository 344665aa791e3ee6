// What the C tests share: checks, a context, a small rig and pixels.
#pragma once
#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>
#include <math.h>
#include <rigl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(holds)                                                                               \
    do {                                                                                           \
        if (!(holds)) {                                                                            \
            fprintf(stderr, "%s:%d: %s: %s\n", __FILE__, __LINE__, #holds, rigl_last_error());     \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

#define CHECK_ERROR(has_failed, words) CHECK((has_failed) && strstr(rigl_last_error(), words))
#define CHECK_NEAR(found, expected) CHECK(fabsf((found) - (expected)) < 1e-3f)
#define FLOATS(...) ((const float[]){__VA_ARGS__})
#define AT(x, y, z) FLOATS(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1)

enum { BLACK = 0x000000, RED = 0xff0000, GREEN = 0x00ff00, BLUE = 0x0000ff, WHITE = 0xffffff };

// One instance of `build_arm`'s model in a scene of its own.
typedef struct {
    RiglHandle model, scene, instance;
} Stage;

void open_context(void);

// The joints "shoulder", "elbow" and "hand" rest at x = 0, 1 and 2. A white, unlit unit square, the part and the material
// "palm", is skinned to the hand, and the blend shape "lift" raises it by 1. The clips "up" and "right" move the shoulder by
// 2 in a second.
RiglHandle build_arm(void);

// The stage takes the model over.
Stage open_stage(RiglHandle model);
void close_stage(Stage stage);

// Checks where the hand is in the world.
#define CHECK_HAND(instance, x, y)                                                \
    do {                                                                          \
        float hand[16];                                                           \
        CHECK(rigl_instance_joint_transform(instance, rigl_name("hand"), hand));  \
        CHECK_NEAR(hand[12], x);                                                  \
        CHECK_NEAR(hand[13], y);                                                  \
    } while (0)

// Looks along -z, and shows x and y from -4 to 4.
RiglView front_view(void);
void clear(void);
void draw(RiglHandle renderer, RiglHandle scene);
int color_at(float x, float y);
RiglFrameStats stats_of(RiglHandle renderer);

void test_animation(void);
void test_avatars(void);
void test_crowds(void);
void test_drawing(void);
void test_models(void);
void test_misuse(void);
