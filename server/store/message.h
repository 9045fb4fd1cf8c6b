/* What roles and the store say to each other. A reply is its request with a status, less the bytes
 * that the request carried, plus what it asked for. */
#pragma once

#include "common/core/buffer.h"
#include "common/schema/schema.h"

enum {
    CW_STORE_MAX_NAME = 1024,    /* bytes of UTF-8, without NUL */
    CW_STORE_MAX_DATA = 1 << 28, /* bytes of a part or a blob */
    CW_STORE_FIRST_EPOCH = 1,    /* of a row that CREATE made */
    CW_STORE_MAX_FOUND = 100000, /* ids in the reply to a LOOK_UP */
};

/* As a `property`: the `name` that CREATE gave the row, such as a player's login name. */
#define CW_STORE_BY_NAME UINT32_MAX

/* Whose queue a reply goes to. */
typedef enum cw_store_port {
    CW_STORE_CELL,
    CW_STORE_BASE,
    CW_STORE_ACCOUNTS,
    CW_STORE_SAVES,
    CW_STORE_JOURNAL,
    CW_STORE_PORT_COUNT,
} cw_store_port;

/* LOAD, PEEK and DELETE find a row of `type` by `id`. If that is 0 they find it by `name` when
 * `property` is CW_STORE_BY_NAME, and otherwise by that indexed property's encoded value in `data`.
 */
typedef enum cw_store_kind {
    /* Makes the row `id` of `type`, with `parts`, `auto_load` and an optional `name` that is unique
     * in the type. The sender holds it with CW_STORE_FIRST_EPOCH, and may WRITE straight away.
     * DUPLICATE: nothing is stored. */
    CW_STORE_CREATE,
    /* Replaces those `parts` that are not empty, and sets `auto_load`, given `id` and `epoch`.
     * DUPLICATE: `property` keeps its stored value, and all the rest is stored. */
    CW_STORE_WRITE,
    CW_STORE_RELEASE, /* a WRITE, usually of no parts, after which the row may be loaded again */
    CW_STORE_DELETE,  /* with the holder's `epoch`; or with 0, and then BUSY if it is held */
    /* Claims the row. Gives `id`, the new `epoch`, `name`, `parts` and `auto_load`; or BUSY and
     * `id`. */
    CW_STORE_LOAD,
    CW_STORE_PEEK, /* the same without claiming; `epoch` is 0 unless the row is held */
    /* Finds rows as above, but never by `id`. `data` gets their ids as varints, in order. */
    CW_STORE_LOOK_UP,
    /* Claims each free row that is marked to load at start: for the base's port those of types with
     * a base part, and for the cell's the others. Each gives a LOAD reply with this ticket and its
     * `type`, in order of id. This request's own reply follows them. */
    CW_STORE_AUTO_LOAD,

    /* Accounts go by `name`, exactly. `data` is the password's hash. A ban lasts until `time`, is 0
     * for none, and has its reason in `text`. */
    CW_STORE_ACCOUNT_GET,    /* gives `data`, `time` and `text` */
    CW_STORE_ACCOUNT_CREATE, /* or DUPLICATE */
    CW_STORE_ACCOUNT_SET_HASH,
    CW_STORE_ACCOUNT_SET_BAN,
    /* With CW_STORE_BY_NAME as `property`, the row of `type` and that name goes too, held or not.
     */
    CW_STORE_ACCOUNT_DELETE,
    /* Remembers the token `name` until `time`; DUPLICATE if it was used before. Forgets those that
     * expired before `now`. Both are on the sender's clock. */
    CW_STORE_TOKEN_USE,

    CW_STORE_BLOB_PUT, /* `name` and `data` */
    CW_STORE_BLOB_GET,
    CW_STORE_BLOB_DELETE,
    CW_STORE_BLOB_LIST, /* `data` gets each name, sized, in order */

    /* The rest of these, down to FOUND, are for the members of a cluster. There a held row takes
     * the writes of any member that has its epoch, and it stays held when its holder departs. */

    /* The journal's rows go by `holder` (0 for the sender) and `name`, which may be any bytes. A
     * row keeps that `holder` as its address when another member takes it over. */
    CW_STORE_JOURNAL_PUT, /* `data`; the holder may have departed */
    CW_STORE_JOURNAL_DELETE,
    CW_STORE_JOURNAL_CLEAR, /* deletes each row at `holder`'s address that the sender holds */
    /* Each row that the sender holds, and whose name starts with `name`, gives a JOURNAL_PUT reply
     * with this ticket, in order of address and name. This request's own reply follows them. */
    CW_STORE_JOURNAL_LIST,
    /* The sender inherits the journal rows and the claims of `holder`, including those that it had
     * inherited itself. Answers as LIST does, with the rows that moved; or BUSY if `holder` is
     * still a member. Send it again for rows that come later: see cw_registry_orphans. */
    CW_STORE_TAKE_OVER,
    /* Frees the entity rows that came with `holder`'s TAKE_OVER, and were not claimed since. */
    CW_STORE_FREE_CLAIMS,
    CW_STORE_ASSIGN, /* passes the claim on `id`, given `epoch`, to `holder` (0 for the sender) */
    /* A LOAD, by `id`, of a row that the sender or a departed member holds. STALE if it is free,
     * and BUSY if another member holds it. */
    CW_STORE_RECLAIM,
    CW_STORE_FOUND, /* the registry's: the sender has started the world for its duty */

    /* Stands for many WRITEs of the port's part, with no tickets. For each, `data` has its id,
     * epoch and type as varints, and then fields up to a 0: a varint (1 for the state, or 2 plus a
     * property's index), and the state or the encoded value, sized. */
    CW_STORE_PATCH,
    CW_STORE_SYNC, /* does nothing, so its reply confirms all that was sent before */
    /* Comes unasked to the cell and the base: UNAVAILABLE with the cause in `text` when commits
     * start to fail, and OK when they work again. */
    CW_STORE_HEALTH,
} cw_store_kind;

