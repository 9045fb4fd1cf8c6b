#include "server/output/c_header.h"

#include "client/api/client.h"
#include "server/output/c_types.h"

static const char *function_name(cw_c_writer *self, const cw_entity_type *type, const char *verb,
                                 const char *member) {
    const char *name = cw_c_format(self, "world_%s_%s%s", type->name, verb, member);
    return cw_c_name(self, &self->taken, name);
}

static void write_property(cw_c_writer *self, const cw_entity_type *type,
                           const cw_property *property) {
    cw_c_type c = cw_c_declare(self, property->type);
    const char *name = cw_c_text(self, property->name);
    fprintf(self->out,
            "static inline %s %s(const cw_client *client, int32_t id) {\n"
            "    return %s(cw_client_property(client, id, %s));\n}\n",
            c.view, function_name(self, type, "get_", property->name), c.read, name);
    fprintf(self->out,
            "static inline bool %s(const cw_event *event) {\n"
            "    return world_is_change(event) && world_is_about(event, %s, %s);\n}\n",
            function_name(self, type, "changed_", property->name), cw_c_text(self, type->name),
            name);
}

typedef struct parameters {
    cw_c_type types[CW_MAX_ARGUMENTS];
    const char *names[CW_MAX_ARGUMENTS];
} parameters;

/* The prefix keeps an argument's name apart from keywords and macros. */
static parameters declare_parameters(cw_c_writer *self, const cw_method *method) {
    parameters result = {0};
    cw_name_map scope = {0};
    for (uint32_t i = 0; i < method->argument_count; i++) {
        const char *name = method->arguments[i].name;
        name = name ? cw_c_format(self, "arg_%s", name) : cw_c_format(self, "arg%u", i + 1);
        result.types[i] = cw_c_declare(self, method->arguments[i].type);
        result.names[i] = cw_c_name(self, &scope, name);
    }
    return result;
}

static void write_client_method(cw_c_writer *self, const cw_entity_type *type,
                                const cw_method *method) {
    FILE *out = self->out;
    parameters all = declare_parameters(self, method);
    fprintf(out, "static inline bool %s(const cw_event *event",
            function_name(self, type, "on_", method->name));
    for (uint32_t i = 0; i < method->argument_count; i++) {
        fprintf(out, ", %s *%s", all.types[i].view, all.names[i]);
    }
    fprintf(out,
            ") {\n    if (event->kind != CW_EVENT_CALL || !world_is_about(event, %s, %s)) "
            "return false;\n",
            cw_c_text(self, type->name), cw_c_text(self, method->name));
    for (uint32_t i = 0; i < method->argument_count; i++) {
        fprintf(out, "    if (%s) *%s = %s(event->arguments[%u]);\n", all.names[i], all.names[i],
                all.types[i].read, i);
    }
    fputs("    return true;\n}\n", out);
}

static void write_exposed_method(cw_c_writer *self, const cw_entity_type *type,
                                 const cw_method *method) {
    FILE *out = self->out;
    parameters all = declare_parameters(self, method);
    fprintf(out, "static inline bool %s(cw_client *client, int32_t id",
            function_name(self, type, "call_", method->name));
    for (uint32_t i = 0; i < method->argument_count; i++) {
        fprintf(out, ", %s %s", all.types[i].input, all.names[i]);
    }
    fputs(") {\n    cw_arguments *to = cw_arguments_create();\n", out);
    for (uint32_t i = 0; i < method->argument_count; i++) {
        fprintf(out, "    %s(to, %s);\n", all.types[i].add, all.names[i]);
    }
    fprintf(out,
            "    bool is_sent = cw_client_call(client, id, %s, to);\n"
            "    cw_arguments_free(to);\n    return is_sent;\n}\n",
            cw_c_text(self, method->name));
}

static void write_type(cw_c_writer *self, const cw_entity_type *type) {
    const char *name = cw_c_text(self, type->name);
    fprintf(self->out,
            "/* ---- %s ---- */\n\n"
            "static inline bool %s(const cw_client *client, int32_t id) {\n"
            "    cw_entity_info info;\n"
            "    return cw_client_entity_info(client, id, &info) && strcmp(info.type, %s) == 0;\n"
            "}\n",
            name, function_name(self, type, "is", ""), name);
    for (uint32_t i = 0; i < cw_slot_count(type); i++) {
        write_property(self, type, cw_slot_property(type, i));
    }
    for (uint32_t i = 0; i < type->method_count[CW_ROLE_CLIENT]; i++) {
        write_client_method(self, type, &type->methods[CW_ROLE_CLIENT][i]);
    }
    for (uint32_t i = 0; i < type->exposed_method_count; i++) {
        const cw_method *method = type->exposed_methods[i];
        /* cw_client_call goes by the name, which a cell and a base method may share. */
        if (method == cw_find_exposed_method(type, method->name)) {
            write_exposed_method(self, type, method);
        }
    }
    fputc('\n', self->out);
}

void cw_c_header_write(FILE *out, const cw_schema *schema) {
    cw_c_writer self = {.out = out};
    fputs(
        "/* Written by `cellwright generate c`. Generate it again when the definitions change. */\n"
        "#pragma once\n\n#include <cellwright/client.h>\n#include <string.h>\n\n",
        out);
    cw_c_write_preamble(&self);
    for (uint32_t i = 0; i < schema->type_count; i++) {
        const cw_entity_type *type = &schema->types[i];
        if (type->has_part[CW_ROLE_CLIENT] && type->client_type == type) {
            write_type(&self, type);
        }
    }
    cw_array_free(&self.types);
    cw_arena_free(&self.arena);
}
