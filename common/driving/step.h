/* What one input does. The server and the client both put these around cw_walk. */
#pragma once

#include "common/driving/vicinity.h"
#include "common/wire/inputs.h"

cw_walk_input cw_step_input(cw_input input, const cw_build *build);
/* The velocity to keep, from those before and after the walk. */
cw_vec3 cw_step_velocity(cw_vec3 before, cw_vec3 after, const cw_walk_input *input,
                         const cw_build *build);
