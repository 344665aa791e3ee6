// The command line of the examples.
#pragma once
#include <stdbool.h>

typedef struct {
    char **models;
    int model_count;
    // Each of these two is null if it was not given.
    const char *clips;
    const char *screenshot;
    int width, height;
    float time;
    bool gles;
} Options;

// Ends the program on --help or on a mistake.
Options parse_options(int argc, char **argv, const char *usage, int fewest_models, int most_models);
