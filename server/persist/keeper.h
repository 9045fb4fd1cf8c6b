/* A keeper ties one role's entities to their rows in the store, and sends it what each tick has
 * changed. The store commits a tick whole, so it always holds the role as some tick left it. */
#pragma once

#include "server/link/mailbox.h"
#include "server/store/store.h"
#include "server/witness/replica.h"

typedef struct cw_keeper cw_keeper;

/* What the pointers point to must outlive the keeper. */
typedef struct cw_keeper_config {
    cw_store *store;
    cw_role role;
    double tick_rate;
    void *context;
    /* Optional. Appends what the role stores beside properties. It runs no script. */
    void (*write_state)(void *context, const cw_replica *replica, cw_buffer *out);
    /* Optional. Appends the cell's part while the base has it in its care. It may run scripts,
     * and gives false once it has reported that the part cannot be stored. */
    bool (*write_cell_part)(void *context, const cw_replica *replica, cw_buffer *out);
} cw_keeper_config;

/* The right to write a row. */
typedef struct cw_claim {
    int64_t id, epoch;
    bool is_borrowed; /* by a cell part from its base, which is the one to release the row */
    bool was_loaded;
} cw_claim;

/* The keepers of the same role in a cluster's other members. */
typedef struct cw_other_keepers {
    void *context;
    /* That entity has the row from now on, or no longer does. */
    void (*tell)(void *context, cw_mailbox entity, int64_t database_id, bool has_row);
    /* Each gives 0, or an id of 0, if there is none. */
    int64_t (*row_of)(void *context, cw_mailbox entity);
    cw_mailbox (*entity_of)(void *context, int64_t database_id, cw_role role);
} cw_other_keepers;

cw_keeper *cw_keeper_create(const cw_keeper_config *config);
/* Before the role's entities are freed, which then sends nothing. Accepts NULL. */
void cw_keeper_destroy(cw_keeper *keeper);
/* Zeroed for none. */
void cw_keeper_set_others(cw_keeper *keeper, cw_other_keepers others);
cw_store_port cw_keeper_port(const cw_keeper *keeper);

/* From now on its changes are stored, and its row is released when it is destroyed. */
void cw_keeper_adopt(cw_keeper *keeper, cw_replica *replica, cw_claim claim);
/* The store has a stored entity as it now is. */
void cw_mark_saved(cw_replica *replica);
/* The entity lives on, and nothing more of it is stored. */
void cw_keeper_forget(cw_keeper *keeper, cw_replica *replica);
/* The same, after cw_keeper_pass_on. */
void cw_keeper_let_go(cw_keeper *keeper, cw_replica *replica);
/* Zeroed for an entity that is not stored. */
cw_claim cw_keeper_claim_of(const cw_keeper *keeper, const cw_replica *replica);
/* The same, for a cell part that will write to the row. */
cw_claim cw_keeper_lend(cw_keeper *keeper, const cw_replica *replica);
/* The live entity of a row, or NULL. */
cw_replica *cw_keeper_find(const cw_keeper *keeper, int64_t database_id);

/* Sends all of it, and makes its row if it has none; only then does `name` count. False if the
 * cell's part had to be left out. */
bool cw_keeper_write(cw_keeper *keeper, cw_replica *replica, uint64_t ticket,
                     cw_auto_load auto_load, cw_bytes name);
/* Sends the cell's part that is in a base's care, unless the store is known to have it. It may run
 * scripts, and gives false if the part cannot be stored. */
bool cw_keeper_refresh_cell_part(cw_keeper *keeper, cw_replica *replica);
/* Deletes a stored entity's row, and forgets it. In a transaction, it must have been enlisted. */
void cw_keeper_delete(cw_keeper *keeper, cw_replica *replica, uint64_t ticket);
/* Writes and releases an entity that is ending. cw_replica_destroy does this by itself. */
void cw_keeper_release(cw_keeper *keeper, cw_replica *replica);
/* Sends what it has yet to store, and has another member of the cluster hold its row. */
void cw_keeper_pass_on(cw_keeper *keeper, cw_replica *replica, uint32_t member);
/* Counts the replies that scripts await about an entity. */
void cw_keeper_await(cw_keeper *keeper, uint32_t entity, bool is_awaited);
/* Asked on each tick on which it would leave this cell: whether it must stay for those. */
bool cw_keeper_holds_back(cw_keeper *keeper, uint32_t entity);
/* When it is destroyed, its row is released as it stands. */
void cw_keeper_skip_last_write(cw_keeper *keeper, const cw_replica *replica);
/* Whether a flush would now send nothing, since the store is failing. */
bool cw_keeper_is_paused(const cw_keeper *keeper);
/* At the end of each tick. Moves wait for up to 0.8 s, unless this is the last. */
void cw_keeper_flush(cw_keeper *keeper, bool is_last);
/* For another batch of the same tick, as a cluster's member sends. */
void cw_keeper_flush_again(cw_keeper *keeper);

/* cw_part_write and cw_part_read, with each mailbox stored as its entity's database id. One is read
 * as None unless that entity is live. */
void cw_keeper_write_part(cw_keeper *keeper, const cw_entity_type *type, cw_role role,
                          cw_bytes state, const cw_value *values, cw_buffer *out);
bool cw_keeper_read_part(const cw_keeper *keeper, const cw_entity_type *type, cw_role role,
                         cw_bytes part, cw_bytes *state, cw_value *values);
/* Gives the part's value of each property that would be stored otherwise, and else the entity's. */
bool cw_keeper_read_newer(const cw_keeper *keeper, const cw_replica *replica, cw_bytes part,
                          cw_value *values);

/* Adds a stored entity to the open transaction, or opens one. Until that ends, nothing of the
 * entity is sent, even if it is destroyed or deleted. */
void cw_keeper_enlist(cw_keeper *keeper, cw_replica *replica);
/* Sends the members as one run, and returns how many replies will have this ticket. */
uint32_t cw_keeper_commit(cw_keeper *keeper, uint64_t ticket);
/* The caller restores the properties of those that live. The others are stored as they began. */
void cw_keeper_roll_back(cw_keeper *keeper);
