#include "server/store/transfer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "common/source/files.h"
#include "server/store/layout.h"
#include "server/store/members.h"
#include "server/store/tables.h"

enum {
    PAGE_ROWS = 1000,
    PAGE_BYTES = 1 << 24,
};

typedef struct copier {
    cw_sql *from, *to;
    const cw_store_observer *observer;
    const cw_table *table;
    cw_arena arena;
    CW_ARRAY(cw_sql_value) page;
    uint64_t done, total;
} copier;

static void write_page(copier *self) {
    cw_sql_run_bulk(self->to, &self->table->insert,
                    (cw_sql_values){self->page.items, self->page.count}, (cw_sql_sink){0});
    self->page.count = 0;
    cw_arena_free(&self->arena);
    self->arena = (cw_arena){0};
    if (self->to->failed) {
        cw_sql_fail(self->from, "the copy was given up");
    } else if (self->observer->advance) {
        self->observer->advance(self->observer->context, "copying", self->done, self->total);
    }
}

static void take_row(void *context, cw_sql_values row) {
    copier *self = context;
    for (size_t i = 0; i < row.count; i++) {
        cw_sql_value value = row.items[i];
        value.bytes = cw_arena_copy_bytes(&self->arena, value.bytes);
        cw_array_push(&self->page, value);
    }
    if (++self->done % PAGE_ROWS == 0 || self->arena.used >= PAGE_BYTES) {
        write_page(self);
    }
}

static uint64_t count_rows(cw_sql *sql, const cw_table *table) {
    const cw_sql_value *row = cw_sql_run(sql, table->count, CW_SQL_NONE);
    return row ? (uint64_t)row->integer : 0;
}

static void require_store(cw_sql *sql) {
    if (!cw_tables_exist(sql)) {
        cw_sql_fail(sql, "it holds no Cellwright store");
    }
}

static void make_room(cw_sql *to, bool may_replace) {
    cw_tables_create(to);
    if (!may_replace && (count_rows(to, &cw_tables[CW_TABLE_ENTITIES]) ||
                         count_rows(to, &cw_tables[CW_TABLE_ACCOUNTS]) ||
                         count_rows(to, &cw_tables[CW_TABLE_BLOBS]))) {
        cw_sql_fail(to, "it already holds data; back that up, and add --force to replace it");
    }
    cw_members_end_cluster(to);
    for (const cw_table *table = cw_tables; table->count; table++) {
        cw_sql_run(to, table->clear, CW_SQL_NONE);
    }
}

