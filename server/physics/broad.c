#include "server/physics/broad.h"

#define FINEST_CELL 4.0
#define NONE CW_NOT_FOUND

enum {
    /* Looking up a cell costs about as much as testing this many entries. */
    LOOKUP_COST = 4,
    /* Cells this far apart share a key, which costs a search only time. */
    KEY_PERIOD = 1 << 15,
};

static double cell_size(unsigned tier) {
    return FINEST_CELL * (1U << 2 * tier);
}

static int64_t cell_of(double coordinate, unsigned tier) {
    return (int64_t)floor(coordinate / cell_size(tier));
}

static uint32_t key_of(int64_t x, int64_t z) {
    return 1 + (uint32_t)((uint64_t)x % KEY_PERIOD * KEY_PERIOD + (uint64_t)z % KEY_PERIOD);
}

/* Points the entry's neighbours at other places. */
static void rejoin(cw_broad_tier *tier, const cw_broad_entry *entry, uint32_t after_previous,
                   uint32_t before_next) {
    if (entry->next != NONE) {
        tier->entries.items[entry->next].previous = before_next;
    }
    if (entry->previous != NONE) {
        tier->entries.items[entry->previous].next = after_previous;
    } else if (after_previous != NONE) {
        cw_id_map_set(&tier->first_of_key, entry->key, after_previous);
    } else {
        cw_id_map_remove(&tier->first_of_key, entry->key);
    }
}

void cw_broad_remove(cw_broad_link *link) {
    if (!link->grid) {
        return;
    }
    cw_broad_tier *tier = &link->grid->tiers[link->tier];
    cw_broad_entry *entry = &tier->entries.items[link->place];
    rejoin(tier, entry, entry->next, entry->previous);
    if (link->place != --tier->entries.count) {
        *entry = tier->entries.items[tier->entries.count];
        rejoin(tier, entry, link->place, link->place);
        *entry->place = link->place;
    }
    tier->reach = tier->entries.count ? tier->reach : 0;
    link->grid->count--;
    link->grid = NULL;
}

void cw_broad_renew(const cw_broad_link *link) {
    cw_broad_tier *tier = &link->grid->tiers[link->tier];
    cw_broad_entry *entry = &tier->entries.items[link->place];
    rejoin(tier, entry, entry->next, entry->previous);
    entry->previous = NONE;
    entry->next = cw_id_map_get(&tier->first_of_key, entry->key);
    entry->arrival = ++tier->arrivals;
    rejoin(tier, entry, link->place, link->place);
}

void cw_broad_put(cw_broad *grid, cw_broad_link *link, cw_body *body, cw_bounds bounds) {
    cw_vec3 centre = cw_box_centre(bounds);
    cw_vec3 half = cw_box_half(bounds);
    double reach = cw_most(half.x, half.z);
    unsigned index = 0;
    while (index + 1 < CW_BROAD_TIERS && 2 * reach > cell_size(index)) {
        index++;
    }
    cw_broad_tier *tier = &grid->tiers[index];
    uint32_t key = key_of(cell_of(centre.x, index), cell_of(centre.z, index));
    if (link->grid != grid || link->tier != index || tier->entries.items[link->place].key != key) {
        cw_broad_remove(link);
        *link = (cw_broad_link){grid, index, tier->entries.count};
        uint32_t first = cw_id_map_get(&tier->first_of_key, key);
        cw_array_push(&tier->entries, (cw_broad_entry){bounds, body, &link->place, key, NONE, first,
                                                       ++tier->arrivals});
        rejoin(tier, &tier->entries.items[link->place], link->place, link->place);
        grid->count++;
    }
    tier->entries.items[link->place].bounds = bounds;
    tier->reach = cw_most(tier->reach, reach);
}

static void find_in_tier(const cw_broad_tier *tier, unsigned index, const cw_bounds *box,
                         cw_broad_finds *finds) {
    const cw_broad_entry *entries = tier->entries.items;
    double reach = tier->reach + 1e-6;
    int64_t low_x = cell_of(box->mins.x - reach, index);
    int64_t low_z = cell_of(box->mins.z - reach, index);
    int64_t width = cell_of(box->maxs.x + reach, index) - low_x + 1;
    int64_t depth = cell_of(box->maxs.z + reach, index) - low_z + 1;
    if (width > KEY_PERIOD || depth > KEY_PERIOD ||
        width * depth * LOOKUP_COST >= tier->entries.count) {
        for (uint32_t i = 0; i < tier->entries.count; i++) {
            if (cw_boxes_meet(&entries[i].bounds, box)) {
                cw_array_push(finds, entries[i].body);
            }
        }
        return;
    }
    for (int64_t x = low_x; x < low_x + width; x++) {
        for (int64_t z = low_z; z < low_z + depth; z++) {
            uint32_t i = cw_id_map_get(&tier->first_of_key, key_of(x, z));
            for (; i != NONE; i = entries[i].next) {
                if (cw_boxes_meet(&entries[i].bounds, box)) {
                    cw_array_push(finds, entries[i].body);
                }
            }
        }
    }
}

void cw_broad_find(const cw_broad *grid, const cw_bounds *box, cw_broad_finds *finds) {
    for (unsigned i = 0; grid->count && i < CW_BROAD_TIERS; i++) {
        if (grid->tiers[i].entries.count) {
            find_in_tier(&grid->tiers[i], i, box, finds);
        }
    }
}

void cw_broad_free(cw_broad *grid) {
    for (unsigned i = 0; i < CW_BROAD_TIERS; i++) {
        cw_array_free(&grid->tiers[i].entries);
        cw_id_map_free(&grid->tiers[i].first_of_key);
    }
}
