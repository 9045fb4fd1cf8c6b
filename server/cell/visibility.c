/* Gives witnesses their reasons to see entities, and tells scripts what came of it. */
#include "server/cell/internal.h"

#include "server/witness/relocation.h"

#define USUAL_APPEAL_RADIUS 1000.0

static void add_afar_body(cw_cell *cell, cw_entity *entity) {
    cw_extras *extras = cw_extras_of(entity);
    if (!extras->is_afar_body) {
        extras->is_afar_body = true;
        cw_interest_add(cell->afar, entity->slot, entity->replica->space, entity->pose.position.x,
                        entity->pose.position.z, entity->is_player);
    }
}

static void start_afar(cw_cell *cell) {
    bool is_vectorised = cell->settings->interest.vectorised;
    cell->afar = cw_interest_create(USUAL_APPEAL_RADIUS,
                                    is_vectorised ? CW_INTEREST_FASTEST : CW_INTEREST_PORTABLE);
    for (uint32_t i = 0; i < cell->seats.count; i++) {
        if (cell->seats.items[i]->player) {
            add_afar_body(cell, cell->seats.items[i]->player);
        }
    }
}

double cw_entity_appeal_radius(const cw_entity *entity) {
    return entity->extras ? entity->extras->appeal_radius : 0;
}

void cw_entity_set_appeal_radius(cw_cell *cell, cw_entity *entity, double radius) {
    if (radius == cw_entity_appeal_radius(entity)) {
        return;
    }
    if (!cell->afar) {
        start_afar(cell);
    }
    add_afar_body(cell, entity);
    entity->extras->appeal_radius = radius;
    if (radius > 0) {
        cw_interest_watch(cell->afar, entity->slot, radius, cell->settings->interest.margin);
    } else {
        cw_interest_unwatch(cell->afar, entity->slot);
        cw_replica_clear_reason(entity->replica, CW_SEEN_FROM_AFAR);
    }
}

static void review_landmark(const cw_entity *player, cw_entity *landmark) {
    cw_witness_set_reason(player->seat->witness, landmark->replica, CW_SEEN_ALWAYS,
                          player->replica->space == landmark->replica->space);
}

static void show_landmark(cw_cell *cell, cw_entity *landmark) {
    for (uint32_t i = 0; i < cell->seats.count; i++) {
        if (cell->seats.items[i]->player) {
            review_landmark(cell->seats.items[i]->player, landmark);
        }
    }
}

static void show_landmarks_to(cw_cell *cell, const cw_entity *player) {
    for (uint32_t i = 0; i < cell->landmarks.count; i++) {
        review_landmark(player, cell->landmarks.items[i]);
    }
}

bool cw_entity_is_always_relevant(const cw_entity *entity) {
    return entity->extras && entity->extras->landmark_place != CW_NOWHERE;
}

static void remove_landmark(cw_cell *cell, cw_entity *entity) {
    cw_entity *last = cw_array_pop(&cell->landmarks);
    cell->landmarks.items[entity->extras->landmark_place] = last;
    last->extras->landmark_place = entity->extras->landmark_place;
    entity->extras->landmark_place = CW_NOWHERE;
}

void cw_entity_set_always_relevant(cw_cell *cell, cw_entity *entity, bool is_relevant) {
    if (is_relevant == cw_entity_is_always_relevant(entity)) {
        return;
    }
    if (is_relevant) {
        cw_extras_of(entity)->landmark_place = cell->landmarks.count;
        cw_array_push(&cell->landmarks, entity);
        show_landmark(cell, entity);
    } else {
        remove_landmark(cell, entity);
        cw_replica_clear_reason(entity->replica, CW_SEEN_ALWAYS);
    }
}

void cw_player_set_aoi(cw_cell *cell, cw_entity *player, double radius, double margin) {
    player->seat->radius = radius;
    player->seat->margin = margin;
    cw_interest_watch(cell->interest, player->slot, radius, margin);
    cw_tell_whereabouts(cell, player);
}

void cw_visibility_seat(cw_cell *cell, cw_entity *player) {
    cw_player_set_aoi(cell, player, cell->settings->interest.radius,
                      cell->settings->interest.margin);
    if (cell->afar) {
        add_afar_body(cell, player);
    }
    show_landmarks_to(cell, player);
}

void cw_visibility_resume(cw_cell *cell, cw_entity *player) {
    cw_player_set_aoi(cell, player, player->seat->radius, player->seat->margin);
    if (cell->afar) {
        add_afar_body(cell, player);
    }
    player->seat->has_arrived = cell->has_arrivals = true;
}

