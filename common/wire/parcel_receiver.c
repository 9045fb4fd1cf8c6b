#include "common/wire/parcel.h"

#include "common/core/clock.h"

enum {
    /* A buffer up to this size is kept, so that a stream of small parcels allocates nothing. */
    MAX_SPARE_SIZE = 512
};

/* Units are stored as they come and sorted at the end, so memory follows the bytes that arrived
 * rather than the size that a fragment claims. */
typedef struct parcel {
    uint32_t id;
    uint32_t size; /* 0 while only a later parcel shows that this one exists */
    uint32_t missing;
    cw_buffer data;
    cw_u32_array units; /* where each unit of `data` belongs; empty if it came in one fragment */
    uint8_t *has_unit;  /* a bit for each */
} parcel;

typedef struct cw_incoming_parcels {
    CW_ARRAY(parcel) parcels; /* oldest first; those before `next_id` and not here were popped */
    uint32_t claimed_bytes;
    cw_buffer spare; /* also holds the parcel that was popped last */
} incoming;

static bool is_well_formed(const Cw__Fragment *fragment, cw_parcel_mode mode) {
    if (fragment->withdraws) {
        return mode == CW_PARCELS_UNORDERED && !fragment->parcel_size && !fragment->data.len;
    }
    uint64_t end = (uint64_t)fragment->offset + fragment->data.len;
    return fragment->parcel_size <= cw_parcel_size_limit(mode) && fragment->data.len > 0 &&
           end <= fragment->parcel_size && fragment->offset % CW_FRAGMENT_UNIT == 0 &&
           (end == fragment->parcel_size || end % CW_FRAGMENT_UNIT == 0);
}

static parcel *find(incoming *busy, uint32_t id) {
    for (uint32_t i = 0; i < busy->parcels.count; i++) {
        if (busy->parcels.items[i].id == id) {
            return &busy->parcels.items[i];
        }
    }
    return NULL;
}

/* Makes a place for every parcel up to `id`. NULL if they do not fit in the window. */
static parcel *advance_to(cw_parcel_receiver *receiver, uint32_t id) {
    incoming *busy = receiver->busy;
    if (id - receiver->next_id >= CW_PARCEL_WINDOW - busy->parcels.count) {
        return NULL;
    }
    while (receiver->next_id != id + 1) {
        cw_array_push(&busy->parcels, (parcel){.id = receiver->next_id++});
    }
    return &busy->parcels.items[busy->parcels.count - 1];
}

static void store_units(parcel *into, const Cw__Fragment *fragment) {
    if (!into->has_unit) {
        into->has_unit = cw_alloc(into->size / CW_FRAGMENT_UNIT / 8 + 1, 1);
    }
    for (size_t at = 0; at < fragment->data.len; at += CW_FRAGMENT_UNIT) {
        uint32_t unit = (uint32_t)(fragment->offset + at) / CW_FRAGMENT_UNIT;
        uint8_t bit = (uint8_t)(1U << (unit % 8));
        if (into->has_unit[unit / 8] & bit) {
            continue;
        }
        size_t left = fragment->data.len - at;
        size_t size = left < CW_FRAGMENT_UNIT ? left : CW_FRAGMENT_UNIT;
        into->has_unit[unit / 8] |= bit;
        memcpy(cw_buffer_extend(&into->data, CW_FRAGMENT_UNIT), fragment->data.data + at, size);
        cw_array_push(&into->units, unit);
        into->missing -= (uint32_t)size;
    }
}

static void store(incoming *busy, parcel *into, const Cw__Fragment *fragment) {
    if (into->size == 0) {
        into->size = into->missing = fragment->parcel_size;
        busy->claimed_bytes += into->size;
        into->data = busy->spare;
        into->data.size = 0;
        busy->spare = (cw_buffer){0};
    }
    if (fragment->data.len == into->size && into->missing == into->size) {
        cw_write_bytes(&into->data, fragment->data.data, into->size);
        into->missing = 0;
    } else if (into->missing) {
        store_units(into, fragment);
    }
}

static void trim_spare(incoming *busy) {
    if (busy->spare.capacity > MAX_SPARE_SIZE) {
        cw_buffer_free(&busy->spare);
    }
}

static void free_parcel(parcel *old) {
    cw_buffer_free(&old->data);
    cw_array_free(&old->units);
    free(old->has_unit);
}

static void withdraw(incoming *busy, parcel *old) {
    busy->claimed_bytes -= old->size;
    free_parcel(old);
    size_t later = --busy->parcels.count - (size_t)(old - busy->parcels.items);
    memmove(old, old + 1, later * sizeof *old);
}

bool cw_parcel_receiver_accept(cw_parcel_receiver *receiver, const Cw__Fragment *fragment) {
    if (!is_well_formed(fragment, receiver->mode)) {
        return false;
    }
    if (!receiver->busy) {
        receiver->busy = cw_alloc(1, sizeof *receiver->busy);
    }
    incoming *busy = receiver->busy;
    trim_spare(busy);
    parcel *into = find(busy, fragment->parcel);
    if (!into && cw_is_after(receiver->next_id, fragment->parcel)) {
        return true;
    }
    uint32_t most = cw_parcel_backlog_limit(receiver->mode) + cw_parcel_size_limit(receiver->mode);
    bool is_size_allowed = into && into->size ? fragment->parcel_size == into->size
                                              : busy->claimed_bytes + fragment->parcel_size <= most;
    if (!is_size_allowed && !fragment->withdraws) {
        return false;
    }
    into = into ? into : advance_to(receiver, fragment->parcel);
    if (into && fragment->withdraws) {
        withdraw(busy, into);
    } else if (into) {
        store(busy, into, fragment);
    }
    return into != NULL;
}

/* Returns the parcel's bytes in order, and frees the rest of it. */
static cw_buffer assemble(parcel *whole) {
    cw_buffer sorted = {0};
    if (whole->units.count == 0) {
        return whole->data;
    }
    uint8_t *out = cw_buffer_extend(&sorted, whole->data.size);
    for (size_t i = 0; i < whole->units.count; i++) {
        memcpy(out + (size_t)whole->units.items[i] * CW_FRAGMENT_UNIT,
               whole->data.data + i * CW_FRAGMENT_UNIT, CW_FRAGMENT_UNIT);
    }
    sorted.size = whole->size;
    free_parcel(whole);
    return sorted;
}

bool cw_parcel_receiver_pop(cw_parcel_receiver *receiver, cw_bytes *bytes) {
    incoming *busy = receiver->busy;
    if (!busy) {
        return false;
    }
    trim_spare(busy);
    for (uint32_t i = 0; i < busy->parcels.count; i++) {
        parcel *candidate = &busy->parcels.items[i];
        if (candidate->size && candidate->missing == 0) {
            busy->claimed_bytes -= candidate->size;
            cw_buffer_free(&busy->spare);
            busy->spare = assemble(candidate);
            memmove(candidate, candidate + 1, (--busy->parcels.count - i) * sizeof *candidate);
            *bytes = cw_buffer_bytes(&busy->spare);
            return true;
        }
        if (receiver->mode == CW_PARCELS_ORDERED) {
            break;
        }
    }
    return false;
}

void cw_parcel_receiver_free(cw_parcel_receiver *receiver) {
    incoming *busy = receiver->busy;
    if (!busy) {
        return;
    }
    for (uint32_t i = 0; i < busy->parcels.count; i++) {
        free_parcel(&busy->parcels.items[i]);
    }
    cw_array_free(&busy->parcels);
    cw_buffer_free(&busy->spare);
    free(busy);
    receiver->busy = NULL;
}
