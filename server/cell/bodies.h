/* Entities' bodies and spaces' levels: where the cell meets server/physics. */
#pragma once

#include "server/cell/entity.h"
#include "server/physics/body.h"

/* The physics of a space that exists, or that an entity is in. Made when it is first needed. */
cw_scene *cw_cell_scene(cw_cell *cell, uint32_t space);
void cw_cell_set_gravity(cw_cell *cell, uint32_t space, double gravity);
/* The entity behind a trace's `entity`, or NULL for the world. */
cw_entity *cw_cell_entity_hit(const cw_cell *cell, uint32_t number);
/* What stands for the level of this entity's space in a touch, or NULL. */
cw_entity *cw_entity_world(const cw_cell *cell, const cw_entity *entity);
/* Appends the slots of the linked entities whose boxes meet this one. One without a body is a
 * point.
 */
void cw_cell_query_box(cw_cell *cell, uint32_t space, cw_bounds box, cw_u32_array *slots);
/* The same, without the missiles that are not solid. */
void cw_cell_query_blast(cw_cell *cell, uint32_t space, cw_bounds box, cw_u32_array *slots);

/* NULL if it has never used physics. */
cw_body *cw_entity_body(const cw_entity *entity);
/* Makes one if need be. */
cw_body *cw_entity_need_body(cw_cell *cell, cw_entity *entity);
void cw_entity_set_traits(cw_cell *cell, cw_entity *entity, const cw_body_traits *traits);
/* Ends its goal. */
void cw_entity_set_wish(cw_cell *cell, cw_entity *entity, cw_vec3 velocity);
/* On its next step, if it is then on the ground or in water. */
void cw_entity_jump(cw_cell *cell, cw_entity *entity, double speed);
/* For a pusher. Ends its goal. */
void cw_entity_push_to(cw_cell *cell, cw_entity *entity, cw_vec3 target, double speed);

/* Whether physics moves it, and as a walker. */
bool cw_entity_is_walker(const cw_entity *entity);
/* While a walker is driven by inputs, the tick does not step it, though pushers still move it. */
void cw_entity_set_input_driven(cw_cell *cell, cw_entity *entity, bool is_input_driven);
/* Steps a walker by one input, now. Its touches and triggers follow with the rest of this tick's.
 */
void cw_entity_walk(cw_cell *cell, cw_entity *entity, const cw_walk_input *input, double seconds);