void cw_visibility_unseat(cw_cell *cell, cw_entity *player) {
    cw_interest_unwatch(cell->interest, player->slot);
    /* As a new body, it is found again by all that it is near, if it gets another client. */
    if (player->extras && player->extras->is_afar_body) {
        cw_interest_remove(cell->afar, player->slot);
        player->extras->is_afar_body = false;
        if (player->extras->appeal_radius > 0) {
            add_afar_body(cell, player);
            cw_replica_clear_reason(player->replica, CW_SEEN_FROM_AFAR);
            cw_interest_watch(cell->afar, player->slot, player->extras->appeal_radius,
                              cell->settings->interest.margin);
        }
    }
}

void cw_visibility_change_space(cw_cell *cell, cw_entity *entity, uint32_t space) {
    cw_vec3 position = entity->pose.position;
    cw_interest_move_to_space(cell->interest, entity->slot, space, position.x, position.z);
    if (entity->extras && entity->extras->is_afar_body) {
        cw_interest_move_to_space(cell->afar, entity->slot, space, position.x, position.z);
    }
    if (entity->extras && entity->has_body) {
        cw_body_set_scene(entity->extras->body, cw_cell_scene(cell, space));
    }
    cw_replica_set_space(entity->replica, space);
    if (cw_entity_is_always_relevant(entity)) {
        show_landmark(cell, entity);
    }
    if (entity->seat) {
        show_landmarks_to(cell, entity);
        cw_tell_whereabouts(cell, entity);
    }
}

void cw_visibility_remove(cw_cell *cell, cw_entity *entity) {
    if (cw_entity_is_always_relevant(entity)) {
        remove_landmark(cell, entity);
    }
    if (entity->extras->is_afar_body) {
        cw_interest_remove(cell->afar, entity->slot);
    }
}

static void review_witnesses(cw_cell *cell, cw_entity *entity) {
    entity->is_witnessed = entity->is_seen_here || entity->is_seen_afar;
    cw_activity_refresh(cell, entity);
    if (entity->is_ghost && cell->border.on_ghost_witnessed) {
        cell->border.on_ghost_witnessed(cell->border.context, entity);
    } else if (cw_handles(cell, entity, CW_HOOK_WITNESSED)) {
        cw_array_push(&cell->witnessed, cw_handle_of(entity));
    }
}

void cw_visibility_on_witnessed(void *context, cw_replica *replica, bool is_witnessed) {
    cw_entity *entity = replica->owner;
    entity->is_seen_here = is_witnessed;
    review_witnesses(context, entity);
}

void cw_entity_set_witnessed_afar(cw_cell *cell, cw_entity *real, bool is_witnessed) {
    real->is_seen_afar = is_witnessed;
    review_witnesses(cell, real);
}

/* Returns how many of the sightings concern a client. With `is_swapped`, the body is its player. */
static uint32_t list_encounters(const cw_cell *cell, const cw_sighting *sightings, uint32_t count,
                                bool is_swapped, cw_encounter *encounters) {
    const cw_seat *seats[CW_MOST_ENCOUNTERS];
    uint32_t listed = 0;
    for (uint32_t i = 0; i < count; i++) {
        const cw_entity *watcher = cw_cell_entity_in(cell, sightings[i].watcher);
        const cw_entity *body = cw_cell_entity_in(cell, sightings[i].body);
        seats[i] = is_swapped ? body->seat : watcher->seat;
        encounters[i].replica = (is_swapped ? watcher : body)->replica;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (seats[i]) {
            encounters[listed++] = (cw_encounter){seats[i]->witness, encounters[i].replica};
        }
    }
    return listed;
}

/* In batches, since each sighting is a long chain of reads from all over memory. */
static void pass_on(cw_cell *cell, const cw_sighting *sightings, uint32_t count, cw_reason reason,
                    bool holds) {
    for (uint32_t first = 0; first < count; first += CW_MOST_ENCOUNTERS) {
        cw_encounter batch[CW_MOST_ENCOUNTERS];
        uint32_t size = count - first < CW_MOST_ENCOUNTERS ? count - first : CW_MOST_ENCOUNTERS;
        size = list_encounters(cell, sightings + first, size, reason == CW_SEEN_FROM_AFAR, batch);
        cw_expect_encounters(batch, size, holds);
        for (uint32_t i = 0; i < size; i++) {
            cw_witness_set_reason(batch[i].witness, batch[i].replica, reason, holds);
        }
    }
}

