/* Pairs keep their places, since the records in flight name them by those. */
#include "server/witness/relocation.h"

#include "server/witness/internal.h"
#include "server/witness/tape.h"
#include "server/witness/twin.h"

/* Two cells' reckonings of one entity differ by their rounding. In metres and radians. */
#define SAME_POSITION 0.02
#define SAME_ANGLE 0.001

enum {
    MOST_ITEMS = 1 << 24,
    /* More corrections than a lost witness can have made since its outline was written. */
    LOST_CORRECTIONS = 1 << 10,
};

/* A place among `count`, or CW_NONE. */
static void tape_place(cw_tape tape, uint32_t *field, uint32_t count) {
    uint32_t number = *field + 1;
    cw_tape_u32(tape, &number, count);
    *field = number - 1;
}

static void tape_buffer(cw_tape tape, cw_buffer *field) {
    if (tape.out) {
        cw_write_sized(tape.out, cw_buffer_bytes(field));
    } else {
        cw_bytes bytes = cw_read_sized(tape.in);
        cw_write_bytes(field, bytes.data, bytes.size);
    }
}

static void tape_numbers(cw_tape tape, cw_u32_array *numbers) {
    cw_tape_array(tape, numbers, MOST_ITEMS);
    for (uint32_t i = 0; i < numbers->count; i++) {
        cw_tape_number(tape, &numbers->items[i]);
    }
}

/* ---- The link ---- */

static void tape_budget(cw_tape tape, cw_budget *budget) {
    double *reals[] = {&budget->limit,
                       &budget->rate,
                       &budget->credit,
                       &budget->now,
                       &budget->unanswered_since,
                       &budget->next_probe,
                       &budget->period.start,
                       &budget->period.sent_bytes,
                       &budget->period.delivered_bytes,
                       &budget->period.least_round_trip,
                       &budget->base_round_trip,
                       &budget->base_measured,
                       &budget->ambient_loss};
    for (size_t i = 0; i < CW_COUNT_OF(reals); i++) {
        cw_tape_double(tape, reals[i]);
    }
    cw_tape_number(tape, &budget->period.delivered);
    cw_tape_number(tape, &budget->period.lost);
    cw_tape_number(tape, &budget->streak);
}

static void tape_sent_record(cw_tape tape, cw_sent_record *record, uint32_t pair_count) {
    bool is_quiet = record->pair == CW_RESTING;
    CW_TAPE_SMALL(tape, is_quiet, 1);
    if (is_quiet) {
        record->pair = CW_RESTING;
    } else {
        tape_place(tape, &record->pair, pair_count);
    }
    cw_tape_number(tape, &record->serial);
    cw_tape_number(tape, &record->version);
    CW_TAPE_SMALL(tape, record->level, CW_MAX_DETAIL_LEVELS);
    CW_TAPE_SMALL(tape, record->brings_state, 1);
}

static void tape_flights(cw_tape tape, cw_witness *witness) {
    cw_tape_array(tape, &witness->sent, MOST_ITEMS);
    for (uint32_t i = 0; i < witness->sent.count; i++) {
        tape_sent_record(tape, &witness->sent.items[i], witness->pairs.count);
    }
    cw_tape_array(tape, &witness->flights, MOST_ITEMS);
    for (uint32_t i = 0; i < witness->flights.count; i++) {
        cw_flight *flight = &witness->flights.items[i];
        cw_tape_u32(tape, &flight->first_record, witness->sent.count);
        CW_TAPE_SMALL(tape, flight->record_count, witness->sent.count - flight->first_record);
        CW_TAPE_SMALL(tape, flight->size, UINT16_MAX);
        CW_TAPE_SMALL(tape, flight->is_resolved, 1);
    }
    cw_tape_u32(tape, &witness->flights_read, witness->flights.count);
    cw_tape_number(tape, &witness->next_ticket);
    cw_tape_number(tape, &witness->overdue_before);
    cw_tape_u64(tape, &witness->overdue_tick);

    cw_tape_array(tape, &witness->parcel_records, CW_PARCEL_WINDOW);
    for (uint32_t i = 0; i < witness->parcel_records.count; i++) {
        tape_sent_record(tape, &witness->parcel_records.items[i], witness->pairs.count);
    }
    if (tape.out) {
        cw_parcel_sender_write(&witness->parcels, tape.out);
    } else {
        cw_parcel_sender_read(&witness->parcels, tape.in);
    }
}

