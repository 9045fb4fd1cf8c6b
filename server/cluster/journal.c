/* Writing a member's own journal. */
#include "server/cluster/journal_state.h"

#define CHECKPOINT_INTERVAL CW_SECOND
/* A script can change a thing without stirring it. This also bounds how long an ending is kept,
 * which must be less than the time for which cells remember a destroyed entity's hops. */
#define REFRESH_AGE (30 * CW_SECOND)

enum {
    /* A checkpoint of no more entries than this is of one tick. A larger one takes several. */
    LEAST_QUOTA = 4096,
    MOST_CHECKPOINT_TICKS = 8,
    /* Each checkpoint refreshes at most this part of all things, or LEAST_REFRESHED. */
    REFRESHED_PART = 10,
    LEAST_REFRESHED = 256,
    FULL_ROW_ENTRIES = 256,
    FULL_ROW_SIZE = 1 << 20,
    NUMBER_SIZE = 8,
    EXPECTED_AT_ONCE = 16,
};

uint64_t cw_journal_send(cw_journal *journal, cw_store_message request, bool wants_reply) {
    request.port = CW_STORE_JOURNAL;
    request.ticket = wants_reply ? ++journal->last_ticket : 0;
    cw_store_send(journal->config.store, &request);
    return request.ticket;
}

/* ---- Names and entries ---- */

/* The high byte first, so that names sort as their numbers do. */
static void write_number(cw_buffer *name, uint64_t number) {
    for (int i = NUMBER_SIZE; i-- > 0;) {
        cw_write_u8(name, (uint8_t)(number >> 8 * i));
    }
}

uint64_t cw_number_in_name(cw_bytes name) {
    uint64_t number = 0;
    for (size_t i = name.size < NUMBER_SIZE ? 0 : name.size - NUMBER_SIZE; i < name.size; i++) {
        number = number << 8 | name.data[i];
    }
    return number;
}

void cw_write_transfer_prefix(cw_buffer *name, uint32_t from) {
    cw_write_u8(name, CW_TRANSFER_ROW);
    cw_write_varint(name, from);
}

static void write_transfer_name(cw_buffer *name, uint32_t from, cw_book_kind kind,
                                uint64_t number) {
    cw_write_transfer_prefix(name, from);
    cw_write_u8(name, kind);
    write_number(name, number);
}

static void write_entry(cw_buffer *out, cw_book_kind kind, const cw_journal_entry *entry) {
    cw_write_u8(out, kind);
    cw_write_varint(out, entry->id);
    cw_write_varint(out, entry->hops);
    cw_write_sized(out, entry->bytes);
}

bool cw_journal_next_entry(cw_reader *reader, cw_logged_entry *next) {
    *next = (cw_logged_entry){.kind = cw_read_bounded(reader, CW_BOOK_COUNT - 1)};
    next->entry.id = cw_read_id(reader);
    next->entry.hops = cw_read_id(reader);
    next->entry.bytes = cw_read_sized(reader);
    return !reader->failed;
}

/* ---- Pages and rows ---- */

static cw_page *find_page(const cw_journal *journal, cw_thing thing) {
    const cw_shelf *shelf = &journal->shelves[thing.kind];
    uint32_t place = cw_id_map_get(&shelf->place_of_id, thing.id);
    return place == CW_NOT_FOUND ? NULL : &shelf->pages.items[place];
}

static cw_page *page_of(cw_journal *journal, cw_thing thing) {
    cw_page *page = find_page(journal, thing);
    if (page) {
        return page;
    }
    cw_shelf *shelf = &journal->shelves[thing.kind];
    cw_id_map_set(&shelf->place_of_id, thing.id, shelf->pages.count);
    cw_array_push(&shelf->pages, (cw_page){.id = thing.id});
    journal->stats.entries++;
    return &shelf->pages.items[shelf->pages.count - 1];
}

static cw_journal_row *add_row(cw_journal *journal) {
    cw_journal_row *row = cw_alloc(1, sizeof *row);
    row->written_at = journal->now;
    cw_array_push(&journal->rows, row);
    return row;
}

static void free_row(cw_journal_row *row) {
    cw_buffer_free(&row->name);
    cw_array_free(&row->things);
    free(row);
}

