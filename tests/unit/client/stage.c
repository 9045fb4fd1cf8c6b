#include "tests/unit/client/stage.h"

#include <assert.h>
#include <stdio.h>

#include "common/schema/codec.h"
#include "common/wire/message.h"

static void append(cw_buffer *buffer, const char *string) {
    cw_write_bytes(buffer, string, strlen(string) + 1);
    buffer->size--;
}

static void transcribe(void *context, cw_client *client, const cw_event *event) {
    (void)client;
    static const char *const names[] = {
        [CW_EVENT_DISCONNECTED] = "disconnected",
        [CW_EVENT_ENTER] = "enter",
        [CW_EVENT_LEAVE] = "leave",
        [CW_EVENT_FORGET] = "forget",
        [CW_EVENT_SET] = "set",
        [CW_EVENT_SET_NESTED] = "nested",
        [CW_EVENT_SET_SLICE] = "slice",
        [CW_EVENT_CALL] = "call",
        [CW_EVENT_LEVEL] = "level",
        [CW_EVENT_UPDATE] = "update",
    };
    stage *self = context;
    if (event->kind == CW_EVENT_LOG) {
        append(&self->logged, event->text);
    }
    if (!names[event->kind]) {
        return;
    }
    char *line = event->kind == CW_EVENT_CALL
                     ? cw_format("call %d %d; ", event->id, (int)cw_data_int(event->arguments[0]))
                     : cw_format("%s %d%s%s; ", names[event->kind], event->id,
                                 event->name ? " " : "", event->name ? event->name : "");
    append(&self->transcript, line);
    free(line);
}

void stage_reset(stage *self) {
    cw_client_destroy(self->client);
    self->client = cw_client_create(&(cw_client_config){
        .definitions = self->definitions, .resources = self->resources, .name = "ann"});
    self->client->is_in_session = true;
    cw_client_listen(self->client, transcribe, self);
    self->transcript.size = self->logged.size = 0;
    append(&self->transcript, "");
    append(&self->logged, "");
}

stage *stage_open(const cw_resources_config *resources) {
    stage *self = cw_alloc(1, sizeof *self);
    char error[1024];
    self->definitions = cw_definitions_load(WORLD, error, sizeof error);
    fputs(error, stderr);
    assert(self->definitions);
    self->schema = self->definitions->schema;
    cw_resources_config manual = {.folder = WORLD "/assets", .is_manual = true};
    self->resources = cw_resources_create(resources ? resources : &manual);
    stage_reset(self);
    return self;
}

void stage_close(stage *self) {
    cw_client_destroy(self->client);
    cw_resources_destroy(self->resources);
    cw_definitions_free(self->definitions);
    cw_buffer *buffers[] = {&self->transcript, &self->logged,  &self->changes,
                            &self->calls,      &self->records, &self->motions};
    for (size_t i = 0; i < CW_COUNT_OF(buffers); i++) {
        cw_buffer_free(buffers[i]);
    }
    free(self);
}

cw_value integer(int64_t number) {
    return (cw_value){.kind = CW_VALUE_INT, .integer = number};
}

cw_value text(const char *string) {
    return cw_value_of_bytes(CW_VALUE_TEXT, string, strlen(string));
}

cw_value list_of(const cw_value *items, uint32_t count) {
    cw_value list = cw_value_of_items(CW_VALUE_LIST, count);
    for (uint32_t i = 0; i < count; i++) {
        list.items[i] = items[i];
    }
    return list;
}

cw_value item(const char *name, int64_t count) {
    cw_value record = LIST(text(name), integer(count));
    record.kind = CW_VALUE_RECORD;
    return record;
}

void put_value(stage *self, const char *name, cw_value value) {
    const cw_property *property = cw_find_property(&self->schema->types[CRATE], name);
    cw_change_write(&self->changes, (cw_change){.property = property->wire_index});
    cw_value_encode(property->type, &value, &self->changes);
    cw_value_free(&value);
}

void put_edit(stage *self, const char *name, uint32_t age, cw_value before, cw_edit edit) {
    const cw_property *property = cw_find_property(&self->schema->types[CRATE], name);
    cw_change_write(&self->changes, (cw_change){property->wire_index, true, age});
    cw_edit_encode(&edit, property->type, &before, &self->changes);
    cw_value_free(&edit.items);
    cw_value_free(&before);
}

void put_ping(stage *self, uint32_t number, int64_t argument) {
    cw_buffer encoded = {0};
    cw_value value = integer(argument);
    cw_value_encode(self->schema->types[CRATE].methods[CW_ROLE_CLIENT][0].arguments[0].type, &value,
                    &encoded);
    cw_call_write(&self->calls, (cw_call){number, 0, cw_buffer_bytes(&encoded)});
    cw_buffer_free(&encoded);
}

void put_record(stage *self, cw_record record) {
    cw_packed_motion packed = cw_motion_pack(&record.motion);
    record.packed_motion = &packed;
    record.has_values = self->changes.size > 0;
    record.changes = cw_buffer_bytes(&self->changes);
    record.calls = cw_buffer_bytes(&self->calls);
    cw_record_write(&self->records, &record, (cw_anchor){0});
    self->changes.size = self->calls.size = 0;
}

cw_record player_record(cw_record_kind kind, uint32_t space, uint32_t correction,
                        cw_vec3 position) {
    return (cw_record){.kind = kind,
                       .id = 1,
                       .wire_type = AVATAR,
                       .has_owner = true,
                       .space = space,
                       .correction = correction,
                       .has_motion = true,
                       .motion.position = position};
}

cw_buffer take_packet(stage *self) {
    Cw__Update update = CW__UPDATE__INIT;
    update.tick = self->tick;
    update.records = cw_field_of_bytes(cw_buffer_bytes(&self->records));
    update.motions = cw_field_of_bytes(cw_buffer_bytes(&self->motions));
    cw_buffer packet = {0};
    cw_message_pack(&packet, &update.base);
    self->records.size = self->motions.size = 0;
    return packet;
}

bool deliver_packet(stage *self, uint64_t sequence, const cw_buffer *packet) {
    cw_client_begin(self->client);
    bool is_accepted =
        cw_client_take_update(self->client, sequence, cw_buffer_bytes(packet), TICK_RATE);
    if (!cw_client_end(self->client)) {
        self->client = NULL;
    }
    return is_accepted;
}

bool deliver(stage *self, uint64_t sequence, cw_record record) {
    put_record(self, record);
    cw_buffer packet = take_packet(self);
    bool is_accepted = deliver_packet(self, sequence, &packet);
    cw_buffer_free(&packet);
    return is_accepted;
}

void advance(stage *self, cw_time elapsed) {
    cw_client_update(self->client, cw_client_now(self->client) + elapsed);
}

bool told(stage *self, const char *expected) {
    bool is_same = strcmp((char *)self->transcript.data, expected) == 0;
    if (!is_same) {
        fprintf(stderr, "\nexpected: %s\n     got: %s\n", expected, (char *)self->transcript.data);
    }
    self->transcript.size = 0;
    append(&self->transcript, "");
    return is_same;
}

bool has_logged(const stage *self, const char *part) {
    return strstr((char *)self->logged.data, part) != NULL;
}

int list_holding(const stage *self, int32_t id) {
    cw_entity_info info;
    return cw_client_entity_info(self->client, id, &info) ? (int)info.list : -1;
}

int64_t number_of(const stage *self, int32_t id, const char *property) {
    return cw_data_int(cw_client_property(self->client, id, property));
}

cw_client_stats stats_of(const stage *self) {
    cw_client_stats stats;
    cw_client_get_stats(self->client, &stats);
    return stats;
}
