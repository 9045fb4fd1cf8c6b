#include "server/witness/internal.h"

enum {
    /* Up to this many are searched one by one, which reads less memory than an index does. */
    MOST_UNINDEXED = 96,
    /* Where clients are many, a list starts with this room, so that few ever grow. */
    USUAL_ROOM = 48,
};

static void put(cw_members *members, uint32_t place, cw_member member) {
    members->items[place] = member;
    if (members->index) {
        cw_id_map_set(members->index, member.witness, place);
    }
}

static void swap(cw_members *members, uint32_t a, uint32_t b) {
    cw_member first = members->items[a];
    put(members, a, members->items[b]);
    put(members, b, first);
}

static void drop_index(cw_members *members) {
    if (members->index) {
        cw_id_map_free(members->index);
        free(members->index);
        members->index = NULL;
    }
}

cw_member *cw_members_find(const cw_members *members, const cw_witness *witness) {
    if (members->index) {
        uint32_t place = cw_id_map_get(members->index, witness->number);
        return place == CW_NOT_FOUND ? NULL : &members->items[place];
    }
    for (uint32_t i = 0; i < members->count; i++) {
        if (members->items[i].witness == witness->number) {
            return &members->items[i];
        }
    }
    return NULL;
}

static uint32_t place_of(const cw_members *members, const cw_witness *witness) {
    return (uint32_t)(cw_members_find(members, witness) - members->items);
}

void cw_members_add(cw_members *members, const cw_witness *witness) {
    if (members->count == members->capacity) {
        bool are_many = witness->replicator->witnesses.count >= USUAL_ROOM;
        cw_array_reserve(members,
                         are_many && members->count < USUAL_ROOM ? USUAL_ROOM : members->count + 1);
    }
    if (members->count == MOST_UNINDEXED && !members->index) {
        members->index = cw_alloc(1, sizeof *members->index);
        for (uint32_t i = 0; i < members->count; i++) {
            put(members, i, members->items[i]);
        }
    }
    put(members, members->count++, (cw_member){.witness = witness->number});
}

void cw_members_remove(cw_members *members, const cw_witness *witness) {
    uint32_t place = place_of(members, witness);
    put(members, place, members->items[--members->count]);
    if (members->count < MOST_UNINDEXED / 2) {
        drop_index(members);
    } else if (members->index) {
        cw_id_map_remove(members->index, witness->number);
    }
}

void cw_members_set_shown(cw_members *members, const cw_witness *witness, bool is_shown) {
    swap(members, place_of(members, witness), is_shown ? members->shown++ : --members->shown);
}

void cw_members_free(cw_members *members) {
    drop_index(members);
    cw_array_free(members);
}
