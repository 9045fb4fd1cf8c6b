/* Fills a client's packets from its queue, most urgent first, until its budget is spent. */
#include "server/witness/internal.h"

#include "common/wire/message.h"

enum {
    /* An Update's tick, anchor and two lengths, at their largest. */
    HEADER_ROOM = 20,
    PACKET_ROOM = CW_MAX_PAYLOAD_SIZE - HEADER_ROOM,
    EPOCH_ROOM = 6,
    SWEEP_SIZE = 2,
    MOST_FRAGMENTS = 8,
    LEAST_FRAGMENT_ROOM = 256, /* a smaller fragment would be largely header */
    FIELD_OVERHEAD = 3,        /* the tag and length of a walk or a table */
    /* A typical motion. A queue of those that fits the budget twice over needs no order. */
    SMALL_RECORD_SIZE = 16,
    LARGEST_ALIAS_SIZE = 3,
    MOST_QUIET_MOTIONS = 4096, /* which take far fewer than half of the flights */
    FEW_RECORDS = 24,
    MOST_ARREARS = 2 * PACKET_ROOM,
    /* Until a packet is acknowledged, later records repeat its values and calls. */
    MOST_UNHURRIED_BYTES = 64,
};

#define IDLE_SECONDS 1.0
/* Less than a client extrapolates by itself. */
#define THRIFTY_SILENCE 0.21

typedef struct packet {
    cw_witness *witness;
    cw_anchor anchor;
    uint32_t first_record;
    size_t size;       /* of its records, motions, fragments and walk */
    size_t room;       /* for those */
    size_t repeatable; /* the bytes of its values and calls */
    cw_bytes walk;
    Cw__Fragment fragments[MOST_FRAGMENTS];
    Cw__Fragment *fragment_list[MOST_FRAGMENTS];
    size_t fragment_count;
} packet;

/* Completes an update that has its contents. */
static cw_bytes pack_update(const packet *out, Cw__Update *update) {
    cw_replicator *replicator = out->witness->replicator;
    update->tick = (uint32_t)replicator->tick + replicator->config.first_number;
    if (update->records.len || update->motions.len) {
        update->anchor_x = out->anchor.x;
        update->anchor_z = out->anchor.z;
    }
    const cw_epoch *epoch = &out->witness->epoch;
    update->epoch = epoch->stage == CW_EPOCH_UNHEARD ? (uint32_t)(epoch->tick % UINT32_MAX) + 1 : 0;
    update->sweeps = epoch->stage == CW_EPOCH_SWEEPING;
    replicator->message.size = 0;
    /* Measuring it first would take as long as packing it. */
    uint8_t *room = cw_buffer_extend(&replicator->message,
                                     update->records.len + 2 * (size_t)CW_MAX_PAYLOAD_SIZE);
    replicator->message.size = cw__update__pack(update, room);
    return cw_buffer_bytes(&replicator->message);
}

/* A datagram costs the server more than all that is in it, so a busy one spares those that it can
 * on a link that loses nothing. */
static bool is_thrifty(const cw_witness *witness) {
    const cw_replicator *replicator = witness->replicator;
    return cw_budget_is_clean(&witness->budget) &&
           (replicator->witnesses.count >= replicator->config.thrifty_clients ||
            replicator->stats.overload);
}

static bool is_unhurried(const packet *out) {
    const cw_witness *witness = out->witness;
    bool is_awaited = !witness->knows_player || witness->owes_space ||
                      witness->parcel_records.count || witness->epoch.stage != CW_EPOCH_SETTLED;
    return witness->is_modern && is_thrifty(witness) && !is_awaited &&
           out->repeatable <= MOST_UNHURRIED_BYTES;
}

