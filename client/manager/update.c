/* Applying an Update, in the steps of docs/replication.md. */
#include "client/manager/internal.h"
#include "common/core/prefetch.h"
#include "common/wire/message.h"
#include "common/wire/table.h"

enum {
    ARENA_LIMIT = CW_MAX_PARCEL_SIZE + (1 << 20),
    BATCH_SIZE = 32, /* records */
};

static bool brings_into_view(const cw_record *record) {
    return record->kind == CW_RECORD_ENTER || record->kind == CW_RECORD_RETURN;
}

static bool takes_out_of_view(const cw_record *record) {
    return record->kind >= CW_RECORD_LEAVE;
}

/* The id that the record is about, or 0 if it should be ignored. */
static int32_t subject_of(cw_manager *manager, const cw_incoming *arrival) {
    const cw_record *record = &arrival->record;
    if (takes_out_of_view(record)) {
        return (int32_t)record->id;
    }
    while (brings_into_view(record) && record->alias >= manager->aliases.count) {
        cw_array_push(&manager->aliases, (cw_alias){0});
    }
    if (record->alias >= manager->aliases.count) {
        return 0;
    }
    cw_alias *alias = &manager->aliases.items[record->alias];
    bool is_current = arrival->sequence >= alias->sequence;
    if (!brings_into_view(record)) {
        return is_current ? alias->id : 0;
    }
    if (is_current) {
        *alias = (cw_alias){arrival->sequence, (int32_t)record->id};
    }
    return (int32_t)record->id;
}

static void ask_for_whole(cw_manager *manager, int32_t id) {
    manager->stats.refreshes++;
    cw_array_push(&manager->refreshes, (uint32_t)id);
}

/* The server answers only for an entity in view, so a cached one asks when it returns. */
static void diverge(cw_manager *manager, cw_replica *replica, const cw_record *record) {
    bool is_in_view = replica->list != CW_LIST_CACHED;
    if (record->kind == CW_RECORD_RETURN || (is_in_view && !replica->is_diverged)) {
        ask_for_whole(manager, replica->id);
    }
    replica->is_diverged = true;
}

static void count_bad_record(cw_manager *manager) {
    uint64_t count = ++manager->stats.bad_records;
    if ((count & (count - 1)) == 0) {
        cw_manager_report(manager, NULL, "the server sent a malformed record (%llu so far)",
                          (unsigned long long)count);
    }
}

static void take_values(cw_manager *manager, cw_replica *replica, cw_changes *changes,
                        const cw_incoming *arrival) {
    const cw_record *record = &arrival->record;
    if (arrival->sequence < replica->values_sequence) {
        return;
    }
    bool is_whole = record->kind == CW_RECORD_ENTER;
    bool is_right = true;
    if (record->has_values || is_whole) {
        is_right = cw_changes_apply(changes, replica, record);
        replica->values_sequence = arrival->sequence;
        replica->is_diverged = replica->is_diverged && !is_whole;
        replica->is_doubtful = replica->is_doubtful && !is_whole;
    }
    if (is_right && record->has_checksum && !replica->is_diverged) {
        is_right = cw_checksum_matches(replica, record);
        manager->stats.checksum_failures += !is_right;
    }
    if (!is_right || replica->is_diverged) {
        diverge(manager, replica, record);
    }
}

static void announce_space(cw_manager *manager, const cw_replica *replica, uint32_t old_space,
                           int64_t tick) {
    cw_event event = cw_event_about(manager, replica, CW_EVENT_SPACE);
    event.tick = (uint32_t)tick;
    event.old_space = old_space;
    cw_manager_emit(manager, &event);
}

static void announce_level(cw_manager *manager, int64_t tick) {
    cw_event event = cw_event_about(manager, NULL, CW_EVENT_LEVEL);
    event.tick = (uint32_t)tick;
    event.text = manager->level_name;
    cw_manager_emit(manager, &event);
}

static void leave_marker(cw_manager *manager, const cw_incoming *arrival) {
    cw_marker marker = {.id = arrival->record.id};
    *(arrival->record.kind == CW_RECORD_LEAVE ? &marker.left : &marker.forgotten) =
        arrival->sequence;
    cw_markers_add(&manager->markers, marker);
}

