/* A space is several facts, so that two cells can change different things at once. The first byte
 * of the key says which. */
#include "server/commons/atlas.h"

#include "common/core/id_map.h"
#include "server/cell/bodies.h"
#include "server/cluster/fields.h"

/* What an instance is taken to cost before its load shows, in thousandths of a core. */
#define LOAD_OF_AN_INSTANCE 1
/* How long after a change of host, or word of an unknown space, more may still be on its way. */
#define SETTLING_SECONDS 3.0
#define MOST_GRAVITY 1e5 /* as in a save */

enum {
    EXISTS = 'e',
    HOST = 'h',
    MAKER = 'm',
    LEVEL = 'l',
    GRAVITY = 'g',
    DATUM = 'd',
};

typedef struct lodger {
    uint32_t space;
    uint64_t whole_from; /* a tick */
    bool is_watched;
} lodger;

typedef struct stray_space {
    uint32_t space;
    uint64_t since;
} stray_space;

struct cw_atlas {
    cw_atlas_config config;
    uint32_t applying;         /* the space that is being made to match the almanac, or 0 */
    CW_ARRAY(lodger) lodgers;  /* the spaces that it hosts */
    cw_id_map place_of_lodger; /* by space */
    cw_id_map host_of_space, count_of_host;
    CW_ARRAY(stray_space) strays; /* that it does not know, but has entities in */
    uint32_t introduced_space, introduced_to;
    uint64_t introduced_tick;
};

static cw_topic topic_of(uint32_t space, const uint8_t *aspect) {
    return (cw_topic){CW_TABLE_SPACES, space, {aspect, 1}};
}

#define TOPIC(space, aspect) topic_of(space, &(uint8_t){aspect})

static uint64_t tick_of(const cw_atlas *atlas) {
    return cw_cell_tick_number(atlas->config.cell);
}

static uint64_t settling_ticks(const cw_atlas *atlas) {
    return (uint64_t)ceil(SETTLING_SECONDS * cw_cell_tick_rate(atlas->config.cell));
}

/* ---- Hosts ---- */

uint32_t cw_host_of_space(const cw_almanac *almanac, const cw_plan *plan, uint32_t space) {
    uint32_t host = (uint32_t)cw_almanac_read_number(almanac, TOPIC(space, HOST));
    return host ? cw_plan_successor(plan, host, CW_DUTY_CELL) : 0;
}

static uint32_t count_of(const cw_atlas *atlas, uint32_t host) {
    uint32_t count = cw_id_map_get(&atlas->count_of_host, host);
    return count == CW_NOT_FOUND ? 0 : count;
}

static lodger *find_lodger(const cw_atlas *atlas, uint32_t space) {
    uint32_t place = cw_id_map_get(&atlas->place_of_lodger, space);
    return place == CW_NOT_FOUND ? NULL : &atlas->lodgers.items[place];
}

static void set_lodging(cw_atlas *atlas, uint32_t space, bool is_here) {
    lodger *present = find_lodger(atlas, space);
    if (is_here && !present) {
        cw_id_map_set(&atlas->place_of_lodger, space, atlas->lodgers.count);
        cw_array_push(&atlas->lodgers,
                      (lodger){space, tick_of(atlas) + settling_ticks(atlas), false});
    } else if (present && !is_here) {
        *present = cw_array_pop(&atlas->lodgers);
        cw_id_map_set(&atlas->place_of_lodger, present->space,
                      (uint32_t)(present - atlas->lodgers.items));
        cw_id_map_remove(&atlas->place_of_lodger, space);
    }
}