static void flush(packet *out) {
    cw_witness *witness = out->witness;
    cw_replicator *replicator = witness->replicator;
    Cw__Update update = CW__UPDATE__INIT;
    update.records = cw_field_of_bytes(cw_buffer_bytes(&replicator->records));
    update.motions = cw_field_of_bytes(cw_buffer_bytes(&replicator->motions));
    update.table = cw_field_of_bytes(cw_buffer_bytes(&replicator->table));
    update.walk = cw_field_of_bytes(out->walk);
    update.fragments = out->fragment_list;
    update.n_fragments = out->fragment_count;
    cw_link_message message = {
        .kind = out->size ? CW_LINK_UPDATE : CW_LINK_HEARTBEAT,
        .session = witness->session,
        .body = pack_update(out, &update),
    };
    size_t size = message.body.size + CW_DATAGRAM_OVERHEAD;
    if (out->size) {
        message.ticket = cw_flights_add(witness, out->first_record, size);
        message.is_unhurried = is_unhurried(out);
    }
    cw_link_send(replicator->config.to_gateway, message);
    cw_budget_spend(&witness->budget, size, out->size > 0);
    witness->last_sent_tick = replicator->tick;
    replicator->records.size = replicator->motions.size = replicator->table.size = 0;
    out->first_record = witness->sent.count;
    out->size = out->repeatable = out->fragment_count = out->walk.size = 0;
}

/* What is left of the budget once the packet so far is paid for. */
static double credit_of(const packet *out) {
    size_t pending = out->size ? out->size + CW_DATAGRAM_OVERHEAD : 0;
    return cw_flights_are_full(out->witness) ? 0 : out->witness->budget.credit - (double)pending;
}

static void count_record(cw_witness *witness, cw_pair *pair, const cw_record *record) {
    cw_replicator_stats *stats = &witness->replicator->stats;
    stats->records++;
    stats->checksums += record->has_checksum;
    if (++pair->serial == pair->presence_from) {
        stats->enters += record->kind == CW_RECORD_ENTER;
        stats->returns += record->kind == CW_RECORD_RETURN;
        stats->leaves += record->kind == CW_RECORD_LEAVE;
        stats->drops += record->kind == CW_RECORD_DROP;
    }
    pair->is_untold = false;
}

static bool is_only_motion(const cw_record *record) {
    return record->kind == CW_RECORD_UPDATE && !record->has_values && !record->calls.size &&
           !record->has_owner && !record->has_checksum;
}

/* False if the record must wait for room among the parcels. */
static bool add_record(packet *out, cw_pair *pair, const cw_record *record, cw_sent_record sent) {
    cw_witness *witness = out->witness;
    cw_replicator *replicator = witness->replicator;
    cw_buffer *encoded = &replicator->record;
    bool is_motion = is_only_motion(record);
    encoded->size = 0;
    if (is_motion) {
        cw_write_varint(encoded, record->alias);
        cw_motion_write(encoded, record->packed_motion, out->anchor);
    } else {
        cw_record_write(encoded, record, out->anchor);
    }
    if (encoded->size > out->room) {
        pair->is_large = !cw_parcel_sender_has_room(&witness->parcels);
        if (pair->is_large) {
            return false;
        }
        Cw__Update update = CW__UPDATE__INIT;
        update.records = cw_field_of_bytes(cw_buffer_bytes(encoded));
        cw_parcel_sender_add(&witness->parcels, pack_update(out, &update), sent.pair);
        cw_array_push(&witness->parcel_records, sent);
        pair->in_parcel = true;
        replicator->stats.parcels++;
    } else {
        if (out->size + encoded->size > out->room) {
            flush(out);
        }
        cw_write_bytes(is_motion ? &replicator->motions : &replicator->records, encoded->data,
                       encoded->size);
        out->size += encoded->size;
        out->repeatable += record->changes.size + record->calls.size;
        cw_array_push(&witness->sent, sent);
    }
    if (replicator->traffic) {
        cw_traffic_count(witness, pair, record, out->anchor, encoded->size);
    }
    count_record(witness, pair, record);
    return true;
}