static int64_t greater(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static bool copy_store(cw_transfer *transfer, cw_sql *from, cw_sql *to, cw_error *error) {
    copier self = {.from = from, .to = to, .observer = &transfer->observer};
    cw_sql_begin(from);
    require_store(from);
    cw_store_head head = cw_head_read(from);
    for (const cw_table *table = cw_tables; table->count; table++) {
        self.total += count_rows(from, table);
    }
    transfer->entities = count_rows(from, &cw_tables[CW_TABLE_ENTITIES]);
    transfer->accounts = count_rows(from, &cw_tables[CW_TABLE_ACCOUNTS]);
    transfer->saves = count_rows(from, &cw_tables[CW_TABLE_BLOBS]);
    cw_sql_begin(to);
    make_room(to, transfer->may_replace);
    for (self.table = cw_tables; self.table->count && !to->failed; self.table++) {
        cw_sql_each(from, self.table->select, CW_SQL_NONE, (cw_sql_sink){take_row, &self});
        write_page(&self);
    }
    cw_array_free(&self.page);
    /* The new run shuts out a server that was cut off, and no id is given out a second time. */
    cw_store_head replaced = cw_head_read(to);
    cw_head_write(to, (cw_store_head){greater(head.run, replaced.run) + 1, head.commits,
                                      greater(head.next_id, replaced.next_id)});
    if (!to->failed && !cw_sql_commit(from)) {
        return cw_fail(error, "%s", from->error.message);
    }
    return cw_sql_commit(to) || cw_fail(error, "%s", to->error.message);
}

/* The name appears only once the file is whole, and lasts. */
static bool publish(cw_sql *sql, const char *draft, const char *file, cw_error *error) {
    cw_sql_run(sql, "PRAGMA journal_mode = DELETE", CW_SQL_NONE);
    if (sql->failed) {
        return cw_fail(error, "%s", sql->error.message);
    }
    if (rename(draft, file) != 0) {
        return cw_fail(error, "%s: cannot write it: %s", file, strerror(errno));
    }
    const char *slash = strrchr(file, '/');
    char *folder = slash ? cw_copy_bytes(file, (size_t)(slash - file) + 1) : cw_copy_string(".");
    cw_sync_folder(folder);
    free(folder);
    return true;
}

static void remove_draft(const char *draft) {
    static const char *const suffixes[] = {"", "-wal", "-shm"};
    for (size_t i = 0; i < CW_COUNT_OF(suffixes); i++) {
        char *path = cw_format("%s%s", draft, suffixes[i]);
        unlink(path);
        free(path);
    }
}

bool cw_store_back_up(cw_transfer *transfer, const char *file, cw_error *error) {
    if (cw_path_exists(file)) {
        return cw_fail(error, "%s: it already exists, and a backup replaces nothing", file);
    }
    char *draft = cw_format("%s.%ld.partial", file, (long)getpid());
    cw_sql *from = cw_place_connect(transfer->place, CW_SQL_READ, error);
    cw_sql *to = from ? cw_sqlite_open(draft, CW_SQL_WRITE, error) : NULL;
    bool is_done = to && copy_store(transfer, from, to, error) && publish(to, draft, file, error);
    cw_sql_close(from);
    cw_sql_close(to);
    remove_draft(draft);
    free(draft);
    return is_done;
}

/* Closes `from`, which may be NULL after a failure. */
static bool copy_into_place(cw_transfer *transfer, cw_sql *from, cw_error *error) {
    int lock = from ? cw_lock_data_folder(transfer->place.folder, error) : -1;
    cw_sql *to = lock >= 0 ? cw_place_connect(transfer->place, CW_SQL_WRITE, error) : NULL;
    bool is_done = to && copy_store(transfer, from, to, error);
    cw_sql_close(from);
    cw_sql_close(to);
    if (lock >= 0) {
        close(lock);
    }
    return is_done;
}

bool cw_store_restore(cw_transfer *transfer, const char *file, cw_error *error) {
    if (!cw_path_is_file(file)) {
        return cw_fail(error, "%s: there is no such file", file);
    }
    return copy_into_place(transfer, cw_sqlite_open(file, CW_SQL_READ, error), error);
}

bool cw_store_copy_to_postgres(cw_transfer *transfer, cw_error *error) {
    cw_store_place source = {.folder = transfer->place.folder};
    return copy_into_place(transfer, cw_place_connect(source, CW_SQL_READ, error), error);
}

/* A new run, because a server that was cut off must not write in the old layouts. */
static bool migrate_in(cw_sql *sql, cw_migration *migration, cw_error *error) {
    cw_sql_begin(sql);
    require_store(sql);
    cw_migrate(sql, migration);
    cw_head_start_run(sql);
    return cw_sql_commit(sql) || cw_fail(error, "%s", sql->error.message);
}

bool cw_store_migrate(cw_store_place place, cw_migration *migration, bool is_dry, cw_error *error) {
    cw_sql *original = cw_place_connect(place, CW_SQL_READ, error);
    int lock = original && !is_dry ? cw_lock_data_folder(place.folder, error) : -1;
    cw_sql *sql = lock >= 0            ? cw_place_connect(place, CW_SQL_WRITE, error)
                  : original && is_dry ? cw_sqlite_open("", CW_SQL_WRITE, error)
                                       : NULL;
    cw_transfer transfer = {.observer = migration->observer};
    bool is_done = sql && (!is_dry || copy_store(&transfer, original, sql, error)) &&
                   migrate_in(sql, migration, error);
    cw_sql_close(original);
    cw_sql_close(sql);
    if (lock >= 0) {
        close(lock);
    }
    return is_done;
}