static void take_departure(cw_manager *manager, cw_replica *replica, const cw_incoming *arrival) {
    replica->presence_sequence = arrival->sequence;
    cw_replica_depart(manager, replica, arrival->bytes, arrival->tick);
    if (arrival->record.kind != CW_RECORD_LEAVE) {
        leave_marker(manager, arrival);
        cw_replica_forget(manager, replica, arrival->record.kind == CW_RECORD_DESTROY,
                          arrival->tick);
    }
}

/* A held entity that becomes the player, or a player that gains or loses its cell part, leaves and
 * enters again. */
static void enter_again(cw_manager *manager, cw_replica *replica, const cw_incoming *arrival) {
    cw_entry entry = {.bytes = arrival->bytes};
    if (replica->entry) {
        entry = *replica->entry; /* with the calls that it holds */
        replica->entry->held_calls = (cw_buffer){0};
    }
    if (manager->predictor) {
        cw_predictor_stop(manager->predictor);
    }
    cw_replica_depart(manager, replica, 0, arrival->tick);
    cw_replica_arrive(manager, replica, entry, arrival->tick);
}

/* Steps 2 to 7, for a record that has decoded. */
static void apply_whole(cw_manager *manager, cw_replica *replica, cw_changes *changes,
                        const cw_incoming *arrival) {
    const cw_record *record = &arrival->record;
    bool sets_presence = arrival->sequence >= replica->presence_sequence;
    uint32_t old_space = manager->player.space;
    bool was_player = replica->id == manager->player.id;

    take_values(manager, replica, changes, arrival);
    cw_pose_take(manager, replica, arrival);
    bool is_new_level = cw_whereabouts_take(manager, arrival, old_space);
    bool has_new_part = replica->id == manager->player.id && replica->list != CW_LIST_CACHED &&
                        (!was_player || !old_space != !manager->player.space);
    bool is_new_in_world = has_new_part && manager->player.space;
    if (replica->list == CW_LIST_ACTIVE && changes->replica && !is_new_in_world) {
        cw_changes_announce(changes, manager, arrival->tick);
    }
    if (has_new_part) {
        enter_again(manager, replica, arrival);
    } else if (replica->list == CW_LIST_ACTIVE && manager->player.space != old_space) {
        announce_space(manager, replica, old_space, arrival->tick);
    }
    if (sets_presence && brings_into_view(record)) {
        replica->presence_sequence = arrival->sequence;
        if (replica->list == CW_LIST_CACHED) {
            cw_entry entry = {.bytes = arrival->bytes,
                              .is_from_cache = record->kind == CW_RECORD_RETURN};
            cw_replica_arrive(manager, replica, entry, arrival->tick);
        }
    }
    if (is_new_level) {
        announce_level(manager, arrival->tick);
    }
    cw_calls_take(manager, replica, record->calls, arrival->tick);
    if (sets_presence && takes_out_of_view(record)) {
        take_departure(manager, replica, arrival);
    }
}

/* NULL unless the server may send entities of that type. */
static const cw_entity_type *type_on_wire(const cw_schema *schema, uint32_t index) {
    const cw_entity_type *type = index < schema->type_count ? &schema->types[index] : NULL;
    return type && type->has_part[CW_ROLE_CLIENT] && !cw_is_client_only(type) ? type : NULL;
}

static bool decode(cw_changes *changes, const cw_entity_type *type, const cw_record *record) {
    return type && cw_changes_decode(changes, type, record) &&
           cw_calls_are_valid(type, record->calls);
}