/* Sends what a queued pair owes. False if it stays queued. */
static bool serve(packet *out, uint32_t index) {
    cw_witness *witness = out->witness;
    cw_pair *pair = &witness->pairs.items[index];
    /* A parcel's arrival queues its pair again. */
    if (!pair->in_parcel) {
        if (cw_pair_must_wait(witness, pair) ||
            (pair->is_large && !cw_parcel_sender_has_room(&witness->parcels))) {
            return false;
        }
        cw_record record;
        cw_sent_record sent;
        bool has_record = cw_compose(witness, index, &record, &sent);
        if (has_record && !add_record(out, pair, &record, sent)) {
            return false;
        }
        pair->said_nothing = !has_record;
        pair->owes_checksum = false;
        if (pair->state == CW_PAIR_SHOWN || pair->state == CW_PAIR_CACHED) {
            cw_pair_prepare_rest(witness, pair);
        }
    }
    pair->is_queued = pair->is_large = false;
    cw_pair_tidy(witness, index);
    return true;
}

static void serve_ranked(packet *out, uint32_t index) {
    if (index != CW_NONE && !serve(out, index)) {
        cw_backlog_add(out->witness, index);
    }
}

/* The player goes first, but takes turns with the rest when its records alone use up the budget. */
static void serve_player(packet *out, uint32_t index, double reserve) {
    cw_witness *witness = out->witness;
    if (witness->player_took_all) {
        witness->player_took_all = false;
        serve_ranked(out, cw_backlog_take(witness));
        cw_backlog_add(witness, index);
        return;
    }
    serve_ranked(out, index);
    witness->player_took_all = credit_of(out) <= reserve && cw_backlog_count(&witness->backlog);
}

static void serve_by_priority(packet *out, double reserve) {
    cw_witness *witness = out->witness;
    cw_backlog_rank(witness);
    uint32_t index = CW_NONE;
    while (credit_of(out) > reserve && (index = cw_backlog_take(witness)) != CW_NONE) {
        if (witness->pairs.items[index].replica == witness->player) {
            serve_player(out, index, reserve);
        } else {
            witness->player_took_all = false;
            serve_ranked(out, index);
        }
    }
}

static void serve_in_turn(packet *out, double reserve) {
    cw_witness *witness = out->witness;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < witness->queue.count; i++) {
        uint32_t index = witness->queue.items[i];
        if (credit_of(out) <= reserve || !serve(out, index)) {
            witness->queue.items[kept++] = index;
        }
    }
    witness->queue.count = kept;
}

static bool needs_ranking(const cw_witness *witness, double credit) {
    if (cw_backlog_count(&witness->backlog) ||
        (double)witness->queue.count * SMALL_RECORD_SIZE * 2 > credit) {
        return true;
    }
    /* An entry may be large. But a busy server risks the order of a few, for one tick. */
    bool ranks_entries = !is_thrifty(witness) || witness->queue.count > FEW_RECORDS;
    for (uint32_t i = 0; i < witness->queue.count; i++) {
        const cw_pair *pair = &witness->pairs.items[witness->queue.items[i]];
        if ((pair->owes_presence && ranks_entries) ||
            pair->queued_tick != (uint32_t)witness->replicator->tick) {
            return true;
        }
    }
    return false;
}

static void add_records(packet *out, double reserve) {
    double credit = credit_of(out) - reserve;
    if (!cw_queued_count(out->witness) || credit <= 0) {
        return;
    }
    if (needs_ranking(out->witness, credit)) {
        serve_by_priority(out, reserve);
    } else {
        serve_in_turn(out, reserve);
    }
}

static void add_temporaries(packet *out, double reserve) {
    cw_witness *witness = out->witness;
    cw_replicator *replicator = witness->replicator;
    cw_buffer *encoded = &replicator->record;
    for (cw_record record; credit_of(out) > reserve && cw_temporaries_next(witness, &record);) {
        encoded->size = 0;
        cw_record_write(encoded, &record, out->anchor);
        if (out->size + encoded->size > out->room) {
            flush(out);
        }
        cw_write_bytes(&replicator->records, encoded->data, encoded->size);
        out->size += encoded->size;
        cw_array_push(&witness->sent, (cw_sent_record){.pair = CW_NONE, .serial = record.number});
        replicator->stats.records++;
        if (replicator->traffic) {
            cw_traffic_count_temporary(witness, &record, encoded->size);
        }
    }
}

