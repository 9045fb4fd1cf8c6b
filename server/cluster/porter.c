#include "server/cluster/porter.h"

#include "server/cell/seat_moves.h"
#include "server/cluster/link_fields.h"

typedef struct guest {
    uint32_t session, gateway;
    uint32_t hops; /* how many times its seat has moved */
} guest;

struct cw_porter {
    cw_porter_config config;
    cw_courier *courier;
    CW_ARRAY(guest) guests;
    cw_id_map place_of_session;
    cw_id_map session_of_leaver; /* by its player's id, until its transfer is sent */
    cw_buffer message;
};

static guest *find(const cw_porter *porter, uint32_t session) {
    uint32_t place = cw_id_map_get(&porter->place_of_session, session);
    return place == CW_NOT_FOUND ? NULL : &porter->guests.items[place];
}

static void add(cw_porter *porter, guest newcomer) {
    cw_id_map_set(&porter->place_of_session, newcomer.session, porter->guests.count);
    cw_array_push(&porter->guests, newcomer);
}

static void forget(cw_porter *porter, guest *gone) {
    uint32_t session = gone->session;
    *gone = cw_array_pop(&porter->guests);
    cw_id_map_set(&porter->place_of_session, gone->session,
                  (uint32_t)(gone - porter->guests.items));
    cw_id_map_remove(&porter->place_of_session, session);
}

static void log_out(cw_porter *porter, guest *gone, const char *reason) {
    cw_link_send(porter->config.to_cell, (cw_link_message){.kind = CW_LINK_LOGOUT,
                                                           .session = gone->session,
                                                           .body = cw_bytes_of_text(reason)});
    forget(porter, gone);
}

/* ---- From the gateways ---- */

static bool take_login(void *context, const cw_mesh_message *received) {
    cw_porter *porter = context;
    cw_reader reader = cw_reader_of(received->body);
    uint32_t session = cw_read_id(&reader);
    cw_link_message login = cw_read_link_message(&reader, session);
    if (reader.failed || !session || login.kind != CW_LINK_LOGIN || find(porter, session)) {
        return false;
    }
    add(porter, (guest){session, received->from, 0});
    cw_link_send(porter->config.to_cell, login);
    return true;
}

static bool is_here(void *context, uint32_t session) {
    return find(context, session) != NULL;
}

/* The cell reads its link before it hands anything over, so nothing is left behind in it. */
static void deliver(void *context, uint32_t session, uint32_t origin, cw_bytes body) {
    (void)origin;
    cw_porter *porter = context;
    cw_reader reader = cw_reader_of(body);
    cw_link_message message = cw_read_link_message(&reader, session);
    if (reader.failed || message.kind == CW_LINK_LOGIN || message.kind > CW_LINK_LOGOUT) {
        return;
    }
    cw_link_send(porter->config.to_cell, message);
    if (message.kind == CW_LINK_LOGOUT) {
        forget(porter, find(porter, session));
    }
}

static bool take_letter(void *context, const cw_mesh_message *message) {
    return cw_courier_take(((cw_porter *)context)->courier, message);
}

void cw_porter_forward(cw_porter *porter) {
    for (cw_link_message message; cw_link_receive(porter->config.from_cell, &message);) {
        guest *known = find(porter, message.session);
        if (!known) {
            continue;
        }
        porter->message.size = 0;
        cw_write_varint(&porter->message, known->session);
        cw_write_varint(&porter->message, known->hops);
        cw_write_link_message(&porter->message, &message);
        cw_mesh_send(porter->config.cluster->mesh, known->gateway, CW_MESSAGE_FOR_CLIENT,
                     cw_buffer_bytes(&porter->message));
        if (message.kind == CW_LINK_CLOSE) {
            forget(porter, known);
        }
    }
    porter->message.size = 0;
    cw_write_varint(&porter->message, cw_cell_tick_number(porter->config.cell));
    cw_cluster_broadcast(porter->config.cluster, CW_DUTY_GATEWAY, CW_MESSAGE_PUBLISHED,
                         cw_buffer_bytes(&porter->message));
}

