#include "server/commons/almanac.h"

#include "common/core/id_map.h"
#include "common/wire/record.h"
#include "server/cluster/fields.h"

enum {
    /* A stamp is a tick above these bits, so a later tick's write wins even over one not heard. */
    TICK_SHIFT = 20,
    /* For so long, a write may not have reached everyone. */
    RECENT_TICKS = 1200,
    /* An erasure is remembered for far longer than what it erased can be on its way. */
    ERASURE_TICKS = 10 * RECENT_TICKS,
    SWEPT_EACH_TICK = 16,
};

typedef struct shelf {
    uint32_t number;
    cw_fact_array facts;
} shelf;

typedef struct table {
    CW_ARRAY(shelf *) shelves;
    cw_id_map place_of_number;
    uint32_t sweep;
    cw_fact_listener *listener;
    void *context;
} table;

typedef struct acquaintance {
    uint32_t member;
    uint64_t since;
} acquaintance;

struct cw_almanac {
    cw_cluster *cluster;
    table tables[CW_TABLE_COUNT];
    uint64_t tick, clock;
    CW_ARRAY(acquaintance) acquaintances;
    cw_u32_array mourned;
    void (*on_page)(void *context, uint32_t page);
    void (*on_write)(void *context, cw_bytes facts);
    void *page_context, *write_context;
};

static bool are_same(cw_bytes a, cw_bytes b) {
    return a.size == b.size && (!a.size || !memcmp(a.data, b.data, a.size));
}

cw_topic cw_topic_named(cw_table kind, cw_bytes key) {
    return (cw_topic){kind, cw_value_checksum(0, key) % INT32_MAX + 1, key};
}

static unsigned audience_of(cw_table kind) {
    return CW_DUTY_CELL | CW_DUTY_BASE | (kind == CW_TABLE_LOGINS ? CW_DUTY_GATEWAY : 0);
}

static uint32_t page_of(uint32_t number) {
    return number % CW_ALMANAC_PAGES + 1;
}

/* ---- Reading ---- */

static shelf *find_shelf(const table *within, uint32_t number) {
    uint32_t place = number ? cw_id_map_get(&within->place_of_number, number) : CW_NOT_FOUND;
    return place == CW_NOT_FOUND ? NULL : within->shelves.items[place];
}

static cw_fact **find(const cw_almanac *almanac, cw_topic topic) {
    const shelf *found = find_shelf(&almanac->tables[topic.table], topic.number);
    for (uint32_t i = 0; found && i < found->facts.count; i++) {
        if (are_same(found->facts.items[i]->topic.key, topic.key)) {
            return &found->facts.items[i];
        }
    }
    return NULL;
}

const cw_fact *cw_almanac_read(const cw_almanac *almanac, cw_topic topic) {
    cw_fact *const *fact = find(almanac, topic);
    return fact && !(*fact)->is_erased ? *fact : NULL;
}

uint64_t cw_almanac_read_number(const cw_almanac *almanac, cw_topic topic) {
    const cw_fact *fact = cw_almanac_read(almanac, topic);
    cw_reader reader = cw_reader_of(fact ? fact->value : (cw_bytes){0});
    return cw_read_varint(&reader);
}

bool cw_almanac_was_erased(const cw_almanac *almanac, cw_topic topic) {
    cw_fact *const *fact = find(almanac, topic);
    return fact && (*fact)->is_erased;
}

const cw_fact_array *cw_almanac_facts(const cw_almanac *almanac, cw_table kind, uint32_t number) {
    static const cw_fact_array none = {0};
    const shelf *found = find_shelf(&almanac->tables[kind], number);
    return found ? &found->facts : &none;
}

uint32_t cw_almanac_next_number(const cw_almanac *almanac, cw_table kind, uint32_t *cursor) {
    const table *within = &almanac->tables[kind];
    return *cursor < within->shelves.count ? within->shelves.items[(*cursor)++]->number : 0;
}

/* ---- Facts as bytes ---- */

