/* Taking on what departed members left: their journals, and the transfers that they never sent.
 * An heir's own entries replace the inherited rows in one batch, so it may die at any step too. */
#include "server/cluster/journal_state.h"

/* About as often as the registry hears which members have rows that came late. */
#define ORPHAN_INTERVAL (250 * CW_MILLISECOND)

typedef struct heirloom {
    cw_logged_entry logged;
    uint64_t order; /* of its row among its member's own, or 0 for a transfer */
    bool is_unasked;
    cw_buffer answer; /* a message */
    cw_store_message row;
} heirloom;

struct cw_inheritance {
    cw_u32_array members, addresses;
    uint64_t first_ticket, last_ticket; /* of their TAKE_OVERs */
    CW_ARRAY(char *) rows;              /* their data, into which the heirlooms point */
    CW_ARRAY(heirloom) heirlooms;
    uint32_t failed_attempts;
    bool is_sifted, has_unasked;
    cw_id_map place_of_ticket; /* the low bits of those that are unanswered */
};

typedef CW_ARRAY(cw_journal_entry) entry_array;

void cw_inheritance_free(cw_inheritance *inheritance) {
    if (!inheritance) {
        return;
    }
    while (inheritance->rows.count) {
        free(cw_array_pop(&inheritance->rows));
    }
    for (uint32_t i = 0; i < inheritance->heirlooms.count; i++) {
        cw_buffer_free(&inheritance->heirlooms.items[i].answer);
    }
    cw_array_free(&inheritance->members);
    cw_array_free(&inheritance->addresses);
    cw_array_free(&inheritance->rows);
    cw_array_free(&inheritance->heirlooms);
    cw_id_map_free(&inheritance->place_of_ticket);
    free(inheritance);
}

static void add_once(cw_u32_array *ids, uint32_t id) {
    for (uint32_t i = 0; i < ids->count; i++) {
        if (ids->items[i] == id) {
            return;
        }
    }
    cw_array_push(ids, id);
}

static void set_recovering(cw_journal *journal, bool is_recovering) {
    if (journal->is_recovering == is_recovering) {
        return;
    }
    journal->is_recovering = is_recovering;
    for (size_t kind = 0; kind < CW_BOOK_COUNT; kind++) {
        const cw_book *book = &journal->shelves[kind].book;
        if (book->on_recovering) {
            book->on_recovering(book->context, is_recovering);
        }
    }
}

/* ---- Who has departed ---- */

static bool is_heir_of(const cw_journal *journal, uint32_t member) {
    const cw_cluster *cluster = journal->config.cluster;
    const cw_departure *departure = cw_plan_departure(&cluster->plan, member);
    return departure && departure->duties & journal->config.duty &&
           cw_plan_successor(&cluster->plan, member, journal->config.duty) == cluster->self;
}

/* A member may become an heir long after the departure, if there was none with its duty then. */
void cw_inheritance_on_plan(void *context) {
    cw_journal *journal = context;
    const cw_plan *plan = &journal->config.cluster->plan;
    for (uint32_t i = 0; i < plan->departures.count; i++) {
        uint32_t member = plan->departures.items[i].id;
        if (cw_id_map_get(&journal->succeeded, member) == CW_NOT_FOUND &&
            is_heir_of(journal, member)) {
            cw_id_map_set(&journal->succeeded, member, 0);
            add_once(&journal->bequeathers, member);
            set_recovering(journal, true);
        }
    }
}

void cw_inheritance_on_departure(void *context, const cw_departure *departure) {
    cw_journal *journal = context;
    if (departure->duties & journal->config.duty) {
        cw_array_push(&journal->unsearched, departure->id);
        cw_inheritance_on_plan(journal); /* before any other part passes letters on */
    }
}

/* A transfer may reach a departed member's journal after its heir has taken that over. */
static void look_for_orphans(cw_journal *journal) {
    const cw_u32_array *orphans = journal->config.orphans;
    for (uint32_t i = 0; i < orphans->count; i++) {
        if (is_heir_of(journal, orphans->items[i])) {
            add_once(&journal->bequeathers, orphans->items[i]);
        }
    }
}

/* ---- Transfers that were never sent ---- */

static void search(cw_journal *journal, uint32_t giver) {
    cw_buffer prefix = {0};
    cw_write_transfer_prefix(&prefix, giver);
    cw_journal_send(
        journal,
        (cw_store_message){.kind = CW_STORE_JOURNAL_LIST, .name = cw_buffer_bytes(&prefix)}, true);
    cw_buffer_free(&prefix);
    journal->searches++;
}