static void tape_temporaries(cw_tape tape, const cw_schema *schema, cw_temporaries *debts) {
    cw_tape_array(tape, &debts->list, MOST_ITEMS);
    cw_tape_u32(tape, &debts->first, debts->list.count);
    for (uint32_t i = debts->first; i < debts->list.count; i++) {
        cw_owed_temporary *owed = &debts->list.items[i];
        bool is_owed = owed->temporary != NULL;
        CW_TAPE_SMALL(tape, is_owed, 1);
        cw_tape_number(tape, &owed->tick);
        if (is_owed && tape.out) {
            cw_temporary_write(owed->temporary, tape.out);
        } else if (is_owed) {
            owed->temporary = cw_temporary_read(schema, tape.in);
        }
    }
    while (debts->first < debts->list.count && !debts->list.items[debts->first].temporary) {
        debts->first++;
    }
    cw_tape_number(tape, &debts->next_number);
    cw_tape_u32(tape, &debts->unsent, debts->list.count - debts->first);
    tape_numbers(tape, &debts->lost);
}

/* All but its pairs, of which it has the right number by now. */
static void tape_witness(cw_tape tape, const cw_schema *schema, cw_witness *witness) {
    uint32_t *numbers[] = {&witness->layers,         &witness->correction,
                           &witness->space_from,     &witness->whereabouts_from,
                           &witness->trimmed_serial, &witness->checksum_cursor};
    for (size_t i = 0; i < CW_COUNT_OF(numbers); i++) {
        cw_tape_number(tape, numbers[i]);
    }
    bool *flags[] = {&witness->announces,  &witness->knows_player,    &witness->owes_whereabouts,
                     &witness->owes_space, &witness->player_took_all, &witness->walk_gave_way};
    cw_tape_flags(tape, flags, CW_COUNT_OF(flags));
    CW_TAPE_SMALL(tape, witness->epoch.stage, CW_EPOCH_SWEEPING);
    cw_tape_u64(tape, &witness->epoch.tick);
    cw_tape_number(tape, &witness->epoch.cursor);
    cw_tape_number(tape, &witness->epoch.sweep_from);
    cw_tape_u64(tape, &witness->last_sent_tick);
    cw_tape_u64(tape, &witness->next_checksum_tick);
    for (int i = 0; i < CW_STREAM_COUNT; i++) {
        cw_tape_float(tape, &witness->arrears[i], -INFINITY, INFINITY);
    }
    tape_buffer(tape, &witness->whereabouts);
    tape_budget(tape, &witness->budget);
    tape_flights(tape, witness);
    tape_temporaries(tape, schema, &witness->temporaries);
}

/* ---- Pairs ---- */

/* What the client extrapolates, and how far its entity's calls had come. */
typedef struct sighting {
    uint32_t last_call;
    bool must_resend_motion;
    cw_reckoning reckoning;
} sighting;

static void tape_sighting(cw_tape tape, sighting *seen) {
    cw_tape_number(tape, &seen->last_call);
    CW_TAPE_SMALL(tape, seen->must_resend_motion, 1);
    cw_tape_motion(tape, &seen->reckoning.sent);
    cw_tape_direction(tape, &seen->reckoning.direction, INFINITY);
    cw_tape_vec3(tape, &seen->reckoning.last_position, INFINITY);
    cw_tape_vec3(tape, &seen->reckoning.last_step, INFINITY);
    cw_tape_u64(tape, &seen->reckoning.tick);
    cw_tape_u64(tape, &seen->reckoning.last_tick);
}