/* ---- Seats that move ---- */

static void write_seat(void *context, cw_entity *player, uint32_t to, cw_buffer *out) {
    cw_porter *porter = context;
    guest *known = player->seat && to ? find(porter, player->seat->session) : NULL;
    if (!known) {
        return;
    }
    cw_write_varint(out, known->session);
    cw_write_varint(out, known->gateway);
    cw_write_varint(out, known->hops + 1);
    cw_courier_depart(porter->courier, known->session, to, out);
    cw_seat_write(player->seat, false, out);
    cw_id_map_set(&porter->session_of_leaver, player->id, known->session);
    forget(porter, known);
}

static void on_sent(void *context, uint32_t id) {
    cw_porter *porter = context;
    uint32_t session = cw_id_map_get(&porter->session_of_leaver, id);
    if (session != CW_NOT_FOUND) {
        cw_id_map_remove(&porter->session_of_leaver, id);
        cw_courier_follow(porter->courier, session);
    }
}

static void read_seat(void *context, cw_entity *player, cw_bytes bytes, bool is_restored) {
    cw_porter *porter = context;
    if (!bytes.size || is_restored) {
        return;
    }
    cw_reader reader = cw_reader_of(bytes);
    guest arrived = {.session = cw_read_id(&reader)};
    arrived.gateway = cw_read_id(&reader);
    arrived.hops = cw_read_id(&reader);
    if (!arrived.session || find(porter, arrived.session)) {
        return;
    }
    cw_courier_arrive(porter->courier, arrived.session, &reader);
    add(porter, arrived);
    if (!cw_seat_read(porter->config.cell, player, arrived.session, &reader)) {
        cw_link_send(porter->config.from_cell,
                     (cw_link_message){.kind = CW_LINK_CLOSE,
                                       .session = arrived.session,
                                       .body = cw_bytes_of_text("the server lost this player")});
    } else if (cw_plan_departure(&porter->config.cluster->plan, arrived.gateway)) {
        log_out(porter, find(porter, arrived.session), "its gateway has gone");
    }
}

/* ---- The cluster ---- */

static void on_departure(void *context, const cw_departure *departure) {
    cw_porter *porter = context;
    for (uint32_t i = porter->guests.count; i-- > 0;) {
        if (porter->guests.items[i].gateway == departure->id) {
            log_out(porter, &porter->guests.items[i], "its gateway has gone");
        }
    }
}

static void work(void *context, cw_time now) {
    cw_courier_work(((cw_porter *)context)->courier, now);
}

cw_porter *cw_porter_create(const cw_porter_config *config) {
    cw_porter *porter = cw_alloc(1, sizeof *porter);
    cw_cluster *cluster = config->cluster;
    porter->config = *config;
    porter->courier = cw_courier_create(
        &(cw_courier_config){cluster->self, CW_DUTY_CELL, cluster->mesh, CW_MESSAGE_SEAT_LETTER,
                             &cluster->plan, porter, is_here, deliver});
    cw_frontier_set_retinue(
        config->frontier, CW_RETINUE_SEAT,
        (cw_retinue){porter, .write_real = write_seat, .on_sent = on_sent, .read_real = read_seat});
    cw_cluster_add_part(cluster, (cw_cluster_part){porter, on_departure, NULL, work});
    cw_cluster_listen(cluster, CW_MESSAGE_LOGIN, take_login, porter);
    cw_cluster_listen(cluster, CW_MESSAGE_SEAT_LETTER, take_letter, porter);
    return porter;
}

void cw_porter_destroy(cw_porter *porter) {
    cw_courier_destroy(porter->courier);
    cw_array_free(&porter->guests);
    cw_id_map_free(&porter->place_of_session);
    cw_id_map_free(&porter->session_of_leaver);
    cw_buffer_free(&porter->message);
    free(porter);
}