/* Brings its counts into line with the almanac. */
static void note_host(cw_atlas *atlas, uint32_t space) {
    const cw_atlas_config *config = &atlas->config;
    uint32_t old = cw_id_map_get(&atlas->host_of_space, space);
    uint32_t host = cw_cell_has_space(config->cell, space)
                        ? cw_host_of_space(config->almanac, &config->cluster->plan, space)
                        : 0;
    if (old != CW_NOT_FOUND) {
        cw_id_map_set(&atlas->count_of_host, old, count_of(atlas, old) - 1);
        cw_id_map_remove(&atlas->host_of_space, space);
    }
    if (host) {
        cw_id_map_set(&atlas->count_of_host, host, count_of(atlas, host) + 1);
        cw_id_map_set(&atlas->host_of_space, space, host);
    }
    if (old == config->cluster->self && host && host != old) {
        cw_frontier_review(config->frontier);
    }
    set_lodging(atlas, space, host == config->cluster->self);
}

/* 0 if every cell is draining. */
static uint32_t choose_host(const cw_atlas *atlas) {
    const cw_plan *plan = &atlas->config.cluster->plan;
    uint32_t chosen = 0;
    uint64_t least = UINT64_MAX;
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        const cw_peer *peer = &plan->peers.items[i];
        uint64_t load = peer->load + (uint64_t)count_of(atlas, peer->id) * LOAD_OF_AN_INSTANCE;
        if (peer->duties & CW_DUTY_CELL && !peer->is_draining && load < least) {
            least = load;
            chosen = peer->id;
        }
    }
    return chosen;
}

static void give_host(cw_atlas *atlas, uint32_t space, uint32_t host) {
    cw_almanac_assert_number(atlas->config.almanac, TOPIC(space, HOST), host);
    note_host(atlas, space);
}

bool cw_atlas_holds_whole(const cw_atlas *atlas, uint32_t space) {
    const lodger *present = find_lodger(atlas, space);
    return present && tick_of(atlas) >= present->whole_from;
}

static bool holds_whole(void *atlas, uint32_t space) {
    return cw_atlas_holds_whole(atlas, space);
}

bool cw_atlas_is_empty(const cw_atlas *atlas) {
    return !atlas->lodgers.count;
}

/* ---- From the cell ---- */

static void erase_space(cw_atlas *atlas, uint32_t space, bool is_only_own) {
    cw_almanac *almanac = atlas->config.almanac;
    const cw_fact_array *facts = cw_almanac_facts(almanac, CW_TABLE_SPACES, space);
    for (uint32_t i = 0; i < facts->count; i++) {
        if (!is_only_own || facts->items[i]->author == atlas->config.cluster->self) {
            cw_almanac_assert(almanac, facts->items[i]->topic, NULL);
        }
    }
}

static void write_datum(cw_atlas *atlas, const cw_space_change *change) {
    cw_buffer key = {0};
    cw_write_u8(&key, DATUM);
    cw_write_bytes(&key, change->key.data, change->key.size);
    cw_almanac_write(atlas->config.almanac,
                     (cw_topic){CW_TABLE_SPACES, change->space, cw_buffer_bytes(&key)},
                     change->value);
    cw_buffer_free(&key);
}

static void write_level(cw_atlas *atlas, uint32_t space) {
    const char *name = cw_cell_space_level_name(atlas->config.cell, space);
    cw_bytes text = cw_bytes_of_text(name ? name : "");
    cw_almanac_assert(atlas->config.almanac, TOPIC(space, GRAVITY), NULL);
    cw_almanac_assert(atlas->config.almanac, TOPIC(space, LEVEL), &text);
}

static void write_gravity(cw_atlas *atlas, uint32_t space) {
    cw_buffer value = {0};
    cw_write_double(&value, cw_cell_scene(atlas->config.cell, space)->gravity);
    cw_almanac_write(atlas->config.almanac, TOPIC(space, GRAVITY),
                     &(cw_bytes){value.data, value.size});
    cw_buffer_free(&value);
}