#define PAIR_FLAGS(each)                                                                           \
    each(has_baseline) each(owes_presence) each(owes_motion) each(owes_last_state) each(is_untold) \
        each(is_waiting) each(is_sighted) each(is_announced) each(has_written_off) each(is_moving) \
            each(is_relative) each(is_rider) each(in_parcel) each(is_loading)

static void tape_pair(cw_tape tape, cw_pair *pair) {
    tape_place(tape, &pair->alias, CW_MAX_ALIAS + 1);
    uint32_t *numbers[] = {&pair->acked_version, &pair->acked_serial, &pair->presence_from,
                           &pair->motion_from, &pair->detail_from};
    for (size_t i = 0; i < CW_COUNT_OF(numbers); i++) {
        cw_tape_number(tape, numbers[i]);
    }
    CW_TAPE_SMALL(tape, pair->state, CW_PAIR_FORGETTING);
    CW_TAPE_SMALL(tape, pair->reasons, UINT8_MAX);
    CW_TAPE_SMALL(tape, pair->level, CW_MAX_DETAIL_LEVELS);
    CW_TAPE_SMALL(tape, pair->stale_levels, CW_MAX_DETAIL_LEVELS + 1);
    CW_TAPE_SMALL(tape, pair->withheld_parts, CW_ALL_PARTS);

    uint32_t bits = 0;
    unsigned shift = 0;
#define GATHER(flag) bits |= (uint32_t)pair->flag << shift++;
#define SCATTER(flag) pair->flag = bits >> shift++ & 1;
    PAIR_FLAGS(GATHER)
    cw_tape_number(tape, &bits);
    shift = 0;
    PAIR_FLAGS(SCATTER)
}

static void write_calls(const cw_pair *pair, cw_buffer *out) {
    cw_write_varint(out, pair->calls ? pair->calls->count : 0);
    for (uint32_t i = 0; pair->calls && i < pair->calls->count; i++) {
        const cw_owed_call *owed = &pair->calls->items[i];
        cw_write_varint(out, owed->call->method);
        cw_write_varint(out, owed->from_serial);
        cw_write_sized(out, (cw_bytes){owed->call->bytes, owed->call->size});
    }
}

static void read_calls(cw_witness *witness, uint32_t index, cw_reader *reader) {
    for (uint32_t left = cw_read_bounded(reader, MOST_ITEMS); left && !reader->failed; left--) {
        uint32_t method = cw_read_bounded(reader, UINT32_MAX);
        uint32_t from_serial = cw_read_bounded(reader, UINT32_MAX);
        cw_shared_call *call = cw_shared_call_create(method, cw_read_sized(reader));
        cw_pair_owe_call(witness, index, call, false);
        if (call->references > 1) {
            cw_owed_calls *calls = witness->pairs.items[index].calls;
            calls->items[calls->count - 1].from_serial = from_serial;
        }
        cw_shared_call_release(call);
    }
}

/* Whether it is still owed the last values of an entity that was destroyed in its view. */
static bool needs_corpse(const cw_pair *pair) {
    return pair->state == CW_PAIR_FORGETTING && pair->owes_last_state;
}

static void write_pair(cw_pair *pair, cw_buffer *out) {
    const cw_replica *replica = pair->replica;
    cw_tape tape = {.out = out};
    cw_write_varint(out, pair->serial);
    cw_write_varint(out, replica ? replica->id : 0);
    if (!replica) {
        return;
    }
    cw_write_varint(out, replica->type->index);
    cw_write_varint(out, replica->version);
    tape_pair(tape, pair);
    if (pair->state == CW_PAIR_SHOWN || needs_corpse(pair)) {
        const cw_audience *audience = replica->audience;
        bool must_resend = audience->must_resend_motion || replica->ride;
        tape_sighting(tape, &(sighting){replica->last_call, must_resend, audience->reckoning});
    }
    if (needs_corpse(pair)) {
        cw_twin_write(replica, NULL, out);
    }
    write_calls(pair, out);
}