static void encode(const cw_fact *fact, cw_buffer *out) {
    cw_write_varint(out, fact->topic.table);
    cw_write_varint(out, fact->topic.number);
    cw_write_sized(out, fact->topic.key);
    cw_write_sized(out, fact->value);
    cw_write_u8(out, fact->is_erased);
    cw_write_varint(out, fact->author);
    cw_write_varint(out, fact->stamp);
}

static bool decode(cw_reader *reader, cw_fact *fact) {
    fact->topic.table = cw_read_bounded(reader, CW_TABLE_COUNT - 1);
    fact->topic.number = cw_read_id(reader);
    fact->topic.key = cw_read_sized(reader);
    fact->value = cw_read_sized(reader);
    fact->is_erased = cw_read_u8(reader);
    fact->author = cw_read_id(reader);
    fact->stamp = cw_read_varint(reader);
    return !reader->failed && fact->topic.number && fact->author;
}

void cw_almanac_write_page(const cw_almanac *almanac, uint32_t page, cw_buffer *out) {
    for (size_t kind = 0; kind < CW_FIRST_FLEETING_TABLE; kind++) {
        const table *within = &almanac->tables[kind];
        for (uint32_t i = 0; i < within->shelves.count; i++) {
            const shelf *each = within->shelves.items[i];
            for (uint32_t k = 0; page_of(each->number) == page && k < each->facts.count; k++) {
                encode(each->facts.items[k], out);
            }
        }
    }
}

/* ---- Writing ---- */

static cw_fact *copy_fact(const cw_fact *fact) {
    cw_bytes key = fact->topic.key;
    cw_fact *copy = cw_alloc(1, sizeof *copy + key.size + fact->value.size);
    uint8_t *bytes = (uint8_t *)(copy + 1);
    *copy = *fact;
    copy->topic.key.data = key.size ? memcpy(bytes, key.data, key.size) : bytes;
    bytes += key.size;
    copy->value.data = fact->value.size ? memcpy(bytes, fact->value.data, fact->value.size) : bytes;
    return copy;
}

/* Returns what it replaced, or NULL. */
static cw_fact *store(cw_almanac *almanac, const cw_fact *fact) {
    cw_topic topic = fact->topic;
    table *within = &almanac->tables[topic.table];
    cw_fact **place = find(almanac, topic);
    cw_fact *old = place ? *place : NULL;
    if (!find_shelf(within, topic.number)) {
        shelf *added = cw_alloc(1, sizeof *added);
        added->number = topic.number;
        cw_id_map_set(&within->place_of_number, topic.number, within->shelves.count);
        cw_array_push(&within->shelves, added);
    }
    if (place) {
        *place = copy_fact(fact);
    } else {
        shelf *found = find_shelf(within, topic.number);
        cw_array_push(&found->facts, copy_fact(fact));
    }
    if (almanac->on_page && (int)topic.table < CW_FIRST_FLEETING_TABLE) {
        almanac->on_page(almanac->page_context, page_of(topic.number));
    }
    return old;
}

void cw_almanac_write(cw_almanac *almanac, cw_topic topic, const cw_bytes *value) {
    cw_fact fact = {topic, value ? *value : (cw_bytes){0}, !value, almanac->cluster->self,
                    ++almanac->clock};
    cw_buffer encoded = {0};
    encode(&fact, &encoded);
    free(store(almanac, &fact));
    cw_cluster_broadcast(almanac->cluster, audience_of(topic.table), CW_MESSAGE_FACTS,
                         cw_buffer_bytes(&encoded));
    if (almanac->on_write) {
        almanac->on_write(almanac->write_context, cw_buffer_bytes(&encoded));
    }
    cw_buffer_free(&encoded);
}

void cw_almanac_assert(cw_almanac *almanac, cw_topic topic, const cw_bytes *value) {
    const cw_fact *fact = cw_almanac_read(almanac, topic);
    if (fact ? !value || !are_same(fact->value, *value) : value != NULL) {
        cw_almanac_write(almanac, topic, value);
    }
}