static void file_in(cw_journal *journal, cw_journal_row *row, cw_thing thing, uint32_t hops) {
    cw_page *page = page_of(journal, thing);
    if (page->row) {
        page->row->live--;
    }
    page->row = row;
    page->hops = hops;
    row->live++;
    cw_array_push(&row->things, thing);
}

static cw_journal_row *open_row(cw_journal *journal) {
    if (!journal->open) {
        journal->open = add_row(journal);
        cw_write_u8(&journal->open->name, CW_OWN_ROW);
        write_number(&journal->open->name, ++journal->last_row);
    }
    return journal->open;
}

/* Only a row for another member gets a ticket. */
static uint64_t put(cw_journal *journal, uint32_t to, const cw_buffer *name,
                    const cw_buffer *data) {
    journal->stats.bytes_written += data->size;
    cw_store_message request = {.kind = CW_STORE_JOURNAL_PUT,
                                .holder = to,
                                .name = cw_buffer_bytes(name),
                                .data = cw_buffer_bytes(data)};
    return cw_journal_send(journal, request, to != 0);
}

static void close_row(cw_journal *journal) {
    if (journal->open) {
        put(journal, 0, &journal->open->name, &journal->data);
        journal->open = NULL;
        journal->data.size = 0;
    }
}

/* An ending outlasts every older row, since any of those may have the thing alive. */
static void delete_spent_rows(cw_journal *journal) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < journal->rows.count; i++) {
        cw_journal_row *row = journal->rows.items[i];
        if (row->live || (row->has_endings && kept)) {
            journal->rows.items[kept++] = row;
            continue;
        }
        cw_journal_send(journal,
                        (cw_store_message){.kind = CW_STORE_JOURNAL_DELETE,
                                           .name = cw_buffer_bytes(&row->name)},
                        false);
        free_row(row);
    }
    journal->rows.count = kept;
}

/* ---- Things ---- */

void cw_journal_stir(cw_journal *journal, cw_book_kind kind, uint32_t id) {
    cw_page *page = page_of(journal, (cw_thing){id, kind});
    if (!page->is_stirred) {
        page->is_stirred = true;
        cw_array_push(&journal->stirred, (cw_thing){id, kind});
    }
}

void cw_journal_hurry(cw_journal *journal, cw_book_kind kind, uint32_t id) {
    cw_page *page = page_of(journal, (cw_thing){id, kind});
    if (!page->is_hurried) {
        page->is_hurried = true;
        cw_array_push(&journal->hurried, (cw_thing){id, kind});
    }
}

void cw_journal_hurry_all(cw_journal *journal) {
    for (uint32_t i = 0; i < journal->stirred.count; i++) {
        cw_thing thing = journal->stirred.items[i];
        if (find_page(journal, thing)) {
            cw_journal_hurry(journal, thing.kind, thing.id);
        }
    }
}

void cw_journal_strike(cw_journal *journal, cw_book_kind kind, uint32_t id) {
    cw_page *page = find_page(journal, (cw_thing){id, kind});
    if (!page) {
        return;
    }
    if (page->row) {
        page->row->live--;
        open_row(journal)->has_endings = true;
        write_entry(&journal->data, kind, &(cw_journal_entry){.id = id, .hops = page->hops});
    }
    cw_shelf *shelf = &journal->shelves[kind];
    *page = cw_array_pop(&shelf->pages);
    cw_id_map_set(&shelf->place_of_id, page->id, (uint32_t)(page - shelf->pages.items));
    cw_id_map_remove(&shelf->place_of_id, id);
    journal->stats.entries--;
}

/* Writing may run scripts, and so stir or end things. */
static void write_thing(cw_journal *journal, cw_thing thing, cw_page *page) {
    const cw_book *book = &journal->shelves[thing.kind].book;
    page->is_stirred = page->is_hurried = false;
    cw_journal_entry entry = {.id = thing.id};
    journal->scratch.size = 0;
    if (!book->write(book->context, thing.id, &entry.hops, &journal->scratch)) {
        cw_journal_strike(journal, thing.kind, thing.id);
    } else if (find_page(journal, thing)) {
        entry.bytes = cw_buffer_bytes(&journal->scratch);
        file_in(journal, open_row(journal), thing, entry.hops);
        write_entry(&journal->data, thing.kind, &entry);
        journal->stats.entries_written++;
        if (journal->open->things.count >= FULL_ROW_ENTRIES ||
            journal->data.size >= FULL_ROW_SIZE) {
            close_row(journal);
        }
    }
}