bool cw_witness_may_move(const cw_witness *witness) {
    return !witness->former && !witness->failure;
}

static void write_identity(const cw_witness *witness, cw_buffer *out) {
    cw_write_varint(out, witness->session);
    cw_write_u8(out, witness->is_modern);
    cw_write_varint(out, witness->type_count);
    for (uint32_t i = 0; i < witness->type_count; i++) {
        cw_write_varint(out, witness->wire_types[i] + 1);
    }
}

static cw_witness *read_identity(const cw_witness_arrival *arrival, cw_reader *reader) {
    cw_witness *witness = cw_witness_create_blank(arrival->player);
    witness->session = cw_read_bounded(reader, UINT32_MAX);
    witness->is_modern = cw_read_u8(reader);
    witness->type_count = arrival->schema->type_count;
    cw_tape_require((cw_tape){.in = reader}, cw_read_varint(reader) == witness->type_count);
    witness->wire_types = cw_alloc(witness->type_count, sizeof *witness->wire_types);
    for (uint32_t i = 0; i < witness->type_count; i++) {
        witness->wire_types[i] = cw_read_bounded(reader, UINT32_MAX) - 1;
    }
    return witness;
}

void cw_witness_write(cw_witness *witness, cw_buffer *out) {
    cw_table_close(witness);
    cw_wake_all(witness);
    write_identity(witness, out);
    cw_write_varint(out, witness->aliases.slots.count);
    cw_write_varint(out, witness->pairs.count);
    for (uint32_t i = 0; i < witness->pairs.count; i++) {
        write_pair(&witness->pairs.items[i], out);
    }
    const cw_cache_entry *entries = witness->replicator->cache_entries.items;
    for (uint32_t at = witness->cache.oldest; at != CW_NONE; at = entries[at].newer) {
        cw_write_varint(out, cw_id_map_get(&witness->pair_of_id, entries[at].replica->id));
        cw_write_varint(out, entries[at].tick);
    }
    tape_witness((cw_tape){.out = out}, NULL, witness);
}

static bool are_alike(const cw_replicator *replicator, const cw_reckoning *ours,
                      const cw_reckoning *theirs) {
    uint64_t tick = ours->tick > theirs->tick ? ours->tick : theirs->tick;
    cw_motion a = cw_reckoning_at(ours, tick, replicator->seconds_per_tick);
    cw_motion b = cw_reckoning_at(theirs, tick, replicator->seconds_per_tick);
    cw_vec3 turn = {a.direction.roll - b.direction.roll, a.direction.pitch - b.direction.pitch,
                    a.direction.yaw - b.direction.yaw};
    bool is_curved = cw_motion_accelerates(&a) || cw_motion_accelerates(&b) ||
                     cw_motion_spins(&a) || cw_motion_spins(&b);
    return !is_curved && a.jumps == b.jumps && cw_vec3_is_within(turn, SAME_ANGLE) &&
           cw_vec3_is_zero(cw_vec3_subtract(a.velocity, b.velocity)) &&
           cw_vec3_is_within(cw_vec3_subtract(a.position, b.position), SAME_POSITION);
}

static void resume_sighting(cw_witness *witness, uint32_t index, const sighting *seen) {
    cw_pair *pair = &witness->pairs.items[index];
    cw_replica *replica = pair->replica;
    cw_audience *audience = replica->audience;
    cw_audience_set_shown(witness, index, true);
    witness->moving_count += pair->is_moving;
    if (seen->must_resend_motion) {
        cw_replica_resend_motion(replica);
    } else if (!replica->pose) {
        return; /* it has gone meanwhile, as the client is about to be told */
    } else if (audience->members.shown == 1) {
        audience->reckoning = seen->reckoning;
        audience->must_resend_motion = replica->ride != NULL;
        replica->has_moved = true;
    } else if (!are_alike(witness->replicator, &audience->reckoning, &seen->reckoning) &&
               !(replica == witness->player && replica->is_client_driven)) {
        cw_detail_moved(witness, index, CW_ALL_PARTS);
    }
}

