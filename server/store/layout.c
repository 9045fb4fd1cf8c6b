#include "server/store/layout.h"

#include "server/store/part.h"

enum {
    ON_BASE = 1 << 0,
    INDEXED = 1 << 1,
    UNIQUE = 1 << 2,
};

static const char *read_name(cw_reader *reader, cw_arena *arena) {
    return (const char *)cw_arena_copy_bytes(arena, cw_read_sized(reader)).data;
}

/* Each item takes a byte at least. */
static uint32_t read_count(cw_reader *reader) {
    return cw_read_bounded(reader, reader->left < UINT16_MAX ? (uint32_t)reader->left : UINT16_MAX);
}

void cw_type_write(const cw_type *type, cw_buffer *out) {
    cw_write_u8(out, (uint8_t)type->kind);
    cw_write_varint(out, type->size);
    cw_write_u8(out, type->allows_none);
    if (cw_is_sequence(type)) {
        cw_type_write(type->element, out);
    } else if (type->kind == CW_TYPE_FIXED_DICT) {
        cw_write_varint(out, type->field_count);
        for (uint32_t i = 0; i < type->field_count; i++) {
            cw_write_sized(out, cw_bytes_of_text(type->fields[i].name));
            cw_type_write(type->fields[i].type, out);
        }
    }
}

static bool size_suits_kind(const cw_type *type) {
    switch (type->kind) {
    case CW_TYPE_INT:
    case CW_TYPE_UINT:
        return type->size == 1 || type->size == 2 || type->size == 4 || type->size == 8;
    case CW_TYPE_FLOAT:
        return type->size == 4 || type->size == 8;
    case CW_TYPE_VECTOR:
        return type->size >= 2 && type->size <= 4;
    default:
        return cw_is_sequence(type) || !type->size;
    }
}

static const cw_type *read_type(cw_reader *reader, cw_arena *arena, uint32_t depth) {
    cw_type *type = cw_arena_alloc(arena, sizeof *type);
    type->name = "the stored type";
    type->kind = (cw_type_kind)cw_read_bounded(reader, CW_TYPE_UDO_REF);
    type->size = cw_read_bounded(reader, INT32_MAX);
    type->allows_none = cw_read_bounded(reader, 1);
    if (depth > CW_MAX_VALUE_DEPTH || !size_suits_kind(type)) {
        cw_reader_fail(reader);
        return &cw_any_python;
    }
    if (cw_is_sequence(type)) {
        type->element = read_type(reader, arena, depth + 1);
    } else if (type->kind == CW_TYPE_FIXED_DICT) {
        uint32_t count = read_count(reader);
        cw_field *fields = cw_arena_alloc(arena, (count + 1) * sizeof *fields);
        for (; type->field_count < count && !reader->failed; type->field_count++) {
            cw_field *field = &fields[type->field_count];
            field->name = read_name(reader, arena);
            field->type = read_type(reader, arena, depth + 1);
            field->is_persistent = true;
        }
        type->fields = fields;
    }
    return type;
}

const cw_type *cw_type_read(cw_reader *reader, cw_arena *arena) {
    return read_type(reader, arena, 0);
}

static bool passes(cw_property_filter *filter, const cw_property *property) {
    return property && (!filter || filter(property));
}

void cw_layout_write(const cw_entity_type *type, cw_property_filter *filter, cw_buffer *out) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < type->property_count; i++) {
        count += passes(filter, &type->properties[i]);
    }
    cw_write_varint(out, count);
    for (uint32_t i = 0; i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        if (passes(filter, property)) {
            cw_write_sized(out, cw_bytes_of_text(property->name));
            cw_write_u8(out, (cw_home_of(property) == CW_ROLE_BASE ? ON_BASE : 0) |
                                 (property->is_indexed ? INDEXED : 0) |
                                 (property->is_unique ? UNIQUE : 0));
            cw_type_write(property->type, out);
        }
    }
}

cw_layout cw_layout_read(cw_reader *reader, cw_arena *arena) {
    uint32_t count = read_count(reader);
    cw_stored_property *properties = cw_arena_alloc(arena, (count + 1) * sizeof *properties);
    for (uint32_t i = 0; i < count && !reader->failed; i++) {
        properties[i].name = read_name(reader, arena);
        uint32_t flags = cw_read_bounded(reader, ON_BASE | INDEXED | UNIQUE);
        properties[i].role = flags & ON_BASE ? CW_ROLE_BASE : CW_ROLE_CELL;
        properties[i].is_indexed = flags & INDEXED;
        properties[i].is_unique = flags & UNIQUE;
        properties[i].type = cw_type_read(reader, arena);
    }
    return (cw_layout){properties, reader->failed ? 0 : count};
}

bool cw_was_called(const char *former_names, const char *name) {
    static const char separators[] = " \t\r\n,";
    for (const char *word = former_names; word && *word;) {
        size_t size = strcspn(word, separators);
        if (size == strlen(name) && !strncmp(word, name, size)) {
            return true;
        }
        word += size + strspn(word + size, separators);
    }
    return false;
}

static bool has_name(const cw_layout *layout, const char *name) {
    for (uint32_t i = 0; i < layout->count; i++) {
        if (!strcmp(layout->properties[i].name, name)) {
            return true;
        }
    }
    return false;
}

/* A rename counts only until the new name is stored, so the old one is then free for another. */
void cw_layout_match(const cw_layout *layout, const cw_entity_type *type,
                     cw_property_filter *filter, const cw_property **heirs) {
    for (uint32_t i = 0; i < layout->count; i++) {
        const cw_property *namesake = cw_find_property(type, layout->properties[i].name);
        heirs[i] = passes(filter, namesake) ? namesake : NULL;
    }
    for (uint32_t i = 0; i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        if (!property->former_names || !passes(filter, property) ||
            has_name(layout, property->name)) {
            continue;
        }
        for (uint32_t old = 0; old < layout->count; old++) {
            if (cw_was_called(property->former_names, layout->properties[old].name)) {
                heirs[old] = property;
                break;
            }
        }
    }
}
