#include "server/store/migrate_row.h"

/* A value that the row had, in one of its parts or among those kept. */
typedef struct old_value {
    const char *name;
    const cw_type *type;
    cw_value value;
    const cw_property *heir; /* or NULL */
    /* Its property lives on, and it is kept only for FIXED_DICT fields that were removed. */
    bool is_partial;
    bool is_spent;
} old_value;

typedef struct row_migration {
    const cw_migration_plan *plan;
    cw_arena *arena;
    cw_slices *slices;
    CW_ARRAY(old_value) values; /* newest first */
    uint32_t from_parts;        /* how many of them */
    bool has_part[CW_ROLE_COUNT];
} row_migration;

static bool read_part(row_migration *self, cw_role role, cw_bytes part) {
    if (!part.size) {
        return true;
    }
    cw_reader reader = cw_reader_of(part);
    cw_read_sized(&reader);
    self->has_part[role] = true;
    self->slices->states[role] = (cw_bytes){part.data, part.size - reader.left};
    for (uint32_t i = 0; i < self->plan->layout.count && !reader.failed; i++) {
        const cw_stored_property *stored = &self->plan->layout.properties[i];
        if (stored->role == role) {
            cw_array_push(&self->values,
                          (old_value){.name = stored->name,
                                      .type = stored->type,
                                      .value = cw_value_decode(stored->type, &reader),
                                      .heir = self->plan->heirs[i]});
        }
    }
    self->from_parts = self->values.count;
    return !reader.failed && !reader.left;
}

static const cw_property *heir_of_kept(const cw_entity_type *type, const char *name) {
    const cw_property *namesake = cw_find_property(type, name);
    if (namesake && namesake->is_persistent) {
        return namesake;
    }
    for (uint32_t i = 0; i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        if (property->is_persistent && cw_was_called(property->former_names, name)) {
            return property;
        }
    }
    return NULL;
}

static bool read_kept(row_migration *self, cw_bytes kept) {
    cw_reader reader = cw_reader_of(kept);
    while (reader.left) {
        old_value old = {0};
        old.name = (const char *)cw_arena_copy_bytes(self->arena, cw_read_sized(&reader)).data;
        old.is_partial = cw_read_bounded(&reader, 1);
        old.type = cw_type_read(&reader, self->arena);
        if (!reader.failed) {
            old.value = cw_value_decode(old.type, &reader);
            old.heir = heir_of_kept(self->plan->type, old.name);
            cw_array_push(&self->values, old);
        }
    }
    return !reader.failed;
}

static bool migrate_property(row_migration *self, const cw_property *property, cw_error *error) {
    old_value *source = NULL;
    CW_ARRAY(cw_typed_value) earlier = {0};
    for (uint32_t i = 0; i < self->values.count; i++) {
        old_value *old = &self->values.items[i];
        if (old->heir == property && old->is_partial) {
            old->name = property->name;
            cw_array_push(&earlier, (cw_typed_value){old->type, &old->value});
        } else if (old->heir == property && !source) {
            source = old;
        }
    }
    cw_conversion_notes notes = {.earlier = earlier.items, .earlier_count = earlier.count};
    cw_value value = {0};
    cw_error cause;
    bool is_exact = !source || cw_value_migrate((cw_typed_value){source->type, &source->value},
                                                property->type, &notes, &value, &cause);
    cw_array_free(&earlier);
    if (!is_exact) {
        bool has_place = cause.message[0] == '.' || cause.message[0] == '[';
        bool was_kept = source >= self->values.items + self->from_parts;
        return cw_fail(error, ".%s%s%s%s", property->name, has_place ? "" : ": ", cause.message,
                       was_kept ? ", in the value that was kept when it was removed" : "");
    }
    if (source) {
        self->has_part[cw_home_of(property)] = true;
        self->slices->values[property->index] =
            cw_encode_in_arena(property->type, &value, self->arena);
        source->name = property->name;
        source->is_partial = notes.has_dropped_field;
        source->is_spent = !notes.has_dropped_field;
    }
    cw_value_free(&value);
    return true;
}

static void write_content(row_migration *self, cw_row_content *content) {
    cw_buffer out = {0};
    CW_EACH_PART(role) {
        if (self->has_part[role]) {
            cw_slices_complete(self->slices, role, self->arena);
            cw_slices_write(self->slices, role, false, &out);
            content->parts[role] = cw_arena_copy_bytes(self->arena, cw_buffer_bytes(&out));
            out.size = 0;
        }
    }
    for (uint32_t i = 0; i < self->values.count; i++) {
        const old_value *old = &self->values.items[i];
        if (!old->is_spent) {
            cw_write_sized(&out, cw_bytes_of_text(old->name));
            cw_write_u8(&out, old->is_partial);
            cw_type_write(old->type, &out);
            cw_value_encode(old->type, &old->value, &out);
        }
    }
    content->kept = cw_arena_copy_bytes(self->arena, cw_buffer_bytes(&out));
    cw_buffer_free(&out);
}

bool cw_migrate_row(const cw_migration_plan *plan, cw_row_content *content, cw_slices *slices,
                    cw_arena *arena, cw_error *error) {
    *slices = cw_slices_create(plan->type, arena);
    row_migration self = {.plan = plan, .arena = arena, .slices = slices};
    bool is_exact = (read_part(&self, CW_ROLE_CELL, content->parts[CW_ROLE_CELL]) &&
                     read_part(&self, CW_ROLE_BASE, content->parts[CW_ROLE_BASE]) &&
                     read_kept(&self, content->kept)) ||
                    cw_fail(error, ": the stored row is damaged");
    for (uint32_t i = 0; is_exact && i < plan->type->property_count; i++) {
        const cw_property *property = &plan->type->properties[i];
        is_exact = !property->is_persistent || migrate_property(&self, property, error);
    }
    if (is_exact) {
        write_content(&self, content);
    }
    for (uint32_t i = 0; i < self.values.count; i++) {
        cw_value_free(&self.values.items[i].value);
    }
    cw_array_free(&self.values);
    return is_exact;
}
