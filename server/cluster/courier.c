/* Each letter names the one before it from the same member, and the addressee carries the last that
 * it had from each. So copies are harmless, and a letter may be sent by every way that might do. */
#include "server/cluster/courier.h"

#include "common/core/id_map.h"
#include "common/core/prefetch.h"
#include "server/cluster/fields.h"

/* A sender forgets its last letter well before the addressee does. */
#define CHAIN_LIFE (60 * CW_SECOND)
#define ADDRESS_LIFE (180 * CW_SECOND)
/* Copies are kept for longer than it takes to find that a member is dead. */
#define COPY_LIFE (5 * CW_SECOND)
/* For how long a departed member's letters may still be chasing their addressees. */
#define LAST_LETTER_LIFE (15 * CW_SECOND)
/* While every link answers, a letter that has not come by now never will. */
#define PATIENCE (5 * CW_SECOND)
#define SWEEP_INTERVAL (50 * CW_MILLISECOND)

enum {
    IS_NOTICE = 1 << 0, /* no letter: it says that the addressee is with its sender */
    IS_DETOUR = 1 << 1,
    IS_SEARCH = 1 << 2,
    IS_COPY = 1 << 3,
    IS_UNBROKEN = 1 << 4, /* its sender has heard of no departure since the one before it */
    MOST_HOPS = 250,
    SWEPT_EACH_TIME = 64,
};

typedef struct letter {
    uint8_t flags, hops;
    uint32_t id, origin;
    uint64_t number, previous; /* `previous` is 0 if there is none */
    /* Of its sender's plan. The second is as of the previous letter, and only a broken chain has
     * it. */
    uint64_t version, previous_version;
    cw_bytes body;
} letter;

typedef struct mark {
    uint32_t origin;
    uint64_t number;
} mark;

typedef struct address {
    uint32_t id;
    cw_time used_at;

    uint32_t holder; /* as far as this member has been told, or 0 */
    uint64_t last_sent, sent_version;
    cw_time sent_at;

    uint32_t went_to;          /* from here, or 0 */
    uint64_t restored_version; /* the plan's when it last came from a checkpoint, or 0 */
    bool is_leaving, is_listed;
    CW_ARRAY(mark) marks;
    cw_buffer waiting; /* sized letters */
    cw_time waiting_since;
} address;

struct cw_courier {
    cw_courier_config config;
    cw_courier_stats stats;
    cw_time now;
    uint64_t last_number;
    uint64_t last_before_departure; /* the number of a letter */
    cw_time departure_at;
    CW_ARRAY(address *) addresses;
    cw_id_map place_of_id;
    uint32_t sweep;
    cw_time next_sweep;
    cw_u32_array blocked; /* ids with waiting letters */

    bool is_recovering;
    cw_buffer unclaimed;
    cw_buffer copies[2]; /* of what was sent: the older, and then those since `copies_since` */
    cw_time copies_since;
    cw_buffer encoded;
};

cw_courier *cw_courier_create(const cw_courier_config *config) {
    cw_courier *courier = cw_alloc(1, sizeof *courier);
    courier->config = *config;
    return courier;
}

static void free_address(address *known) {
    cw_array_free(&known->marks);
    cw_buffer_free(&known->waiting);
    free(known);
}

void cw_courier_destroy(cw_courier *courier) {
    for (uint32_t i = 0; i < courier->addresses.count; i++) {
        free_address(courier->addresses.items[i]);
    }
    cw_array_free(&courier->addresses);
    cw_id_map_free(&courier->place_of_id);
    cw_array_free(&courier->blocked);
    cw_buffer_free(&courier->unclaimed);
    cw_buffer_free(&courier->copies[0]);
    cw_buffer_free(&courier->copies[1]);
    cw_buffer_free(&courier->encoded);
    free(courier);
}

const cw_courier_stats *cw_courier_get_stats(const cw_courier *courier) {
    return &courier->stats;
}