void cw_journal_end_batch(cw_journal *journal) {
    cw_things hurried = journal->hurried;
    journal->hurried = (cw_things){0};
    for (uint32_t i = 0; i < hurried.count; i++) {
        cw_page *page = find_page(journal, hurried.items[i]);
        if (page && page->is_hurried) {
            write_thing(journal, hurried.items[i], page);
        }
    }
    cw_array_free(&hurried);
    close_row(journal);
}

/* ---- Transfers ---- */

void cw_journal_give(cw_journal *journal, cw_book_kind kind, uint32_t to, uint64_t number,
                     cw_journal_entries entries) {
    cw_buffer name = {0};
    cw_buffer data = {0};
    write_transfer_name(&name, journal->config.cluster->self, kind, number);
    for (uint32_t i = 0; i < entries.count; i++) {
        write_entry(&data, kind, &entries.items[i]);
        cw_journal_strike(journal, kind, entries.items[i].id);
    }
    close_row(journal);
    cw_awaited_transfer awaited = {kind, to, number, put(journal, to, &name, &data)};
    cw_array_push(&journal->awaited, awaited);
    cw_buffer_free(&name);
    cw_buffer_free(&data);
}

void cw_journal_take(cw_journal *journal, cw_book_kind kind, uint32_t from, uint64_t number,
                     cw_journal_entries entries) {
    close_row(journal); /* so that an ending of one of these is in a later row */
    cw_journal_row *row = add_row(journal);
    write_transfer_name(&row->name, from, kind, number);
    for (uint32_t i = 0; i < entries.count; i++) {
        file_in(journal, row, (cw_thing){entries.items[i].id, kind}, entries.items[i].hops);
        cw_journal_stir(journal, kind, entries.items[i].id);
    }
}

/* ---- Checkpoints ---- */

/* Rows that are old, or mostly dead weight, make way for new ones. */
static void choose_stale(cw_journal *journal) {
    uint32_t most = LEAST_REFRESHED + journal->stats.entries / REFRESHED_PART;
    for (uint32_t i = 0; i < journal->rows.count && journal->stale.count < most; i++) {
        cw_journal_row *row = journal->rows.items[i];
        if (row->is_being_refreshed ||
            (journal->now - row->written_at < REFRESH_AGE && row->live >= row->things.count / 4)) {
            continue;
        }
        row->is_being_refreshed = true;
        for (uint32_t k = 0; row->live && k < row->things.count; k++) {
            cw_page *page = find_page(journal, row->things.items[k]);
            if (page && page->row == row && !page->is_stirred) {
                page->is_stirred = true;
                cw_array_push(&journal->stale, row->things.items[k]);
            }
        }
    }
}

static void start_checkpoint(cw_journal *journal) {
    cw_things spare = journal->due;
    journal->due = journal->stirred;
    journal->stirred = spare;
    choose_stale(journal);
    journal->quota = (journal->due.count + journal->stale.count) / MOST_CHECKPOINT_TICKS + 1;
    journal->quota = journal->quota > LEAST_QUOTA ? journal->quota : LEAST_QUOTA;
    journal->next_checkpoint += CHECKPOINT_INTERVAL;
    if (journal->next_checkpoint <= journal->now) {
        journal->next_checkpoint = journal->now + CHECKPOINT_INTERVAL;
    }
}

/* Those at the end, which are written next, are fetched from memory side by side. */
static void expect_last(const cw_journal *journal, const cw_things *things) {
    uint32_t room[EXPECTED_AT_ONCE];
    cw_u32_array ids = {.items = room};
    cw_book_kind kind = things->items[things->count - 1].kind;
    for (uint32_t i = things->count - EXPECTED_AT_ONCE; i < things->count; i++) {
        __builtin_prefetch(find_page(journal, things->items[i]));
        room[ids.count] = things->items[i].id;
        ids.count += things->items[i].kind == kind;
    }
    const cw_book *book = &journal->shelves[kind].book;
    if (book->expect) {
        book->expect(book->context, &ids);
    }
}