/* An enter for an id that the client does not hold, or holds as another type. */
static void apply_to_new(cw_manager *manager, cw_replica *namesake, const cw_incoming *arrival) {
    const cw_record *record = &arrival->record;
    cw_marker marker = cw_markers_get(&manager->markers, record->id);
    if (arrival->sequence < (namesake ? namesake->presence_sequence : marker.forgotten)) {
        return;
    }
    const cw_entity_type *type = type_on_wire(manager->schema, record->wire_type);
    cw_changes changes = {0};
    if (decode(&changes, type, record) && !cw_manager_is_full(manager)) {
        if (namesake) {
            cw_replica_forget(manager, namesake, true, arrival->tick);
        }
        cw_replica *replica = cw_replica_add(manager, (int32_t)record->id, type);
        replica->forgotten = namesake ? arrival->sequence : marker.forgotten;
        replica->presence_sequence = marker.left;
        apply_whole(manager, replica, &changes, arrival);
    } else {
        count_bad_record(manager);
    }
    cw_changes_free(&changes);
}

static void apply_to_held(cw_manager *manager, cw_replica *replica, const cw_incoming *arrival) {
    if (arrival->sequence < replica->forgotten) {
        return;
    }
    cw_changes changes = {0};
    if (decode(&changes, replica->type, &arrival->record)) {
        apply_whole(manager, replica, &changes, arrival);
    } else {
        diverge(manager, replica, &arrival->record);
        count_bad_record(manager);
    }
    cw_changes_free(&changes);
}

static void apply_record(cw_manager *manager, const cw_incoming *arrival) {
    const cw_record *record = &arrival->record;
    int32_t id = subject_of(manager, arrival);
    if (record->kind == CW_RECORD_ENTER && record->has_owner) {
        cw_epoch_drop_former_player(manager, id);
    }
    cw_replica *replica = cw_manager_find(manager, id);
    if (record->kind == CW_RECORD_ENTER &&
        (!replica || replica->type->index != record->wire_type)) {
        apply_to_new(manager, replica, arrival);
    } else if (replica) {
        apply_to_held(manager, replica, arrival);
    } else if (takes_out_of_view(record)) {
        leave_marker(manager, arrival);
    } else if (record->kind == CW_RECORD_RETURN &&
               arrival->sequence >= cw_markers_get(&manager->markers, record->id).forgotten) {
        ask_for_whole(manager, id);
    }
}

static cw_record read_motion(cw_reader *reader, cw_anchor anchor) {
    cw_record record = {.kind = CW_RECORD_UPDATE, .has_motion = true};
    record.alias = cw_read_bounded(reader, CW_MAX_ALIAS);
    record.motion = cw_motion_read(reader, anchor);
    return record;
}

/* An entity is five dependent reads from its alias. For a batch, those overlap. */
static void fetch_subjects(const cw_manager *manager, const cw_incoming *batch, uint32_t count) {
    const cw_replica *replicas[BATCH_SIZE];
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        const cw_record *record = &batch[i].record;
        bool is_by_alias =
            record->kind == CW_RECORD_UPDATE && record->alias < manager->aliases.count;
        int32_t id = is_by_alias ? manager->aliases.items[record->alias].id : (int32_t)record->id;
        replicas[found] = cw_manager_find(manager, id);
        if (replicas[found]) {
            cw_prefetch(replicas[found++], sizeof(cw_replica));
        }
    }
    for (uint32_t i = 0; i < found; i++) {
        const cw_track *track = &replicas[i]->track;
        if (track->capacity) {
            cw_prefetch(track->points, track->capacity * sizeof *track->points);
        }
    }
}

static void apply_batch(cw_manager *manager, const cw_incoming *batch, uint32_t count) {
    fetch_subjects(manager, batch, count);
    for (uint32_t i = 0; i < count && !manager->is_halted; i++) {
        if (batch[i].record.kind != CW_RECORD_TEMPORARY) {
            apply_record(manager, &batch[i]);
        } else if (!cw_temporary_take(manager, &batch[i])) {
            count_bad_record(manager);
        }
    }
}