static address *find(const cw_courier *courier, uint32_t id) {
    uint32_t place = cw_id_map_get(&courier->place_of_id, id);
    return place == CW_NOT_FOUND ? NULL : courier->addresses.items[place];
}

static address *use(cw_courier *courier, uint32_t id) {
    address *known = find(courier, id);
    if (!known) {
        known = cw_alloc(1, sizeof *known);
        known->id = id;
        cw_id_map_set(&courier->place_of_id, id, courier->addresses.count);
        cw_array_push(&courier->addresses, known);
    }
    known->used_at = courier->now;
    return known;
}

void cw_courier_expect_all(const cw_courier *courier) {
    const cw_id_map *places = &courier->place_of_id;
    if (places->capacity) {
        cw_prefetch(places->entries, places->capacity * sizeof *places->entries);
    }
    for (uint32_t i = 0; i < courier->addresses.count; i++) {
        cw_prefetch(courier->addresses.items[i], offsetof(address, waiting));
    }
    for (uint32_t i = 0; i < courier->addresses.count; i++) {
        __builtin_prefetch(courier->addresses.items[i]->marks.items);
    }
}

/* ---- Letters as bytes ---- */

static cw_bytes encode(cw_courier *courier, const letter *each) {
    cw_buffer *out = &courier->encoded;
    out->size = 0;
    cw_write_u8(out, each->flags);
    cw_write_u8(out, each->hops);
    cw_write_varint(out, each->id);
    cw_write_varint(out, each->origin);
    cw_write_varint(out, each->number);
    cw_write_varint(out, each->previous ? each->number - each->previous : 0);
    cw_write_varint(out, each->version);
    if (!(each->flags & IS_UNBROKEN)) {
        cw_write_varint(out, each->previous_version);
    }
    cw_write_bytes(out, each->body.data, each->body.size);
    return cw_buffer_bytes(out);
}

static bool decode(cw_bytes bytes, letter *each) {
    cw_reader reader = cw_reader_of(bytes);
    each->flags = cw_read_u8(&reader);
    each->hops = cw_read_u8(&reader);
    each->id = cw_read_id(&reader);
    each->origin = cw_read_id(&reader);
    each->number = cw_read_varint(&reader);
    uint64_t gap = cw_read_varint(&reader);
    each->previous = gap ? each->number - gap : 0;
    each->version = cw_read_varint(&reader);
    each->previous_version = each->flags & IS_UNBROKEN ? 0 : cw_read_varint(&reader);
    each->body = (cw_bytes){reader.next, reader.left};
    return !reader.failed && each->id;
}

static bool next_letter(cw_reader *reader, letter *each) {
    return reader->left && decode(cw_read_sized(reader), each);
}

static void keep(cw_courier *courier, cw_buffer *pile, const letter *each) {
    if (pile->size + each->body.size > CW_MAX_WAITING_LETTERS_SIZE) {
        courier->stats.dropped++;
    } else {
        cw_write_sized(pile, encode(courier, each));
    }
}

/* ---- Finding the way ---- */

static void transmit(cw_courier *courier, uint32_t to, const letter *each) {
    cw_mesh_send(courier->config.mesh, to, courier->config.kind, encode(courier, each));
}

static void tell_whereabouts(cw_courier *courier, uint32_t id, uint32_t to) {
    if (to != courier->config.self) {
        transmit(courier, to, &(letter){.flags = IS_NOTICE, .id = id});
    }
}

static void search(cw_courier *courier, letter each) {
    const cw_plan *plan = courier->config.plan;
    each.flags |= IS_SEARCH | IS_DETOUR;
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        const cw_peer *peer = &plan->peers.items[i];
        if (peer->duties & courier->config.duty && peer->id != courier->config.self) {
            transmit(courier, peer->id, &each);
        }
    }
}

