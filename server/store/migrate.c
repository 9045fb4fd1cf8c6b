#include "server/store/migrate.h"

#include <inttypes.h>

#include "server/store/keys.h"
#include "server/store/migrate_row.h"

typedef struct type_state {
    cw_bytes stored;        /* its layout; empty if it has none yet */
    cw_migration_plan plan; /* with no type if its layout is unchanged */
    bool has_rows;
} type_state;

typedef struct stored_row {
    int64_t id;
    type_state *state;
    cw_row_content content;
} stored_row;

typedef struct migrator {
    cw_sql *sql;
    cw_migration *migration;
    cw_arena arena, page_arena;
    type_state *types;
    CW_ARRAY(stored_row) page;
    int64_t last_id;
    uint64_t seen;
} migrator;

static const cw_sql_bulk update_rows = {
    "UPDATE cw_entities SET cell = $2, base = $3, kept = $4 WHERE id = $1",
    "UPDATE cw_entities SET cell = new.cell, base = new.base, kept = new.kept "
    "FROM unnest($1, $2, $3, $4) AS new (id, cell, base, kept) "
    "WHERE cw_entities.id = new.id AND cw_entities.id = ANY($1)",
    4,
};

static bool is_persistent(const cw_property *property) {
    return property->is_persistent;
}

/* The rows of a type that is no longer defined stay as they are, with their layout. */
static type_state *state_of(migrator *self, cw_bytes name) {
    const cw_entity_type *type = cw_find_type(
        self->migration->schema, (const char *)cw_arena_copy_bytes(&self->page_arena, name).data);
    return type ? &self->types[type->index] : NULL;
}

static void take_layout(void *context, cw_sql_values row) {
    migrator *self = context;
    type_state *state = state_of(self, row.items[0].bytes);
    if (state) {
        state->stored = cw_arena_copy_bytes(&self->arena, row.items[1].bytes);
    }
}

static void make_plan(migrator *self, const cw_entity_type *type) {
    type_state *state = &self->types[type->index];
    cw_reader reader = cw_reader_of(state->stored);
    cw_layout layout = cw_layout_read(&reader, &self->arena);
    if (reader.failed || reader.left) {
        cw_sql_fail(self->sql, "the stored layout of %s is damaged", type->name);
    }
    const cw_property **heirs = cw_arena_alloc(&self->arena, (layout.count + 1) * sizeof(void *));
    cw_layout_match(&layout, type, is_persistent, heirs);
    state->plan = (cw_migration_plan){type, layout, heirs};
    cw_sql_run(self->sql, "DELETE FROM cw_keys WHERE type = $1 AND property <> ''",
               CW_SQL(cw_sql_string(type->name)));
}

/* Returns whether any type may have rows in another layout. */
static bool update_layouts(migrator *self) {
    const cw_schema *schema = self->migration->schema;
    bool has_plan = false;
    cw_buffer layout = {0};
    cw_sql_each(self->sql, "SELECT type, layout FROM cw_layouts", CW_SQL_NONE,
                (cw_sql_sink){take_layout, self});
    for (uint32_t i = 0; i < schema->type_count; i++) {
        layout.size = 0;
        cw_layout_write(&schema->types[i], is_persistent, &layout);
        if (cw_same_bytes(self->types[i].stored, cw_buffer_bytes(&layout))) {
            continue;
        }
        if (self->types[i].stored.size) {
            make_plan(self, &schema->types[i]);
            has_plan = true;
        }
        cw_sql_run(
            self->sql,
            "INSERT INTO cw_layouts VALUES ($1, $2) "
            "ON CONFLICT (type) DO UPDATE SET layout = excluded.layout",
            CW_SQL(cw_sql_string(schema->types[i].name), cw_sql_blob(cw_buffer_bytes(&layout))));
    }
    cw_buffer_free(&layout);
    return has_plan;
}

static void take_row(void *context, cw_sql_values values) {
    migrator *self = context;
    const cw_sql_value *columns = values.items;
    stored_row row = {.id = columns[0].integer, .state = state_of(self, columns[1].bytes)};
    self->last_id = row.id;
    self->seen++;
    if (row.state && row.state->plan.type) {
        row.content.parts[CW_ROLE_CELL] = cw_arena_copy_bytes(&self->page_arena, columns[2].bytes);
        row.content.parts[CW_ROLE_BASE] = cw_arena_copy_bytes(&self->page_arena, columns[3].bytes);
        row.content.kept = cw_arena_copy_bytes(&self->page_arena, columns[4].bytes);
        cw_array_push(&self->page, row);
    }
}

static bool index_row(migrator *self, int64_t id, const cw_slices *slices, cw_error *error) {
    for (uint32_t i = 0; i < slices->type->property_count; i++) {
        cw_row_key key = {slices->type, &slices->type->properties[i], slices->values[i], id};
        if (cw_has_index(key.property) && !cw_key_add(self->sql, &key)) {
            return cw_fail(error, ".%s: it must be unique, but another %s has the same value",
                           key.property->name, slices->type->name);
        }
    }
    return true;
}