/* An arriving client's reasons were another cell's, so each must be found again here. */
static void question_arrivals(cw_cell *cell) {
    for (uint32_t i = 0; i < cell->seats.count; i++) {
        const cw_seat *seat = cell->seats.items[i];
        if (!seat->has_arrived || !seat->player) {
            continue;
        }
        cell->nearby.count = 0;
        cw_witness_suspend(seat->witness, CW_SEEN_IN_RANGE | CW_SEEN_FROM_AFAR | CW_SEEN_ALWAYS,
                           &cell->nearby);
        for (uint32_t k = 0; k < cell->nearby.count; k++) {
            const cw_entity *seen = cw_cell_find(cell, cell->nearby.items[k]);
            if (seen) {
                cw_interest_inherit(cell->interest, seat->player->slot, seen->slot);
            }
        }
    }
}

static void settle_arrivals(cw_cell *cell) {
    for (uint32_t i = 0; i < cell->seats.count; i++) {
        cw_seat *seat = cell->seats.items[i];
        if (seat->has_arrived && seat->player) {
            show_landmarks_to(cell, seat->player);
            cw_witness_review(seat->witness);
        }
        seat->has_arrived = false;
    }
    cell->has_arrivals = false;
}

void cw_update_interest(cw_cell *cell) {
    static const cw_interest_changes nothing;
    if (cell->has_arrivals) {
        question_arrivals(cell);
    }
    const cw_interest_changes *near = cw_interest_update(cell->interest);
    const cw_interest_changes *afar = cell->afar ? cw_interest_update(cell->afar) : &nothing;
    /* Gains first, so that an entity that trades one reason for another does not blink. */
    pass_on(cell, near->entered.items, near->entered.count, CW_SEEN_IN_RANGE, true);
    pass_on(cell, afar->entered.items, afar->entered.count, CW_SEEN_FROM_AFAR, true);
    pass_on(cell, near->left.items, near->left.count, CW_SEEN_IN_RANGE, false);
    pass_on(cell, afar->left.items, afar->left.count, CW_SEEN_FROM_AFAR, false);
    if (cell->has_arrivals) {
        settle_arrivals(cell);
    }
    cw_activity_follow(cell, near);
}

static void *script_of(const cw_replica *replica) {
    return replica->pose ? ((const cw_entity *)replica->owner)->script : replica->owner;
}

static void announce_to(cw_cell *cell, cw_handle handle) {
    cw_entity *player = cw_cell_resolve(cell, handle);
    uint32_t count = player ? cw_witness_sighting_count(player->seat->witness) : 0;
    for (; count && cw_cell_resolve(cell, handle); count--) {
        cw_sighting_event event;
        if (cw_witness_next_sighting(player->seat->witness, &event)) {
            cw_hook hook = event.has_entered ? CW_HOOK_ENTERED_AOI : CW_HOOK_LEFT_AOI;
            cw_run_hook(cell, player,
                        (cw_hook_call){.hook = hook, .other = script_of(event.replica)});
        }
    }
}

static void announce_witnessed(cw_cell *cell) {
    uint32_t count = cell->witnessed.count;
    for (uint32_t i = 0; i < count; i++) {
        cw_entity *entity = cw_cell_resolve(cell, cell->witnessed.items[i]);
        if (entity && entity->is_witnessed != entity->was_witnessed) {
            entity->was_witnessed = entity->is_witnessed;
            cw_run_hook(
                cell, entity,
                (cw_hook_call){.hook = CW_HOOK_WITNESSED, .is_witnessed = entity->is_witnessed});
        }
    }
    if (count) {
        cell->witnessed.count -= count;
        memmove(cell->witnessed.items, cell->witnessed.items + count,
                cell->witnessed.count * sizeof *cell->witnessed.items);
    }
}

/* What these hooks cause is announced on the next tick, so that none can keep this one going. */
void cw_announce_sightings(cw_cell *cell) {
    announce_witnessed(cell);
    if (!cw_replicator_has_had_sightings(cell->replicator)) {
        return;
    }
    cell->handles.count = 0;
    for (uint32_t i = 0; i < cell->seats.count; i++) {
        const cw_seat *seat = cell->seats.items[i];
        if (seat->player && cw_witness_sighting_count(seat->witness)) {
            cw_array_push(&cell->handles, cw_handle_of(seat->player));
        }
    }
    for (uint32_t i = 0; i < cell->handles.count; i++) {
        announce_to(cell, cell->handles.items[i]);
    }
}
