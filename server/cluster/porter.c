#include "server/cluster/porter.h"

#include "server/cell/seat_moves.h"
#include "server/cluster/link_fields.h"
#include "server/cluster/resume_key.h"

typedef struct guest {
    uint32_t session, gateway;
    uint32_t hops;      /* how many times its seat has moved, or changed gateways */
    uint64_t last_tick; /* to wait for its client, or 0 while it has a gateway */
    cw_resume_key key;
    uint32_t ticket; /* its gateway's, for the attempt by which it resumed; or 0 */
} guest;

struct cw_porter {
    cw_porter_config config;
    cw_courier *courier;
    CW_ARRAY(guest) guests;
    cw_id_map place_of_session;
    cw_id_map session_of_leaver; /* by its player's id, until its transfer is sent */
    uint64_t next_last_tick;     /* the earliest of the guests', or 0 */
    void (*take_mail)(void *context, cw_bytes mail);
    void *mail_context;
    uint64_t letters_tick; /* on which the last letter came */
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

static void tell_gateway(cw_porter *porter, const guest *known, cw_link_message message) {
    porter->message.size = 0;
    cw_write_varint(&porter->message, known->session);
    cw_write_varint(&porter->message, known->hops);
    cw_write_link_message(&porter->message, &message);
    cw_mesh_send(porter->config.cluster->mesh, known->gateway, CW_MESSAGE_FOR_CLIENT,
                 cw_buffer_bytes(&porter->message));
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
    add(porter, (guest){session, received->from, .key = cw_resume_key_of(login.body)});
    cw_link_send(porter->config.to_cell, login);
    return true;
}

static bool is_here(void *context, uint32_t session) {
    return find(context, session) != NULL;
}

/* The cell reads its link before it hands anything over, so nothing is left behind in it. */
static void deliver(void *context, uint32_t session, uint32_t origin, cw_bytes body) {
    cw_porter *porter = context;
    if (body.size && body.data[0] == CW_SEAT_MAIL && porter->take_mail) {
        porter->take_mail(porter->mail_context, (cw_bytes){body.data + 1, body.size - 1});
        return;
    }
    guest *known = find(porter, session);
    cw_reader reader = cw_reader_of(body);
    cw_link_message message = cw_read_link_message(&reader, session);
    if (reader.failed || message.kind == CW_LINK_LOGIN || message.kind > CW_LINK_LOGOUT ||
        origin != known->gateway) {
        return;
    }
    cw_link_send(porter->config.to_cell, message);
    if (message.kind == CW_LINK_LOGOUT) {
        /* Its client may be resuming there on another connection, which is now too late. */
        tell_gateway(porter, known, (cw_link_message){.kind = CW_LINK_CLOSE, .body = message.body});
        forget(porter, known);
    }
}

void cw_porter_listen(cw_porter *porter, void (*take)(void *context, cw_bytes mail),
                      void *context) {
    porter->take_mail = take;
    porter->mail_context = context;
}

static bool take_letter(void *context, const cw_mesh_message *message) {
    cw_porter *porter = context;
    uint64_t tick = cw_cell_tick_number(porter->config.cell);
    if (tick != porter->letters_tick) {
        porter->letters_tick = tick;
        cw_courier_expect_all(porter->courier);
    }
    return cw_courier_take(porter->courier, message);
}

void cw_porter_forward(cw_porter *porter) {
    for (cw_link_message message; cw_link_receive(porter->config.from_cell, &message);) {
        guest *known = find(porter, message.session);
        if (!known) {
            continue;
        }
        tell_gateway(porter, known, message);
        if (message.kind == CW_LINK_CLOSE) {
            forget(porter, known);
        }
    }
    porter->message.size = 0;
    cw_write_varint(&porter->message, cw_cell_tick_number(porter->config.cell));
    const cw_journal *journal = porter->config.journal;
    cw_write_varint(&porter->message, journal ? cw_journal_settled_version(journal)
                                              : porter->config.cluster->plan.version);
    cw_cluster_broadcast(porter->config.cluster, CW_DUTY_GATEWAY, CW_MESSAGE_PUBLISHED,
                         cw_buffer_bytes(&porter->message));
}

/* ---- Clients that resume ---- */

typedef struct seeker {
    cw_resume_key key; /* first, so that a key can be compared with one */
    uint32_t ticket;
} seeker;

/* Knowing a digest lets nobody in, so the time that this takes gives nothing away. */
static int compare_digests(const void *a, const void *b) {
    return memcmp(((const cw_resume_key *)a)->digest, ((const cw_resume_key *)b)->digest,
                  CW_SECRET_DIGEST_SIZE);
}

static void tell_where_seated(cw_porter *porter, const guest *known, const cw_seat *seat) {
    cw_link_message resumed = {
        .kind = CW_LINK_RESUMED, .ticket = known->ticket, .body = cw_bytes_of_text(seat->name)};
    tell_gateway(porter, known,
                 known->ticket ? resumed : (cw_link_message){.kind = CW_LINK_SEATED});
}

static void resume(cw_porter *porter, guest *known, uint32_t gateway, const seeker *found) {
    cw_seat *seat = cw_cell_seat_of(porter->config.cell, known->session);
    if (!seat || seat->closing_reason || found->key.count <= known->key.count) {
        return;
    }
    if (known->gateway != gateway) {
        tell_gateway(porter, known,
                     (cw_link_message){.kind = CW_LINK_CLOSE,
                                       .ticket = CW_IF_CURRENT,
                                       .body = cw_bytes_of_text(CW_RESUMED_ELSEWHERE)});
    }
    known->key = found->key;
    known->gateway = gateway;
    known->hops++;
    known->last_tick = 0;
    known->ticket = found->ticket;
    tell_where_seated(porter, known, seat);
    cw_seat_restart(porter->config.cell, seat);
    if (seat->player && porter->config.journal) {
        cw_journal_hurry(porter->config.journal, CW_BOOK_ENTITIES, seat->player->id);
    }
    cw_log_write(porter->config.cluster->log, CW_LOG_INFO, "%s resumed, through member %u",
                 seat->name, gateway);
}

static bool take_resume(void *context, const cw_mesh_message *received) {
    cw_porter *porter = context;
    CW_ARRAY(seeker) seekers = {0};
    cw_reader reader = cw_reader_of(received->body);
    do {
        seeker next = {.ticket = cw_read_id(&reader)};
        next.key = cw_read_resume_key(&reader);
        cw_array_push(&seekers, next);
    } while (reader.left);
    qsort(seekers.items, seekers.count, sizeof(seeker), compare_digests);
    for (uint32_t i = 0; !reader.failed && i < porter->guests.count; i++) {
        guest *known = &porter->guests.items[i];
        const seeker *found =
            bsearch(&known->key, seekers.items, seekers.count, sizeof(seeker), compare_digests);
        if (found) {
            resume(porter, known, received->from, found);
        }
    }
    cw_array_free(&seekers);
    return !reader.failed;
}

static void await_client(cw_porter *porter, guest *known) {
    const cw_cell *cell = porter->config.cell;
    double ticks = ceil(porter->config.resume_seconds * cw_cell_tick_rate(cell));
    known->last_tick =
        known->last_tick ? known->last_tick : cw_cell_tick_number(cell) + (uint64_t)ticks + 1;
    if (!porter->next_last_tick || known->last_tick < porter->next_last_tick) {
        porter->next_last_tick = known->last_tick;
    }
}

static void give_up_on_clients(cw_porter *porter) {
    uint64_t tick = cw_cell_tick_number(porter->config.cell);
    if (!porter->next_last_tick || tick < porter->next_last_tick) {
        return;
    }
    porter->next_last_tick = 0;
    for (uint32_t i = porter->guests.count; i-- > 0;) {
        guest *known = &porter->guests.items[i];
        if (known->last_tick > tick) {
            await_client(porter, known);
        } else if (known->last_tick) {
            log_out(porter, known, "its gateway has gone, and it did not resume on another");
        }
    }
}

/* ---- Seats that move ---- */

static void write_guest(cw_porter *porter, cw_seat *seat, uint32_t to, cw_buffer *out) {
    guest *known = find(porter, seat->session);
    /* One whose logout waits in the link has no guest, and needs none to be logged out again. */
    guest leaving = {.session = seat->session};
    const guest *written = known ? known : &leaving;
    cw_write_varint(out, written->session);
    cw_write_varint(out, written->gateway);
    cw_write_varint(out, written->hops + 1);
    cw_write_varint(out, written->last_tick);
    cw_write_resume_key(out, &written->key);
    cw_write_varint(out, written->ticket);
    porter->message.size = 0;
    if (to) {
        cw_courier_depart(porter->courier, written->session, to, &porter->message);
    }
    cw_write_sized(out, cw_buffer_bytes(&porter->message));
    cw_seat_write(seat, !to, out);
    if (to && known) {
        forget(porter, known);
    }
}

static void write_seat(void *context, cw_entity *player, uint32_t to, cw_buffer *out) {
    cw_porter *porter = context;
    if (player->seat && to) {
        cw_id_map_set(&porter->session_of_leaver, player->id, player->seat->session);
    }
    if (player->seat) {
        write_guest(porter, player->seat, to, out);
    }
}

void cw_porter_write_shell(cw_porter *porter, cw_seat *seat, uint32_t to, cw_buffer *out) {
    write_guest(porter, seat, to, out);
    cw_shell_send_away(porter->config.cell, seat);
}

void cw_porter_follow(cw_porter *porter, uint32_t session) {
    cw_courier_follow(porter->courier, session);
}

static void on_sent(void *context, uint32_t id) {
    cw_porter *porter = context;
    uint32_t session = cw_id_map_get(&porter->session_of_leaver, id);
    if (session != CW_NOT_FOUND) {
        cw_id_map_remove(&porter->session_of_leaver, id);
        cw_courier_follow(porter->courier, session);
    }
}

/* `player` is NULL for a seat with a shell. */
static void read_seat(void *context, cw_entity *player, cw_bytes bytes, bool is_restored) {
    cw_porter *porter = context;
    cw_cell *cell = porter->config.cell;
    cw_reader reader = cw_reader_of(bytes);
    guest arrived = {.session = cw_read_id(&reader)};
    arrived.gateway = cw_read_id(&reader);
    arrived.hops = cw_read_id(&reader);
    arrived.last_tick = cw_read_varint(&reader);
    arrived.key = cw_read_resume_key(&reader);
    arrived.ticket = cw_read_id(&reader);
    cw_reader marks = cw_reader_of(cw_read_sized(&reader));
    if (reader.failed || !arrived.session || find(porter, arrived.session)) {
        return;
    }
    if (is_restored) {
        /* More than it can have made since the checkpoint, and than any earlier restore gave. */
        uint32_t tick = (uint32_t)cw_cell_tick_number(cell);
        arrived.hops = arrived.hops > tick ? arrived.hops : tick;
        cw_courier_restore(porter->courier, arrived.session);
    } else {
        cw_courier_arrive(porter->courier, arrived.session, &marks);
    }
    add(porter, arrived);
    guest *known = find(porter, arrived.session);
    if (!cw_seat_read(cell, player, arrived.session, &reader)) {
        cw_link_send(porter->config.from_cell,
                     (cw_link_message){.kind = CW_LINK_CLOSE,
                                       .session = arrived.session,
                                       .body = cw_bytes_of_text("the server lost this player")});
        return;
    }
    if (is_restored) {
        cw_seat_restart(cell, player->seat);
    }
    if (!arrived.gateway) {
        log_out(porter, known, "the client has gone");
    } else if (cw_plan_departure(&porter->config.cluster->plan, arrived.gateway)) {
        await_client(porter, known);
    } else {
        tell_where_seated(porter, known, cw_cell_seat_of(cell, arrived.session));
    }
}

cw_seat *cw_porter_read_shell(cw_porter *porter, cw_bytes bytes) {
    cw_reader reader = cw_reader_of(bytes);
    read_seat(porter, NULL, bytes, false);
    uint32_t session = cw_read_id(&reader);
    return session ? cw_cell_seat_of(porter->config.cell, session) : NULL;
}

/* ---- The cluster ---- */

static void on_departure(void *context, const cw_departure *departure) {
    cw_porter *porter = context;
    for (uint32_t i = 0; i < porter->guests.count; i++) {
        if (porter->guests.items[i].gateway == departure->id) {
            await_client(porter, &porter->guests.items[i]);
        }
    }
}

static void work(void *context, cw_time now) {
    cw_porter *porter = context;
    give_up_on_clients(porter);
    cw_courier_work(porter->courier, now);
}

void cw_porter_set_recovering(cw_porter *porter, bool is_recovering) {
    cw_courier_set_recovering(porter->courier, is_recovering);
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
    cw_cluster_listen(cluster, CW_MESSAGE_RESUME, take_resume, porter);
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
