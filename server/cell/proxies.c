/* The clients of proxies. The base decides whose they are, and the cell carries their streams. */
#include "server/cell/internal.h"

#include "common/schema/codec.h"

/* ---- Logins that the base has yet to answer ---- */

static void post_login(const cw_cell *cell, const cw_arrival *arrival) {
    cw_tell_base(cell, (cw_mail){.kind = CW_MAIL_LOGIN,
                                 .session = arrival->session,
                                 .body = cw_buffer_bytes(&arrival->login)});
}

void cw_cell_repeat_logins(const cw_cell *cell) {
    for (uint32_t i = 0; i < cell->ties.arrivals.count; i++) {
        post_login(cell, &cell->ties.arrivals.items[i]);
    }
}

void cw_proxies_ask_base(cw_cell *cell, const char *name, cw_bytes data,
                         cw_client_identity client) {
    cw_arrival arrival = {.session = client.session,
                          .name = cw_copy_string(name),
                          .wire_types = cw_alloc(client.type_count, sizeof(uint32_t)),
                          .is_modern = client.is_modern};
    cw_write_sized(&arrival.login, cw_bytes_of_text(name));
    cw_write_bytes(&arrival.login, data.data, data.size);
    memcpy(arrival.wire_types, client.wire_types, client.type_count * sizeof(uint32_t));
    cw_id_map_set(&cell->ties.arrival_of_session, client.session, cell->ties.arrivals.count);
    cw_array_push(&cell->ties.arrivals, arrival);
    post_login(cell, &arrival);
}

/* Its session is 0 if there is none. The caller frees it. */
static cw_arrival take_arrival(cw_ties *ties, uint32_t session) {
    uint32_t place = cw_id_map_get(&ties->arrival_of_session, session);
    if (place == CW_NOT_FOUND) {
        return (cw_arrival){0};
    }
    cw_arrival arrival = ties->arrivals.items[place];
    cw_arrival last = cw_array_pop(&ties->arrivals);
    ties->arrivals.items[place] = last;
    cw_id_map_set(&ties->arrival_of_session, last.session, place);
    cw_id_map_remove(&ties->arrival_of_session, session);
    return arrival;
}

static void free_arrival(cw_arrival arrival) {
    free(arrival.name);
    free(arrival.wire_types);
    cw_buffer_free(&arrival.login);
}

void cw_proxies_lose_arrival(cw_cell *cell, uint32_t session) {
    cw_arrival arrival = take_arrival(&cell->ties, session);
    if (arrival.session) {
        cw_tell_base(cell, (cw_mail){.kind = CW_MAIL_LOGOUT, .session = session});
    }
    free_arrival(arrival);
}

void cw_proxies_disconnect(cw_cell *cell, const cw_mail *mail) {
    char *reason = cw_copy_bytes(mail->body.data, mail->body.size);
    cw_arrival arrival = take_arrival(&cell->ties, mail->session);
    cw_seat *seat = cw_cell_seat_of(cell, mail->session);
    if (arrival.session) {
        cw_refuse_login(cell, arrival.session, arrival.name, reason);
    } else if (seat) {
        cw_seat_close(cell, seat, reason);
    }
    free_arrival(arrival);
    free(reason);
}

void cw_ties_free(cw_ties *ties) {
    while (ties->arrivals.count) {
        free_arrival(cw_array_pop(&ties->arrivals));
    }
    cw_array_free(&ties->arrivals);
    cw_array_free(&ties->made_spaces);
    cw_id_map_free(&ties->is_made_space);
    cw_id_map_free(&ties->arrival_of_session);
    cw_id_map_free(&ties->session_of_proxy);
}

/* ---- Shells ---- */

static cw_replica *create_shell(cw_cell *cell, cw_seat *seat, const cw_entity_type *type,
                                uint32_t id) {
    return cw_replica_create(cell->replicator, type, id, 0, &seat->shell_pose);
}

static void end_shell(cw_replica *shell) {
    cw_replica_destroy(shell);
    cw_replica_release(shell);
}

/* `flags` chooses the properties. */
static void copy_visible_values(cw_replica *to, const cw_replica *from, unsigned flags) {
    for (uint32_t i = 0; i < from->type->property_count; i++) {
        unsigned own = from->type->properties[i].flags;
        if (own & flags && own & CW_TO_OWN_CLIENT) {
            cw_value value = cw_value_copy(&from->properties[i].value);
            cw_replica_set(to, i, &value, NULL);
            cw_value_free(&value);
        }
    }
}

static void sit(cw_cell *cell, cw_seat *seat, cw_entity *entity) {
    seat->player = entity;
    entity->seat = seat;
    cw_visibility_unseat(cell, entity); /* whatever was near it while it had no client is news */
    cw_visibility_seat(cell, entity);
}

static void stand_up(cw_cell *cell, cw_seat *seat) {
    cw_requests_forget_player(cell, seat);
    /* With no client to move it, the tick does. */
    if (seat->player->has_body) {
        cw_entity_set_input_driven(cell, seat->player, false);
    }
    cw_visibility_unseat(cell, seat->player);
    seat->player->replica->is_client_driven = false;
    seat->player->seat = NULL;
    seat->player = NULL;
}

static void tell_of_no_level(const cw_seat *seat) {
    cw_witness_set_whereabouts(seat->witness,
                               &(cw_whereabouts){.radius = seat->radius, .margin = seat->margin});
}

