#include "server/commons/directory.h"

#include "server/cell/ghost.h"
#include "server/cell/ties.h"
#include "server/cluster/fields.h"
#include "server/link/channel_name.h"

/* A player that has not come by now died with its cell, before any checkpoint had it. */
#define PATIENCE_SECONDS 4.0

typedef struct summons {
    uint32_t id;
    uint64_t asked_tick;
    double waited;
} summons;

struct cw_directory {
    cw_directory_config config;
    CW_ARRAY(summons) summonses;
};

static cw_topic topic_of(const char *name) {
    return cw_topic_named(CW_TABLE_PLAYERS, cw_bytes_of_text(name));
}

static cw_listing read_listing(const cw_fact *fact) {
    if (!fact || fact->is_erased) {
        return (cw_listing){0};
    }
    cw_reader reader = cw_reader_of(fact->value);
    cw_listing listing = {.name = fact->topic.key, .session = cw_read_id(&reader)};
    listing.space = cw_read_id(&reader);
    listing.player.id = cw_read_id(&reader);
    listing.player.type = cw_read_id(&reader);
    listing.player.role = cw_read_bounded(&reader, CW_ROLE_COUNT - 1);
    listing.channels = (cw_bytes){reader.next, reader.left};
    return listing;
}

cw_listing cw_directory_find(const cw_almanac *almanac, const char *name) {
    return read_listing(cw_almanac_read(almanac, topic_of(name)));
}

static bool is_member(const cw_listing *listing, const char *channel) {
    if (cw_is_automatic_channel(channel)) {
        return !cw_space_of_channel(channel) || cw_space_of_channel(channel) == listing->space;
    }
    cw_reader reader = cw_reader_of(listing->channels);
    for (uint32_t left = cw_read_bounded(&reader, CW_MAX_CHANNELS_PER_CLIENT); left; left--) {
        cw_bytes name = cw_read_sized(&reader);
        if (name.size == strlen(channel) && !memcmp(name.data, channel, name.size)) {
            return true;
        }
    }
    return false;
}

void cw_directory_visit(const cw_almanac *almanac, const char *channel,
                        void (*visit)(void *context, const cw_listing *listing), void *context) {
    for (uint32_t cursor = 0, number;
         (number = cw_almanac_next_number(almanac, CW_TABLE_PLAYERS, &cursor));) {
        const cw_fact_array *facts = cw_almanac_facts(almanac, CW_TABLE_PLAYERS, number);
        for (uint32_t i = 0; i < facts->count; i++) {
            cw_listing listing = read_listing(facts->items[i]);
            if (listing.player.id && is_member(&listing, channel)) {
                visit(context, &listing);
            }
        }
    }
}

/* ---- Seats here ---- */

static void list_seat(cw_directory *directory, const cw_seat *seat) {
    const cw_replica *replica = cw_seat_replica(seat);
    cw_buffer value = {0};
    cw_write_varint(&value, seat->session);
    cw_write_varint(&value, replica->space);
    cw_write_varint(&value, replica->id);
    cw_write_varint(&value, replica->type->index);
    cw_write_varint(&value, seat->player ? CW_ROLE_CELL : CW_ROLE_BASE);
    cw_channels_write(seat, &value);
    cw_almanac_assert(directory->config.almanac, topic_of(seat->name),
                      &(cw_bytes){value.data, value.size});
    cw_buffer_free(&value);
}

static bool is_listing_of(const cw_listing *listing, const cw_seat *seat) {
    return listing->session == seat->session ||
           (!seat->proxy && seat->player && seat->player->id == listing->player.id);
}

static void on_change(void *context, const cw_seat *seat, cw_seat_news news) {
    cw_directory *directory = context;
    cw_listing listing = cw_directory_find(directory->config.almanac, seat->name);
    bool is_own = is_listing_of(&listing, seat);
    if (news == CW_SEAT_ENDED) {
        if (is_own) {
            cw_almanac_write(directory->config.almanac, topic_of(seat->name), NULL);
        }
    } else if (cw_seat_replica(seat) && (news == CW_SEAT_TAKEN || is_own)) {
        list_seat(directory, seat);
    }
}

/* Two cells can each admit a name before they hear of the other. The later login stays. */
static void close_if_replaced(const cw_directory *directory, const cw_seat *seat) {
    cw_listing listing = cw_directory_find(directory->config.almanac, seat->name);
    if (!seat->proxy && seat->player && listing.session && !is_listing_of(&listing, seat)) {
        cw_player_disconnect(directory->config.cell, seat->player,
                             "another client logged in under this name");
    }
}

static void on_fact(void *context, const cw_fact *fact, const cw_fact *old) {
    const cw_directory *directory = context;
    cw_listing replaced = read_listing(old);
    const cw_seat *seat =
        replaced.session ? cw_cell_seat_of(directory->config.cell, replaced.session) : NULL;
    if (seat && !fact->is_erased) {
        close_if_replaced(directory, seat);
    }
}

void cw_directory_introduce(cw_directory *directory, const cw_seat *seat, uint32_t to) {
    cw_almanac_remind(directory->config.almanac, CW_TABLE_PLAYERS, topic_of(seat->name).number, to);
}

void cw_directory_note_arrival(cw_directory *directory, cw_seat *seat) {
    bool is_listed = cw_directory_find(directory->config.almanac, seat->name).session != 0;
    on_change(directory, seat, is_listed ? CW_SEAT_CHANGED : CW_SEAT_TAKEN);
    close_if_replaced(directory, seat);
}

/* ---- Second logins ---- */

static summons *summons_for(cw_directory *directory, uint32_t id) {
    for (uint32_t i = 0; i < directory->summonses.count; i++) {
        if (directory->summonses.items[i].id == id) {
            return &directory->summonses.items[i];
        }
    }
    cw_array_push(&directory->summonses, (summons){.id = id});
    return &directory->summonses.items[directory->summonses.count - 1];
}

static bool awaits(void *context, const char *name) {
    cw_directory *directory = context;
    uint32_t id = cw_directory_find(directory->config.almanac, name).player.id;
    const cw_entity *entity = id ? cw_cell_find(directory->config.cell, id) : NULL;
    if (!id || (entity && !entity->is_ghost)) {
        return false;
    }
    summons *pending = summons_for(directory, id);
    pending->asked_tick = cw_cell_tick_number(directory->config.cell);
    if (pending->waited > PATIENCE_SECONDS) {
        return false;
    }
    directory->config.summon(directory->config.context, id);
    return true;
}

void cw_directory_tick(cw_directory *directory, bool is_calm) {
    const cw_cell *cell = directory->config.cell;
    for (uint32_t i = directory->summonses.count; i-- > 0;) {
        summons *each = &directory->summonses.items[i];
        each->waited = is_calm ? each->waited + 1 / cw_cell_tick_rate(cell) : 0;
        if ((double)(cw_cell_tick_number(cell) - each->asked_tick) > cw_cell_tick_rate(cell)) {
            *each = cw_array_pop(&directory->summonses);
        }
    }
}

cw_directory *cw_directory_create(const cw_directory_config *config) {
    cw_directory *directory = cw_alloc(1, sizeof *directory);
    directory->config = *config;
    cw_cell_set_seat_herald(config->cell, (cw_seat_herald){directory, on_change, awaits});
    cw_almanac_listen(config->almanac, CW_TABLE_PLAYERS, on_fact, directory);
    return directory;
}

void cw_directory_destroy(cw_directory *directory) {
    cw_cell_set_seat_herald(directory->config.cell, (cw_seat_herald){0});
    cw_array_free(&directory->summonses);
    free(directory);
}