static void take_found(cw_journal *journal, const cw_store_message *row) {
    cw_reader name = cw_reader_of(row->name);
    cw_read_u8(&name);
    uint32_t from = cw_read_id(&name);
    const cw_book *book = &journal->shelves[cw_read_bounded(&name, CW_BOOK_COUNT - 1)].book;
    if (row->holder != journal->config.cluster->self || name.failed || !book->on_found) {
        return;
    }
    entry_array entries = {0};
    cw_reader reader = cw_reader_of(row->data);
    for (cw_logged_entry next; cw_journal_next_entry(&reader, &next);) {
        cw_array_push(&entries, next.entry);
    }
    book->on_found(book->context, from, cw_number_in_name(row->name),
                   (cw_journal_entries){.items = entries.items, .count = entries.count});
    cw_array_free(&entries);
}

/* ---- Inheriting ---- */

static void mark_attempt(cw_journal *journal, cw_store_kind kind) {
    static const uint8_t name = CW_ATTEMPT_ROW;
    cw_journal_send(journal, (cw_store_message){.kind = kind, .name = {&name, 1}}, false);
}

static void take_over(cw_journal *journal) {
    cw_inheritance *inheritance = journal->inheritance = cw_alloc(1, sizeof *inheritance);
    inheritance->members = journal->bequeathers;
    journal->bequeathers = (cw_u32_array){0};
    mark_attempt(journal, CW_STORE_JOURNAL_PUT);
    inheritance->first_ticket = journal->last_ticket + 1;
    for (uint32_t i = 0; i < inheritance->members.count; i++) {
        cw_store_message request = {.kind = CW_STORE_TAKE_OVER,
                                    .holder = inheritance->members.items[i]};
        inheritance->last_ticket = cw_journal_send(journal, request, true);
    }
}

static void take_row(cw_inheritance *inheritance, const cw_store_message *row) {
    char *data = cw_copy_bytes(row->data.data, row->data.size);
    cw_array_push(&inheritance->rows, data);
    add_once(&inheritance->addresses, row->holder);
    uint8_t kind = row->name.size ? row->name.data[0] : 0;
    inheritance->failed_attempts += kind == CW_ATTEMPT_ROW;
    heirloom next = {.order = kind == CW_OWN_ROW ? cw_number_in_name(row->name) : 0};
    cw_reader reader = cw_reader_of((cw_bytes){(uint8_t *)data, row->data.size});
    while (cw_journal_next_entry(&reader, &next.logged)) {
        cw_array_push(&inheritance->heirlooms, next);
    }
}

/* By book and id, and then the one that counts last. Within a row, that is the later. */
static int compare_heirlooms(const void *left, const void *right) {
    const heirloom *a = left;
    const heirloom *b = right;
    const uint64_t keys[][2] = {
        {a->logged.kind, b->logged.kind},
        {a->logged.entry.id, b->logged.entry.id},
        {a->logged.entry.hops, b->logged.entry.hops},
        {a->order, b->order},
        {(uintptr_t)a->logged.entry.bytes.data, (uintptr_t)b->logged.entry.bytes.data},
    };
    for (size_t i = 0; i < CW_COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1]) {
            return keys[i][0] < keys[i][1] ? -1 : 1;
        }
    }
    return 0;
}

static void sift(const cw_journal *journal, cw_inheritance *inheritance) {
    heirloom *all = inheritance->heirlooms.items;
    uint32_t count = inheritance->heirlooms.count;
    if (count) {
        qsort(all, count, sizeof *all, compare_heirlooms);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        cw_logged_entry each = all[i].logged;
        bool is_replaced = i + 1 < count && all[i + 1].logged.kind == each.kind &&
                           all[i + 1].logged.entry.id == each.entry.id;
        if (!is_replaced && each.entry.bytes.size && journal->shelves[each.kind].book.restore) {
            all[kept++] = (heirloom){.logged = each, .is_unasked = true};
        }
    }
    inheritance->heirlooms.count = kept;
    inheritance->is_sifted = inheritance->has_unasked = true;
}

static uint32_t key_of(uint64_t ticket) {
    return (uint32_t)(ticket % INT32_MAX) + 1;
}

static void ask_about_rows(cw_journal *journal, cw_inheritance *inheritance) {
    inheritance->has_unasked = false;
    for (uint32_t i = 0; i < inheritance->heirlooms.count; i++) {
        heirloom *each = &inheritance->heirlooms.items[i];
        const cw_book *book = &journal->shelves[each->logged.kind].book;
        cw_store_message request = {0};
        if (each->is_unasked && book->ask &&
            book->ask(book->context, &each->logged.entry, &request)) {
            uint64_t ticket = cw_journal_send(journal, request, true);
            cw_id_map_set(&inheritance->place_of_ticket, key_of(ticket), i);
        }
        each->is_unasked = false;
    }
}

static void take_answer(cw_inheritance *inheritance, const cw_store_message *reply) {
    uint32_t place = cw_id_map_get(&inheritance->place_of_ticket, key_of(reply->ticket));
    heirloom *each = &inheritance->heirlooms.items[place];
    cw_id_map_remove(&inheritance->place_of_ticket, key_of(reply->ticket));
    if (reply->status == CW_STORE_UNAVAILABLE) {
        each->is_unasked = inheritance->has_unasked = true;
        return;
    }
    cw_store_message_write(&each->answer, reply);
    cw_reader reader = cw_reader_of(cw_buffer_bytes(&each->answer));
    cw_store_message_read(&reader, &each->row);
    each->logged.entry.row = &each->row;
}

