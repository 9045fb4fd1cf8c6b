/* What the journal's files share.
 *
 * A member's own rows are a log: each has the entries of one moment, and is deleted once later ones
 * have replaced them all. An entry with no bytes says that the thing has ended or left. A transfer
 * is a row that its giver puts among the taker's. Of the entries about one thing, that with most
 * hops counts, and then the latest. */
#pragma once

#include "common/core/id_map.h"
#include "server/cluster/fields.h"
#include "server/cluster/journal.h"

/* The first byte of a row's name. */
enum {
    CW_OWN_ROW = 'o',      /* then its number */
    CW_ATTEMPT_ROW = 'a',  /* empty; it stands while this member holds rows that it has inherited */
    CW_TRANSFER_ROW = 't', /* then the giver, the book and the transfer's number */
};

typedef struct cw_thing {
    uint32_t id;
    cw_book_kind kind;
} cw_thing;
typedef CW_ARRAY(cw_thing) cw_things;

typedef struct cw_journal_row {
    cw_buffer name;
    cw_things things;
    uint32_t live; /* how many of those have no later entry */
    bool has_endings, is_being_refreshed;
    cw_time written_at;
} cw_journal_row;

/* What is known of a thing that this member has. */
typedef struct cw_page {
    uint32_t id, hops;
    cw_journal_row *row; /* with its latest entry, or NULL */
    bool is_stirred, is_hurried;
} cw_page;

typedef struct cw_shelf {
    cw_book book;
    CW_ARRAY(cw_page) pages;
    cw_id_map place_of_id;
} cw_shelf;

typedef struct cw_awaited_transfer {
    cw_book_kind kind;
    uint32_t to;
    uint64_t number, ticket;
} cw_awaited_transfer;

typedef struct cw_inheritance cw_inheritance;

struct cw_journal {
    cw_journal_config config;
    cw_journal_stats stats;
    cw_shelf shelves[CW_BOOK_COUNT];
    uint64_t last_ticket;

    CW_ARRAY(cw_journal_row *) rows; /* oldest first */
    uint64_t last_row;
    cw_journal_row *open; /* whose entries are in `data`, or NULL */
    cw_buffer data, scratch;

    cw_things hurried, stirred;
    cw_things due, stale; /* what this checkpoint has yet to write, and to refresh */
    uint32_t quota;       /* of those, for each tick */
    cw_time now, next_checkpoint;
    CW_ARRAY(cw_awaited_transfer) awaited;

    cw_u32_array unsearched;  /* departed members that may have given it something */
    uint32_t searches;        /* for that, which the store has yet to answer */
    cw_u32_array bequeathers; /* departed members whose rows it has yet to ask for */
    cw_id_map succeeded;      /* those that have been on that list */
    cw_time next_orphan_check;
    cw_inheritance *inheritance; /* NULL unless one is under way */
    bool is_recovering;
    uint64_t settled_version;
};

typedef struct cw_logged_entry {
    cw_book_kind kind;
    cw_journal_entry entry;
} cw_logged_entry;

/* journal.c */
/* Returns its ticket, which is 0 unless it `wants_reply`. */
uint64_t cw_journal_send(cw_journal *journal, cw_store_message request, bool wants_reply);
/* False at the end of a row's data. */
bool cw_journal_next_entry(cw_reader *reader, cw_logged_entry *next);
void cw_write_transfer_prefix(cw_buffer *name, uint32_t from);
/* The number at the end of a row's name. */
uint64_t cw_number_in_name(cw_bytes name);

/* inheritance.c */
void cw_inheritance_on_departure(void *journal, const cw_departure *departure);
void cw_inheritance_on_plan(void *journal);
void cw_inheritance_take_reply(cw_journal *journal, const cw_store_message *reply);
void cw_inheritance_work(cw_journal *journal);
void cw_inheritance_free(cw_inheritance *inheritance);