static void migrate_page(migrator *self) {
    CW_ARRAY(cw_sql_value) values = {0};
    for (uint32_t i = 0; i < self->page.count && !self->sql->failed; i++) {
        stored_row *row = &self->page.items[i];
        cw_slices slices;
        cw_error cause;
        row->state->has_rows = true;
        if (!cw_migrate_row(&row->state->plan, &row->content, &slices, &self->page_arena, &cause) ||
            !index_row(self, row->id, &slices, &cause)) {
            cw_sql_fail(self->sql,
                        "the definitions would lose stored data, so nothing was changed: "
                        "%s%s (database id %" PRId64 ")",
                        row->state->plan.type->name, cause.message, row->id);
        }
        cw_array_push(&values, cw_sql_integer(row->id));
        cw_array_push(&values, cw_sql_blob(row->content.parts[CW_ROLE_CELL]));
        cw_array_push(&values, cw_sql_blob(row->content.parts[CW_ROLE_BASE]));
        cw_array_push(&values, cw_sql_blob(row->content.kept));
    }
    cw_sql_run_bulk(self->sql, &update_rows, (cw_sql_values){values.items, values.count},
                    (cw_sql_sink){0});
    self->migration->rows += self->page.count;
    self->page.count = 0;
    cw_array_free(&values);
    cw_arena_reset(&self->page_arena);
}

static void migrate_rows(migrator *self) {
    const cw_store_observer *observer = &self->migration->observer;
    const cw_sql_value *count =
        cw_sql_run(self->sql, "SELECT count(*) FROM cw_entities", CW_SQL_NONE);
    uint64_t total = count ? (uint64_t)count->integer : 0;
    for (int64_t after = -1; after != self->last_id;) {
        after = self->last_id;
        cw_sql_each(self->sql,
                    "SELECT id, type, cell, base, kept FROM cw_entities WHERE id > $1 "
                    "ORDER BY id LIMIT 500",
                    CW_SQL(cw_sql_integer(after)), (cw_sql_sink){take_row, self});
        migrate_page(self);
        if (observer->advance) {
            observer->advance(observer->context, "migrating", self->seen, total);
        }
    }
}

static bool has_same_shape(const cw_type *a, const cw_type *b) {
    cw_buffer first = {0}, second = {0};
    cw_type_write(a, &first);
    cw_type_write(b, &second);
    bool is_same = cw_same_bytes(cw_buffer_bytes(&first), cw_buffer_bytes(&second));
    cw_buffer_free(&first);
    cw_buffer_free(&second);
    return is_same;
}

static void note(migrator *self, const cw_entity_type *type, const char *property,
                 const char *change, const char *detail) {
    cw_array_push(&self->migration->changes,
                  cw_format("%s.%s: %s%s", type->name, property, change, detail));
}

static void describe_heir(migrator *self, const cw_entity_type *type,
                          const cw_stored_property *stored, const cw_property *heir) {
    if (strcmp(stored->name, heir->name) != 0) {
        note(self, type, heir->name, "renamed from ", stored->name);
    }
    if (!has_same_shape(stored->type, heir->type)) {
        note(self, type, heir->name, "converted to ", heir->type->name);
    }
    if (stored->role != cw_home_of(heir)) {
        note(self, type, heir->name, "moved to the ",
             stored->role == CW_ROLE_CELL ? "base" : "cell");
    }
    if (stored->is_indexed != heir->is_indexed || stored->is_unique != heir->is_unique) {
        note(self, type, heir->name, "its index changed", "");
    }
}

static void describe(migrator *self, const cw_migration_plan *plan) {
    const cw_entity_type *type = plan->type;
    uint32_t noted = self->migration->changes.count;
    bool *is_heir = cw_arena_alloc(&self->arena, type->property_count + 1);
    for (uint32_t i = 0; i < plan->layout.count; i++) {
        if (plan->heirs[i]) {
            is_heir[plan->heirs[i]->index] = true;
            describe_heir(self, type, &plan->layout.properties[i], plan->heirs[i]);
        } else {
            note(self, type, plan->layout.properties[i].name, "removed; its data is kept", "");
        }
    }
    for (uint32_t i = 0; i < type->property_count; i++) {
        if (type->properties[i].is_persistent && !is_heir[i]) {
            note(self, type, type->properties[i].name, "added", "");
        }
    }
    if (noted == self->migration->changes.count) {
        cw_array_push(&self->migration->changes, cw_format("%s: reordered", type->name));
    }
}

void cw_migrate(cw_sql *sql, cw_migration *migration) {
    uint32_t type_count = migration->schema->type_count;
    migrator self = {.sql = sql, .migration = migration};
    self.types = cw_arena_alloc(&self.arena, (type_count + 1) * sizeof *self.types);
    if (update_layouts(&self)) {
        migrate_rows(&self);
    }
    for (uint32_t i = 0; i < type_count; i++) {
        if (self.types[i].has_rows) {
            describe(&self, &self.types[i].plan);
        }
    }
    cw_array_free(&self.page);
    cw_arena_free(&self.page_arena);
    cw_arena_free(&self.arena);
}

void cw_migration_free(cw_migration *migration) {
    for (uint32_t i = 0; i < migration->changes.count; i++) {
        free(migration->changes.items[i]);
    }
    cw_array_free(&migration->changes);
}