static void on_change(void *context, const cw_space_change *change) {
    cw_atlas *atlas = context;
    cw_almanac *almanac = atlas->config.almanac;
    uint32_t space = change->space;
    if (space == atlas->applying) {
        return;
    }
    if (change->news == CW_SPACE_CREATED) {
        uint32_t host = choose_host(atlas);
        cw_almanac_write(almanac, TOPIC(space, EXISTS), &(cw_bytes){0});
        give_host(atlas, space, host ? host : atlas->config.cluster->self);
        if (find_lodger(atlas, space)) {
            find_lodger(atlas, space)->whole_from = 0;
        }
    } else if (change->news == CW_SPACE_DESTROYED) {
        erase_space(atlas, space, cw_almanac_was_erased(almanac, TOPIC(space, EXISTS)));
        note_host(atlas, space);
    } else if (change->news == CW_SPACE_LEVEL) {
        write_level(atlas, space);
    } else if (change->news == CW_SPACE_GRAVITY) {
        write_gravity(atlas, space);
    } else if (change->news == CW_SPACE_DATA) {
        write_datum(atlas, change);
    } else {
        cw_almanac_assert_number(almanac, TOPIC(space, MAKER), change->maker);
    }
}

static uint32_t take_id(void *context) {
    const cw_atlas *atlas = context;
    return atlas->config.take_id(atlas->config.context);
}

/* ---- From the others ---- */

static void apply_gravity(const cw_atlas *atlas, uint32_t space) {
    const cw_fact *fact = cw_almanac_read(atlas->config.almanac, TOPIC(space, GRAVITY));
    if (fact) {
        cw_reader reader = cw_reader_of(fact->value);
        double gravity = cw_read_double(&reader);
        cw_cell_set_gravity(atlas->config.cell, space, fabs(gravity) <= MOST_GRAVITY ? gravity : 0);
    }
}

static void apply_datum(const cw_atlas *atlas, const cw_fact *fact) {
    cw_bytes key = {fact->topic.key.data + 1, fact->topic.key.size - 1};
    if (!cw_cell_set_space_data(atlas->config.cell, fact->topic.number, key,
                                fact->is_erased ? NULL : &fact->value)) {
        cw_log_write(atlas->config.cluster->log, CW_LOG_ERROR,
                     "space %u has no room for the data that another cell gave it at the same time",
                     fact->topic.number);
    }
}

static void apply(cw_atlas *atlas, const cw_fact *fact) {
    uint32_t space = fact->topic.number;
    uint8_t aspect = fact->topic.key.size ? fact->topic.key.data[0] : 0;
    uint32_t outer = atlas->applying;
    atlas->applying = space;
    if (aspect == LEVEL && !fact->is_erased) {
        char *name = cw_copy_bytes(fact->value.data, fact->value.size);
        atlas->config.set_level(atlas->config.context, space, *name ? name : NULL);
        free(name);
    }
    if (aspect == LEVEL || aspect == GRAVITY) {
        apply_gravity(atlas, space);
    } else if (aspect == DATUM) {
        apply_datum(atlas, fact);
    } else if (aspect == HOST) {
        note_host(atlas, space);
    }
    atlas->applying = outer;
}

static void on_fact(void *context, const cw_fact *fact, const cw_fact *old) {
    (void)old;
    cw_atlas *atlas = context;
    const cw_atlas_config *config = &atlas->config;
    uint32_t space = fact->topic.number;
    bool is_known = cw_cell_has_space(config->cell, space);
    if (!fact->topic.key.size) {
        return;
    }
    if (fact->topic.key.data[0] != EXISTS) {
        if (is_known) {
            apply(atlas, fact);
        }
    } else if (fact->is_erased) {
        config->end_space(config->context, space);
    } else if (!is_known) {
        cw_cell_add_space(config->cell, space);
        const cw_fact_array *facts = cw_almanac_facts(config->almanac, CW_TABLE_SPACES, space);
        for (uint32_t i = 0; i < facts->count; i++) {
            apply(atlas, facts->items[i]);
        }
    }
}

/* ---- Entities that move ---- */

