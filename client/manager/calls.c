/* The server's calls to a client's entities. */
#include "client/manager/internal.h"
#include "common/schema/codec.h"

typedef struct arguments {
    uint32_t count;
    cw_value values[CW_MAX_ARGUMENTS];
} arguments;

/* Free the arguments whatever this returns. */
static bool decode_arguments(const cw_method *method, cw_bytes bytes, arguments *out) {
    cw_reader reader = cw_reader_of(bytes);
    out->count = method->argument_count;
    for (uint32_t i = 0; i < out->count; i++) {
        out->values[i] = cw_value_decode(method->arguments[i].type, &reader);
    }
    return !reader.failed && !reader.left;
}

static void free_arguments(arguments *decoded) {
    for (uint32_t i = 0; i < decoded->count; i++) {
        cw_value_free(&decoded->values[i]);
    }
}

bool cw_calls_are_valid(const cw_entity_type *type, cw_bytes calls) {
    cw_reader reader = cw_reader_of(calls);
    while (reader.left) {
        cw_call call = cw_call_read(&reader);
        if (reader.failed || call.method >= type->method_count[CW_ROLE_CLIENT]) {
            return false;
        }
        arguments decoded;
        const cw_method *method = &type->methods[CW_ROLE_CLIENT][call.method];
        bool is_valid = decode_arguments(method, call.arguments, &decoded);
        free_arguments(&decoded);
        if (!is_valid) {
            return false;
        }
    }
    return true;
}

static void run(cw_manager *manager, const cw_replica *replica, cw_call call, int64_t tick) {
    const cw_method *method = &replica->type->methods[CW_ROLE_CLIENT][call.method];
    arguments decoded;
    cw_data views[CW_MAX_ARGUMENTS];
    decode_arguments(method, call.arguments, &decoded);
    for (uint32_t i = 0; i < decoded.count; i++) {
        views[i] = (cw_data){&decoded.values[i], method->arguments[i].type};
    }
    cw_event event = cw_event_about(manager, replica, CW_EVENT_CALL);
    event.tick = (uint32_t)tick;
    event.name = method->name;
    event.member = call.method;
    event.arguments = views;
    event.argument_count = decoded.count;
    cw_manager_emit(manager, &event);
    free_arguments(&decoded);
}

static void hold(cw_manager *manager, cw_replica *replica, cw_call call) {
    cw_entry *entry = replica->entry;
    if (!entry->has_dropped_calls && entry->held_count < CW_MAX_HELD_CALLS &&
        entry->held_calls.size + call.arguments.size <= CW_MAX_HELD_BYTES) {
        cw_call_write(&entry->held_calls, call);
        entry->held_count++;
        return;
    }
    manager->stats.dropped_calls++;
    if (!entry->has_dropped_calls) {
        entry->has_dropped_calls = true;
        cw_manager_report(manager, replica,
                          "it can hold %d calls or %d bytes while it loads; the rest are dropped",
                          CW_MAX_HELD_CALLS, CW_MAX_HELD_BYTES);
    }
}

void cw_calls_take(cw_manager *manager, cw_replica *replica, cw_bytes calls, int64_t tick) {
    for (cw_reader reader = cw_reader_of(calls); reader.left && replica->list != CW_LIST_CACHED;) {
        cw_call call = cw_call_read(&reader);
        if (replica->has_call && !cw_is_after(call.number, replica->last_call)) {
            continue;
        }
        replica->has_call = true;
        replica->last_call = call.number;
        if (replica->list == CW_LIST_ACTIVE) {
            run(manager, replica, call, tick);
        } else {
            hold(manager, replica, call);
        }
    }
}

void cw_calls_run(cw_manager *manager, const cw_replica *replica, cw_bytes calls, int64_t tick) {
    for (cw_reader reader = cw_reader_of(calls); reader.left;) {
        run(manager, replica, cw_call_read(&reader), tick);
    }
}
