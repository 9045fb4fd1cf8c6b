#include "server/store/backlog.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "server/store/slices.h"

typedef struct entry {
    cw_store_message request;
    bool is_open;     /* to later writes */
    cw_slices slices; /* once one has been folded in */
} entry;

typedef struct merger {
    const cw_schema *schema;
    cw_arena arena, scratch;
    CW_ARRAY(entry) entries;
    cw_name_map rows;    /* from a row and a port to its place in `latest` */
    cw_u32_array latest; /* entries */
} merger;

static void read_fields(cw_reader *reader, cw_buffer *patch) {
    patch->size = 0;
    for (uint64_t field; (field = cw_read_varint(reader));) {
        cw_bytes bytes = cw_read_sized(reader);
        if (field == 1) {
            cw_patch_state(patch, bytes);
        } else {
            cw_write_varint(patch, field - 1);
            cw_write_bytes(patch, bytes.data, bytes.size);
        }
    }
}

static void expand(cw_buffer *out, const cw_store_message *patches) {
    cw_role role = patches->port == CW_STORE_BASE ? CW_ROLE_BASE : CW_ROLE_CELL;
    cw_store_message write = {.kind = CW_STORE_WRITE, .port = patches->port, .is_patch = true};
    cw_buffer patch = {0};
    for (cw_reader reader = cw_reader_of(patches->data); reader.left;) {
        write.id = (int64_t)cw_read_varint(&reader);
        write.epoch = (int64_t)cw_read_varint(&reader);
        write.type = cw_read_bounded(&reader, UINT32_MAX);
        read_fields(&reader, &patch);
        assert(!reader.failed);
        write.parts[role] = cw_buffer_bytes(&patch);
        cw_store_message_write(out, &write);
    }
    cw_buffer_free(&patch);
    if (patches->ticket) {
        cw_store_message_write(out, &(cw_store_message){.kind = CW_STORE_SYNC,
                                                        .port = patches->port,
                                                        .ticket = patches->ticket});
    }
}

static bool has_patch(cw_bytes batches) {
    cw_store_message request;
    for (cw_reader reader = cw_reader_of(batches); cw_store_message_read(&reader, &request);) {
        if (request.kind == CW_STORE_PATCH) {
            return true;
        }
    }
    return false;
}

void cw_store_backlog_add(cw_buffer *backlog, cw_buffer *batches) {
    if (!backlog->size && !has_patch(cw_buffer_bytes(batches))) {
        cw_buffer_free(backlog);
        *backlog = *batches;
        *batches = (cw_buffer){0};
    }
    cw_reader reader = cw_reader_of(cw_buffer_bytes(batches));
    for (cw_store_message request; cw_store_message_read(&reader, &request);) {
        if (request.kind == CW_STORE_PATCH) {
            expand(backlog, &request);
        } else {
            cw_store_message_write(backlog, &request);
        }
    }
    cw_buffer_free(batches);
}

static uint32_t *latest_entry(merger *self, int64_t id, cw_store_port port) {
    char key[32];
    snprintf(key, sizeof key, "%" PRIx64 " %d", (uint64_t)id, (int)port);
    uint32_t place = cw_name_map_get(&self->rows, key);
    if (place == CW_NOT_FOUND) {
        place = cw_name_map_add(&self->rows, &self->arena, cw_arena_copy_string(&self->arena, key),
                                self->latest.count);
        cw_array_push(&self->latest, CW_NOT_FOUND);
    }
    return &self->latest.items[place];
}

static bool lay_over(cw_slices *slices, const cw_store_message *write) {
    return cw_slices_read(slices, CW_ROLE_CELL, write->parts[CW_ROLE_CELL], write->is_patch) &&
           cw_slices_read(slices, CW_ROLE_BASE, write->parts[CW_ROLE_BASE], write->is_patch);
}

static bool is_plain_write(merger *self, const cw_store_message *request) {
    if (request->kind != CW_STORE_WRITE || request->ticket ||
        request->type >= self->schema->type_count) {
        return false;
    }
    cw_arena_reset(&self->scratch);
    cw_slices slices = cw_slices_create(&self->schema->types[request->type], &self->scratch);
    return lay_over(&slices, request);
}

