#pragma once
#include <rigl.h>
#include <stdio.h>
#include <stdlib.h>

// Ends the program with rigl's message unless a call has succeeded.
#define CHECK(succeeded)                                       \
    do {                                                       \
        if (!(succeeded)) {                                    \
            fprintf(stderr, "error: %s\n", rigl_last_error()); \
            exit(1);                                           \
        }                                                      \
    } while (0)
