#include "server/cluster/relay.h"

#include "common/core/id_map.h"
#include "common/wire/message.h"
#include "common/wire/protocol.h"
#include "common/wire/world.pb-c.h"
#include "server/cluster/link_fields.h"
#include "server/cluster/resume_key.h"

/* A seat that is between two cells misses a question, so it is asked again. */
#define SEEKING_INTERVAL (250 * CW_MILLISECOND)
/* Longer than it takes to find that a cell is dead; and, for when the cells never settle, than the
 * gateway waits for a login. */
#define LEAST_SEEKING_TIME (4 * CW_SECOND)
#define MOST_SEEKING_TIME (20 * CW_SECOND)

enum {
    /* A cell that is this many ticks late is not waited for. */
    SILENT_TICKS = 3
};

typedef struct session {
    uint32_t own_id;     /* the gateway's */
    uint32_t id;         /* the cluster's, or 0 while its seat is being sought */
    uint32_t cell;       /* that it was last heard from */
    uint32_t hops;       /* of its seat then */
    cw_buffer admission; /* to log it in again, should its seat be lost */
} session;

typedef struct seeker {
    uint32_t own_id;
    cw_resume_key key;
    cw_time since, ask_at;
} seeker;

struct cw_relay {
    cw_relay_config config;
    cw_courier *courier;
    CW_ARRAY(session) sessions;
    cw_id_map place_of_own_id, place_of_id;
    CW_ARRAY(seeker) seekers;
    cw_id_map tick_of_cell;    /* the low bits of the last that each has published */
    cw_id_map version_of_cell; /* and of the last plan by which it has restored all that it must */
    uint64_t mourning_version; /* of the last plan by which a cell departed, until all have */
    bool must_resend;
    cw_time now;
    cw_buffer message;
    cw_relay_stats stats;
};

static session *find(const cw_relay *relay, const cw_id_map *places, uint32_t id) {
    uint32_t place = id ? cw_id_map_get(places, id) : CW_NOT_FOUND;
    return place == CW_NOT_FOUND ? NULL : &relay->sessions.items[place];
}

static void file(cw_relay *relay, const session *known) {
    uint32_t place = (uint32_t)(known - relay->sessions.items);
    cw_id_map_set(&relay->place_of_own_id, known->own_id, place);
    if (known->id) {
        cw_id_map_set(&relay->place_of_id, known->id, place);
    }
}

static void forget(cw_relay *relay, session *ended) {
    session gone = *ended;
    *ended = cw_array_pop(&relay->sessions);
    file(relay, ended);
    cw_id_map_remove(&relay->place_of_own_id, gone.own_id);
    if (gone.id) {
        cw_id_map_remove(&relay->place_of_id, gone.id);
    }
    cw_buffer_free(&gone.admission);
}

static void close_session(cw_relay *relay, session *known, const char *reason) {
    cw_link_send(relay->config.to_gateway, (cw_link_message){.kind = CW_LINK_CLOSE,
                                                             .session = known->own_id,
                                                             .body = cw_bytes_of_text(reason)});
    forget(relay, known);
}

static void send_to_seat(cw_relay *relay, uint32_t id, uint32_t cell,
                         const cw_link_message *message) {
    relay->message.size = 0;
    cw_write_link_message(&relay->message, message);
    relay->stats.bytes_to_cells += relay->message.size;
    cw_courier_send(relay->courier, id, cell, cw_buffer_bytes(&relay->message));
}

/* ---- From the gateway ---- */

/* Players start near the origin, and are handed on from there if they do not. */
static void log_in(cw_relay *relay, session *known) {
    cw_cluster *cluster = relay->config.cluster;
    known->cell = cw_partition_owner(&cluster->plan.partition, (cw_point){{0, 0}});
    if (!known->cell) {
        close_session(relay, known, "this world has no cell yet");
        return;
    }
    known->id = relay->config.take_session_id(relay->config.context);
    known->hops = 0;
    file(relay, known);
    relay->message.size = 0;
    cw_write_varint(&relay->message, known->id);
    cw_write_link_message(
        &relay->message,
        &(cw_link_message){.kind = CW_LINK_LOGIN, .body = cw_buffer_bytes(&known->admission)});
    relay->stats.bytes_to_cells += relay->message.size;
    cw_mesh_send(cluster->mesh, known->cell, CW_MESSAGE_LOGIN, cw_buffer_bytes(&relay->message));
}

