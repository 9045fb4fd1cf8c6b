/* One entity's recent motions, and where they put it at any moment. */
#pragma once

#include "common/wire/motion.h"

enum {
    CW_MAX_TRACK_POINTS = 64
};

typedef struct cw_track_point {
    int64_t tick;
    cw_motion motion;
} cw_track_point;

/* Oldest first. A zeroed track is empty, and stands at the origin. */
typedef struct cw_track {
    cw_track_point *points;
    uint32_t count, capacity;
} cw_track;

/* Two motions and a fraction of the way between them. They may be relative to different vehicles,
 * so the caller brings both into the world before cw_motion_blend. */
typedef struct cw_track_sample {
    cw_motion from, to;
    double fraction; /* at 0, `to` is not set */
} cw_track_sample;

/* Starts again from this point alone. */
void cw_track_reset(cw_track *track, cw_track_point point);
/* Adds the newest motion, and forgets those that no tick from `shown_tick` on needs. */
void cw_track_append(cw_track *track, cw_track_point point, double shown_tick);
/* Adds a motion that was overtaken, if it falls between two others. */
void cw_track_insert(cw_track *track, cw_track_point point);
void cw_track_free(cw_track *track);

cw_track_point cw_track_newest(const cw_track *track);
/* A motion holds until one tick before the next, and then blends into it. */
cw_track_sample cw_track_at(const cw_track *track, double tick, double tick_seconds);
cw_motion cw_motion_blend(const cw_motion *from, const cw_motion *to, double fraction);
