/* An entity as bytes, and back: all that the cell knows of it but its script and its seat. Saves
 * are made of these, and so is moving an entity to another cell. Call these between two ticks. None
 * runs a hook unless it says so. */
#pragma once

#include "server/cell/entity.h"
#include "server/physics/state.h"

typedef struct cw_packed_timer {
    uint32_t id;  /* 0 for a think */
    uint32_t age; /* of two that are due together, the older rings first */
    double due, repeat;
    cw_value user_data;
} cw_packed_timer;

typedef struct cw_packed_trap {
    uint32_t id, place;
    double range, height;
    cw_value user_data;
    cw_u32_array inside; /* entities' ids */
} cw_packed_trap;

/* Times are absolute, and other entities are ids. */
typedef struct cw_packed_entity {
    const cw_entity_type *type;
    uint32_t id;
    cw_motion pose;
    cw_vec3 acceleration;
    cw_direction angular_velocity;
    cw_goal goal;
    uint32_t quarry_id; /* if its goal follows one */
    cw_vec3 quarry_offset;
    float top_speed, top_speed_y;
    double appeal_radius;
    uint32_t layers;
    bool is_always_active, is_always_relevant, was_witnessed, owes_think, has_body;
    bool is_player, has_base;

    uint32_t vehicle_id; /* or 0 */
    cw_motion ride;
    cw_body_state body;
    CW_ARRAY(cw_packed_timer) timers;
    CW_ARRAY(cw_packed_trap) traps;
    uint32_t last_controller; /* its cell's */
    uint32_t chunk_place, mover_place, ticker_place, rider_place;

    bool has_stamps; /* false if it was packed under other definitions */
    uint32_t version, last_call;
    cw_stored_value *properties; /* by property index */

    cw_entity *entity; /* once it is unpacked */
    bool was_here;     /* as a ghost, which clients may be watching */
} cw_packed_entity;

void cw_entity_pack(const cw_cell *cell, const cw_entity *entity, cw_buffer *out);

/* The same without its type and its properties, which a ghost already has. Free the result. */
void cw_entity_pack_state(const cw_cell *cell, const cw_entity *entity, cw_buffer *out);
bool cw_packed_state_read(const cw_entity_type *type, cw_reader *reader, cw_packed_entity *packed);

/* How to read what was packed under other definitions: see legend.h. */
typedef struct cw_legend cw_legend;

/* Checks everything, and is safe on any bytes. With no legend, the definitions must be those that
 * it was packed under. Free the result either way. */
bool cw_packed_entity_read(const cw_schema *schema, const cw_legend *legend, cw_reader *reader,
                           cw_packed_entity *packed, cw_error *error);
void cw_packed_entity_free(cw_packed_entity *packed);

typedef struct cw_unpacking {
    uint32_t space;
    double shift; /* seconds that are added to every time */
    /* From packed ids to those that the entities have here. With NULL, all keep theirs. */
    const cw_id_map *ids;
    bool keeps_other_ids; /* an id that the map lacks still means what it did, and not nobody */
} cw_unpacking;

/* The first pass: makes the entity, which has no script. Takes the pack's values. NULL if there is
 * no room, its id is in use, or the space's level lacks its model. */
cw_entity *cw_entity_unpack(cw_cell *cell, cw_packed_entity *packed, const cw_unpacking *terms,
                            cw_error *error);
/* The second, which must follow before any script runs: ties those that were unpacked to each other
 * and to what was here, and starts their timers and traps. Each trap's `inside` is left with the
 * packed ids of those who are not here. */
void cw_entities_join(cw_cell *cell, cw_packed_entity *packs, uint32_t count,
                      const cw_unpacking *terms);
/* Takes an entity away without ending it: it hears of nothing, and nor does any trap. */
void cw_entity_withdraw(cw_cell *cell, cw_entity *entity);