void cw_seat_embody(cw_cell *cell, cw_seat *seat, cw_entity *entity) {
    cw_replica *shell = seat->shell;
    seat->shell = NULL;
    entity->pose.jumps = (seat->shell_pose.jumps + 1) & 3;
    copy_visible_values(entity->replica, shell, CW_ON_BASE);
    cw_witness_succeed(seat->witness, entity->replica, cw_announces_sightings(cell, entity));
    end_shell(shell);
    sit(cell, seat, entity);
}

void cw_seat_disembody(cw_cell *cell, cw_seat *seat) {
    const cw_entity *entity = seat->player;
    seat->shell_pose = (cw_motion){.position = entity->pose.position,
                                   .direction = entity->pose.direction,
                                   .jumps = entity->pose.jumps};
    seat->shell = create_shell(cell, seat, entity->replica->type, entity->id);
    copy_visible_values(seat->shell, entity->replica, CW_ON_BASE | CW_ON_CELL);
    stand_up(cell, seat);
    cw_witness_succeed(seat->witness, seat->shell, false);
    tell_of_no_level(seat);
    cw_herald_seat(cell, seat, CW_SEAT_CHANGED);
}

/* ---- Whose a client is ---- */

/* The map holds each session less one, since the highest would read as CW_NOT_FOUND. */
cw_seat *cw_seat_of_entity(const cw_cell *cell, uint32_t id) {
    uint32_t session = cw_id_map_get(&cell->ties.session_of_proxy, id) + 1;
    if (session) {
        return cw_cell_seat_of(cell, session);
    }
    const cw_entity *entity = cw_cell_find(cell, id);
    return entity ? entity->seat : NULL;
}

void cw_proxies_release(cw_cell *cell, cw_seat *seat) {
    cw_id_map_remove(&cell->ties.session_of_proxy, seat->proxy);
    if (seat->player) {
        stand_up(cell, seat);
    }
    if (seat->shell) {
        end_shell(seat->shell);
        seat->shell = NULL;
    }
}

static void set_base_values(const cw_cell *cell, cw_replica *replica, cw_bytes values) {
    for (cw_reader reader = cw_reader_of(values); reader.left && replica->type->property_count;) {
        uint32_t index = cw_read_bounded(&reader, replica->type->property_count - 1);
        cw_set_base_value(cell, replica, index, &reader);
    }
}

/* `client` is NULL unless the seat is new, and has no witness yet. */
static void give_player(cw_cell *cell, cw_seat *seat, const cw_mail *mail,
                        const cw_client_identity *client) {
    cw_entity *entity = cw_cell_find(cell, mail->id);
    if (!entity) {
        seat->shell_pose = (cw_motion){0};
        seat->shell = create_shell(cell, seat, &cell->config.schema->types[mail->type], mail->id);
    }
    cw_replica *replica = entity ? entity->replica : seat->shell;
    bool announces = entity && cw_announces_sightings(cell, entity);
    if (client) {
        seat->witness = cw_witness_create(replica, *client, announces);
        cw_log_write(cell->config.log, CW_LOG_INFO, "%s joined as %s %u", seat->name,
                     replica->type->name, replica->id);
    } else {
        cw_witness_change_player(seat->witness, replica, announces);
    }
    if (entity) {
        sit(cell, seat, entity);
    } else {
        tell_of_no_level(seat);
    }
}

static void run_on(cw_cell *cell, uint32_t id, cw_hook hook) {
    cw_entity *entity = id ? cw_cell_find(cell, id) : NULL;
    if (entity) {
        cw_run_hook(cell, entity, (cw_hook_call){.hook = hook});
    }
}

void cw_proxies_attach(cw_cell *cell, const cw_mail *mail) {
    cw_arrival arrival = take_arrival(&cell->ties, mail->session);
    cw_client_identity client = {mail->session, arrival.wire_types, cell->config.schema->type_count,
                                 arrival.is_modern};
    cw_seat *seat = cw_cell_seat_of(cell, mail->session);
    cw_seat *holder = cw_seat_of_entity(cell, mail->id);
    if (!seat && !arrival.session) {
        return; /* it has logged out, as the base is about to hear */
    }
    if (seat && seat == holder) {
        set_base_values(cell, cw_seat_replica(seat), mail->body);
        return;
    }
    bool takes_over = !seat && holder && !strcmp(holder->name, arrival.name);
    if (holder && !takes_over) {
        cw_seat_close(cell, holder, "another client was given this player");
        cw_seat_dismiss(cell, holder);
    }
    uint32_t former = seat ? seat->proxy : 0;
    if (takes_over) {
        seat = holder;
        cw_seat_take_over(cell, seat, client);
    } else if (seat) {
        cw_proxies_release(cell, seat);
        give_player(cell, seat, mail, NULL);
    } else {
        seat = cw_seat_create(cell, arrival.name, mail->session);
        give_player(cell, seat, mail, &client);
    }
    free_arrival(arrival);
    seat->proxy = mail->id;
    cw_id_map_set(&cell->ties.session_of_proxy, mail->id, mail->session - 1);
    set_base_values(cell, cw_seat_replica(seat), mail->body);
    cw_herald_seat(cell, seat, former ? CW_SEAT_CHANGED : CW_SEAT_TAKEN);
    run_on(cell, former, CW_HOOK_LOSE_WITNESS);
    if (!takes_over && seat->player) {
        cell->config.hooks.seat_part(cell->config.hooks.context, seat->player);
        run_on(cell, mail->id, CW_HOOK_GET_WITNESS);
    }
}
