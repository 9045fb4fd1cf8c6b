/* The short numbers by which one client knows the entities in its view. */
#pragma once

#include "server/witness/replicator.h"

typedef union cw_alias_slot {
    cw_replica *replica;
    uintptr_t link; /* odd while it is free: then it leads to the next free one */
} cw_alias_slot;

/* A zeroed one has none. */
typedef struct cw_aliases {
    CW_ARRAY(cw_alias_slot) slots;
    uint32_t first_free; /* plus 1, or 0 for none */
} cw_aliases;

/* NULL for a free one. */
static inline cw_replica *cw_aliased(const cw_aliases *aliases, uint32_t alias) {
    cw_alias_slot slot = aliases->slots.items[alias];
    return slot.link & 1 ? NULL : slot.replica;
}

static inline uint32_t cw_alias_take(cw_aliases *aliases, cw_replica *replica) {
    if (!aliases->first_free) {
        cw_array_push(&aliases->slots, (cw_alias_slot){.replica = replica});
        return aliases->slots.count - 1;
    }
    uint32_t alias = aliases->first_free - 1;
    aliases->first_free = (uint32_t)(aliases->slots.items[alias].link >> 1);
    aliases->slots.items[alias].replica = replica;
    return alias;
}

static inline void cw_alias_release(cw_aliases *aliases, uint32_t alias) {
    aliases->slots.items[alias].link = (uintptr_t)aliases->first_free << 1 | 1;
    aliases->first_free = alias + 1;
}
