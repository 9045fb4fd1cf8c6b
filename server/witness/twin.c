#include "server/witness/twin.h"

#include "server/link/mailbox.h"
#include "server/witness/internal.h"

/* For how long a witness may be on its way between two cells and still miss no call. */
#define RECENT_SECONDS 5.0

/* More changes, and more calls, than one entity can have between a checkpoint and a failure. */
#define EPOCH_SIZE (UINT32_C(1) << 24)

bool cw_is_recent(const cw_replicator *replicator, uint64_t tick) {
    return (double)(replicator->tick - tick) * replicator->seconds_per_tick < RECENT_SECONDS;
}

void cw_replica_set_shared(cw_replica *replica, bool is_shared) {
    if (is_shared) {
        cw_audience_of(replica)->is_shared = true;
    } else if (replica->audience) {
        replica->audience->is_shared = false;
        cw_audience_tidy(replica);
    }
}

void cw_replica_raise_epoch(cw_replica *replica) {
    cw_audience_note_change(replica, CW_TO_ANY_CLIENT);
    replica->version += EPOCH_SIZE;
    replica->last_call += EPOCH_SIZE;
    for (uint32_t i = 0; i < replica->type->property_count; i++) {
        replica->properties[i].changed = replica->properties[i].replaced = replica->version;
    }
}

/* ---- Recent calls ---- */

static void forget_calls(cw_recent_calls *calls, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        cw_shared_call_release(calls->items[i].call);
    }
    calls->count -= count;
    if (count) {
        memmove(calls->items, calls->items + count, calls->count * sizeof *calls->items);
    }
}

void cw_recent_calls_free(cw_recent_calls *calls) {
    forget_calls(calls, calls->count);
    cw_array_free(calls);
}

void cw_recent_calls_add(cw_replica *replica, cw_issued_call call) {
    cw_recent_calls *calls = &cw_history_to_write(replica)->recent_calls;
    /* By halves, so that moving the rest costs a constant for each call. */
    if (calls->count && !cw_is_recent(replica->replicator, calls->items[calls->count / 2].tick)) {
        forget_calls(calls, calls->count / 2 + 1);
    }
    call.call->references++;
    cw_array_push(calls, call);
}

uint32_t cw_first_call_after(const cw_replica *replica, uint32_t number) {
    const cw_recent_calls *calls = &cw_history_of(replica)->recent_calls;
    uint32_t first = calls->count;
    while (first && cw_is_after(calls->items[first - 1].number, number)) {
        first--;
    }
    return first;
}

/* ---- Writing. Each of the three lists ends with a 0. ---- */

static bool is_between(uint32_t stamp, uint32_t after, uint32_t last) {
    return stamp - after - 1 < last - after;
}

static bool goes_whole(const cw_replica *replica, const cw_twin_mark *since, uint32_t property) {
    return !since ||
           is_between(replica->properties[property].replaced, since->version, replica->version);
}

static void write_values(const cw_replica *replica, const cw_twin_mark *since, cw_buffer *out) {
    for (uint32_t i = 0; i < replica->type->property_count; i++) {
        if (goes_whole(replica, since, i)) {
            const cw_stored_value *stored = &replica->properties[i];
            cw_write_varint(out, i + 1);
            cw_write_varint(out, replica->version - stored->changed);
            cw_write_carried(out, replica->type->properties[i].type, &stored->value);
        }
    }
    cw_write_varint(out, 0);
}

static void write_edits(const cw_replica *replica, const cw_twin_mark *since, cw_buffer *out) {
    const cw_history *history = cw_history_of(replica);
    uint32_t count = since ? history->edits.count : 0;
    uint32_t first = count;
    size_t offset = count ? history->edit_bytes.size : 0;
    while (first &&
           is_between(history->edits.items[first - 1].version, since->version, replica->version)) {
        offset -= history->edits.items[--first].size;
    }
    for (uint32_t i = first; i < count; i++) {
        const cw_logged_edit *edit = &history->edits.items[i];
        if (!goes_whole(replica, since, edit->property)) {
            cw_write_varint(out, edit->property + 1);
            cw_write_varint(out, replica->version - edit->version);
            cw_write_bytes(out, history->edit_bytes.data + offset, edit->size);
        }
        offset += edit->size;
    }
    cw_write_varint(out, 0);
}

static void write_calls(const cw_replica *replica, const cw_twin_mark *since, cw_buffer *out) {
    const cw_history *history = cw_history_of(replica);
    uint32_t count = history->recent_calls.count;
    for (uint32_t i = since && count ? cw_first_call_after(replica, since->last_call) : 0;
         i < count; i++) {
        const cw_issued_call *issued = &history->recent_calls.items[i];
        if (since || cw_is_recent(replica->replicator, issued->tick)) {
            cw_write_varint(out, issued->method->index + 1);
            cw_write_varint(out, replica->last_call - issued->number);
            cw_write_u8(out, (uint8_t)issued->audience);
            cw_write_varint(out, issued->only);
            cw_write_sized(out, (cw_bytes){issued->call->bytes, issued->call->size});
        }
    }
    cw_write_varint(out, 0);
}