/* Whoever stands for that member now, unless it is this one. */
static uint32_t other_member(const cw_courier *courier, uint32_t member) {
    member = cw_plan_successor(courier->config.plan, member, courier->config.duty);
    return member == courier->config.self ? 0 : member;
}

static void hold(cw_courier *courier, address *known, const letter *each) {
    if (!known->is_listed) {
        known->is_listed = true;
        cw_array_push(&courier->blocked, known->id);
    }
    known->waiting_since = known->waiting.size ? known->waiting_since : courier->now;
    keep(courier, &known->waiting, each);
}

/* A trail that leads to a departed member ends there. Its heir's own trail may be an older one,
 * which would lead round in a circle. */
static void pass_on(cw_courier *courier, letter each) {
    address *known = find(courier, each.id);
    if (known && known->is_leaving) {
        hold(courier, known, &each);
        return;
    }
    uint32_t next = known ? known->went_to : 0;
    if (next && other_member(courier, next) == next && each.hops < MOST_HOPS) {
        each.flags |= IS_DETOUR;
        each.hops++;
        transmit(courier, next, &each);
        each.flags |= IS_SEARCH; /* the rest of the trail sees to that */
    }
    if (courier->is_recovering) {
        keep(courier, &courier->unclaimed, &each);
    } else if (!(each.flags & IS_SEARCH)) {
        search(courier, each);
    }
}

static mark *mark_of(address *known, uint32_t origin) {
    for (uint32_t i = 0; i < known->marks.count; i++) {
        if (known->marks.items[i].origin == origin) {
            return &known->marks.items[i];
        }
    }
    return NULL;
}

/* Returns whether it was delivered. */
static bool handle(cw_courier *courier, const letter *each, bool skips_gap) {
    if (!courier->config.is_here(courier->config.context, each->id)) {
        pass_on(courier, *each);
        return false;
    }
    address *known = use(courier, each->id);
    mark *last = mark_of(known, each->origin);
    /* Only what was sent before a restore can have reached the life that the restore replaced. */
    bool may_repeat = !last && each->version < known->restored_version;
    bool starts_anew =
        !last && !(each->flags & IS_UNBROKEN) && each->previous_version < known->restored_version;
    if (last ? each->number <= last->number : may_repeat && each->flags & IS_COPY) {
        return false;
    }
    if (each->previous > (last ? last->number : 0) && !starts_anew) {
        if (!skips_gap) {
            hold(courier, known, each);
            return false;
        }
        courier->stats.gaps++;
    }
    if (last) {
        last->number = each->number;
    } else {
        cw_array_push(&known->marks, (mark){each->origin, each->number});
    }
    if (each->flags & IS_DETOUR) {
        tell_whereabouts(courier, each->id, each->origin);
    }
    courier->config.deliver(courier->config.context, each->id, each->origin, each->body);
    return true;
}

static void dispatch(cw_courier *courier, const address *known, letter each) {
    bool is_near = known->is_leaving || courier->config.is_here(courier->config.context, each.id);
    uint32_t to = is_near ? 0 : other_member(courier, known->holder);
    if (to) {
        each.flags |= to == known->holder ? 0 : IS_DETOUR;
        transmit(courier, to, &each);
    } else {
        handle(courier, &each, false);
    }
}

void cw_courier_send(cw_courier *courier, uint32_t id, uint32_t guess, cw_bytes body) {
    address *known = use(courier, id);
    bool continues = courier->now - known->sent_at < CHAIN_LIFE;
    letter each = {.flags = known->last_sent > courier->last_before_departure ? IS_UNBROKEN : 0,
                   .id = id,
                   .origin = courier->config.self,
                   .number = ++courier->last_number,
                   .previous = continues ? known->last_sent : 0,
                   .version = courier->config.plan->version,
                   .previous_version = known->sent_version,
                   .body = body};
    known->last_sent = each.number;
    known->sent_version = each.version;
    known->sent_at = courier->now;
    known->holder = known->holder ? known->holder : guess;
    if (courier->copies[1].size < CW_MAX_WAITING_LETTERS_SIZE) {
        cw_write_sized(&courier->copies[1], encode(courier, &each));
    }
    dispatch(courier, known, each);
}