static void open_session(cw_relay *relay, const cw_link_message *login) {
    cw_array_push(&relay->sessions, (session){.own_id = login->session});
    session *known = &relay->sessions.items[relay->sessions.count - 1];
    cw_write_bytes(&known->admission, login->body.data, login->body.size);
    file(relay, known);
    cw_resume_key key = cw_resume_key_of(login->body);
    if (key.count) {
        cw_array_push(&relay->seekers, (seeker){login->session, key, relay->now, relay->now});
    } else {
        log_in(relay, known);
    }
}

/* ---- Sessions that resume ---- */

static bool have_cells_settled(const cw_relay *relay) {
    const cw_plan *plan = &relay->config.cluster->plan;
    bool has_cell = false;
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        if (plan->peers.items[i].duties & CW_DUTY_CELL) {
            uint32_t version = cw_id_map_get(&relay->version_of_cell, plan->peers.items[i].id);
            uint32_t lead = (version - (uint32_t)relay->mourning_version) & INT32_MAX;
            if (version == CW_NOT_FOUND || lead > INT32_MAX / 2) {
                return false;
            }
            has_cell = true;
        }
    }
    return has_cell;
}

/* Returns whether it goes on. */
static bool seek(cw_relay *relay, seeker *each, cw_buffer *question) {
    session *known = find(relay, &relay->place_of_own_id, each->own_id);
    if (!known || known->id) {
        return false;
    }
    cw_time patience = relay->mourning_version ? MOST_SEEKING_TIME : LEAST_SEEKING_TIME;
    if (relay->now - each->since >= patience) {
        close_session(relay, known, "the session has ended, and cannot be resumed");
        return false;
    }
    if (relay->now >= each->ask_at) {
        each->ask_at = relay->now + SEEKING_INTERVAL;
        cw_write_varint(question, each->own_id);
        cw_write_resume_key(question, &each->key);
    }
    return true;
}

static void seek_seats(cw_relay *relay) {
    relay->message.size = 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < relay->seekers.count; i++) {
        if (seek(relay, &relay->seekers.items[i], &relay->message)) {
            relay->seekers.items[kept++] = relay->seekers.items[i];
        }
    }
    relay->seekers.count = kept;
    if (relay->message.size) {
        cw_cluster_broadcast(relay->config.cluster, CW_DUTY_CELL, CW_MESSAGE_RESUME,
                             cw_buffer_bytes(&relay->message));
    }
}

/* A seat that has been resumed says so from each cell that it comes to, in case this is first. */
static void take_resumed(cw_relay *relay, uint32_t id, uint32_t hops, cw_link_message message) {
    session *former = find(relay, &relay->place_of_id, id);
    session *known = find(relay, &relay->place_of_own_id, message.ticket);
    if (!known || known->id || (former && hops < former->hops)) {
        return;
    }
    if (former) {
        close_session(relay, former, CW_RESUMED_ELSEWHERE);
        known = find(relay, &relay->place_of_own_id, message.ticket);
    }
    /* Protobuf merges messages that are joined end to end. */
    Cw__Admission named = CW__ADMISSION__INIT;
    named.name = cw_field_of_bytes(message.body);
    cw_message_pack(&known->admission, &named.base);
    known->id = id;
    file(relay, known);
    relay->stats.resumed++;
    message.session = known->own_id;
    cw_link_send(relay->config.to_gateway, message);
}

void cw_relay_forward(cw_relay *relay) {
    cw_courier_expect_all(relay->courier);
    for (cw_link_message message; cw_link_receive(relay->config.from_gateway, &message);) {
        session *known = find(relay, &relay->place_of_own_id, message.session);
        if (message.kind == CW_LINK_LOGIN) {
            open_session(relay, &message);
        } else if (known && known->id) {
            send_to_seat(relay, known->id, known->cell, &message);
        }
        if (known && message.kind == CW_LINK_LOGOUT) {
            forget(relay, known);
        }
    }
    seek_seats(relay);
}

/* ---- From the cells ---- */

