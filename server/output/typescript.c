#include "server/output/typescript.h"

#include "common/core/array.h"
#include "server/output/definitions_json.h"
#include "server/output/json.h"

typedef struct module {
    FILE *out;
    /* Each FIXED_DICT is declared once, at the end, and is named by its place here. */
    CW_ARRAY(const cw_type *) records;
} module;

static uint32_t record_number(module *self, const cw_type *type) {
    uint32_t index = 0;
    while (index < self->records.count && self->records.items[index] != type) {
        index++;
    }
    if (index == self->records.count) {
        cw_array_push(&self->records, type);
    }
    return index + 1;
}

static const char *plain_type(const cw_type *type) {
    static const char *const vectors[] = {"readonly [number, number]",
                                          "readonly [number, number, number]",
                                          "readonly [number, number, number, number]"};
    switch (type->kind) {
    case CW_TYPE_INT:
    case CW_TYPE_UINT:
        return type->size == sizeof(int64_t) ? "bigint" : "number";
    case CW_TYPE_FLOAT:
        return "number";
    case CW_TYPE_STRING:
        return "string | Uint8Array";
    case CW_TYPE_UNICODE:
        return "string";
    case CW_TYPE_VECTOR:
        return vectors[type->size - 2];
    case CW_TYPE_PYTHON:
        return "Data";
    case CW_TYPE_PY_DICT:
        return "ReadonlyMap<Data, Data>";
    case CW_TYPE_PY_LIST:
    case CW_TYPE_PY_TUPLE:
        return "readonly Data[]";
    case CW_TYPE_MAILBOX:
        return "number | null";
    default:
        return "Uint8Array";
    }
}

static void write_type(module *self, const cw_type *type) {
    if (cw_is_sequence(type)) {
        fputs("ReadonlyArray<", self->out);
        write_type(self, type->element);
        putc('>', self->out);
    } else if (type->kind == CW_TYPE_FIXED_DICT) {
        fprintf(self->out, "Record%u", record_number(self, type));
    } else {
        fputs(plain_type(type), self->out);
    }
    fputs(type->allows_none ? " | null" : "", self->out);
}

static void write_field(module *self, const char *indent, const char *name, const cw_type *type) {
    fprintf(self->out, "%sreadonly ", indent);
    cw_json_write_string(self->out, name);
    fputs(": ", self->out);
    write_type(self, type);
    fputs(";\n", self->out);
}

/* A client method is the list of its arguments, and a server's is a function. */
static void write_method(module *self, const cw_method *method) {
    bool is_call = method->role == CW_ROLE_CLIENT;
    fputs("      ", self->out);
    cw_json_write_string(self->out, method->name);
    fputs(is_call ? ": [" : ": (", self->out);
    for (uint32_t i = 0; i < method->argument_count; i++) {
        const cw_argument *argument = &method->arguments[i];
        /* The suffix keeps a name such as `default` from being a keyword. */
        fprintf(self->out, "%s%s_%u: ", i ? ", " : "", argument->name ? argument->name : "argument",
                i + 1);
        write_type(self, argument->type);
    }
    fputs(is_call ? "];\n" : ") => void;\n", self->out);
}

static void write_exposed(module *self, const cw_entity_type *type, cw_role role) {
    fprintf(self->out, "    };\n    %s: {\n", role == CW_ROLE_CELL ? "cell" : "base");
    for (uint32_t i = 0; i < type->exposed_method_count; i++) {
        if (type->exposed_methods[i]->role == role) {
            write_method(self, type->exposed_methods[i]);
        }
    }
}

static void write_entity_type(module *self, const cw_entity_type *type) {
    fputs("  ", self->out);
    cw_json_write_string(self->out, type->name);
    fputs(": {\n    properties: {\n", self->out);
    for (uint32_t i = 0; i < type->property_count; i++) {
        if (cw_client_holds(type, &type->properties[i])) {
            write_field(self, "      ", type->properties[i].name, type->properties[i].type);
        }
    }
    fputs("    };\n    calls: {\n", self->out);
    for (uint32_t i = 0; i < type->method_count[CW_ROLE_CLIENT]; i++) {
        write_method(self, &type->methods[CW_ROLE_CLIENT][i]);
    }
    write_exposed(self, type, CW_ROLE_CELL);
    write_exposed(self, type, CW_ROLE_BASE);
    fputs("    };\n  };\n", self->out);
}

/* Writing one may add others to the list. */
static void write_records(module *self) {
    for (uint32_t i = 0; i < self->records.count; i++) {
        const cw_type *record = self->records.items[i];
        fprintf(self->out, "\ntype Record%u = {\n", i + 1);
        for (uint32_t j = 0; j < record->field_count; j++) {
            write_field(self, "  ", record->fields[j].name, record->fields[j].type);
        }
        fputs("};\n", self->out);
    }
}

void cw_typescript_write(FILE *out, const cw_schema *schema) {
    module self = {.out = out};
    fputs("// Written by `cellwright generate ts`. Write it again when the definitions change.\n"
          "/* eslint-disable */\n"
          "import type { Data, Definitions } from \"@cellwright/client\";\n\n"
          "export type { Data };\n\n"
          "export interface World {\n",
          out);
    for (uint32_t i = 0; i < schema->type_count; i++) {
        if (cw_is_client_type(&schema->types[i])) {
            write_entity_type(&self, &schema->types[i]);
        }
    }
    fputs("}\n", out);
    write_records(&self);
    char *json = cw_definitions_json(schema);
    fprintf(out, "\nexport const definitions: Definitions<World> = %s;\n", json);
    free(json);
    cw_array_free(&self.records);
}
