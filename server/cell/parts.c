/* The cell parts of base entities: made when the base asks, and reported when they end. */
#include "server/cell/internal.h"

/* Looking through a space is costly, so a share of them is looked at every few ticks. */
enum {
    SWEEP_INTERVAL = 10,
    SWEEP_ROUND = 16, /* sweeps that it takes to look at all */
};

/* 0 with an error. */
static uint32_t choose_space(cw_cell *cell, const cw_cell_state *state, cw_error *error) {
    const cw_cell_hooks *hooks = &cell->config.hooks;
    if (state->has_new_space) {
        return hooks->create_space(hooks->context, state->level, error);
    }
    if (!state->nearby) {
        return state->space && cw_cell_has_space(cell, state->space) ? state->space
                                                                     : CW_DEFAULT_SPACE;
    }
    const cw_entity *nearby = cw_cell_find(cell, state->nearby);
    if (!nearby) {
        cw_fail(error, "entity %u has no cell part to be near", state->nearby);
    }
    return nearby ? nearby->replica->space : 0;
}

static cw_motion choose_pose(const cw_cell *cell, const cw_cell_state *state, uint32_t space) {
    cw_motion pose = space == CW_DEFAULT_SPACE ? cell->start : (cw_motion){0};
    const cw_entity *nearby = state->nearby ? cw_cell_find(cell, state->nearby) : NULL;
    if (nearby) {
        pose = (cw_motion){.position = nearby->pose.position};
    }
    /* A place in a space that is gone means nothing in the default one. */
    bool is_lost = !state->has_new_space && !nearby && state->space && state->space != space;
    if (state->has_position && !is_lost) {
        pose.position = state->position;
    }
    if (state->has_direction && !is_lost) {
        pose.direction = state->direction;
    }
    return pose;
}

static bool create(cw_cell *cell, const cw_mail *mail, cw_cell_state *state, cw_error *error) {
    const cw_entity_type *type = &cell->config.schema->types[mail->type];
    if (cw_cell_find(cell, mail->id)) {
        return cw_fail(error, "an entity from a saved space has the id %u", mail->id);
    }
    uint32_t space = choose_space(cell, state, error);
    if (!space) {
        return false;
    }
    if (state->has_new_space) {
        cw_cell_watch_for_desertion(cell, space, mail->id);
        cw_herald_space(
            cell, (cw_space_change){.news = CW_SPACE_FOR_PART, .space = space, .maker = mail->id});
    }
    cw_motion pose = choose_pose(cell, state, space);
    cw_entity *entity =
        cw_entity_create_as(cell, mail->id, type, space, &pose, state->is_proxy, error);
    if (!entity) {
        return false;
    }
    cw_seat *seat = cw_seat_of_entity(cell, mail->id);
    if (seat) {
        cw_seat_embody(cell, seat, entity);
    }
    const cw_cell_hooks *hooks = &cell->config.hooks;
    cw_handle handle = cw_handle_of(entity);
    bool is_made = hooks->make_part(hooks->context, entity, state, error);
    if (!cw_cell_resolve(cell, handle)) {
        return cw_fail(error, "it was destroyed while it was being made");
    }
    if (!is_made) {
        cw_entity_discard(cell, entity);
        return false;
    }
    /* The base hears of it before anything that its script says. */
    entity->has_base = true;
    cw_tell_base(cell, (cw_mail){.kind = CW_MAIL_CELL_CREATED, .id = mail->id});
    hooks->start_part(hooks->context, entity);
    if (cw_cell_resolve(cell, handle) && entity->seat) {
        cw_run_hook(cell, entity, (cw_hook_call){.hook = CW_HOOK_GET_WITNESS});
    }
    return true;
}

void cw_parts_create(cw_cell *cell, const cw_mail *mail) {
    cw_cell_state state = cw_cell_state_read(mail->body, &cell->config.schema->types[mail->type]);
    cw_error error;
    if (!create(cell, mail, &state, &error)) {
        cw_tell_base(cell, (cw_mail){.kind = CW_MAIL_CELL_FAILED,
                                     .id = mail->id,
                                     .body = cw_bytes_of_text(error.message)});
    }
    cw_cell_state_free(&state);
}

void cw_parts_report_end(cw_cell *cell, const cw_entity *entity) {
    const cw_replica *replica = entity->replica;
    /* It only borrows the values. */
    cw_cell_state state = {.has_position = true,
                           .has_direction = true,
                           .position = entity->pose.position,
                           .direction = entity->pose.direction,
                           .space = replica->space};
    for (uint32_t i = 0; i < replica->type->property_count; i++) {
        if (replica->type->properties[i].flags & CW_ON_CELL) {
            cw_array_push(&state.values, (cw_indexed_value){i, replica->properties[i].value});
        }
    }
    cw_buffer body = {0};
    cw_cell_state_write(&body, replica->type, &state);
    cw_tell_base(
        cell,
        (cw_mail){.kind = CW_MAIL_CELL_GONE, .id = entity->id, .body = cw_buffer_bytes(&body)});
    cw_buffer_free(&body);
    cw_array_free(&state.values);
}

void cw_cell_watch_for_desertion(cw_cell *cell, uint32_t space, uint32_t maker) {
    if (cw_id_map_get(&cell->ties.is_made_space, space) == CW_NOT_FOUND) {
        cw_id_map_set(&cell->ties.is_made_space, space, 0);
        cw_array_push(&cell->ties.made_spaces, (cw_made_space){space, maker});
    }
}

static bool is_deserted(cw_cell *cell, cw_made_space made) {
    const cw_space_herald *herald = &cell->space_herald;
    if (herald->holds_whole && !herald->holds_whole(herald->context, made.space)) {
        return false;
    }
    const cw_entity *maker = cw_cell_find(cell, made.maker);
    if (maker && maker->replica->space == made.space) {
        return false;
    }
    cw_u32_array slots = {0};
    cw_cell_query(cell, made.space, (cw_vec3){0}, 2 * CW_MAX_COORDINATE, &slots);
    bool is_needed = false;
    for (uint32_t i = 0; i < slots.count && !is_needed; i++) {
        is_needed = cw_cell_entity_in(cell, slots.items[i])->has_base ||
                    cw_cell_entity_in(cell, slots.items[i])->is_player;
    }
    cw_array_free(&slots);
    return !is_needed;
}

void cw_parts_sweep_spaces(cw_cell *cell) {
    cw_ties *ties = &cell->ties;
    uint32_t turns = cell->tick % SWEEP_INTERVAL ? 0 : 1 + ties->made_spaces.count / SWEEP_ROUND;
    for (; turns && ties->made_spaces.count; turns--) {
        uint32_t at = ties->next_swept++ % ties->made_spaces.count;
        cw_made_space made = ties->made_spaces.items[at];
        bool exists = cw_cell_has_space(cell, made.space);
        if (!exists || is_deserted(cell, made)) {
            cw_made_space last = cw_array_pop(&ties->made_spaces);
            ties->made_spaces.items[at] = last;
            cw_id_map_remove(&ties->is_made_space, made.space);
            if (exists) {
                cell->config.hooks.destroy_space(cell->config.hooks.context, made.space);
            }
        }
    }
}