/* Any status but OK comes with a sentence in `text`. */
typedef enum cw_store_status {
    CW_STORE_OK, /* and durable */
    CW_STORE_NOT_FOUND,
    CW_STORE_DUPLICATE,
    CW_STORE_BUSY,        /* the entity is live */
    CW_STORE_STALE,       /* the sender no longer holds the row */
    CW_STORE_INVALID,     /* a name, a size or a part is malformed */
    CW_STORE_ABORTED,     /* a request that this one was joined to was refused */
    CW_STORE_UNAVAILABLE, /* see cw_store_send */
} cw_store_status;

typedef enum cw_auto_load {
    CW_AUTO_LOAD_UNCHANGED,
    CW_AUTO_LOAD_OFF,
    CW_AUTO_LOAD_ON,
} cw_auto_load;

typedef struct cw_store_message {
    cw_store_kind kind;
    cw_store_status status;
    cw_store_port port;
    cw_auto_load auto_load;
    uint64_t ticket; /* the sender's own. With 0, only a refusal is answered. */
    int64_t id;
    int64_t epoch;
    uint32_t type;     /* its index in the schema */
    uint32_t property; /* its index in the type */
    uint32_t holder;   /* a member of the cluster */
    /* Joins a CREATE, WRITE, RELEASE or DELETE to the one sent just before it. If any of a run is
     * refused, none of it is stored, and the sender no longer holds any of its rows. A WRITE's
     * DUPLICATE is not such a refusal. */
    bool is_joined;
    bool is_patch; /* its `parts` hold only what changed */
    int64_t time, now;
    cw_bytes name, data, text;
    cw_bytes parts[CW_ROLE_COUNT]; /* see part.h; empty for a part that was never written */
} cw_store_message;

/* Within one process only: the bytes are not portable. A message read points into its reader. */
void cw_store_message_write(cw_buffer *out, const cw_store_message *message);
bool cw_store_message_read(cw_reader *reader, cw_store_message *message);
/* Appends the reply to a request that gets nothing but a status, unless it is OK and unwanted. */
void cw_store_answer(cw_buffer *out, const cw_store_message *request, cw_store_status status,
                     const char *text);
/* Takes the next request together with those that are joined to it. Empty at the end. */
cw_bytes cw_store_read_run(cw_reader *reader, uint32_t *count);

static inline bool cw_store_changes_entity(cw_store_kind kind) {
    return kind <= CW_STORE_DELETE;
}

static inline bool cw_store_is_for_members(cw_store_kind kind) {
    return kind >= CW_STORE_JOURNAL_PUT && kind <= CW_STORE_FOUND;
}
