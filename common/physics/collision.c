/* Walking a model's tree with a sweep. */
#include "common/physics/clip.h"
#include "common/physics/tree.h"

/* The sweep in the model's own frame, for culling nodes. */
typedef struct ray {
    cw_vec3 start, way, inverse, reach;
} ray;

typedef struct search {
    cw_trace *trace;
    const cw_sweep *sweep;
    const cw_placement *placement;
    const cw_plane *planes;
    cw_path path; /* from the model's origin, on the world's axes */
} search;

cw_placement cw_place_model(uint32_t model, cw_vec3 origin, cw_direction direction) {
    cw_placement placement = {.model = model, .origin = origin};
    if (!cw_direction_is_zero(direction)) {
        placement.is_turned = true;
        placement.axes = cw_axes_of(direction);
    }
    return placement;
}

static double inverse_of(double value) {
    return fabs(value) > 1e-30 ? 1 / value : 1e30;
}

static ray ray_of(const cw_path *path, const cw_placement *placement) {
    ray line = {.start = path->start, .way = path->way, .reach = path->half};
    if (placement->is_turned) {
        const cw_axes *axes = &placement->axes;
        line.start = cw_axes_to_model(axes, path->start);
        line.way = cw_axes_to_model(axes, path->way);
        line.reach =
            (cw_vec3){cw_reach_along(path->half, axes->x), cw_reach_along(path->half, axes->y),
                      cw_reach_along(path->half, axes->z)};
    }
    line.inverse =
        (cw_vec3){inverse_of(line.way.x), inverse_of(line.way.y), inverse_of(line.way.z)};
    line.reach = cw_vec3_add(line.reach, (cw_vec3){2 * CW_SKIN, 2 * CW_SKIN, 2 * CW_SKIN});
    return line;
}

static inline void narrow(double low, double high, double inverse, double *enter, double *leave) {
    *enter = cw_most(*enter, cw_least(low * inverse, high * inverse));
    *leave = cw_least(*leave, cw_most(low * inverse, high * inverse));
}

static inline bool crosses(const ray *line, const cw_bounds *box, double leave) {
    cw_vec3 low = cw_vec3_subtract(cw_vec3_subtract(box->mins, line->reach), line->start);
    cw_vec3 high = cw_vec3_subtract(cw_vec3_add(box->maxs, line->reach), line->start);
    double enter = 0;
    narrow(low.x, high.x, line->inverse.x, &enter, &leave);
    narrow(low.y, high.y, line->inverse.y, &enter, &leave);
    narrow(low.z, high.z, line->inverse.z, &enter, &leave);
    return enter <= leave;
}

static bool trace_brush(const search *in, const cw_brush *brush) {
    const cw_placement *placement = in->placement;
    uint32_t contents = placement->contents ? placement->contents : brush->contents;
    if (!(contents & in->sweep->mask)) {
        return false;
    }
    cw_clip clip = cw_clip_start();
    const cw_plane *plane = in->planes + brush->first_plane;
    for (uint32_t i = 0; i < brush->plane_count; i++, plane++) {
        cw_vec3 normal = placement->is_turned ? cw_axes_to_world(&placement->axes, plane->normal)
                                              : plane->normal;
        if (!cw_clip_plane(&clip, &in->path, normal, plane->distance, plane->is_sky)) {
            return false;
        }
    }
    /* Its own bevels have turned with it, so it needs upright ones again. */
    if (placement->is_turned &&
        !cw_clip_box(&clip, &in->path,
                     cw_box_grown(cw_box_turned(brush->bounds, &placement->axes), CW_TOUCH / 4))) {
        return false;
    }
    return cw_clip_finish(&clip, in->trace, in->sweep, contents);
}

bool cw_trace_model(cw_trace *trace, const cw_sweep *sweep, const cw_collision *collision,
                    const cw_placement *placement) {
    uint32_t wanted = sweep->mask;
    if (placement->contents) {
        wanted = placement->contents & sweep->mask ? CW_MASK_ALL : 0;
    }
    if (!(collision->nodes.items[placement->model].contents & wanted)) {
        return false;
    }
    search in = {trace, sweep, placement, collision->level->planes, cw_path_of(sweep)};
    in.path.start = cw_vec3_subtract(in.path.start, placement->origin);
    ray line = ray_of(&in.path, placement);

    bool has_hit = false;
    uint32_t stack[CW_MAX_TREE_DEPTH + 1];
    unsigned waiting = 0;
    stack[waiting++] = placement->model;
    while (waiting) {
        const cw_tree_node *node = &collision->nodes.items[stack[--waiting]];
        if (!(node->contents & wanted) || !crosses(&line, &node->bounds, trace->fraction)) {
            continue;
        }
        if (!node->count) {
            unsigned nearer = cw_component(line.way, node->axis) < 0;
            stack[waiting++] = node->first + !nearer;
            stack[waiting++] = node->first + nearer;
        }
        for (uint32_t i = 0; i < node->count; i++) {
            const cw_brush *brush = &collision->brushes.items[node->first + i];
            has_hit |= crosses(&line, &brush->bounds, trace->fraction) && trace_brush(&in, brush);
        }
    }
    return has_hit;
}

uint32_t cw_model_contents(const cw_collision *collision, const cw_placement *placement,
                           cw_vec3 point, uint32_t mask) {
    cw_sweep sweep = {.start = point, .end = point, .mask = mask};
    cw_trace trace = cw_trace_clear(&sweep);
    cw_trace_model(&trace, &sweep, collision, placement);
    return trace.start_contents & mask;
}