/* False if the records' framing is broken, since the rest of them are then lost. */
static bool apply_each(cw_manager *manager, const Cw__Update *update, uint64_t sequence,
                       ProtobufCBinaryData field, cw_record (*read)(cw_reader *, cw_anchor)) {
    cw_anchor anchor = {update->anchor_x, update->anchor_z};
    int64_t tick = cw_server_clock_unwrap(&manager->clock, update->tick);
    cw_reader reader = cw_reader_of(cw_bytes_of_field(field));
    while (reader.left && !reader.failed && !manager->is_halted) {
        cw_incoming batch[BATCH_SIZE];
        uint32_t count = 0;
        while (count < BATCH_SIZE && reader.left && !reader.failed) {
            size_t before = reader.left;
            batch[count].record = read(&reader, anchor);
            batch[count].sequence = sequence;
            batch[count].tick = tick;
            batch[count].bytes = (uint32_t)(before - reader.left);
            manager->stats.record_bytes += reader.failed ? 0 : batch[count].bytes;
            count += !reader.failed;
        }
        apply_batch(manager, batch, count);
    }
    return !reader.failed || manager->is_halted;
}

static bool apply_table(cw_manager *manager, const Cw__Update *update, uint64_t sequence) {
    int64_t tick = cw_server_clock_unwrap(&manager->clock, update->tick);
    cw_table_reader table = cw_table_open(cw_bytes_of_field(update->table));
    manager->stats.record_bytes += update->table.len;
    while (table.rows_left && !manager->is_halted) {
        cw_incoming batch[BATCH_SIZE];
        uint32_t count = 0;
        while (count < BATCH_SIZE && table.rows_left) {
            cw_incoming *row = &batch[count];
            *row = (cw_incoming){.record.has_motion = true, .sequence = sequence, .tick = tick};
            row->record.motion = cw_table_read(&table, &row->record.alias);
            count += !table.failed;
        }
        apply_batch(manager, batch, count);
    }
    return !table.failed || manager->is_halted;
}

static bool apply_records(cw_manager *manager, const Cw__Update *update, uint64_t sequence) {
    return (!update->table.len || apply_table(manager, update, sequence)) &&
           apply_each(manager, update, sequence, update->records, cw_record_read) &&
           apply_each(manager, update, sequence, update->motions, read_motion);
}

static bool apply_fragments(cw_manager *manager, const Cw__Update *update, uint64_t sequence) {
    bool is_sound = true;
    for (size_t i = 0; i < update->n_fragments && is_sound; i++) {
        is_sound = cw_parcel_receiver_accept(&manager->parcels, update->fragments[i]);
    }
    for (cw_bytes parcel; cw_parcel_receiver_pop(&manager->parcels, &parcel);) {
        cw_arena arena = {.limit = ARENA_LIMIT};
        const Cw__Update *inner = cw_message_unpack(&cw__update__descriptor, parcel, &arena);
        if (!inner || !apply_records(manager, inner, sequence)) {
            count_bad_record(manager);
        }
        cw_arena_free(&arena);
    }
    return is_sound;
}

bool cw_manager_apply(cw_manager *manager, uint64_t sequence, cw_bytes payload, double tick_rate,
                      cw_time now) {
    manager->now = now;
    manager->arena.limit = ARENA_LIMIT;
    const Cw__Update *update = cw_message_unpack(&cw__update__descriptor, payload, &manager->arena);
    if (update && !cw_epoch_admits(manager, update->epoch, sequence)) {
        cw_arena_reset(&manager->arena);
        return false;
    }
    if (update) {
        if (sequence > manager->newest_sequence) {
            manager->newest_sequence = sequence;
            cw_markers_expire(&manager->markers, sequence);
        }
        bool is_first = !manager->clock.samples;
        cw_server_clock_observe(&manager->clock, update->tick, tick_rate, now);
        if (is_first) {
            cw_event event = cw_event_about(manager, NULL, CW_EVENT_CONNECTED);
            cw_manager_emit(manager, &event);
        }
    }
    bool is_sound =
        update && apply_records(manager, update, sequence) &&
        apply_fragments(manager, update, sequence) &&
        cw_driving_take(manager, cw_bytes_of_field(update->walk), sequence, update->tick);
    if (!is_sound) {
        count_bad_record(manager);
    } else if (update->sweeps) {
        cw_epoch_sweep(manager);
    }
    cw_arena_reset(&manager->arena);
    return is_sound;
}
