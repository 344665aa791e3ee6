// Models from the host's own data.
#pragma once
#include <rigl.h>

// A skinned worm, one unit tall, with the clips "sway" and "nod".
RiglHandle build_worm(void);

// A grey square that reaches this far from the origin.
RiglHandle build_floor(float reach, float height);