/* Returns what is left of the quota. */
static uint32_t write_some(cw_journal *journal, cw_things *things, uint32_t quota) {
    for (; quota && things->count; quota--) {
        if (things->count % EXPECTED_AT_ONCE == 0) {
            expect_last(journal, things);
        }
        cw_thing thing = cw_array_pop(things);
        cw_page *page = find_page(journal, thing);
        if (page && page->is_stirred) {
            write_thing(journal, thing, page);
        }
    }
    close_row(journal);
    return quota;
}

static bool is_amid_checkpoint(const cw_journal *journal) {
    return journal->due.count || journal->stale.count;
}

void cw_journal_tick(cw_journal *journal, cw_time now) {
    journal->now = now;
    cw_journal_end_batch(journal);
    if (!is_amid_checkpoint(journal)) {
        /* While the store is behind, changes merge here rather than pile up there. */
        if (now < journal->next_checkpoint ||
            cw_store_get_stats(journal->config.store).lag >= CHECKPOINT_INTERVAL) {
            return;
        }
        start_checkpoint(journal);
    }
    /* Those at rest get rows of their own, which then last. */
    write_some(journal, &journal->stale, write_some(journal, &journal->due, journal->quota));
    delete_spent_rows(journal);
}

/* ---- Replies ---- */

static void take_reply(cw_journal *journal, const cw_store_message *reply) {
    if (journal->awaited.count && reply->ticket == journal->awaited.items[0].ticket) {
        cw_awaited_transfer given = journal->awaited.items[0];
        memmove(journal->awaited.items, journal->awaited.items + 1,
                --journal->awaited.count * sizeof given);
        const cw_book *book = &journal->shelves[given.kind].book;
        book->on_given(book->context, given.to, given.number);
    } else if (reply->ticket) {
        cw_inheritance_take_reply(journal, reply);
    }
    if (reply->kind == CW_STORE_JOURNAL_PUT && reply->status != CW_STORE_OK) {
        cw_log_write(journal->config.cluster->log, CW_LOG_ERROR,
                     "the store refused a part of this member's journal: %.*s",
                     (int)reply->text.size, (const char *)reply->text.data);
    }
}

static void work(void *context, cw_time now) {
    cw_journal *journal = context;
    journal->now = now;
    for (cw_store_message reply;
         cw_store_receive(journal->config.store, CW_STORE_JOURNAL, &reply);) {
        take_reply(journal, &reply);
    }
    cw_inheritance_work(journal);
}

cw_journal *cw_journal_create(const cw_journal_config *config) {
    cw_journal *journal = cw_alloc(1, sizeof *journal);
    journal->config = *config;
    cw_cluster_add_part(config->cluster, (cw_cluster_part){journal, cw_inheritance_on_departure,
                                                           cw_inheritance_on_plan, work});
    cw_inheritance_on_plan(journal);
    return journal;
}

void cw_journal_destroy(cw_journal *journal) {
    for (cw_shelf *shelf = journal->shelves; shelf < journal->shelves + CW_BOOK_COUNT; shelf++) {
        cw_array_free(&shelf->pages);
        cw_id_map_free(&shelf->place_of_id);
    }
    while (journal->rows.count) {
        free_row(cw_array_pop(&journal->rows));
    }
    cw_inheritance_free(journal->inheritance);
    cw_id_map_free(&journal->succeeded);
    void *arrays[] = {journal->rows.items,       journal->data.data,     journal->scratch.data,
                      journal->hurried.items,    journal->stirred.items, journal->due.items,
                      journal->stale.items,      journal->awaited.items, journal->unsearched.items,
                      journal->bequeathers.items};
    for (size_t i = 0; i < CW_COUNT_OF(arrays); i++) {
        free(arrays[i]);
    }
    free(journal);
}

void cw_journal_set_book(cw_journal *journal, cw_book_kind kind, cw_book book) {
    journal->shelves[kind].book = book;
}

uint64_t cw_journal_settled_version(const cw_journal *journal) {
    return journal->settled_version;
}

cw_journal_stats cw_journal_get_stats(const cw_journal *journal) {
    cw_journal_stats stats = journal->stats;
    stats.rows = journal->rows.count;
    return stats;
}
