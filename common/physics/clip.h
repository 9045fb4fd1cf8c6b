/* A sweep against one convex solid, a plane at a time. For this folder alone. */
#pragma once

#include "common/physics/collision.h"

/* A box that overlaps a solid by less than this only touches it. */
#define CW_TOUCH 1e-6
/* A move that nears a plane by less than this runs along it. */
#define CW_PARALLEL 1e-8

/* A sweep as the path of its box's centre. */
typedef struct cw_path {
    cw_vec3 start, way, half;
} cw_path;

typedef struct cw_clip {
    double enter, leave; /* fractions of the way */
    /* While the start is behind every plane so far, the nearest; then the last that it enters. */
    cw_vec3 normal;
    double gap, closing; /* from the nearest, and by how much the move shrinks that */
    bool is_sky, starts_outside;
} cw_clip;

cw_path cw_path_of(const cw_sweep *sweep);

static inline cw_clip cw_clip_start(void) {
    return (cw_clip){.enter = -INFINITY, .leave = 1, .gap = -INFINITY};
}

/* Returns false once the path is known to miss. */
static inline bool cw_clip_plane(cw_clip *clip, const cw_path *path, cw_vec3 normal,
                                 double distance, bool is_sky) {
    double gap = cw_vec3_dot(normal, path->start) - distance - cw_reach_along(path->half, normal);
    double closing = -cw_vec3_dot(normal, path->way);
    if (gap > 0) {
        if (gap - closing >= CW_SKIN || (closing <= CW_PARALLEL && gap > closing)) {
            return false;
        }
        clip->starts_outside = true;
        double enter = (gap - CW_SKIN) / closing;
        if (enter > clip->enter) {
            clip->enter = enter;
            clip->normal = normal;
            clip->is_sky = is_sky;
        }
        return true;
    }
    if (gap > closing) {
        clip->leave = cw_least(clip->leave, gap / closing);
    }
    if (!clip->starts_outside && gap > clip->gap) {
        clip->gap = gap;
        clip->closing = closing;
        clip->normal = normal;
        clip->is_sky = is_sky;
    }
    return true;
}

/* The six faces of a box. */
bool cw_clip_box(cw_clip *clip, const cw_path *path, cw_bounds box);
/* After the last plane. Returns whether the solid is now the trace's nearest hit. */
bool cw_clip_finish(const cw_clip *clip, cw_trace *trace, const cw_sweep *sweep, uint32_t contents);
