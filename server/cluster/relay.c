#include "server/cluster/relay.h"

#include "common/core/id_map.h"
#include "server/cluster/link_fields.h"

enum {
    /* A cell that is this many ticks late is not waited for. */
    SILENT_TICKS = 3
};

typedef struct session {
    uint32_t own_id; /* the gateway's */
    uint32_t id;     /* the cluster's */
    uint32_t cell;   /* that it was last heard from */
    uint32_t hops;   /* of its seat then */
} session;

struct cw_relay {
    cw_relay_config config;
    cw_courier *courier;
    CW_ARRAY(session) sessions;
    cw_id_map place_of_own_id, place_of_id;
    cw_id_map tick_of_cell; /* the low bits of the last that each has published */
    bool must_resend;
    cw_buffer message;
    cw_relay_stats stats;
};

static session *find(const cw_relay *relay, const cw_id_map *places, uint32_t id) {
    uint32_t place = cw_id_map_get(places, id);
    return place == CW_NOT_FOUND ? NULL : &relay->sessions.items[place];
}

static void file(cw_relay *relay, uint32_t place) {
    cw_id_map_set(&relay->place_of_own_id, relay->sessions.items[place].own_id, place);
    cw_id_map_set(&relay->place_of_id, relay->sessions.items[place].id, place);
}

static void forget(cw_relay *relay, session *ended) {
    session gone = *ended;
    *ended = cw_array_pop(&relay->sessions);
    file(relay, (uint32_t)(ended - relay->sessions.items));
    cw_id_map_remove(&relay->place_of_own_id, gone.own_id);
    cw_id_map_remove(&relay->place_of_id, gone.id);
}

/* Players start near the origin, and are handed on from there if they do not. */
static void log_in(cw_relay *relay, const cw_link_message *login) {
    cw_cluster *cluster = relay->config.cluster;
    uint32_t cell = cw_partition_owner(&cluster->plan.partition, (cw_point){{0, 0}});
    if (!cell) {
        cw_link_send(relay->config.to_gateway,
                     (cw_link_message){.kind = CW_LINK_CLOSE,
                                       .session = login->session,
                                       .body = cw_bytes_of_text("this world has no cell yet")});
        return;
    }
    uint32_t id = relay->config.take_session_id(relay->config.context);
    cw_array_push(&relay->sessions, (session){login->session, id, cell, 0});
    file(relay, relay->sessions.count - 1);
    cw_write_varint(&relay->message, id);
    cw_write_link_message(&relay->message, login);
    cw_mesh_send(cluster->mesh, cell, CW_MESSAGE_LOGIN, cw_buffer_bytes(&relay->message));
}

void cw_relay_forward(cw_relay *relay) {
    for (cw_link_message message; cw_link_receive(relay->config.from_gateway, &message);) {
        session *known = find(relay, &relay->place_of_own_id, message.session);
        relay->message.size = 0;
        if (message.kind == CW_LINK_LOGIN) {
            log_in(relay, &message);
        } else if (known) {
            cw_write_link_message(&relay->message, &message);
            cw_courier_send(relay->courier, known->id, known->cell,
                            cw_buffer_bytes(&relay->message));
            if (message.kind == CW_LINK_LOGOUT) {
                forget(relay, known);
            }
        }
        relay->stats.bytes_to_cells += relay->message.size;
    }
}

static bool take_for_client(void *context, const cw_mesh_message *received) {
    cw_relay *relay = context;
    cw_reader reader = cw_reader_of(received->body);
    uint32_t id = cw_read_id(&reader);
    uint32_t hops = cw_read_id(&reader);
    session *known = id ? find(relay, &relay->place_of_id, id) : NULL;
    cw_link_message message = cw_read_link_message(&reader, known ? known->own_id : 0);
    if (reader.failed || message.kind < CW_LINK_UPDATE) {
        return false;
    }
    if (!known) {
        return true;
    }
    /* A client takes a later packet for newer news, so an overtaken update must not be sent. */
    if (hops < known->hops && message.kind != CW_LINK_CLOSE) {
        relay->stats.overtaken++;
        if (message.kind == CW_LINK_UPDATE) {
            cw_link_send(relay->config.from_gateway,
                         (cw_link_message){CW_LINK_LOST, known->own_id, .ticket = message.ticket});
        }
        return true;
    }
    known->hops = hops;
    known->cell = received->from;
    relay->stats.bytes_to_clients += message.body.size;
    cw_link_send(relay->config.to_gateway, message);
    if (message.kind == CW_LINK_CLOSE) {
        forget(relay, known);
    }
    return true;
}

static bool take_published(void *context, const cw_mesh_message *message) {
    cw_relay *relay = context;
    cw_reader reader = cw_reader_of(message->body);
    cw_id_map_set(&relay->tick_of_cell, message->from, cw_read_varint(&reader) & INT32_MAX);
    return !reader.failed;
}

bool cw_relay_has_heard_all(const cw_relay *relay, uint64_t tick) {
    const cw_plan *plan = &relay->config.cluster->plan;
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        uint32_t heard = cw_id_map_get(&relay->tick_of_cell, plan->peers.items[i].id);
        uint32_t lag = ((uint32_t)tick - heard) & INT32_MAX;
        if (heard != CW_NOT_FOUND && lag && lag <= SILENT_TICKS) {
            return false;
        }
    }
    return true;
}

static bool take_letter(void *context, const cw_mesh_message *message) {
    return cw_courier_take(((cw_relay *)context)->courier, message);
}

static bool is_never_here(void *context, uint32_t id) {
    (void)context;
    (void)id;
    return false;
}

static void on_departure(void *context, const cw_departure *departure) {
    cw_relay *relay = context;
    cw_id_map_remove(&relay->tick_of_cell, departure->id);
    relay->must_resend |= (departure->duties & CW_DUTY_CELL) != 0;
}

static void work(void *context, cw_time now) {
    cw_relay *relay = context;
    if (relay->must_resend) {
        relay->must_resend = false;
        cw_courier_resend(relay->courier);
    }
    cw_courier_work(relay->courier, now);
}

cw_relay *cw_relay_create(const cw_relay_config *config) {
    cw_relay *relay = cw_alloc(1, sizeof *relay);
    cw_cluster *cluster = config->cluster;
    relay->config = *config;
    relay->courier = cw_courier_create(
        &(cw_courier_config){cluster->self, CW_DUTY_CELL, cluster->mesh, CW_MESSAGE_SEAT_LETTER,
                             &cluster->plan, relay, is_never_here, NULL});
    cw_cluster_add_part(cluster, (cw_cluster_part){relay, on_departure, NULL, work});
    cw_cluster_listen(cluster, CW_MESSAGE_FOR_CLIENT, take_for_client, relay);
    cw_cluster_listen(cluster, CW_MESSAGE_PUBLISHED, take_published, relay);
    cw_cluster_listen(cluster, CW_MESSAGE_SEAT_LETTER, take_letter, relay);
    return relay;
}

void cw_relay_destroy(cw_relay *relay) {
    cw_courier_destroy(relay->courier);
    cw_array_free(&relay->sessions);
    cw_id_map_free(&relay->place_of_own_id);
    cw_id_map_free(&relay->place_of_id);
    cw_id_map_free(&relay->tick_of_cell);
    cw_buffer_free(&relay->message);
    free(relay);
}

cw_relay_stats cw_relay_get_stats(const cw_relay *relay) {
    cw_relay_stats stats = relay->stats;
    stats.sessions = relay->sessions.count;
    return stats;
}
