#include "server/output/event_text.h"

#include <inttypes.h>
#include <stdlib.h>

#include "server/output/json.h"

static void write_bytes(FILE *out, cw_data data) {
    putc('"', out);
    for (uint32_t i = 0; i < cw_data_count(data); i++) {
        fprintf(out, "%02x", (unsigned char)cw_data_text(data)[i]);
    }
    putc('"', out);
}

/* JSON has only text for keys, so any other is written as JSON inside a string. */
static void write_key(FILE *out, cw_data dict, uint32_t index) {
    cw_data key = cw_data_key(dict, index);
    cw_data_kind kind = cw_data_kind_of(key);
    if (kind == CW_DATA_MISSING) {
        cw_json_write_string(out, cw_data_name(dict, index));
    } else if (kind == CW_DATA_TEXT || kind == CW_DATA_BYTES) {
        cw_data_write_json(out, key);
    } else {
        char *text = NULL;
        size_t size = 0;
        FILE *memory = open_memstream(&text, &size);
        if (memory) {
            cw_data_write_json(memory, key);
            fclose(memory);
        }
        cw_json_write_text(out, text, size);
        free(text);
    }
}

static void write_container(FILE *out, cw_data data, cw_data_kind kind) {
    putc(kind == CW_DATA_DICT ? '{' : '[', out);
    for (uint32_t i = 0; i < cw_data_count(data); i++) {
        fputs(i ? ", " : "", out);
        if (kind == CW_DATA_DICT) {
            write_key(out, data, i);
            fputs(": ", out);
        }
        if (kind == CW_DATA_VECTOR) {
            cw_json_write_number(out, cw_data_component(data, i));
        } else {
            cw_data_write_json(out, cw_data_item(data, i));
        }
    }
    putc(kind == CW_DATA_DICT ? '}' : ']', out);
}

void cw_data_write_json(FILE *out, cw_data data) {
    cw_data_kind kind = cw_data_kind_of(data);
    switch (kind) {
    case CW_DATA_MISSING:
    case CW_DATA_NONE:
        fputs("null", out);
        break;
    case CW_DATA_BOOL:
        fputs(cw_data_int(data) ? "true" : "false", out);
        break;
    case CW_DATA_INT:
    case CW_DATA_ENTITY:
        fprintf(out, "%" PRId64, cw_data_int(data));
        break;
    case CW_DATA_UINT:
        fprintf(out, "%" PRIu64, cw_data_uint(data));
        break;
    case CW_DATA_FLOAT:
        cw_json_write_number(out, cw_data_float(data));
        break;
    case CW_DATA_TEXT:
        cw_json_write_text(out, cw_data_text(data), cw_data_count(data));
        break;
    case CW_DATA_BYTES:
        write_bytes(out, data);
        break;
    default:
        write_container(out, data, kind);
    }
}

static void write_arguments(FILE *out, const cw_event *event, const char *brackets) {
    putc(brackets[0], out);
    for (uint32_t i = 0; i < event->argument_count; i++) {
        fputs(i ? ", " : "", out);
        cw_data_write_json(out, event->arguments[i]);
    }
    putc(brackets[1], out);
}

static const char *name_of(cw_event_kind kind) {
    switch (kind) {
    case CW_EVENT_ENTER:
        return "enter";
    case CW_EVENT_LEAVE:
        return "leave";
    case CW_EVENT_SET:
    case CW_EVENT_SET_NESTED:
    case CW_EVENT_SET_SLICE:
        return "set";
    case CW_EVENT_CALL:
        return "call";
    default:
        return NULL;
    }
}

void cw_event_write_json(FILE *out, const cw_event *event) {
    if (!name_of(event->kind)) {
        return;
    }
    fprintf(out, "{\"tick\": %u, \"event\": \"%s\", \"id\": %d, \"type\": ", event->tick,
            name_of(event->kind), event->id);
    cw_json_write_string(out, event->type);
    if (event->name) {
        fputs(", \"name\": ", out);
        cw_json_write_string(out, event->name);
        fputs(", \"value\": ", out);
        if (event->kind == CW_EVENT_CALL) {
            write_arguments(out, event, "[]");
        } else {
            cw_data_write_json(out, event->value);
        }
    }
    fputs("}\n", out);
}

void cw_event_write_text(FILE *out, const cw_event *event) {
    if (!name_of(event->kind)) {
        return;
    }
    fprintf(out, "tick %-6u %-5s %s %d", event->tick, name_of(event->kind), event->type, event->id);
    if (event->kind == CW_EVENT_CALL) {
        fprintf(out, ": %s", event->name);
        write_arguments(out, event, "()");
    } else if (event->name) {
        fprintf(out, ": %s = ", event->name);
        cw_data_write_json(out, event->value);
    } else if (event->bytes) {
        fprintf(out, " (%s%u bytes)", event->is_from_cache ? "from the cache, " : "", event->bytes);
    }
    putc('\n', out);
}
