// The command line of the windowed example.
#pragma once
#include <stdbool.h>

typedef struct {
    // Each of these three is null if it was not given.
    const char *model;
    const char *clips;
    const char *screenshot;
    int width, height;
    float time;
    bool gles;
} Options;

// Ends the program on --help or on a mistake.
Options parse_options(int argc, char **argv);