static cw_replica *read_corpse(cw_replicator *replicator, const cw_entity_type *type, uint32_t id,
                               const sighting *seen, cw_reader *reader) {
    cw_replica *corpse = cw_replica_create(replicator, type, id, 0, NULL);
    corpse->is_released = true;
    cw_audience_of(corpse)->reckoning = seen->reckoning;
    if (!cw_twin_read(corpse, reader, true)) {
        cw_reader_fail(reader);
    }
    return corpse;
}

static cw_replica *find_replica(const cw_witness_arrival *arrival, const cw_entity_type *type,
                                uint32_t id) {
    cw_replicator *replicator = arrival->player->replicator;
    cw_replica *replica = arrival->find(arrival->context, id);
    replica = replica ? replica : cw_remains_find(replicator, id);
    return replica ? replica : cw_remains_make_departed(replicator, type, id);
}

/* The client may hold values up to that version, and a ghost here may lag behind the last cell's.
 * One that has departed keeps the version, for the ghost that comes in its place. */
static bool lags(cw_replica *replica, uint32_t version) {
    bool is_behind = cw_is_after(version, replica->version);
    if (replica->has_departed && (is_behind || !replica->version)) {
        replica->version = version;
    }
    return is_behind && replica->pose;
}

/* Once its client knows, a pair has an alias exactly if it is shown. */
static bool has_fitting_alias(const cw_witness *witness, const cw_pair *pair) {
    bool has_alias = pair->alias != CW_NONE;
    if (has_alias && (pair->alias >= witness->aliases.slots.count ||
                      cw_aliased(&witness->aliases, pair->alias))) {
        return false;
    }
    return pair->owes_presence || has_alias == (pair->state == CW_PAIR_SHOWN);
}

static void read_pair(const cw_witness_arrival *arrival, cw_witness *witness, uint32_t index,
                      cw_reader *reader, cw_u32_array *lagging) {
    cw_tape tape = {.in = reader};
    cw_pair *pair = &witness->pairs.items[index];
    pair->serial = cw_read_bounded(reader, UINT32_MAX);
    uint32_t id = cw_read_bounded(reader, INT32_MAX);
    if (!id) {
        pair->next_free = witness->first_free_pair;
        witness->first_free_pair = index;
        return;
    }
    const cw_entity_type *type =
        &arrival->schema->types[cw_read_bounded(reader, arrival->schema->type_count - 1)];
    uint32_t version = cw_read_bounded(reader, UINT32_MAX);
    tape_pair(tape, pair);
    sighting seen = {0};
    if (pair->state == CW_PAIR_SHOWN || needs_corpse(pair)) {
        tape_sighting(tape, &seen);
    }
    cw_tape_require(tape, cw_id_map_get(&witness->pair_of_id, id) == CW_NOT_FOUND);
    cw_tape_require(tape, has_fitting_alias(witness, pair));
    if (reader->failed) {
        return;
    }
    pair->replica = needs_corpse(pair) ? read_corpse(witness->replicator, type, id, &seen, reader)
                                       : find_replica(arrival, type, id);
    pair->id = id;
    cw_id_map_set(&witness->pair_of_id, id, index);
    if (pair->alias != CW_NONE) {
        witness->aliases.slots.items[pair->alias].replica = pair->replica;
    }
    cw_audience_join(witness, index);
    if (lags(pair->replica, version) && pair->state == CW_PAIR_CACHED) {
        cw_array_push(lagging, index);
    }
    cw_pair_queue(witness, index);
    if (pair->is_waiting) {
        cw_array_push(&witness->waiting, index);
    }
    if (pair->is_sighted) {
        cw_array_push(&witness->sightings, index);
        witness->replicator->has_had_sightings = true;
    }
    read_calls(witness, index, reader);
    if (pair->state == CW_PAIR_SHOWN) {
        resume_sighting(witness, index, &seen);
        cw_replica_reissue(pair->replica, witness, seen.last_call);
    }
}

