#include "common/wire/parcel.h"

#include <assert.h>

enum {
    TURN_SIZE = CW_MAX_PAYLOAD_SIZE / 8,
    /* Five tags, and the longest varints that can follow them. */
    MAX_FRAGMENT_OVERHEAD = 5 + 2 + 5 + 4 + 4 + 2
};

typedef struct span {
    uint32_t offset, size;
} span;

typedef struct parcel {
    uint32_t id, tag;
    uint32_t size, undelivered;
    bool is_withdrawn;     /* its one span is then empty, and stands for the notice */
    uint64_t bytes_before; /* in all the parcels added earlier */
    uint8_t *data;
    CW_ARRAY(span) unsent; /* a stack, so that lost spans go before the rest */
} parcel;

typedef struct flying {
    uint32_t ticket, parcel;
    span span;
} flying;

typedef struct cw_outgoing_parcels {
    CW_ARRAY(parcel) parcels; /* oldest first */
    CW_ARRAY(flying) flying;
    cw_u32_array completed;
    uint32_t turn, turn_bytes;
    uint64_t bytes_added, bytes_completed;
} outgoing;

size_t cw_fragment_cost(const Cw__Fragment *fragment) {
    size_t size = cw__fragment__get_packed_size(fragment);
    return 1 + cw_varint_size(size) + size;
}

bool cw_parcel_sender_is_idle(const cw_parcel_sender *sender) {
    return !sender->busy || sender->busy->parcels.count == 0;
}

bool cw_parcel_sender_has_room(const cw_parcel_sender *sender) {
    if (cw_parcel_sender_is_idle(sender)) {
        return true;
    }
    const outgoing *busy = sender->busy;
    uint32_t count = busy->parcels.count;
    uint64_t bytes = busy->bytes_added - busy->bytes_completed;
    if (sender->mode == CW_PARCELS_ORDERED) {
        /* The receiver still holds the whole parcels that follow an unfinished one. */
        count = sender->next_id - busy->parcels.items[0].id;
        bytes = busy->bytes_added - busy->parcels.items[0].bytes_before;
    }
    return count < CW_PARCEL_WINDOW && bytes < cw_parcel_backlog_limit(sender->mode);
}

void cw_parcel_sender_add(cw_parcel_sender *sender, cw_bytes bytes, uint32_t tag) {
    assert(bytes.size > 0 && bytes.size <= cw_parcel_size_limit(sender->mode));
    assert(cw_parcel_sender_has_room(sender));
    if (!sender->busy) {
        sender->busy = cw_alloc(1, sizeof *sender->busy);
    }
    parcel added = {.id = sender->next_id++,
                    .tag = tag,
                    .size = (uint32_t)bytes.size,
                    .undelivered = (uint32_t)bytes.size,
                    .bytes_before = sender->busy->bytes_added,
                    .data = (uint8_t *)cw_copy_bytes(bytes.data, bytes.size)};
    cw_array_push(&added.unsent, (span){0, added.size});
    cw_array_push(&sender->busy->parcels, added);
    sender->busy->bytes_added += bytes.size;
}

void cw_parcel_sender_withdraw(cw_parcel_sender *sender, uint32_t tag) {
    assert(sender->mode == CW_PARCELS_UNORDERED);
    outgoing *busy = sender->busy;
    parcel *found = busy->parcels.items;
    while (found->tag != tag) {
        found++;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < busy->flying.count; i++) {
        if (busy->flying.items[i].parcel != found->id) {
            busy->flying.items[kept++] = busy->flying.items[i];
        }
    }
    busy->flying.count = kept;
    found->tag = CW_WITHDRAWN_TAG;
    found->is_withdrawn = true;
    found->undelivered = found->unsent.count = 0;
    cw_array_push(&found->unsent, (span){0, 0});
}

bool cw_parcel_sender_has_fragment(const cw_parcel_sender *sender) {
    const outgoing *busy = sender->busy;
    if (!busy || busy->flying.count == CW_MAX_FRAGMENTS_IN_FLIGHT) {
        return false;
    }
    for (uint32_t i = 0; i < busy->parcels.count; i++) {
        if (busy->parcels.items[i].unsent.count) {
            return true;
        }
    }
    return false;
}

