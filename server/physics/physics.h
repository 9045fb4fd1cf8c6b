/* Bodies that collide, fall, walk and push. This knows no entities and runs no hooks: a step leaves
 * a list of the bodies that moved and a list of events, for the cell to act on. */
#pragma once

#include "common/core/array.h"
#include "common/physics/walk.h"
#include "server/physics/broad.h"

typedef struct cw_physics cw_physics;
typedef CW_ARRAY(cw_body *) cw_body_array;

/* Missiles are in none: nothing runs into one, so however many there are, no search meets them. */
typedef enum cw_layer {
    CW_LAYER_SOLID,
    CW_LAYER_TRIGGER,
    CW_LAYER_LOOSE, /* blocks nothing, but can be pushed */
    CW_LAYER_COUNT,
} cw_layer;

/* The physics of one space. Read any field, and write only `world_entity`. */
typedef struct cw_scene {
    cw_physics *physics;
    uint32_t space;
    const cw_level *level; /* these three are NULL without a level */
    const cw_collision *collision;
    char *level_name;
    double gravity;
    uint32_t world_entity; /* the id of what stands for the level in a touch, or 0 */

    cw_broad grids[CW_LAYER_COUNT];
    cw_body_array bodies;
    cw_body_array large;       /* those that reach far from their origins */
    double small_reach;        /* how far from its origin any other has ever reached, on X or Z */
    struct cw_stride *strides; /* by tick, for history; or NULL */
    bool is_closed;
} cw_scene;

typedef enum cw_contact_kind {
    CW_CONTACT_HIT,     /* the body ran into the other, or into the world */
    CW_CONTACT_TRIGGER, /* the body is in the other */
    CW_CONTACT_BLOCKED, /* the body cannot push the other */
    CW_CONTACT_REACHED,
} cw_contact_kind;

typedef struct cw_contact {
    cw_contact_kind kind;
    uint32_t id, other_id; /* 0 for the world */
    uint8_t jumps;         /* the body's, at the time */
    bool is_sky;
    cw_vec3 point, normal; /* the normal points at the body */
    cw_vec3 velocity;      /* a missile's, which it keeps until the hit is settled */
} cw_contact;

typedef CW_ARRAY(cw_contact) cw_contact_array;

cw_physics *cw_physics_create(void);
/* Its bodies must be gone. */
void cw_physics_destroy(cw_physics *physics);

/* Moves pushers, then all else but missiles, then missiles, and then looks in triggers. Returns the
 * bodies whose poses may have changed, which is valid until a body is destroyed. */
const cw_body_array *cw_physics_step(cw_physics *physics, double seconds);
/* In order. They pile up until the caller empties the array. */
cw_contact_array *cw_physics_contacts(cw_physics *physics);

/* NULL if the space has never needed one. */
cw_scene *cw_physics_find_scene(const cw_physics *physics, uint32_t space);
cw_scene *cw_physics_scene(cw_physics *physics, uint32_t space);
/* It is freed with its last body. */
void cw_scene_close(cw_scene *scene);
/* Resets gravity. The level, which may be NULL, must outlive the physics; the name is copied. */
void cw_scene_set_level(cw_scene *scene, const cw_level *level, const char *name);
void cw_scene_set_gravity(cw_scene *scene, double gravity);

/* Whom a trace passes through: an entity, its owner, and all that it owns. Zeroed for nobody. */
typedef struct cw_ignored {
    uint32_t id, owner_id;
    const cw_body *team; /* and this leader's team */
} cw_ignored;

/* The trace's `entity` is the `number` of a body. */
cw_trace cw_scene_trace(const cw_scene *scene, const cw_sweep *sweep, cw_ignored ignored);
uint32_t cw_scene_contents(const cw_scene *scene, cw_vec3 point, uint32_t mask);
/* NULL for 0. */
cw_body *cw_physics_body(const cw_physics *physics, uint32_t number);