static bool take_for_client(void *context, const cw_mesh_message *received) {
    cw_relay *relay = context;
    cw_reader reader = cw_reader_of(received->body);
    uint32_t id = cw_read_id(&reader);
    uint32_t hops = cw_read_id(&reader);
    cw_link_message message = cw_read_link_message(&reader, 0);
    bool is_sent_whole = message.kind == CW_LINK_UPDATE || message.kind == CW_LINK_HEARTBEAT;
    if (reader.failed || !id || message.kind < CW_LINK_UPDATE ||
        (is_sent_whole && message.body.size > CW_MAX_PAYLOAD_SIZE)) {
        return false;
    }
    if (message.kind == CW_LINK_RESUMED) {
        take_resumed(relay, id, hops, message);
        message.kind = CW_LINK_SEATED;
    }
    session *known = find(relay, &relay->place_of_id, id);
    if (!known) {
        /* Its logout may have died with a cell. */
        if (message.kind == CW_LINK_SEATED) {
            send_to_seat(relay, id, received->from,
                         &(cw_link_message){.kind = CW_LINK_LOGOUT,
                                            .body = cw_bytes_of_text("the client has gone")});
        }
        return true;
    }
    message.session = known->own_id;
    /* A client takes a later packet for newer news, so an overtaken update must not be sent. */
    if (hops < known->hops && (message.kind != CW_LINK_CLOSE || message.ticket == CW_IF_CURRENT)) {
        if (message.kind == CW_LINK_UPDATE) {
            cw_link_send(relay->config.from_gateway,
                         (cw_link_message){CW_LINK_LOST, known->own_id, .ticket = message.ticket});
        }
        return true;
    }
    known->hops = hops;
    known->cell = received->from;
    if (message.kind == CW_LINK_SEATED) {
        cw_courier_locate(relay->courier, id, received->from);
    } else {
        relay->stats.bytes_to_clients += message.body.size;
        cw_link_send(relay->config.to_gateway, message);
    }
    if (message.kind == CW_LINK_CLOSE) {
        forget(relay, known);
    }
    return true;
}

static bool take_published(void *context, const cw_mesh_message *message) {
    cw_relay *relay = context;
    cw_reader reader = cw_reader_of(message->body);
    cw_id_map_set(&relay->tick_of_cell, message->from, cw_read_varint(&reader) & INT32_MAX);
    cw_id_map_set(&relay->version_of_cell, message->from, cw_read_varint(&reader) & INT32_MAX);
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

/* ---- Cells that depart ---- */

static void on_departure(void *context, const cw_departure *departure) {
    cw_relay *relay = context;
    cw_id_map_remove(&relay->tick_of_cell, departure->id);
    cw_id_map_remove(&relay->version_of_cell, departure->id);
    if (departure->duties & CW_DUTY_CELL) {
        relay->must_resend = true;
        relay->mourning_version = relay->config.cluster->plan.version;
    }
}

/* Every cell has by now spoken of each seat that it has restored or been given. */
static void log_in_the_lost(cw_relay *relay) {
    const cw_plan *plan = &relay->config.cluster->plan;
    for (uint32_t i = relay->sessions.count; i-- > 0;) {
        session *known = &relay->sessions.items[i];
        if (known->id && !cw_plan_peer(plan, known->cell)) {
            cw_id_map_remove(&relay->place_of_id, known->id);
            known->id = 0;
            relay->stats.logged_in_again++;
            log_in(relay, known);
        }
    }
}

static void work(void *context, cw_time now) {
    cw_relay *relay = context;
    relay->now = now;
    if (relay->must_resend) {
        relay->must_resend = false;
        cw_courier_resend(relay->courier);
    }
    if (relay->mourning_version && have_cells_settled(relay)) {
        relay->mourning_version = 0;
        log_in_the_lost(relay);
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
    for (uint32_t i = 0; i < relay->sessions.count; i++) {
        cw_buffer_free(&relay->sessions.items[i].admission);
    }
    cw_array_free(&relay->sessions);
    cw_array_free(&relay->seekers);
    cw_id_map_free(&relay->place_of_own_id);
    cw_id_map_free(&relay->place_of_id);
    cw_id_map_free(&relay->tick_of_cell);
    cw_id_map_free(&relay->version_of_cell);
    cw_buffer_free(&relay->message);
    free(relay);
}

cw_relay_stats cw_relay_get_stats(const cw_relay *relay) {
    return relay->stats;
}