static bool cut_fragment(parcel *from, size_t room, Cw__Fragment *fragment) {
    if (from->unsent.count == 0) {
        return false;
    }
    span *next = &from->unsent.items[from->unsent.count - 1];
    cw__fragment__init(fragment);
    fragment->parcel = from->id;
    fragment->withdraws = from->is_withdrawn;
    fragment->parcel_size = from->is_withdrawn ? 0 : from->size;
    fragment->offset = next->offset;
    fragment->data = (ProtobufCBinaryData){next->size, from->data + next->offset};
    if (cw_fragment_cost(fragment) <= room) {
        from->unsent.count--;
        return true;
    }
    if (room < MAX_FRAGMENT_OVERHEAD + CW_FRAGMENT_UNIT) {
        return false;
    }
    uint32_t size = (uint32_t)(room - MAX_FRAGMENT_OVERHEAD) / CW_FRAGMENT_UNIT * CW_FRAGMENT_UNIT;
    fragment->data.len = size;
    next->offset += size;
    next->size -= size;
    return true;
}

bool cw_parcel_sender_next(cw_parcel_sender *sender, size_t room, uint32_t ticket,
                           Cw__Fragment *fragment) {
    outgoing *busy = sender->busy;
    if (!busy || busy->flying.count == CW_MAX_FRAGMENTS_IN_FLIGHT) {
        return false;
    }
    room = room < CW_MAX_PAYLOAD_SIZE ? room : CW_MAX_PAYLOAD_SIZE;
    for (uint32_t i = 0; i < busy->parcels.count; i++) {
        uint32_t index = (busy->turn + i) % busy->parcels.count;
        if (cut_fragment(&busy->parcels.items[index], room, fragment)) {
            span sent = {fragment->offset, (uint32_t)fragment->data.len};
            cw_array_push(&busy->flying, (flying){ticket, fragment->parcel, sent});
            /* Topping up a packet with a scrap does not use a parcel's turn, but scraps add up. */
            busy->turn_bytes += sent.size;
            if (room >= TURN_SIZE || busy->turn_bytes >= TURN_SIZE) {
                busy->turn = index + 1;
                busy->turn_bytes = 0;
            }
            return true;
        }
    }
    return false;
}

static void free_parcel(parcel *old) {
    free(old->data);
    cw_array_free(&old->unsent);
}

static void complete(outgoing *busy, uint32_t index) {
    parcel *done = &busy->parcels.items[index];
    cw_array_push(&busy->completed, done->tag);
    busy->bytes_completed += done->size;
    free_parcel(done);
    memmove(done, done + 1, (--busy->parcels.count - index) * sizeof *done);
    busy->turn -= busy->turn > index;
}

static void settle_fragment(outgoing *busy, const flying *fragment, bool is_delivered) {
    uint32_t index = 0;
    while (busy->parcels.items[index].id != fragment->parcel) {
        index++;
    }
    parcel *owner = &busy->parcels.items[index];
    if (!is_delivered) {
        cw_array_push(&owner->unsent, fragment->span);
        return;
    }
    owner->undelivered -= fragment->span.size;
    if (owner->undelivered == 0) {
        complete(busy, index);
    }
}

static void settle_ticket(outgoing *busy, uint32_t ticket, bool is_delivered) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < busy->flying.count; i++) {
        if (busy->flying.items[i].ticket == ticket) {
            settle_fragment(busy, &busy->flying.items[i], is_delivered);
        } else {
            busy->flying.items[kept++] = busy->flying.items[i];
        }
    }
    busy->flying.count = kept;
}

void cw_parcel_sender_delivered(cw_parcel_sender *sender, uint32_t ticket) {
    if (sender->busy) {
        settle_ticket(sender->busy, ticket, true);
    }
}

void cw_parcel_sender_lost(cw_parcel_sender *sender, uint32_t ticket) {
    if (sender->busy) {
        settle_ticket(sender->busy, ticket, false);
    }
}

