/* A touch is found on the cell of whatever moved. If it touched a ghost, the real one is told. */
#include "server/cluster/frontier_state.h"
#include "server/physics/physics.h"

static void tape_contact(cw_tape tape, cw_contact *contact) {
    cw_tape_vec3(tape, &contact->point, INFINITY);
    cw_tape_vec3(tape, &contact->normal, INFINITY);
    cw_tape_vec3(tape, &contact->velocity, INFINITY);
}

void cw_touches_forward(void *context, cw_entity *ghost, cw_entity *other,
                        const cw_contact *contact) {
    cw_frontier *frontier = context;
    uint32_t owner = cw_frontier_owner_of(frontier, ghost);
    if (!other->is_ghost && cw_neighbour_of(frontier, owner)) {
        /* It may have been spawned, or have come from afar, on this very tick. */
        cw_reader_of_cell(frontier, other, owner);
        cw_share_out(frontier, other);
    }
    cw_buffer letter = {0};
    cw_write_varint(&letter, other->id);
    if (contact) {
        cw_contact copy = *contact;
        tape_contact((cw_tape){.out = &letter}, &copy);
    }
    cw_frontier_send(frontier, ghost->id, CW_RETINUE_BODY, cw_buffer_bytes(&letter));
    cw_buffer_free(&letter);
}

void cw_touches_take(void *context, cw_entity *real, uint32_t origin, cw_bytes body) {
    (void)origin;
    cw_frontier *frontier = context;
    cw_reader reader = cw_reader_of(body);
    uint32_t id = cw_read_id(&reader);
    bool has_contact = reader.left > 0;
    cw_contact contact = {.kind = CW_CONTACT_HIT, .id = id, .other_id = real->id};
    if (has_contact) {
        tape_contact((cw_tape){.in = &reader}, &contact);
    }
    cw_entity *other = id && !reader.failed ? cw_cell_find(frontier->cell, id) : NULL;
    if (other) {
        cw_entity_touch(frontier->cell, real, other, has_contact ? &contact : NULL);
    }
}