static void add_fragments(packet *out, double reserve) {
    cw_witness *witness = out->witness;
    while (credit_of(out) > reserve && cw_parcel_sender_has_fragment(&witness->parcels)) {
        if (out->size + CW_MIN_FRAGMENT_ROOM > out->room || out->fragment_count == MOST_FRAGMENTS) {
            flush(out);
            continue;
        }
        double affordable = fmax(credit_of(out) - reserve, LEAST_FRAGMENT_ROOM);
        size_t room = (size_t)fmin((double)(out->room - out->size), affordable);
        Cw__Fragment *fragment = &out->fragments[out->fragment_count];
        if (!cw_parcel_sender_next(&witness->parcels, room, witness->next_ticket, fragment)) {
            break;
        }
        out->fragment_list[out->fragment_count++] = fragment;
        out->size += cw_fragment_cost(fragment);
    }
}

static bool has_work(const cw_witness *witness, cw_stream stream) {
    switch (stream) {
    case CW_STREAM_TEMPORARIES:
        return witness->temporaries.unsent || witness->temporaries.lost.count;
    case CW_STREAM_RECORDS:
        return cw_queued_count(witness) > 0;
    default:
        return witness->parcel_records.count && cw_parcel_sender_has_fragment(&witness->parcels);
    }
}

/* Spends its arrears and one part of the rest, and leaves as much for each of its rivals. */
static void add_stream(packet *out, cw_stream stream, unsigned rivals) {
    double credit = credit_of(out);
    if (credit <= 0 || !has_work(out->witness, stream)) {
        return;
    }
    double reserve = fmax(credit - out->witness->arrears[stream], 0) * rivals / (rivals + 1);
    if (stream == CW_STREAM_TEMPORARIES) {
        add_temporaries(out, reserve);
    } else if (stream == CW_STREAM_RECORDS) {
        add_records(out, reserve);
    } else {
        add_fragments(out, reserve);
    }
    out->witness->arrears[stream] -= (float)(credit - credit_of(out));
}

/* An idle stream saves up little, and nobody is behind once the budget has been enough. */
static void settle_arrears(packet *out) {
    float *arrears = out->witness->arrears;
    float most = credit_of(out) > 0 ? 0 : MOST_ARREARS;
    float least = arrears[0];
    for (int i = 1; i < CW_STREAM_COUNT; i++) {
        least = arrears[i] < least ? arrears[i] : least;
    }
    for (int i = 0; i < CW_STREAM_COUNT; i++) {
        arrears[i] = arrears[i] - least < most ? arrears[i] - least : most;
    }
}

/* Each gets an equal share, and then whatever the rest leave. One record can overdraw a small
 * budget whole, so the stream that is furthest behind goes first. */
static void add_streams(packet *out) {
    const float *arrears = out->witness->arrears;
    cw_stream order[CW_STREAM_COUNT];
    for (cw_stream stream = 0; stream < CW_STREAM_COUNT; stream++) {
        unsigned at = stream;
        for (; at && arrears[order[at - 1]] < arrears[stream]; at--) {
            order[at] = order[at - 1];
        }
        order[at] = stream;
    }
    for (int i = 0; i < CW_STREAM_COUNT; i++) {
        unsigned rivals = 0;
        for (int later = i + 1; later < CW_STREAM_COUNT; later++) {
            rivals += has_work(out->witness, order[later]);
        }
        add_stream(out, order[i], rivals);
    }
    for (int i = 0; i < CW_STREAM_COUNT; i++) {
        add_stream(out, order[i], 0);
    }
    settle_arrears(out);
}

/* It goes first, but takes turns with records when the budget is too short for both. */
static void add_walk(packet *out) {
    cw_witness *witness = out->witness;
    out->walk = (cw_bytes){0};
    if (witness->walk_tick != witness->replicator->tick || credit_of(out) <= 0) {
        return;
    }
    bool is_short = cw_queued_count(witness) && credit_of(out) < 2 * (double)witness->walk.size;
    witness->walk_gave_way = is_short && !witness->walk_gave_way;
    if (!witness->walk_gave_way) {
        out->walk = cw_buffer_bytes(&witness->walk);
        out->size += out->walk.size + FIELD_OVERHEAD;
    }
}