void cw_twin_write(const cw_replica *replica, const cw_twin_mark *since, cw_buffer *out) {
    cw_write_varint(out, replica->version);
    cw_write_varint(out, since ? (uint64_t)(replica->version - since->version) + 1 : 0);
    cw_write_varint(out, replica->last_call);
    write_values(replica, since, out);
    write_edits(replica, since, out);
    write_calls(replica, since, out);
}

/* ---- Reading ---- */

typedef struct reading {
    cw_replica *replica;
    cw_reader *reader;
    bool is_new;
    cw_twin_mark had, brings;
} reading;

/* NULL at the end of a list. */
static const cw_property *read_property(const reading *work, uint32_t *stamp, bool *is_news) {
    const cw_entity_type *type = work->replica->type;
    uint32_t number = cw_read_bounded(work->reader, type->property_count);
    if (!number) {
        return NULL;
    }
    *stamp = work->brings.version - cw_read_bounded(work->reader, UINT32_MAX);
    *is_news = work->is_new || (cw_is_after(work->brings.version, work->had.version) &&
                                is_between(*stamp, work->had.version, work->brings.version));
    return &type->properties[number - 1];
}

static void read_values(const reading *work) {
    uint32_t stamp = 0;
    bool is_news = false;
    for (const cw_property *property; (property = read_property(work, &stamp, &is_news));) {
        cw_value value = cw_read_carried(work->reader, property->type);
        if (is_news && !work->reader->failed) {
            cw_replica_copy_value(work->replica, property, &value, stamp);
        }
        cw_value_free(&value);
    }
}

static void read_edits(const reading *work) {
    uint32_t stamp = 0;
    bool is_news = false;
    for (const cw_property *property; (property = read_property(work, &stamp, &is_news));) {
        cw_edit edit = {0};
        if (!cw_edit_decode(&edit, property->type, work->reader) ||
            (is_news && !cw_replica_copy_edit(work->replica, property, &edit, stamp))) {
            cw_reader_fail(work->reader);
        }
        cw_value_free(&edit.items);
    }
}

static void read_calls(const reading *work) {
    cw_replica *replica = work->replica;
    cw_reader *reader = work->reader;
    const cw_entity_type *type = replica->type;
    for (uint32_t number; (number = cw_read_bounded(reader, type->method_count[CW_ROLE_CLIENT]));) {
        cw_issued_call issued = {.method = &type->methods[CW_ROLE_CLIENT][number - 1],
                                 .tick = replica->replicator->tick};
        issued.number = work->brings.last_call - cw_read_bounded(reader, UINT32_MAX);
        issued.audience = cw_read_u8(reader);
        issued.only = cw_read_bounded(reader, INT32_MAX);
        cw_bytes bytes = cw_read_sized(reader);
        if (!reader->failed && (work->is_new || cw_is_after(issued.number, work->had.last_call))) {
            issued.call = cw_shared_call_create(issued.method->wire_index, bytes);
            cw_replica_issue(replica, issued);
        }
    }
}

/* Edits that were sent to a client that is ahead of the replica would be applied twice. */
static void forget_cached(cw_replica *replica) {
    for (uint32_t i = replica->audience ? replica->audience->members.count : 0; i-- > 0;) {
        cw_witness *witness = cw_witness_at(replica, i);
        uint32_t index = cw_pair_wake(witness, replica);
        if (witness->pairs.items[index].state == CW_PAIR_CACHED) {
            cw_pair_forget(witness, index);
        }
    }
}

bool cw_twin_read(cw_replica *replica, cw_reader *reader, bool is_new) {
    reading work = {replica, reader, is_new, cw_twin_mark_of(replica), {0}};
    work.brings.version = cw_read_bounded(reader, UINT32_MAX);
    uint64_t span = cw_read_varint(reader);
    work.brings.last_call = cw_read_bounded(reader, UINT32_MAX);
    uint32_t start = work.brings.version - (uint32_t)(span - 1);
    if (reader->failed || (span && (is_new || cw_is_after(start, replica->version)))) {
        return false;
    }
    if (is_new && cw_is_after(work.had.version, work.brings.version)) {
        forget_cached(replica);
    }
    read_values(&work);
    read_edits(&work);
    read_calls(&work);
    if (is_new || cw_is_after(work.brings.version, work.had.version)) {
        replica->version = work.brings.version;
    }
    if (is_new || cw_is_after(work.brings.last_call, work.had.last_call)) {
        replica->last_call = work.brings.last_call;
    }
    return !reader->failed;
}