static void restore_book(cw_journal *journal, const cw_inheritance *inheritance,
                         cw_book_kind kind) {
    entry_array entries = {0};
    for (uint32_t i = 0; i < inheritance->heirlooms.count; i++) {
        if (inheritance->heirlooms.items[i].logged.kind == kind) {
            cw_array_push(&entries, inheritance->heirlooms.items[i].logged.entry);
        }
    }
    if (entries.count) {
        const cw_book *book = &journal->shelves[kind].book;
        book->restore(book->context, (cw_journal_entries){entries.items, entries.count,
                                                          inheritance->failed_attempts + 1});
    }
    for (uint32_t i = 0; i < entries.count; i++) {
        cw_journal_hurry(journal, kind, entries.items[i].id);
    }
    cw_array_free(&entries);
}

static void send_for_each(cw_journal *journal, cw_store_kind kind, const cw_u32_array *holders) {
    for (uint32_t i = 0; i < holders->count; i++) {
        cw_journal_send(journal, (cw_store_message){.kind = kind, .holder = holders->items[i]},
                        false);
    }
}

static void restore(cw_journal *journal, cw_inheritance *inheritance) {
    for (cw_book_kind kind = 0; kind < CW_BOOK_COUNT; kind++) {
        restore_book(journal, inheritance, kind);
    }
    cw_journal_end_batch(journal);
    mark_attempt(journal, CW_STORE_JOURNAL_DELETE);
    send_for_each(journal, CW_STORE_JOURNAL_CLEAR, &inheritance->addresses);
    send_for_each(journal, CW_STORE_FREE_CLAIMS, &inheritance->members);
    if (inheritance->heirlooms.count) {
        cw_log_write(journal->config.cluster->log, CW_LOG_INFO,
                     "took over from member %u, whose journal had %u entries",
                     inheritance->members.items[0], inheritance->heirlooms.count);
    }
    cw_inheritance_free(inheritance);
    journal->inheritance = NULL;
    journal->next_orphan_check = journal->now + ORPHAN_INTERVAL;
}

static void take_bequest(cw_journal *journal, cw_inheritance *inheritance,
                         const cw_store_message *reply) {
    if (reply->kind == CW_STORE_JOURNAL_PUT) {
        take_row(inheritance, reply);
        return;
    }
    if (reply->status != CW_STORE_OK) {
        add_once(&journal->bequeathers, reply->holder);
    }
    if (reply->ticket == inheritance->last_ticket) {
        sift(journal, inheritance);
    }
}

void cw_inheritance_take_reply(cw_journal *journal, const cw_store_message *reply) {
    cw_inheritance *inheritance = journal->inheritance;
    if (inheritance && reply->ticket >= inheritance->first_ticket &&
        reply->ticket <= inheritance->last_ticket) {
        take_bequest(journal, inheritance, reply);
    } else if (inheritance && cw_id_map_get(&inheritance->place_of_ticket, key_of(reply->ticket)) !=
                                  CW_NOT_FOUND) {
        take_answer(inheritance, reply);
    } else if (reply->kind == CW_STORE_JOURNAL_PUT) {
        take_found(journal, reply);
    } else if (reply->kind == CW_STORE_JOURNAL_LIST) {
        journal->searches--;
    }
}

void cw_inheritance_work(cw_journal *journal) {
    while (journal->unsearched.count) {
        search(journal, cw_array_pop(&journal->unsearched));
    }
    cw_inheritance *inheritance = journal->inheritance;
    if (inheritance && inheritance->has_unasked) {
        ask_about_rows(journal, inheritance);
    }
    if (inheritance && inheritance->is_sifted && !inheritance->place_of_ticket.count) {
        restore(journal, inheritance);
    }
    if (!journal->inheritance && journal->now >= journal->next_orphan_check) {
        journal->next_orphan_check = journal->now + ORPHAN_INTERVAL;
        look_for_orphans(journal);
    }
    if (!journal->inheritance && journal->bequeathers.count) {
        take_over(journal);
    }
    if (!journal->inheritance && !journal->searches) {
        set_recovering(journal, false);
        journal->settled_version = journal->config.cluster->plan.version;
    }
}

bool cw_journal_is_unsettled(const cw_journal *journal) {
    const cw_u32_array *orphans = journal->config.orphans;
    for (uint32_t i = 0; i < orphans->count; i++) {
        if (is_heir_of(journal, orphans->items[i])) {
            return true;
        }
    }
    return journal->inheritance || journal->bequeathers.count || journal->unsearched.count ||
           journal->searches || journal->awaited.count;
}
