/* Sweeping a box or a point against a level's models, and against boxes. Nothing here changes once
 * it is made, so spaces and threads may share it. */
#pragma once

#include "common/physics/geometry.h"

/* Metres. A trace stops this far short of what it hits, so that the next one starts outside. */
#define CW_SKIN (1.0 / 1024)
/* Metres a second squared, in a space that has a level. */
#define CW_LEVEL_GRAVITY 25.0

enum {
    CW_MASK_SOLID = CW_CONTENTS_SOLID,
    CW_MASK_PLAYER = CW_CONTENTS_SOLID | CW_CONTENTS_PLAYER_CLIP | CW_CONTENTS_BODY,
    CW_MASK_MONSTER = CW_CONTENTS_SOLID | CW_CONTENTS_MONSTER_CLIP | CW_CONTENTS_BODY,
    CW_MASK_SHOT = CW_CONTENTS_SOLID | CW_CONTENTS_BODY | CW_CONTENTS_CORPSE,
    CW_MASK_WATER = CW_CONTENTS_WATER | CW_CONTENTS_SLIME | CW_CONTENTS_LAVA,
    CW_MASK_ACTORS = CW_CONTENTS_BODY | CW_CONTENTS_CORPSE,
    CW_MASK_ALL = 0xff,
};

typedef struct cw_collision cw_collision;

typedef struct cw_sweep {
    cw_vec3 start, end;
    cw_bounds box; /* relative to those; zeroed for a point */
    uint32_t mask;
    /* A solid that it starts in stops it only if it goes deeper. Otherwise that is a hit at 0. */
    bool slips_out;
} cw_sweep;

typedef struct cw_trace {
    bool has_hit, is_sky;
    double fraction;
    cw_vec3 position; /* where the sweep's origin stops */
    cw_vec3 normal;   /* for a hit from inside, the shortest way out */
    double depth;     /* how long that way is, or 0 */
    uint32_t contents;
    uint32_t start_contents; /* of all that it started inside. Resting on a face is not inside. */
    uint32_t entity;         /* the caller's number for what was hit; 0 for the world */
} cw_trace;

/* One of a level's models, somewhere. A zeroed one is the world. */
typedef struct cw_placement {
    uint32_t model;
    uint32_t contents; /* unless 0, all its brushes count as this */
    cw_vec3 origin;
    bool is_turned;
    cw_axes axes; /* if it is */
} cw_placement;

/* The level must outlive it. */
cw_collision *cw_collision_create(const cw_level *level);
/* Accepts NULL. */
void cw_collision_destroy(cw_collision *collision);

cw_placement cw_place_model(uint32_t model, cw_vec3 origin, cw_direction direction);

/* A trace starts clear, and each thing in its way shortens it. */
static inline cw_trace cw_trace_clear(const cw_sweep *sweep) {
    return (cw_trace){.fraction = 1, .position = sweep->end};
}

/* Each returns whether this is now the nearest hit, for the caller to set `entity`. */
bool cw_trace_model(cw_trace *trace, const cw_sweep *sweep, const cw_collision *collision,
                    const cw_placement *placement);
bool cw_trace_box(cw_trace *trace, const cw_sweep *sweep, cw_bounds box, uint32_t contents);

/* Those of `mask` that a model has at a point. */
uint32_t cw_model_contents(const cw_collision *collision, const cw_placement *placement,
                           cw_vec3 point, uint32_t mask);

/* All that a sweep could hit meets this box. */
static inline cw_bounds cw_sweep_bounds(const cw_sweep *sweep) {
    cw_bounds whole = {cw_vec3_add(cw_vec3_least(sweep->start, sweep->end), sweep->box.mins),
                       cw_vec3_add(cw_vec3_most(sweep->start, sweep->end), sweep->box.maxs)};
    return cw_box_grown(whole, 2 * CW_SKIN);
}
