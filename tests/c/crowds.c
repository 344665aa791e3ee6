// Instances by arrays, levels of detail and the host's threads.
#include <pthread.h>

#include "support.h"

enum { COUNT = 2000 };

static RiglHandle instances[COUNT];
static float transforms[COUNT][16];

static void arrays_set_each_instance(Stage stage, RiglHandle renderer) {
    static uint32_t clips[COUNT][2];
    static float weights[COUNT][2], times[COUNT], tints[COUNT][4], fades[COUNT];
    for (int index = 0; index < COUNT; index++) {
        memcpy(transforms[index], AT(-3, index, 0), sizeof transforms[index]);
        memcpy(tints[index], FLOATS(index % 2, 0, 1 - index % 2, 1), sizeof tints[index]);
        clips[index][1] = 1;
        weights[index][index % 2] = 1;
        times[index] = 0.5f;
        fades[index] = 1;
    }

    RiglCrowd crowd;
    CHECK(rigl_crowd_default(&crowd, sizeof crowd));
    crowd.count = COUNT;
    crowd.instances = instances;
    crowd.transforms = transforms[0];
    crowd.clips_per_instance = 2;
    crowd.clips = clips[0];
    crowd.weights = weights[0];
    crowd.times = times;
    crowd.tints = tints[0];
    CHECK(rigl_scene_set_crowd(stage.scene, &crowd));
    CHECK_HAND(instances[COUNT - 1], 0, COUNT - 1);
    draw(renderer, stage.scene);
    CHECK(color_at(-1, 1) == BLUE && color_at(0, 1) == RED);

    crowd.fade_out_seconds = fades;
    weights[0][0] = 0;
    weights[0][1] = 1;
    CHECK(rigl_scene_set_crowd(stage.scene, &crowd) && rigl_scene_advance(stage.scene, 0.5f));
    CHECK_NEAR(rigl_instance_clip_weight(instances[0], rigl_name("up")), 0.5f);

    crowd.fade_out_seconds = NULL;
    CHECK(rigl_scene_set_crowd(stage.scene, &crowd) && rigl_scene_advance(stage.scene, 0.5f));
    CHECK(rigl_instance_clip_weight(instances[0], rigl_name("up")) == 0);

    clips[7][1] = 9;
    CHECK_ERROR(!rigl_scene_set_crowd(stage.scene, &crowd), "instances[7]");
    Stage other = open_stage(build_arm());
    CHECK_ERROR(!rigl_scene_set_crowd(other.scene, &crowd), "not an instance of this scene");
    close_stage(other);
}

static void a_blend_space_takes_a_point_for_each(Stage stage) {
    RiglCrowd crowd;
    CHECK(rigl_crowd_default(&crowd, sizeof crowd));
    crowd.count = 2;
    crowd.instances = instances;
    crowd.points = FLOATS(0.25f, 0, 1, 0);
    crowd.speeds = FLOATS(0, 0);
    CHECK_ERROR(!rigl_scene_set_crowd(stage.scene, &crowd), "no blend space");

    crowd.blend_space = rigl_blend_space_line(stage.model, (const RiglKey[]){rigl_index(0), rigl_index(1)}, FLOATS(0, 1), 2);
    CHECK(rigl_scene_set_crowd(stage.scene, &crowd) && rigl_scene_advance(stage.scene, 9));
    CHECK_NEAR(rigl_instance_clip_weight(instances[0], rigl_index(1)), 0.25f);
    CHECK_NEAR(rigl_instance_clip_weight(instances[1], rigl_index(1)), 1);
    CHECK(rigl_destroy(crowd.blend_space));
}

typedef struct {
    RiglJob job;
    void *data;
} Task;

static void *run_task(void *task) {
    ((Task *)task)->job(((Task *)task)->data);
    return NULL;
}

static void run_on_another_thread(void *runs, RiglJob job, void *data) {
    Task task = {job, data};
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run_task, &task) == 0 && pthread_join(thread, NULL) == 0);
    ++*(int *)runs;
}

static void a_pool_poses_them_and_far_ones_are_not_posed(Stage stage, RiglHandle renderer) {
    for (int index = 0; index < COUNT; index++) {
        CHECK(rigl_instance_play(instances[index], rigl_name("up")));
    }
    RiglView view = front_view();
    view.projection[0] = view.projection[5] = 1e-4f;

    int runs = 0;
    CHECK(rigl_renderer_set_job_pool(renderer, run_on_another_thread, &runs));
    CHECK(rigl_renderer_draw(renderer, stage.scene, &view));
    CHECK(runs > 0 && stats_of(renderer).posed >= COUNT);
    CHECK(rigl_renderer_set_job_pool(renderer, NULL, NULL));

    view.lod_pixels = 1;
    CHECK_ERROR(!rigl_renderer_draw(renderer, stage.scene, &view), "lod_height");
    view.lod_height = 64;
    for (int frame = 0; frame < 3; frame++) {
        CHECK(rigl_scene_advance(stage.scene, 0.1f) && rigl_renderer_draw(renderer, stage.scene, &view));
    }
    CHECK(stats_of(renderer).posed < 10 && stats_of(renderer).visible == COUNT + 1);
}

void test_crowds(void) {
    Stage stage = open_stage(build_arm());
    RiglHandle renderer = rigl_renderer_new(NULL, NULL);
    for (int index = 0; index < COUNT; index++) {
        memcpy(transforms[index], AT(index, 0, 0), sizeof transforms[index]);
    }
    CHECK(rigl_scene_spawn(stage.scene, stage.model, transforms[0], instances, COUNT));
    CHECK_HAND(instances[5], 7, 0);

    arrays_set_each_instance(stage, renderer);
    a_blend_space_takes_a_point_for_each(stage);
    a_pool_poses_them_and_far_ones_are_not_posed(stage, renderer);

    close_stage(stage);
    CHECK_ERROR(!rigl_destroy(instances[0]), "destroyed");
    CHECK(rigl_destroy(renderer));
}