void cw_atlas_introduce(cw_atlas *atlas, uint32_t space, uint32_t to) {
    bool is_done = space == atlas->introduced_space && to == atlas->introduced_to &&
                   tick_of(atlas) == atlas->introduced_tick;
    if (space != CW_DEFAULT_SPACE && !is_done) {
        cw_almanac_remind(atlas->config.almanac, CW_TABLE_SPACES, space, to);
        atlas->introduced_space = space;
        atlas->introduced_to = to;
        atlas->introduced_tick = tick_of(atlas);
    }
}

void cw_atlas_note_arrival(cw_atlas *atlas, uint32_t space) {
    bool is_noted =
        atlas->strays.count && atlas->strays.items[atlas->strays.count - 1].space == space;
    if (!is_noted && !cw_cell_has_space(atlas->config.cell, space)) {
        cw_array_push(&atlas->strays, (stray_space){space, tick_of(atlas)});
    }
}

/* What comes into a space that has been destroyed shares the fate of what was in it. */
static void tend_strays(cw_atlas *atlas) {
    const cw_atlas_config *config = &atlas->config;
    for (uint32_t i = atlas->strays.count; i-- > 0;) {
        stray_space stray = atlas->strays.items[i];
        bool is_known = cw_cell_has_space(config->cell, stray.space);
        if (is_known || cw_almanac_was_erased(config->almanac, TOPIC(stray.space, EXISTS)) ||
            tick_of(atlas) > stray.since + settling_ticks(atlas)) {
            atlas->strays.items[i] = cw_array_pop(&atlas->strays);
            if (is_known) {
                cw_frontier_review(config->frontier);
            } else {
                config->end_space(config->context, stray.space);
            }
        }
    }
}

void cw_atlas_tick(cw_atlas *atlas) {
    const cw_atlas_config *config = &atlas->config;
    const cw_peer *self = cw_plan_peer(&config->cluster->plan, config->cluster->self);
    tend_strays(atlas);
    for (uint32_t host;
         self && self->is_draining && atlas->lodgers.count && (host = choose_host(atlas));) {
        give_host(atlas, atlas->lodgers.items[atlas->lodgers.count - 1].space, host);
    }
    for (uint32_t i = 0; i < atlas->lodgers.count; i++) {
        lodger *each = &atlas->lodgers.items[i];
        if (!each->is_watched && tick_of(atlas) >= each->whole_from) {
            uint64_t maker = cw_almanac_read_number(config->almanac, TOPIC(each->space, MAKER));
            each->is_watched = true;
            /* The plan forgets departures in the end, so an heir puts its own name down. */
            cw_almanac_assert_number(config->almanac, TOPIC(each->space, HOST),
                                     config->cluster->self);
            if (maker) {
                cw_cell_watch_for_desertion(config->cell, each->space, (uint32_t)maker);
            }
        }
    }
}

static void on_plan(void *context) {
    cw_atlas *atlas = context;
    const cw_atlas_config *config = &atlas->config;
    for (uint32_t cursor = 0, space;
         (space = cw_almanac_next_number(config->almanac, CW_TABLE_SPACES, &cursor));) {
        note_host(atlas, space);
    }
}

cw_atlas *cw_atlas_create(const cw_atlas_config *config) {
    cw_atlas *atlas = cw_alloc(1, sizeof *atlas);
    atlas->config = *config;
    cw_cell_set_space_herald(config->cell,
                             (cw_space_herald){atlas, take_id, on_change, holds_whole});
    cw_almanac_listen(config->almanac, CW_TABLE_SPACES, on_fact, atlas);
    cw_cluster_add_part(config->cluster, (cw_cluster_part){.context = atlas, .on_plan = on_plan});
    return atlas;
}

void cw_atlas_destroy(cw_atlas *atlas) {
    cw_cell_set_space_herald(atlas->config.cell, (cw_space_herald){0});
    cw_array_free(&atlas->lodgers);
    cw_array_free(&atlas->strays);
    cw_id_map_free(&atlas->place_of_lodger);
    cw_id_map_free(&atlas->host_of_space);
    cw_id_map_free(&atlas->count_of_host);
    free(atlas);
}
