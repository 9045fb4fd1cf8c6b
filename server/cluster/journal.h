/* What a member keeps in the store so that its heir can go on after it: a checkpoint each second of
 * the things that have stirred, and each hand-over before it is sent. At any commit, each thing is
 * alive in exactly one member's journal. It does no I/O and reads no clock. */
#pragma once

#include "server/cluster/cluster.h"
#include "server/store/store.h"

typedef struct cw_journal cw_journal;

/* The kinds of thing, each with ids of its own, in the order in which they are restored. */
typedef enum cw_book_kind {
    CW_BOOK_SPACES,
    CW_BOOK_BASES,
    CW_BOOK_ENTITIES,
    CW_BOOK_COUNT,
} cw_book_kind;

typedef struct cw_journal_entry {
    uint32_t id;
    uint32_t hops;  /* must rise with each hand-over and each restore */
    cw_bytes bytes; /* never empty */
    /* For `restore`: the store's reply to what `ask` wanted, or NULL. */
    const cw_store_message *row;
} cw_journal_entry;

typedef struct cw_journal_entries {
    const cw_journal_entry *items;
    uint32_t count;
    /* For `restore`: 1, and 1 more for each heir that died restoring them. What such an heir told
     * others must not pass for newer than what this one will. */
    uint32_t attempt;
} cw_journal_entries;

/* Only `write` and `restore` are needed. */
typedef struct cw_book {
    void *context;
    /* Appends all of it. False if it is not here. */
    bool (*write)(void *context, uint32_t id, uint32_t *hops, cw_buffer *out);

    /* Before a restore: fills in a request about its stored row, and returns whether it has one. */
    bool (*ask)(void *context, const cw_journal_entry *entry, cw_store_message *request);
    /* What departed members had, in order of id. Each is then written again, if it is here, and the
     * rows that those members held are freed unless they have been claimed. */
    void (*restore)(void *context, cw_journal_entries entries);
    /* From when this member learns that it is an heir, until it has restored all. */
    void (*on_recovering)(void *context, bool is_recovering);

    /* What cw_journal_give took is durable, and may be sent. */
    void (*on_given)(void *context, uint32_t to, uint64_t number);
    /* A departed member gave these, and may never have sent them. They come in order. */
    void (*on_found)(void *context, uint32_t from, uint64_t number, cw_journal_entries entries);

    /* A hint that these few are about to be written. */
    void (*expect)(void *context, const cw_u32_array *ids);
} cw_book;

/* What the pointers point to must outlive the journal. */
typedef struct cw_journal_config {
    cw_store *store; /* a member's; the journal reads the port CW_STORE_JOURNAL */
    cw_cluster *cluster;
    cw_duty duty;
    const cw_u32_array *orphans; /* cw_registry_orphans */
} cw_journal_config;

typedef struct cw_journal_stats {
    uint32_t entries, rows; /* that it holds now */
    uint64_t entries_written, bytes_written;
} cw_journal_stats;

/* It does its work within cw_cluster_work. */
cw_journal *cw_journal_create(const cw_journal_config *config);
void cw_journal_destroy(cw_journal *journal);
void cw_journal_set_book(cw_journal *journal, cw_book_kind kind, cw_book book);

/* It is new, or may have changed: the next checkpoint has it. The rest are written every 30 s. */
void cw_journal_stir(cw_journal *journal, cw_book_kind kind, uint32_t id);
/* It goes in the present batch, with whatever else has been sent to the store. */
void cw_journal_hurry(cw_journal *journal, cw_book_kind kind, uint32_t id);
/* So does all that has stirred. */
void cw_journal_hurry_all(cw_journal *journal);
/* It has ended. The present batch says so. */
void cw_journal_strike(cw_journal *journal, cw_book_kind kind, uint32_t id);

/* Moves these to another member's journal. `number` counts the transfers to that member. */
void cw_journal_give(cw_journal *journal, cw_book_kind kind, uint32_t to, uint64_t number,
                     cw_journal_entries entries);
/* Call it once for each transfer that arrives or is found, before using what it brings. */
void cw_journal_take(cw_journal *journal, cw_book_kind kind, uint32_t from, uint64_t number,
                     cw_journal_entries entries);

/* Call it before each cw_store_submit, between the phases of a tick. */
void cw_journal_end_batch(cw_journal *journal);
/* Call it once a tick, in place of that. It also writes the checkpoint, if that is due. */
void cw_journal_tick(cw_journal *journal, cw_time now);

/* The newest plan by which this member has taken on all that departed members left to it. */
uint64_t cw_journal_settled_version(const cw_journal *journal);
/* Whether it is in the middle of that, or of giving something. */
bool cw_journal_is_unsettled(const cw_journal *journal);
cw_journal_stats cw_journal_get_stats(const cw_journal *journal);