/* Whatever the bytes are, each cached pair ends with an entry, or as unknown. */
static void read_cache(cw_witness *witness, cw_reader *reader) {
    cw_u32_array cached = {0};
    for (uint32_t i = 0; i < witness->pairs.count; i++) {
        cw_pair *pair = &witness->pairs.items[i];
        if (pair->replica && pair->state == CW_PAIR_CACHED) {
            pair->entry = CW_NONE;
            cw_array_push(&cached, i);
        }
    }
    for (uint32_t left = cached.count; left; left--) {
        cw_pair *pair = &witness->pairs.items[cw_read_bounded(reader, witness->pairs.count - 1)];
        uint32_t tick = cw_read_bounded(reader, UINT32_MAX);
        if (pair->replica && pair->state == CW_PAIR_CACHED && pair->entry == CW_NONE) {
            pair->entry = cw_cache_add(witness, pair->replica, tick);
        } else {
            cw_reader_fail(reader);
        }
    }
    for (uint32_t i = 0; i < cached.count; i++) {
        cw_pair *pair = &witness->pairs.items[cached.items[i]];
        pair->state = pair->entry == CW_NONE ? CW_PAIR_UNKNOWN : CW_PAIR_CACHED;
    }
    cw_array_free(&cached);
}

static void read_pairs(const cw_witness_arrival *arrival, cw_witness *witness, cw_reader *reader,
                       cw_u32_array *lagging) {
    cw_aliases *aliases = &witness->aliases;
    for (uint32_t left = cw_read_bounded(reader, CW_MAX_ALIAS + 1); left; left--) {
        cw_alias_take(aliases, NULL);
    }
    cw_tape tape = {.in = reader};
    cw_tape_array(tape, &witness->pairs, MOST_ITEMS);
    for (uint32_t i = 0; i < witness->pairs.count && !reader->failed; i++) {
        read_pair(arrival, witness, i, reader, lagging);
    }
    for (uint32_t alias = aliases->slots.count; alias-- > 0;) {
        if (!cw_aliased(aliases, alias)) {
            cw_alias_release(aliases, alias);
        }
    }
}

/* False if it is not among them. */
static bool strike(cw_u32_array *numbers, uint32_t number) {
    for (uint32_t i = 0; i < numbers->count; i++) {
        if (numbers->items[i] == number) {
            uint32_t last = cw_array_pop(numbers);
            numbers->items[i] = last;
            return true;
        }
    }
    return false;
}

/* Each parcel has one record, and one pair unless it was withdrawn. */
static bool do_parcels_agree(const cw_witness *witness) {
    cw_u32_array tags = {0};
    cw_parcel_sender_list_tags(&witness->parcels, &tags);
    bool agree = tags.count == witness->parcel_records.count;
    for (uint32_t i = 0; i < witness->parcel_records.count; i++) {
        agree &= strike(&tags, witness->parcel_records.items[i].pair);
    }
    cw_parcel_sender_list_tags(&witness->parcels, &tags);
    for (uint32_t i = 0; i < witness->pairs.count; i++) {
        agree &= !witness->pairs.items[i].in_parcel || strike(&tags, i);
    }
    for (uint32_t i = 0; i < tags.count; i++) {
        agree &= tags.items[i] == CW_WITHDRAWN_TAG;
    }
    cw_array_free(&tags);
    return agree;
}