static bool fold_into(merger *self, entry *earlier, const cw_store_message *write) {
    if (!earlier->is_open || earlier->request.epoch != write->epoch ||
        earlier->request.type != write->type) {
        return false;
    }
    if (!earlier->slices.type) {
        earlier->slices = cw_slices_create(&self->schema->types[write->type], &self->arena);
        lay_over(&earlier->slices, &earlier->request);
    }
    lay_over(&earlier->slices, write);
    if (write->auto_load != CW_AUTO_LOAD_UNCHANGED) {
        earlier->request.auto_load = write->auto_load;
    }
    return true;
}

static void add(merger *self, const cw_store_message *request, bool stands_alone) {
    bool is_plain = stands_alone && is_plain_write(self, request);
    if (cw_store_changes_entity(request->kind)) {
        uint32_t *latest = latest_entry(self, request->id, request->port);
        if (is_plain && *latest < self->entries.count &&
            fold_into(self, &self->entries.items[*latest], request)) {
            return;
        }
        *latest = self->entries.count;
    }
    cw_array_push(&self->entries, (entry){.request = *request, .is_open = is_plain});
}

static void write_entry(cw_buffer *out, const entry *merged) {
    cw_store_message request = merged->request;
    cw_buffer patches[CW_ROLE_COUNT] = {0};
    if (merged->slices.type) {
        request.is_patch = true;
        CW_EACH_PART(role) {
            cw_slices_write(&merged->slices, role, true, &patches[role]);
            request.parts[role] = cw_buffer_bytes(&patches[role]);
        }
    }
    cw_store_message_write(out, &request);
    CW_EACH_PART(role) {
        cw_buffer_free(&patches[role]);
    }
}

void cw_store_backlog_merge(cw_buffer *backlog, size_t start, const cw_schema *schema) {
    merger self = {.schema = schema};
    cw_reader reader = cw_reader_of(cw_buffer_bytes(backlog));
    cw_buffer merged = {0};
    cw_write_bytes(&merged, cw_read_bytes(&reader, start).data, start);
    while (reader.left) {
        uint32_t count;
        cw_reader run = cw_reader_of(cw_store_read_run(&reader, &count));
        for (cw_store_message request; cw_store_message_read(&run, &request);) {
            add(&self, &request, count == 1);
        }
    }
    for (uint32_t i = 0; i < self.entries.count; i++) {
        write_entry(&merged, &self.entries.items[i]);
    }
    cw_array_free(&self.entries);
    cw_array_free(&self.latest);
    cw_arena_free(&self.arena);
    cw_arena_free(&self.scratch);
    cw_buffer_free(backlog);
    *backlog = merged;
}

static bool changes_only_held_rows(cw_bytes run) {
    cw_store_message request;
    for (cw_reader reader = cw_reader_of(run); cw_store_message_read(&reader, &request);) {
        bool is_by_holder = cw_store_changes_entity(request.kind) &&
                            request.kind != CW_STORE_CREATE && request.epoch;
        if (!is_by_holder && request.kind != CW_STORE_PATCH) {
            return false;
        }
    }
    return true;
}

void cw_store_backlog_shed(cw_buffer *batch, cw_buffer *replies) {
    cw_buffer kept = {0};
    for (cw_reader reader = cw_reader_of(cw_buffer_bytes(batch)); reader.left;) {
        uint32_t count;
        cw_bytes run = cw_store_read_run(&reader, &count);
        bool is_kept = changes_only_held_rows(run);
        cw_reader requests = cw_reader_of(run);
        for (cw_store_message request; cw_store_message_read(&requests, &request);) {
            if (cw_store_is_for_members(request.kind)) {
                cw_store_message_write(&kept, &request);
                continue;
            }
            if (request.ticket || !is_kept) {
                cw_store_answer(replies, &request, CW_STORE_UNAVAILABLE,
                                "too much is waiting for the store");
            }
            if (is_kept) {
                request.ticket = 0;
                request.is_joined = false;
                cw_store_message_write(&kept, &request);
            }
        }
    }
    cw_buffer_free(batch);
    *batch = kept;
}
