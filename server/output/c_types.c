#include "server/output/c_types.h"

#include <sodium.h>
#include <stdarg.h>

#include "common/schema/load/loader.h"

enum {
    MAX_FORMATTED_SIZE = 4096
};

const char *cw_c_format(cw_c_writer *self, const char *format, ...) {
    char text[MAX_FORMATTED_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return cw_arena_copy_string(&self->arena, text);
}

static bool is_alphanumeric(uint8_t byte) {
    return (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

const char *cw_c_name(cw_c_writer *self, cw_name_map *scope, const char *wanted) {
    char *plain = cw_arena_alloc(&self->arena, 3 * strlen(wanted) + 1);
    char *end = plain;
    for (const uint8_t *at = (const uint8_t *)wanted; *at; at++) {
        if (*at >= 0x80) {
            end += snprintf(end, sizeof "xff", "x%02x", *at);
        } else if (is_alphanumeric(*at)) {
            *end++ = (char)*at;
        } else if (end == plain || end[-1] != '_') { /* C++ reserves two in a row */
            *end++ = '_';
        }
    }
    const char *name = plain;
    for (unsigned number = 2; cw_name_map_get(scope, name) != CW_NOT_FOUND; number++) {
        name = cw_c_format(self, "%s%s%u", plain, end[-1] == '_' ? "" : "_", number);
    }
    cw_name_map_add(scope, &self->arena, name, 0);
    return name;
}

const char *cw_c_text(cw_c_writer *self, const char *text) {
    char *literal = cw_arena_alloc(&self->arena, 4 * strlen(text) + sizeof "\"\"");
    char *end = literal;
    *end++ = '"';
    for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
        bool is_plain = is_alphanumeric(*at) || *at == '_' || *at == '.';
        end += snprintf(end, sizeof "\\377", is_plain ? "%c" : "\\%03o", *at);
    }
    *end = '"';
    return literal;
}

static const char preamble[] =
    "typedef struct world_bytes {\n"
    "    const void *data;\n"
    "    size_t size;\n"
    "} world_bytes;\n"
    "static inline world_bytes world_read_bytes(cw_data data) {\n"
    "    world_bytes value = {cw_data_text(data), cw_data_count(data)};\n"
    "    return value;\n"
    "}\n"
    "static inline void world_add_bytes(cw_arguments *to, world_bytes value) {\n"
    "    cw_arguments_add_bytes(to, value.data, value.size);\n"
    "}\n\n"
    "/* A PYTHON value to send: `add` adds exactly one. Without `add` it is None. */\n"
    "typedef struct world_any {\n"
    "    void (*add)(cw_arguments *to, const void *context);\n"
    "    const void *context;\n"
    "} world_any;\n"
    "static inline void world_add_any(cw_arguments *to, world_any value) {\n"
    "    if (value.add) value.add(to, value.context);\n"
    "    else cw_arguments_add_none(to);\n"
    "}\n\n"
    "/* A MAILBOX is an entity's id, or 0 for None. */\n"
    "static inline void world_add_id(cw_arguments *to, int32_t id) {\n"
    "    if (id) cw_arguments_add_int(to, id);\n"
    "    else cw_arguments_add_none(to);\n"
    "}\n\n"
    "static inline bool world_is_about(const cw_event *event, const char *type, const char *name) "
    "{\n"
    "    return strcmp(event->name, name) == 0 && strcmp(event->type, type) == 0;\n"
    "}\n"
    "static inline bool world_is_change(const cw_event *event) {\n"
    "    return event->kind == CW_EVENT_SET || event->kind == CW_EVENT_SET_NESTED ||\n"
    "           event->kind == CW_EVENT_SET_SLICE;\n"
    "}\n\n";

static void write_vector(cw_c_writer *self, unsigned size) {
    FILE *out = self->out;
    const char *name = cw_c_name(self, &self->taken, cw_c_format(self, "world_vector%u", size));
    int length = 3 * (int)size - 2;
    fprintf(out, "typedef struct %s {\n    float %.*s;\n} %s;\n", name, length, "x, y, z, w", name);
    fprintf(out, "static inline %s world_read_vector%u(cw_data data) {\n    %s value;\n", name,
            size, name);
    for (unsigned i = 0; i < size; i++) {
        fprintf(out, "    value.%c = (float)cw_data_component(data, %u);\n", "xyzw"[i], i);
    }
    fprintf(out,
            "    return value;\n}\n"
            "static inline void world_add_vector%u(cw_arguments *to, %s value) {\n"
            "    const float parts[] = {%.*s};\n"
            "    cw_arguments_add_vector(to, parts, %u);\n}\n\n",
            size, name, 9 * (int)size - 2, "value.x, value.y, value.z, value.w", size);
    cw_c_name(self, &self->taken, cw_c_format(self, "world_read_vector%u", size));
    cw_c_name(self, &self->taken, cw_c_format(self, "world_add_vector%u", size));
}

void cw_c_write_preamble(cw_c_writer *self) {
    static const char *const names[] = {"world_bytes",    "world_read_bytes", "world_add_bytes",
                                        "world_any",      "world_add_any",    "world_add_id",
                                        "world_is_about", "world_is_change"};
    for (size_t i = 0; i < CW_COUNT_OF(names); i++) {
        cw_c_name(self, &self->taken, names[i]);
    }
    fputs(preamble, self->out);
    for (unsigned size = 2; size <= 4; size++) {
        write_vector(self, size);
    }
}

/* Declares the view of a container, and names the rest. */
static cw_c_type begin_container(cw_c_writer *self, const char *stem) {
    const char *view = cw_c_name(self, &self->taken, cw_c_format(self, "world_%s", stem));
    cw_c_type result = {view + strlen("world_"), view,
                        cw_c_name(self, &self->taken, cw_c_format(self, "%s_value", view)),
                        cw_c_name(self, &self->taken, cw_c_format(self, "%s_read", view)),
                        cw_c_name(self, &self->taken, cw_c_format(self, "%s_add", view))};
    fprintf(self->out,
            "typedef struct %s {\n    cw_data data;\n} %s;\n"
            "static inline %s %s(cw_data data) {\n    %s view = {data};\n    return view;\n}\n",
            view, view, view, result.read, view);
    return result;
}

/* Ends the struct of its input, and begins the function that adds one. */
static void begin_adding(cw_c_writer *self, const cw_type *type, cw_c_type c, const char *kind) {
    if (type->allows_none) {
        fputs("    bool is_none;\n", self->out);
    }
    fprintf(self->out, "} %s;\nstatic inline void %s(cw_arguments *to, %s value) {\n", c.input,
            c.add, c.input);
    if (type->allows_none) {
        fputs("    if (value.is_none) {\n        cw_arguments_add_none(to);\n        return;\n    "
              "}\n",
              self->out);
    }
    fprintf(self->out, "    cw_arguments_begin_%s(to);\n", kind);
}

static cw_c_type declare_list(cw_c_writer *self, const cw_type *type) {
    FILE *out = self->out;
    cw_c_type item = cw_c_declare(self, type->element);
    cw_c_type c = begin_container(self, cw_c_format(self, "%s_list", item.stem));
    fprintf(out, "static inline uint32_t %s(%s list) {\n    return cw_data_count(list.data);\n}\n",
            cw_c_name(self, &self->taken, cw_c_format(self, "%s_count", c.view)), c.view);
    fprintf(out,
            "static inline %s %s(%s list, uint32_t index) {\n"
            "    return %s(cw_data_item(list.data, index));\n}\n",
            item.view, cw_c_name(self, &self->taken, cw_c_format(self, "%s_at", c.view)), c.view,
            item.read);
    fprintf(out, "typedef struct %s {\n    %s const *items;\n    uint32_t count;\n", c.input,
            item.input);
    begin_adding(self, type, c, "list");
    fprintf(out, "    for (uint32_t i = 0; i < value.count; i++) %s(to, value.items[i]);\n",
            item.add);
    fputs("    cw_arguments_end(to);\n}\n\n", out);
    return c;
}

static cw_c_type declare_record(cw_c_writer *self, const cw_type *type) {
    FILE *out = self->out;
    cw_c_type *fields = cw_arena_alloc(&self->arena, type->field_count * sizeof *fields);
    for (uint32_t i = 0; i < type->field_count; i++) {
        fields[i] = cw_c_declare(self, type->fields[i].type);
    }
    cw_c_type c = begin_container(self, type->name);
    for (uint32_t i = 0; i < type->field_count; i++) {
        const char *name = cw_c_format(self, "%s_get_%s", c.view, type->fields[i].name);
        fprintf(out,
                "static inline %s %s(%s record) {\n"
                "    return %s(cw_data_item(record.data, %u));\n}\n",
                fields[i].view, cw_c_name(self, &self->taken, name), c.view, fields[i].read, i);
    }
    /* The prefix keeps a field's name apart from keywords and macros. */
    const char **names = cw_arena_alloc(&self->arena, type->field_count * sizeof *names);
    cw_name_map scope = {0};
    fprintf(out, "typedef struct %s {\n%s", c.input, type->field_count ? "" : "    char unused;\n");
    for (uint32_t i = 0; i < type->field_count; i++) {
        names[i] = cw_c_name(self, &scope, cw_c_format(self, "m_%s", type->fields[i].name));
        fprintf(out, "    %s %s;\n", fields[i].input, names[i]);
    }
    begin_adding(self, type, c, "dict");
    for (uint32_t i = 0; i < type->field_count; i++) {
        fprintf(out, "    cw_arguments_add_text(to, %s);\n    %s(to, value.%s);\n",
                cw_c_text(self, type->fields[i].name), fields[i].add, names[i]);
    }
    fprintf(out, "%s    cw_arguments_end(to);\n}\n\n",
            type->field_count ? "" : "    (void)value;\n");
    return c;
}

static cw_c_type declare_container(cw_c_writer *self, const cw_type *type) {
    char shape[2 * CW_DIGEST_SIZE + 1];
    sodium_bin2hex(shape, sizeof shape, cw_declared(type)->digest, CW_DIGEST_SIZE);
    const char *key = cw_c_format(self, "%s %s", shape, type->name);
    uint32_t index = cw_name_map_get(&self->shapes, key);
    if (index == CW_NOT_FOUND) {
        cw_c_type c = cw_is_sequence(type) ? declare_list(self, type) : declare_record(self, type);
        index = cw_name_map_add(&self->shapes, &self->arena, key, self->types.count);
        cw_array_push(&self->types, c);
    }
    return self->types.items[index];
}

static cw_c_type describe_integer(cw_c_writer *self, const cw_type *type) {
    const char *kind = type->kind == CW_TYPE_INT ? "int" : "uint";
    const char *stem = cw_c_format(self, "%s%u", kind, 8 * type->size);
    const char *name = cw_c_format(self, "%s_t", stem);
    return (cw_c_type){stem, name, name, cw_c_format(self, "(%s)cw_data_%s", name, kind),
                       cw_c_format(self, "cw_arguments_add_%s", kind)};
}

cw_c_type cw_c_declare(cw_c_writer *self, const cw_type *type) {
    const char *name;
    switch (type->kind) {
    case CW_TYPE_INT:
    case CW_TYPE_UINT:
        return describe_integer(self, type);
    case CW_TYPE_FLOAT:
        name = type->size == sizeof(float) ? "float" : "double";
        return (cw_c_type){name, name, name, cw_c_format(self, "(%s)cw_data_float", name),
                           "cw_arguments_add_float"};
    case CW_TYPE_STRING:
    case CW_TYPE_UNICODE:
        return (cw_c_type){"text", "const char *", "const char *", "cw_data_text",
                           "cw_arguments_add_text"};
    case CW_TYPE_BLOB:
    case CW_TYPE_USER:
    case CW_TYPE_UDO_REF:
        return (cw_c_type){"bytes", "world_bytes", "world_bytes", "world_read_bytes",
                           "world_add_bytes"};
    case CW_TYPE_VECTOR:
        name = cw_c_format(self, "world_vector%u", type->size);
        return (cw_c_type){name + strlen("world_"), name, name,
                           cw_c_format(self, "world_read_vector%u", type->size),
                           cw_c_format(self, "world_add_vector%u", type->size)};
    case CW_TYPE_MAILBOX:
        return (cw_c_type){"id", "int32_t", "int32_t", "(int32_t)cw_data_int", "world_add_id"};
    case CW_TYPE_ARRAY:
    case CW_TYPE_TUPLE:
    case CW_TYPE_FIXED_DICT:
        return declare_container(self, type);
    default:
        return (cw_c_type){"any", "cw_data", "world_any", "", "world_add_any"};
    }
}
