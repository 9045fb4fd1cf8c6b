/* The gateway's sessions, and the ways to find one. */
#pragma once

#include "common/core/array.h"
#include "common/core/buffer.h"
#include "common/core/id_map.h"
#include "common/wire/keys.h"

typedef struct cw_session cw_session;

/* Each session has a non-zero id of each kind, which no other has. */
typedef enum cw_session_id_kind {
    CW_ID_ON_LINK, /* counts up */
    CW_ID_ON_WIRE, /* random */
    CW_ID_OF_KEY,  /* a hash of the client's key, by which a repeated CONNECT is known */
    CW_ID_KIND_COUNT,
} cw_session_id_kind;

typedef struct cw_session_table {
    CW_ARRAY(cw_session *) all;
    cw_id_map indices[CW_ID_KIND_COUNT];
    cw_id_map name_counts; /* by the hash of a name that is logged in */
    uint32_t next_link_id;
    uint8_t hash_key[16];
    cw_entropy entropy;
} cw_session_table;

cw_session_table cw_session_table_of(uint32_t first_link_id, cw_entropy entropy);
/* The table must be empty. */
void cw_session_table_free(cw_session_table *table);

/* Gives the session its ids. No other may have the hash of its `client_key`. */
void cw_session_table_add(cw_session_table *table, cw_session *session);
/* The last session takes its index. */
void cw_session_table_remove(cw_session_table *table, uint32_t index);
/* NULL if there is none. */
cw_session *cw_session_table_find(const cw_session_table *table, cw_session_id_kind kind,
                                  uint32_t id);
/* Never 0, and keyed, so that clients cannot make their hashes collide. */
uint32_t cw_session_table_hash(const cw_session_table *table, cw_bytes bytes);

void cw_session_table_add_name(cw_session_table *table, cw_session *session, cw_bytes name);
void cw_session_table_remove_name(cw_session_table *table, cw_session *session);
bool cw_session_table_has_name(const cw_session_table *table, cw_bytes name);