bool cw_courier_is_behind(const cw_courier *courier, uint32_t id) {
    address *known = find(courier, id);
    if (!known || !known->last_sent || courier->now - known->sent_at >= CHAIN_LIFE) {
        return false;
    }
    const mark *last = mark_of(known, courier->config.self);
    return last ? last->number < known->last_sent
                : known->sent_version >= known->restored_version ||
                      known->last_sent > courier->last_before_departure;
}

void cw_courier_redirect(cw_courier *courier, uint32_t id, uint32_t holder) {
    address *known = use(courier, id);
    known->holder = holder;
    known->last_sent = 0;
}

void cw_courier_locate(cw_courier *courier, uint32_t id, uint32_t holder) {
    use(courier, id)->holder = holder;
}

bool cw_courier_take(cw_courier *courier, const cw_mesh_message *message) {
    letter each;
    if (!decode(message->body, &each)) {
        return false;
    }
    if (each.flags & IS_NOTICE) {
        cw_courier_locate(courier, each.id, message->from);
    } else {
        handle(courier, &each, false);
    }
    return true;
}

/* ---- Letters that wait ---- */

static int compare_letters(const void *left, const void *right) {
    const letter *a = left;
    const letter *b = right;
    return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                  : (a->origin > b->origin) - (a->origin < b->origin);
}

/* Takes the pile, and handles its letters in their senders' order. Returns whether any arrived. */
static bool handle_pile(cw_courier *courier, cw_buffer *pile, bool skips_gaps) {
    cw_buffer taken = *pile;
    *pile = (cw_buffer){0};
    CW_ARRAY(letter) letters = {0};
    cw_reader reader = cw_reader_of(cw_buffer_bytes(&taken));
    for (letter each; next_letter(&reader, &each);) {
        cw_array_push(&letters, each);
    }
    if (letters.count) {
        qsort(letters.items, letters.count, sizeof *letters.items, compare_letters);
    }
    bool has_delivered = false;
    for (uint32_t i = 0; i < letters.count; i++) {
        has_delivered |= handle(courier, &letters.items[i], skips_gaps);
    }
    cw_array_free(&letters);
    cw_buffer_free(&taken);
    return has_delivered;
}

static void retry_blocked(cw_courier *courier) {
    bool is_stalled =
        courier->blocked.count && cw_mesh_is_stalled(courier->config.mesh, courier->now);
    cw_u32_array ids = courier->blocked;
    courier->blocked = (cw_u32_array){0};
    for (uint32_t i = 0; i < ids.count; i++) {
        address *known = use(courier, ids.items[i]);
        known->is_listed = false;
        cw_time since = is_stalled ? courier->now : known->waiting_since;
        if (!handle_pile(courier, &known->waiting, courier->now - since >= PATIENCE)) {
            known->waiting_since = since;
        }
    }
    cw_array_free(&ids);
}

static void sweep(cw_courier *courier) {
    for (uint32_t left = SWEPT_EACH_TIME + courier->addresses.count / 1024;
         left && courier->addresses.count; left--) {
        uint32_t place = courier->sweep++ % courier->addresses.count;
        address *known = courier->addresses.items[place];
        if (courier->now - known->used_at >= ADDRESS_LIFE && !known->is_leaving &&
            !known->is_listed) {
            address *last = cw_array_pop(&courier->addresses);
            courier->addresses.items[place] = last;
            cw_id_map_set(&courier->place_of_id, last->id, place);
            cw_id_map_remove(&courier->place_of_id, known->id);
            free_address(known);
        }
    }
}