void cw_almanac_assert_number(cw_almanac *almanac, cw_topic topic, uint64_t value) {
    cw_buffer encoded = {0};
    cw_write_varint(&encoded, value);
    cw_almanac_assert(almanac, topic, &(cw_bytes){encoded.data, encoded.size});
    cw_buffer_free(&encoded);
}

static bool is_news(const cw_almanac *almanac, const cw_fact *fact) {
    cw_fact *const *known = find(almanac, fact->topic);
    return !known || fact->stamp > (*known)->stamp ||
           (fact->stamp == (*known)->stamp && fact->author < (*known)->author);
}

bool cw_almanac_merge(cw_almanac *almanac, cw_bytes facts, bool spreads) {
    for (cw_reader reader = cw_reader_of(facts); reader.left;) {
        const uint8_t *start = reader.next;
        cw_fact fact;
        if (!decode(&reader, &fact)) {
            return false;
        }
        almanac->clock = fact.stamp > almanac->clock ? fact.stamp : almanac->clock;
        if (!is_news(almanac, &fact)) {
            continue;
        }
        if (spreads) {
            cw_cluster_broadcast(almanac->cluster, audience_of(fact.topic.table), CW_MESSAGE_FACTS,
                                 (cw_bytes){start, (size_t)(reader.next - start)});
        }
        cw_fact *old = store(almanac, &fact);
        const table *within = &almanac->tables[fact.topic.table];
        if (within->listener) {
            within->listener(within->context, &fact, old && !old->is_erased ? old : NULL);
        }
        free(old);
    }
    return true;
}

static bool take_facts(void *context, const cw_mesh_message *message) {
    return cw_almanac_merge(context, message->body, false);
}

/* ---- Telling members what they may have missed ---- */

static void send_facts(const cw_almanac *almanac, uint32_t member, cw_buffer *facts) {
    if (facts->size && member != almanac->cluster->self) {
        cw_mesh_send(almanac->cluster->mesh, member, CW_MESSAGE_FACTS, cw_buffer_bytes(facts));
    }
    cw_buffer_free(facts);
}

void cw_almanac_remind(cw_almanac *almanac, cw_table kind, uint32_t number, uint32_t member) {
    const cw_fact_array *facts = cw_almanac_facts(almanac, kind, number);
    cw_buffer encoded = {0};
    for (uint32_t i = 0; i < facts->count; i++) {
        const cw_fact *fact = facts->items[i];
        if (fact->author != member && fact->author != almanac->cluster->self) {
            encode(fact, &encoded);
        }
    }
    send_facts(almanac, member, &encoded);
}

/* What no living member answers for, from that stamp on; and this member's own, if asked. */
static void tell(const cw_almanac *almanac, const cw_peer *peer, uint64_t from, bool has_own) {
    const cw_cluster *cluster = almanac->cluster;
    for (cw_table kind = 0; kind < CW_TABLE_COUNT; kind++) {
        const table *within = &almanac->tables[kind];
        for (uint32_t i = 0; peer->duties & audience_of(kind) && i < within->shelves.count; i++) {
            const cw_fact_array *facts = &within->shelves.items[i]->facts;
            cw_buffer encoded = {0};
            for (uint32_t k = 0; k < facts->count; k++) {
                const cw_fact *fact = facts->items[k];
                if (fact->author == cluster->self
                        ? has_own
                        : fact->stamp >= from && !cw_plan_peer(&cluster->plan, fact->author)) {
                    encode(fact, &encoded);
                }
            }
            send_facts(almanac, peer->id, &encoded);
        }
    }
}

static void on_departure(void *context, const cw_departure *departure) {
    cw_almanac *almanac = context;
    cw_array_push(&almanac->mourned, departure->id);
}