cw_witness *cw_witness_read(const cw_witness_arrival *arrival, cw_reader *reader) {
    cw_tape tape = {.in = reader};
    cw_witness *witness = read_identity(arrival, reader);
    cw_u32_array lagging = {0};
    read_pairs(arrival, witness, reader, &lagging);
    read_cache(witness, reader);
    tape_witness(tape, arrival->schema, witness);
    cw_tape_require(tape, cw_witness_sees(witness, arrival->player->id));
    cw_tape_require(tape, do_parcels_agree(witness));
    for (uint32_t i = 0; i < lagging.count && !reader->failed; i++) {
        cw_pair_forget(witness, lagging.items[i]);
    }
    cw_array_free(&lagging);
    if (reader->failed) {
        cw_witness_destroy(witness);
        return NULL;
    }
    for (uint32_t i = 0; i < witness->pairs.count; i++) {
        if (witness->pairs.items[i].replica && !witness->pairs.items[i].replica->pose) {
            cw_sight_review(witness, i);
        }
    }
    return witness;
}

void cw_witness_suspend(cw_witness *witness, unsigned reasons, cw_u32_array *in_range) {
    cw_wake_all(witness);
    for (uint32_t i = 0; i < witness->pairs.count; i++) {
        cw_pair *pair = &witness->pairs.items[i];
        if (pair->replica && pair->reasons & CW_SEEN_IN_RANGE) {
            cw_array_push(in_range, pair->replica->id);
        }
        pair->reasons &= ~reasons;
    }
}

/* ---- Outlines ---- */

void cw_witness_write_outline(const cw_witness *witness, cw_buffer *out) {
    write_identity(witness, out);
    cw_write_varint(out, witness->layers);
    cw_write_varint(out, witness->correction);
    cw_write_u8(out, witness->announces);
    cw_pair pair;
    /* A resting pair, which comes after those that are awake, can only have been announced. */
    uint32_t end = witness->announces ? UINT32_MAX : witness->pairs.count;
    for (uint32_t cursor = 0; cursor < end && cw_pair_peek_next(witness, &cursor, &pair);) {
        if (pair.replica != witness->player &&
            (pair.reasons & (CW_SEEN_BY_HAND | CW_HIDDEN) || pair.is_announced)) {
            cw_write_varint(out, pair.id);
            cw_write_varint(out, pair.replica->type->index);
            cw_write_varint(out, (unsigned)pair.reasons << 1 | pair.is_announced);
        }
    }
    cw_write_varint(out, 0);
}

cw_witness *cw_witness_read_outline(const cw_witness_arrival *arrival, cw_reader *reader) {
    const cw_schema *schema = arrival->schema;
    cw_witness *witness = read_identity(arrival, reader);
    witness->layers = cw_read_bounded(reader, UINT32_MAX);
    witness->correction = cw_read_bounded(reader, UINT32_MAX);
    witness->announces = cw_read_u8(reader);
    cw_witness_set_reason(witness, arrival->player, CW_SEEN_AS_PLAYER, true);
    for (uint32_t id = 0; (id = cw_read_bounded(reader, INT32_MAX));) {
        const cw_entity_type *type =
            &schema->types[cw_read_bounded(reader, schema->type_count - 1)];
        uint32_t flags = cw_read_bounded(reader, UINT8_MAX);
        if (cw_id_map_get(&witness->pair_of_id, id) == CW_NOT_FOUND) {
            uint32_t index = cw_pair_create(witness, find_replica(arrival, type, id));
            witness->pairs.items[index].reasons = flags >> 1 & ~(unsigned)CW_SEEN_AS_PLAYER;
            witness->pairs.items[index].is_announced = flags & 1;
            cw_sight_review(witness, index);
        }
    }
    if (reader->failed) {
        cw_witness_destroy(witness);
        return NULL;
    }
    return witness;
}

void cw_witness_restart(cw_witness *witness) {
    uint32_t *wire_types = witness->wire_types;
    witness->wire_types = NULL;
    witness->correction += LOST_CORRECTIONS;
    cw_witness_hand_to(witness, (cw_client_identity){witness->session, wire_types,
                                                     witness->type_count, witness->is_modern});
    free(wire_types);
}
