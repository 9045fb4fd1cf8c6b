#include "common/physics/clip.h"

cw_path cw_path_of(const cw_sweep *sweep) {
    /* The box shrinks, rather than the solids, so that a point finds no crack between two. */
    cw_vec3 half =
        cw_vec3_subtract(cw_box_half(sweep->box), (cw_vec3){CW_TOUCH, CW_TOUCH, CW_TOUCH});
    return (cw_path){cw_vec3_add(sweep->start, cw_box_centre(sweep->box)),
                     cw_vec3_subtract(sweep->end, sweep->start), cw_vec3_most(half, (cw_vec3){0})};
}

bool cw_clip_box(cw_clip *clip, const cw_path *path, cw_bounds box) {
    return cw_clip_plane(clip, path, (cw_vec3){0, 1, 0}, box.maxs.y, false) &&
           cw_clip_plane(clip, path, (cw_vec3){1, 0, 0}, box.maxs.x, false) &&
           cw_clip_plane(clip, path, (cw_vec3){-1, 0, 0}, -box.mins.x, false) &&
           cw_clip_plane(clip, path, (cw_vec3){0, 0, 1}, box.maxs.z, false) &&
           cw_clip_plane(clip, path, (cw_vec3){0, 0, -1}, -box.mins.z, false) &&
           cw_clip_plane(clip, path, (cw_vec3){0, -1, 0}, -box.mins.y, false);
}

static bool is_stopped_inside(const cw_clip *clip, cw_trace *trace, const cw_sweep *sweep,
                              uint32_t contents) {
    bool is_on_face = clip->gap > -CW_TOUCH / 2;
    if (is_on_face && clip->closing < -CW_PARALLEL) {
        return false;
    }
    trace->start_contents |= contents;
    return !sweep->slips_out || clip->closing > CW_PARALLEL;
}

bool cw_clip_finish(const cw_clip *clip, cw_trace *trace, const cw_sweep *sweep,
                    uint32_t contents) {
    if (clip->starts_outside ? clip->enter > clip->leave
                             : !is_stopped_inside(clip, trace, sweep, contents)) {
        return false;
    }
    double fraction = cw_most(clip->enter, 0);
    double depth = clip->starts_outside ? 0 : -clip->gap;
    if (trace->has_hit && fraction >= trace->fraction && depth <= trace->depth) {
        return false;
    }
    trace->has_hit = true;
    trace->fraction = fraction;
    trace->position =
        cw_vec3_along(sweep->start, cw_vec3_subtract(sweep->end, sweep->start), fraction);
    trace->normal = clip->normal;
    trace->depth = depth;
    trace->contents = contents;
    trace->is_sky = clip->is_sky;
    trace->entity = 0;
    return true;
}

bool cw_trace_box(cw_trace *trace, const cw_sweep *sweep, cw_bounds box, uint32_t contents) {
    cw_path path = cw_path_of(sweep);
    cw_clip clip = cw_clip_start();
    return contents & sweep->mask && cw_clip_box(&clip, &path, box) &&
           cw_clip_finish(&clip, trace, sweep, contents);
}
