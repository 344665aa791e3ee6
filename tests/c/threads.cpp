// The header in C++, the shared library, and one scene on several threads.
#include <rigl.h>

#include <atomic>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

int main() {
    const std::string obj = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    RiglHandle model = rigl_model_from_bytes("a.obj", reinterpret_cast<const uint8_t *>(obj.data()), obj.size(), NULL, NULL, NULL);
    RiglHandle scene = rigl_scene_new();

    std::atomic<int> failures(0);
    auto spawn_and_destroy = [&](float x) {
        for (int round = 0; round < 500; round++) {
            const float placed[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1};
            const float origin[3] = {x + 0.25f, 0.25f, 1};
            const float direction[3] = {0, 0, -1};
            RiglHandle instance = 0;
            RiglHit hit;
            bool works = rigl_scene_spawn(scene, model, placed, &instance, 1) &&
                         rigl_instance_set_part_visible(instance, rigl_index(0), true) &&
                         rigl_scene_pick(scene, origin, direction, 1, &hit, sizeof hit) == 1 && hit.instance == instance &&
                         rigl_destroy(instance) && !rigl_destroy(instance);
            failures += !works;
        }
    };
    std::vector<std::thread> threads;
    for (int index = 0; index < 4; index++) {
        threads.emplace_back(spawn_and_destroy, 10.0f * index);
    }
    for (std::thread &thread : threads) {
        thread.join();
    }

    bool has_own_error = std::string(rigl_last_error()).empty();
    bool passes = failures == 0 && has_own_error && rigl_destroy(scene) && rigl_destroy(model);
    std::cout << (passes ? "the C++ test passes\n" : "the C++ test fails\n");
    return !passes;
}
