#include "client/motion/track.h"

#include "common/core/alloc.h"

static void set_capacity(cw_track *track, uint32_t capacity) {
    if (capacity != track->capacity) {
        track->points = cw_realloc(track->points, capacity, sizeof *track->points);
        track->capacity = capacity;
    }
}

static void insert_at(cw_track *track, uint32_t index, cw_track_point point) {
    if (track->count == track->capacity) {
        set_capacity(track, track->capacity + 1);
    }
    cw_track_point *at = &track->points[index];
    memmove(at + 1, at, (track->count++ - index) * sizeof *at);
    *at = point;
}

void cw_track_reset(cw_track *track, cw_track_point point) {
    set_capacity(track, 1);
    track->points[0] = point;
    track->count = 1;
}

void cw_track_append(cw_track *track, cw_track_point point, double shown_tick) {
    while (track->count && track->points[track->count - 1].tick >= point.tick) {
        track->count--;
    }
    uint32_t stale = track->count == CW_MAX_TRACK_POINTS;
    while (stale + 1 < track->count && (double)track->points[stale + 1].tick <= shown_tick) {
        stale++;
    }
    if (stale) {
        track->count -= stale;
        memmove(track->points, track->points + stale, track->count * sizeof *track->points);
    }
    insert_at(track, track->count, point);
}

void cw_track_insert(cw_track *track, cw_track_point point) {
    for (uint32_t i = 1; i < track->count && track->count < CW_MAX_TRACK_POINTS; i++) {
        if (track->points[i - 1].tick < point.tick && point.tick < track->points[i].tick) {
            insert_at(track, i, point);
            return;
        }
    }
}

void cw_track_free(cw_track *track) {
    free(track->points);
    *track = (cw_track){0};
}

cw_track_point cw_track_newest(const cw_track *track) {
    return track->count ? track->points[track->count - 1] : (cw_track_point){0};
}

static cw_motion motion_at(const cw_track_point *point, double tick, double tick_seconds) {
    return cw_motion_advanced(&point->motion, fmax(0, tick - (double)point->tick) * tick_seconds);
}

cw_track_sample cw_track_at(const cw_track *track, double tick, double tick_seconds) {
    if (!track->count) {
        return (cw_track_sample){0};
    }
    uint32_t index = track->count - 1;
    while (index && (double)track->points[index].tick > tick) {
        index--;
    }
    const cw_track_point *current = &track->points[index];
    if (index + 1 < track->count) {
        const cw_track_point *next = current + 1;
        double start = (double)next->tick - 1;
        if (tick > start && next->motion.jumps == current->motion.jumps) {
            return (cw_track_sample){motion_at(current, start, tick_seconds), next->motion,
                                     tick - start};
        }
    }
    return (cw_track_sample){.from = motion_at(current, tick, tick_seconds)};
}

static cw_vec3 between(cw_vec3 from, cw_vec3 to, double fraction) {
    return cw_vec3_add(from, cw_vec3_scale(cw_vec3_subtract(to, from), fraction));
}

static float turned(float from, float to, double fraction) {
    return (float)cw_wrap_angle(from + cw_wrap_angle((double)to - from) * fraction);
}

cw_motion cw_motion_blend(const cw_motion *from, const cw_motion *to, double fraction) {
    cw_motion blend = *from;
    blend.position = between(from->position, to->position, fraction);
    blend.velocity = between(from->velocity, to->velocity, fraction);
    blend.direction = (cw_direction){turned(from->direction.roll, to->direction.roll, fraction),
                                     turned(from->direction.pitch, to->direction.pitch, fraction),
                                     turned(from->direction.yaw, to->direction.yaw, fraction)};
    return blend;
}