void cw_courier_work(cw_courier *courier, cw_time now) {
    courier->now = now;
    retry_blocked(courier);
    if (now >= courier->next_sweep) {
        courier->next_sweep = now + SWEEP_INTERVAL;
        sweep(courier);
    }
    if (now - courier->copies_since >= COPY_LIFE &&
        !cw_mesh_is_stalled(courier->config.mesh, now)) {
        cw_buffer oldest = courier->copies[0];
        courier->copies[0] = courier->copies[1];
        courier->copies[1] = (cw_buffer){oldest.data, 0, oldest.capacity};
        courier->copies_since = now;
    }
}

/* ---- Moving ---- */

void cw_courier_depart(cw_courier *courier, uint32_t id, uint32_t to, cw_buffer *out) {
    address *known = use(courier, id);
    cw_write_varint(out, known->restored_version);
    for (uint32_t i = 0; i < known->marks.count; i++) {
        const mark *each = &known->marks.items[i];
        if (courier->now - courier->departure_at < LAST_LETTER_LIFE ||
            !cw_plan_departure(courier->config.plan, each->origin)) {
            cw_write_varint(out, each->origin);
            cw_write_varint(out, each->number);
        }
    }
    cw_write_varint(out, 0);
    known->marks.count = 0;
    known->holder = known->went_to = to;
    known->is_leaving = true;
}

void cw_courier_follow(cw_courier *courier, uint32_t id) {
    address *known = use(courier, id);
    known->is_leaving = false;
    handle_pile(courier, &known->waiting, false);
}

static address *settle(cw_courier *courier, uint32_t id) {
    address *known = use(courier, id);
    known->holder = known->went_to = 0;
    known->is_leaving = false;
    known->marks.count = 0;
    return known;
}

/* Its letters from this member may still be on their way round, and must not be overtaken. */
static void fetch_own_letters(cw_courier *courier, address *known) {
    const mark *own = mark_of(known, courier->config.self);
    if (known->last_sent <= (own ? own->number : 0)) {
        return;
    }
    for (size_t i = 0; i < CW_COUNT_OF(courier->copies); i++) {
        cw_reader reader = cw_reader_of(cw_buffer_bytes(&courier->copies[i]));
        for (letter each; next_letter(&reader, &each);) {
            if (each.id == known->id) {
                each.flags |= each.number <= courier->last_before_departure ? IS_COPY : 0;
                hold(courier, known, &each);
            }
        }
    }
}

void cw_courier_arrive(cw_courier *courier, uint32_t id, cw_reader *reader) {
    address *known = settle(courier, id);
    known->restored_version = cw_read_varint(reader);
    for (uint32_t origin = 0; (origin = cw_read_id(reader));) {
        cw_array_push(&known->marks, (mark){origin, cw_read_varint(reader)});
        tell_whereabouts(courier, id, origin);
    }
    fetch_own_letters(courier, known);
}

/* ---- Departures ---- */

void cw_courier_resend(cw_courier *courier) {
    courier->last_before_departure = courier->last_number;
    courier->departure_at = courier->now;
    cw_buffer copies = {0}; /* delivering one may send more */
    for (size_t i = 0; i < CW_COUNT_OF(courier->copies); i++) {
        cw_write_bytes(&copies, courier->copies[i].data, courier->copies[i].size);
    }
    cw_reader reader = cw_reader_of(cw_buffer_bytes(&copies));
    for (letter each; next_letter(&reader, &each);) {
        each.flags |= IS_COPY;
        dispatch(courier, use(courier, each.id), each);
    }
    cw_buffer_free(&copies);
}

void cw_courier_set_recovering(cw_courier *courier, bool is_recovering) {
    courier->is_recovering = is_recovering;
    if (!is_recovering) {
        handle_pile(courier, &courier->unclaimed, false);
    }
}

void cw_courier_restore(cw_courier *courier, uint32_t id) {
    settle(courier, id)->restored_version = courier->config.plan->version;
}
