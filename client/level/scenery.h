/* A level's client-only entities, indexed by where they stand. It never changes once built. */
#pragma once

#include "common/schema/placement/placement.h"

typedef struct cw_prop {
    double x, z;
    int32_t strip; /* of the level, along X */
    const cw_level_entity *placed;
    const cw_entity_type *type; /* as clients see it */
} cw_prop;

/* A zeroed one is empty. */
typedef struct cw_scenery {
    CW_ARRAY(cw_prop) props; /* by strip, and then by X */
    uint32_t problem_count;  /* keys that do not convert, and entities that no client can hold */
    char *first_problem;
} cw_scenery;

cw_scenery cw_scenery_of(const cw_level *level, const cw_schema *schema, cw_placement_rules rules);
void cw_scenery_free(cw_scenery *scenery);
/* Appends the indices of the props within `radius` on the XZ plane. It looks at few others. */
void cw_scenery_query(const cw_scenery *scenery, cw_vec3 centre, double radius,
                      cw_u32_array *found);

static inline bool cw_prop_is_within(const cw_prop *prop, cw_vec3 centre, double radius) {
    double dx = prop->x - centre.x;
    double dz = prop->z - centre.z;
    return dx * dx + dz * dz <= radius * radius;
}
