/* What the files of this folder share. */
#pragma once

#include "server/persist/keeper.h"
#include "server/store/part.h"
#include "server/witness/ledger.h"

#define CW_NO_ROW 0

typedef struct cw_row {
    cw_replica *replica; /* NULL while this row is free */
    cw_claim claim;
    uint32_t next;        /* of the free rows, or of those whose ids have the same key */
    uint32_t member;      /* 1 + its place in the open transaction, or 0 */
    uint64_t cell_digest; /* of what cw_keeper_refresh_cell_part sent, if nothing has been since */
    bool skips_last_write;
} cw_row;

/* An entity's encoded parts. */
typedef struct cw_parts {
    cw_buffer of[CW_ROLE_COUNT];
    bool lacks_cell_part;
} cw_parts;

typedef struct cw_enlisted {
    uint32_t row; /* which passes on, if the entity is destroyed */
    uint32_t type;
    cw_claim claim;
    cw_parts first, last; /* `last` only once it is destroyed */
    bool is_deleted;
} cw_enlisted;

struct cw_keeper {
    cw_keeper_config config;
    cw_other_keepers others;
    cw_ledger *ledger;     /* NULL until an entity is stored */
    CW_ARRAY(cw_row) rows; /* the first is never used */
    uint32_t first_free;
    cw_id_map row_of_entity, row_of_key;
    cw_id_map awaited, ticks_held; /* by entity */
    cw_u32_array answered; /* those held that have had their last reply, since the last flush */
    uint32_t ticks_between_moves, ticks_since_moves;
    uint32_t moves_due; /* how many of the ledger's first moves this round has yet to send */
    CW_ARRAY(cw_enlisted) members;
    cw_buffer patch, scratch;
    bool has_sent; /* a row, since the last flush */
};

static inline cw_row *cw_row_of(const cw_keeper *keeper, const cw_replica *replica) {
    return &keeper->rows.items[replica->row];
}

/* references.c */
void cw_tell_other_keepers(const cw_keeper *keeper, const cw_replica *replica, bool has_row);
/* Appends a property's value as it is stored. */
void cw_write_stored_value(const cw_keeper *keeper, const cw_type *type, const cw_value *value,
                           cw_buffer *out);

/* transaction.c */
/* An enlisted entity is being destroyed. */
void cw_keep_remains(cw_keeper *keeper, cw_replica *replica);

/* writing.c */
/* All that this role holds of it. It may run scripts, and so destroy the entity. */
cw_parts cw_parts_of(cw_keeper *keeper, cw_replica *replica);
void cw_parts_free(cw_parts *parts);
/* A request about a row. `parts` may be NULL. */
cw_store_message cw_row_request(const cw_keeper *keeper, cw_store_kind kind, uint32_t type,
                                cw_claim claim, const cw_parts *parts);
void cw_send_row_request(cw_keeper *keeper, const cw_store_message *request);

static inline cw_store_kind cw_last_write_kind(cw_claim claim) {
    return claim.is_borrowed ? CW_STORE_WRITE : CW_STORE_RELEASE;
}

void cw_keeper_end_holds(cw_keeper *keeper);