bool cw_parcel_sender_pop_completed(cw_parcel_sender *sender, uint32_t *tag) {
    if (!sender->busy || sender->busy->completed.count == 0) {
        return false;
    }
    cw_u32_array *completed = &sender->busy->completed;
    *tag = completed->items[0];
    memmove(completed->items, completed->items + 1, --completed->count * sizeof *tag);
    if (completed->count == 0 && cw_parcel_sender_is_idle(sender)) {
        cw_parcel_sender_free(sender);
    }
    return true;
}

void cw_parcel_sender_list_tags(const cw_parcel_sender *sender, cw_u32_array *tags) {
    for (uint32_t i = 0; sender->busy && i < sender->busy->parcels.count; i++) {
        cw_array_push(tags, sender->busy->parcels.items[i].tag);
    }
}

void cw_parcel_sender_free(cw_parcel_sender *sender) {
    outgoing *busy = sender->busy;
    if (!busy) {
        return;
    }
    for (uint32_t i = 0; i < busy->parcels.count; i++) {
        free_parcel(&busy->parcels.items[i]);
    }
    cw_array_free(&busy->parcels);
    cw_array_free(&busy->flying);
    cw_array_free(&busy->completed);
    free(busy);
    sender->busy = NULL;
}

static void write_span(span each, cw_buffer *out) {
    cw_write_varint(out, each.offset);
    cw_write_varint(out, each.size);
}

static span read_span(const parcel *owner, cw_reader *reader) {
    uint32_t offset = cw_read_bounded(reader, owner->size);
    return (span){offset, cw_read_bounded(reader, owner->size - offset)};
}

/* Each parcel is followed by its fragments in flight. None is completed and not yet popped. */
void cw_parcel_sender_write(const cw_parcel_sender *sender, cw_buffer *out) {
    const outgoing *busy = sender->busy;
    cw_write_varint(out, sender->next_id);
    cw_write_varint(out, busy ? busy->parcels.count : 0);
    for (uint32_t i = 0; busy && i < busy->parcels.count; i++) {
        const parcel *each = &busy->parcels.items[i];
        cw_write_sized(out, (cw_bytes){each->data, each->size});
        cw_write_varint(out, each->id);
        cw_write_varint(out, each->tag);
        cw_write_varint(out, each->undelivered);
        cw_write_varint(out, each->unsent.count);
        for (uint32_t k = 0; k < each->unsent.count; k++) {
            write_span(each->unsent.items[k], out);
        }
        for (uint32_t k = 0; k < busy->flying.count; k++) {
            if (busy->flying.items[k].parcel == each->id) {
                cw_write_u8(out, true);
                cw_write_varint(out, busy->flying.items[k].ticket);
                write_span(busy->flying.items[k].span, out);
            }
        }
        cw_write_u8(out, false);
    }
}

void cw_parcel_sender_read(cw_parcel_sender *sender, cw_reader *reader) {
    uint32_t next_id = cw_read_bounded(reader, UINT32_MAX);
    for (uint32_t left = cw_read_bounded(reader, CW_PARCEL_WINDOW); left; left--) {
        cw_bytes data = cw_read_sized(reader);
        if (!data.size || data.size > CW_MAX_PARCEL_SIZE || !cw_parcel_sender_has_room(sender)) {
            cw_reader_fail(reader);
            break;
        }
        sender->next_id = cw_read_bounded(reader, UINT32_MAX);
        cw_parcel_sender_add(sender, data, cw_read_bounded(reader, UINT32_MAX));
        outgoing *busy = sender->busy;
        parcel *each = &busy->parcels.items[busy->parcels.count - 1];
        each->is_withdrawn = each->tag == CW_WITHDRAWN_TAG;
        each->undelivered = cw_read_bounded(reader, each->size);
        each->unsent.count = 0;
        for (uint32_t spans = cw_read_bounded(reader, each->size); spans; spans--) {
            cw_array_push(&each->unsent, read_span(each, reader));
        }
        while (cw_read_u8(reader)) {
            uint32_t ticket = cw_read_bounded(reader, UINT32_MAX);
            cw_array_push(&busy->flying, (flying){ticket, each->id, read_span(each, reader)});
        }
    }
    sender->next_id = next_id;
}