static void add_table(packet *out) {
    cw_replicator *replicator = out->witness->replicator;
    const cw_table_entries *entries = cw_table_list(out->witness);
    size_t size = 0;
    for (uint32_t done = 0; done < entries->count;) {
        if (replicator->table.size || out->size + FIELD_OVERHEAD + CW_MIN_TABLE_ROOM > out->room) {
            flush(out);
        }
        done += cw_table_write(&replicator->table, replicator->row_step, entries->items + done,
                               entries->count - done, out->room - out->size - FIELD_OVERHEAD);
        out->size += replicator->table.size + FIELD_OVERHEAD;
        size += replicator->table.size;
    }
    replicator->stats.rows += entries->count;
    if (replicator->traffic) {
        cw_traffic_count_table(out->witness, size);
    }
}

bool cw_has_room_for_motions(const cw_witness *witness, uint32_t count) {
    const cw_replicator *replicator = witness->replicator;
    bool is_heard = witness->knows_player && witness->player && !witness->failure;
    return is_heard && is_thrifty(witness) && !replicator->stats.overload && !replicator->traffic &&
           !cw_backlog_count(&witness->backlog) && !witness->table.count &&
           witness->flights.count < CW_MOST_FLIGHTS / 2 && count <= MOST_QUIET_MOTIONS &&
           (double)(count + witness->queue.count) * SMALL_RECORD_SIZE * 2 < witness->budget.credit;
}

static void add_quiet_motions(packet *out) {
    cw_witness *witness = out->witness;
    cw_replicator *replicator = witness->replicator;
    cw_buffer *motions = &replicator->motions;
    for (uint32_t i = 0; i < replicator->quiet_motions.count; i++) {
        cw_quiet_motion quiet = replicator->quiet_motions.items[i];
        if (out->size + LARGEST_ALIAS_SIZE + CW_MAX_MOTION_SIZE > out->room) {
            flush(out);
        }
        size_t start = motions->size;
        cw_write_varint(motions, quiet.alias);
        cw_motion_write(motions, &replicator->packings.items[quiet.packing].motion, out->anchor);
        out->size += motions->size - start;
        cw_array_push(&witness->sent, (cw_sent_record){.pair = CW_RESTING, .serial = quiet.alias});
    }
    replicator->stats.records += replicator->quiet_motions.count;
}

/* A client extrapolates up to the newest tick that it has heard of. */
static bool needs_heartbeat(const cw_witness *witness) {
    const cw_replicator *replicator = witness->replicator;
    double silence =
        (double)(replicator->tick - witness->last_sent_tick) * replicator->seconds_per_tick;
    bool is_due = !cw_witness_sees_movement(witness) ? silence >= IDLE_SECONDS
                  : is_thrifty(witness)
                      ? silence + replicator->seconds_per_tick > THRIFTY_SILENCE && silence > 0
                      : silence > 0;
    return is_due && witness->budget.credit > 0;
}

void cw_send(cw_witness *witness) {
    packet out;
    out.witness = witness;
    const cw_motion *pose = witness->player->pose;
    out.anchor = pose ? cw_anchor_near(pose->position) : (cw_anchor){0};
    out.first_record = witness->sent.count;
    out.size = out.repeatable = out.fragment_count = 0;
    out.room = PACKET_ROOM - (witness->epoch.stage == CW_EPOCH_SETTLED ? 0 : EPOCH_ROOM);
    add_walk(&out);
    if (witness->epoch.stage == CW_EPOCH_SWEEPING && credit_of(&out) > 0) {
        out.size += SWEEP_SIZE;
    }
    if (witness->table.count && credit_of(&out) > 0) {
        add_table(&out);
    }
    add_quiet_motions(&out);
    add_streams(&out);
    if (out.size || needs_heartbeat(witness)) {
        flush(&out);
    }
    witness->replicator->stats.deferred += witness->knows_player ? cw_queued_count(witness) : 0;
}
