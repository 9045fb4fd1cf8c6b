/* Where solid bodies were on recent ticks, and traces against that. A body has a history only once
 * it has moved while it was solid. */
#pragma once

#include "server/physics/body.h"

/* What moves from now on belongs to `tick`. History reaches `depth` ticks back, which must never
 * change. Until the first call, and with a depth of 0, none is kept. */
void cw_physics_open_tick(cw_physics *physics, uint64_t tick, uint32_t depth);

/* A zeroed one is the present. */
typedef struct cw_rewind {
    uint32_t viewer; /* an entity's id: it and its ground stay where they are */
    uint32_t ground;
    double tick;
} cw_rewind;

/* As cw_scene_trace, with bodies where they were at the end of a tick, or between two. A body is
 * taken back no further than its last teleport. */
cw_trace cw_scene_trace_past(const cw_scene *scene, const cw_sweep *sweep, cw_ignored ignored,
                             cw_rewind rewind);