/* Both lists are in the order of joining. */
static void on_plan(void *context) {
    cw_almanac *almanac = context;
    const cw_plan *plan = &almanac->cluster->plan;
    uint64_t lately = almanac->tick > RECENT_TICKS ? almanac->tick - RECENT_TICKS : 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < almanac->acquaintances.count; i++) {
        acquaintance known = almanac->acquaintances.items[i];
        const cw_peer *peer = cw_plan_peer(plan, known.member);
        if (peer && almanac->mourned.count) {
            tell(almanac, peer, known.since >= lately ? 0 : lately << TICK_SHIFT, false);
        }
        if (peer) {
            almanac->acquaintances.items[kept++] = known;
        }
    }
    almanac->acquaintances.count = kept;
    almanac->mourned.count = 0;
    for (uint32_t i = kept; i < plan->peers.count; i++) {
        cw_array_push(&almanac->acquaintances,
                      (acquaintance){plan->peers.items[i].id, almanac->tick});
        tell(almanac, &plan->peers.items[i], 0, true);
    }
}

/* ---- Its life ---- */

static void sweep_shelf(const cw_almanac *almanac, table *within) {
    uint32_t place = within->sweep++ % within->shelves.count;
    shelf *swept = within->shelves.items[place];
    for (uint32_t i = swept->facts.count; i-- > 0;) {
        cw_fact *fact = swept->facts.items[i];
        if (fact->is_erased && (fact->stamp >> TICK_SHIFT) + ERASURE_TICKS < almanac->tick) {
            swept->facts.items[i] = cw_array_pop(&swept->facts);
            free(fact);
        }
    }
    if (!swept->facts.count) {
        const shelf *last = within->shelves.items[place] = cw_array_pop(&within->shelves);
        cw_id_map_set(&within->place_of_number, last->number, place);
        cw_id_map_remove(&within->place_of_number, swept->number);
        cw_array_free(&swept->facts);
        free(swept);
    }
}

void cw_almanac_tick(cw_almanac *almanac, uint64_t tick, cw_time now) {
    uint64_t least = (tick + 1) << TICK_SHIFT;
    almanac->tick = tick;
    almanac->clock = almanac->clock > least ? almanac->clock : least;
    if (cw_mesh_is_stalled(almanac->cluster->mesh, now)) {
        return;
    }
    for (size_t kind = 0; kind < CW_TABLE_COUNT; kind++) {
        table *within = &almanac->tables[kind];
        for (uint32_t i = 0; i < SWEPT_EACH_TICK && i < within->shelves.count; i++) {
            sweep_shelf(almanac, within);
        }
    }
}

cw_almanac *cw_almanac_create(cw_cluster *cluster) {
    cw_almanac *almanac = cw_alloc(1, sizeof *almanac);
    almanac->cluster = cluster;
    cw_cluster_add_part(
        cluster,
        (cw_cluster_part){.context = almanac, .on_departure = on_departure, .on_plan = on_plan});
    cw_cluster_listen(cluster, CW_MESSAGE_FACTS, take_facts, almanac);
    return almanac;
}

void cw_almanac_destroy(cw_almanac *almanac) {
    for (size_t kind = 0; kind < CW_TABLE_COUNT; kind++) {
        table *within = &almanac->tables[kind];
        while (within->shelves.count) {
            shelf *each = cw_array_pop(&within->shelves);
            while (each->facts.count) {
                free(cw_array_pop(&each->facts));
            }
            cw_array_free(&each->facts);
            free(each);
        }
        cw_array_free(&within->shelves);
        cw_id_map_free(&within->place_of_number);
    }
    cw_array_free(&almanac->acquaintances);
    cw_array_free(&almanac->mourned);
    free(almanac);
}

void cw_almanac_listen(cw_almanac *almanac, cw_table kind, cw_fact_listener *listener,
                       void *context) {
    almanac->tables[kind].listener = listener;
    almanac->tables[kind].context = context;
}

void cw_almanac_watch_pages(cw_almanac *almanac, void (*on_change)(void *context, uint32_t page),
                            void *context) {
    almanac->on_page = on_change;
    almanac->page_context = context;
}

void cw_almanac_watch_writes(cw_almanac *almanac, void (*on_write)(void *context, cw_bytes facts),
                             void *context) {
    almanac->on_write = on_write;
    almanac->write_context = context;
}
