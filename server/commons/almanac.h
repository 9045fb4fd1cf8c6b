/* What every member of a cluster knows. Any member may write any fact, and has it at once; the rest
 * hear soon after. Writes have one order, that of their stamps, and all end with the last. */
#pragma once

#include "server/cluster/cluster.h"

typedef struct cw_almanac cw_almanac;

/* Cells and bases have every table, and gateways only the last. */
typedef enum cw_table {
    CW_TABLE_SPACES,  /* by the space's id: see atlas.c */
    CW_TABLE_GLOBAL,  /* globalData */
    CW_TABLE_BLOCKS,  /* by cw_block_of: the base that has those entities */
    CW_TABLE_IDS,     /* see id_blocks.c */
    CW_TABLE_PLAYERS, /* by name: see directory.c */
    CW_TABLE_HOMES,   /* by name: the base that has its proxy */
    CW_TABLE_STORED,  /* see stored_index.c */
    CW_TABLE_LOGINS,  /* by name's number, then by session: how a client proved that name */
    CW_TABLE_COUNT,
} cw_table;

enum {
    /* The tables before this one are kept in the journal, in so many pages. */
    CW_FIRST_FLEETING_TABLE = CW_TABLE_PLAYERS,
    CW_ALMANAC_PAGES = 64,
};

typedef struct cw_topic {
    cw_table table;
    uint32_t number; /* above 0 */
    cw_bytes key;
} cw_topic;

/* It lasts until its topic is next written, or the almanac next ticks. */
typedef struct cw_fact {
    cw_topic topic;
    cw_bytes value;
    bool is_erased;
    uint32_t author;
    uint64_t stamp;
} cw_fact;

typedef CW_ARRAY(cw_fact *) cw_fact_array;

/* `old` is what it replaced, or NULL if that was nothing or erased. Both last for the call. */
typedef void cw_fact_listener(void *context, const cw_fact *fact, const cw_fact *old);

/* A topic whose number is a checksum of its key. */
cw_topic cw_topic_named(cw_table table, cw_bytes key);

/* Destroy it only after the cluster's last work. */
cw_almanac *cw_almanac_create(cw_cluster *cluster);
void cw_almanac_destroy(cw_almanac *almanac);
/* Until the first, what is written gives way to anything that a running member has written. */
void cw_almanac_tick(cw_almanac *almanac, uint64_t tick, cw_time now);
/* Hears of other members' writes, when they take effect here. It may write. */
void cw_almanac_listen(cw_almanac *almanac, cw_table table, cw_fact_listener *listener,
                       void *context);

/* A NULL value erases it. */
void cw_almanac_write(cw_almanac *almanac, cw_topic topic, const cw_bytes *value);
/* The same, unless it says that already. */
void cw_almanac_assert(cw_almanac *almanac, cw_topic topic, const cw_bytes *value);
void cw_almanac_assert_number(cw_almanac *almanac, cw_topic topic, uint64_t value);

/* NULL if it is erased, or was never written. */
const cw_fact *cw_almanac_read(const cw_almanac *almanac, cw_topic topic);
/* 0 if there is none. */
uint64_t cw_almanac_read_number(const cw_almanac *almanac, cw_topic topic);
bool cw_almanac_was_erased(const cw_almanac *almanac, cw_topic topic);
/* All with that number, erased ones included. Writing one more may move the items. */
const cw_fact_array *cw_almanac_facts(const cw_almanac *almanac, cw_table table, uint32_t number);
/* For going through a table's numbers, from a cursor of 0. Gives 0 at the end. */
uint32_t cw_almanac_next_number(const cw_almanac *almanac, cw_table table, uint32_t *cursor);

/* Makes sure that a member knows these before it reads anything that is sent to it next. */
void cw_almanac_remind(cw_almanac *almanac, cw_table table, uint32_t number, uint32_t member);

/* Each is told of every change, or of this member's own as cw_almanac_merge takes them. */
void cw_almanac_watch_pages(cw_almanac *almanac, void (*on_change)(void *context, uint32_t page),
                            void *context);
void cw_almanac_watch_writes(cw_almanac *almanac, void (*on_write)(void *context, cw_bytes facts),
                             void *context);
/* Pages count from 1. */
void cw_almanac_write_page(const cw_almanac *almanac, uint32_t page, cw_buffer *out);
/* False if the bytes are bad. With `spreads`, the others are told of what was news here. */
bool cw_almanac_merge(cw_almanac *almanac, cw_bytes facts, bool spreads);
