#include "tests/unit/store/rig.h"

#include <stdio.h>

#include "common/source/files.h"

static void keep_line(void *context, cw_log_level level, const char *message) {
    (void)level;
    cw_write_bytes(context, message, strlen(message));
}

static void require(bool condition, const cw_error *error) {
    if (!condition) {
        fprintf(stderr, "%s\n", error->message);
        abort();
    }
}

static int64_t run_and_close(cw_sql *sql, const char *statement, const cw_error *error) {
    require(sql != NULL, error);
    const cw_sql_value *row = cw_sql_run(sql, statement, CW_SQL_NONE);
    int64_t number = row ? row->integer : 0;
    require(!sql->failed, &sql->error);
    cw_sql_close(sql);
    return number;
}

int64_t rig_sql(rig *self, const char *statement) {
    cw_error error;
    return run_and_close(cw_place_connect(rig_place(self), CW_SQL_READ, &error), statement, &error);
}

int64_t rig_server_sql(const char *statement) {
    cw_error error;
    return run_and_close(cw_postgres_open(getenv("CELLWRIGHT_TEST_POSTGRES"), CW_SQL_READ, &error),
                         statement, &error);
}

static rig *create(void) {
    rig *self = cw_alloc(1, sizeof *self);
    cw_problems problems = {0};
    self->schema = cw_schema_load("tests/unit/store/world", &problems);
    self->log = (cw_log){keep_line, &self->logged, CW_LOG_INFO};
    cw_problems_free(&problems);
    return self;
}

rig *rig_create(void) {
    rig *self = create();
    snprintf(self->folder, sizeof self->folder, "/tmp/cellwright-store-XXXXXX");
    require(mkdtemp(self->folder) != NULL, &self->error);
    const char *server = getenv("CELLWRIGHT_TEST_POSTGRES");
    if (server) {
        self->url = cw_format("%s?dbname=world", server);
        if (!rig_server_sql("SELECT count(*) FROM pg_database WHERE datname = 'world'")) {
            rig_server_sql("CREATE DATABASE world");
        }
        rig_sql(self, "DO 'BEGIN DROP SCHEMA public CASCADE; CREATE SCHEMA public; END'");
    }
    require(rig_reopen(self, NULL), &self->error);
    return self;
}

rig *rig_create_simulated(void) {
    rig *self = create();
    rig_reopen(self, NULL);
    return self;
}

void rig_close(rig *self) {
    cw_store_close(self->store);
    self->store = NULL;
}

bool rig_reopen(rig *self, cw_schema *schema) {
    rig_close(self);
    if (schema) {
        cw_schema_free(self->schema);
        self->schema = schema;
    }
    cw_store_config config = {.schema = self->schema,
                              .log = &self->log,
                              .folder = *self->folder ? self->folder : NULL,
                              .url = self->url,
                              .backlog_limit = self->backlog_limit};
    self->store = cw_store_open(&config, &self->error);
    return self->store != NULL;
}

void rig_free(rig *self) {
    rig_close(self);
    if (*self->folder) {
        cw_file_names names = cw_list_folder(&self->arena, self->folder);
        for (uint32_t i = 0; i < names.count; i++) {
            remove(cw_join_path(&self->arena, self->folder, names.items[i]));
        }
        cw_array_free(&names);
        remove(self->folder);
    }
    cw_schema_free(self->schema);
    cw_buffer_free(&self->logged);
    cw_arena_free(&self->arena);
    free(self->url);
    free(self);
}

cw_store_place rig_place(const rig *self) {
    return (cw_store_place){self->folder, self->url};
}

bool rig_has_logged(rig *self, const char *text) {
    cw_bytes all = cw_arena_copy_bytes(&self->arena, cw_buffer_bytes(&self->logged));
    return strstr((const char *)all.data, text) != NULL;
}

void tell(rig *self, cw_store_message request) {
    cw_store_send(self->store, &request);
}

cw_store_message next_reply(rig *self) {
    cw_store_message reply;
    return cw_store_receive(self->store, CW_STORE_CELL, &reply)
               ? reply
               : (cw_store_message){.kind = CW_STORE_HEALTH, .status = CW_STORE_INVALID};
}

cw_store_message ask(rig *self, cw_store_message request) {
    request.ticket = 1;
    tell(self, request);
    require(cw_store_drain(self->store, PATIENCE, &self->error), &self->error);
    for (cw_store_message reply; cw_store_receive(self->store, request.port, &reply);) {
        if (reply.ticket) {
            return reply;
        }
    }
    return next_reply(self);
}

static cw_store_message set(rig *self, int64_t id, uint32_t index, cw_value value) {
    const cw_property *property = &self->schema->types[HERO].properties[index];
    cw_store_message write = {
        .kind = CW_STORE_WRITE, .id = id, .epoch = CW_STORE_FIRST_EPOCH, .is_patch = true};
    cw_buffer patch = {0};
    cw_patch_value(&patch, property, &value);
    write.parts[cw_home_of(property)] = cw_arena_copy_bytes(&self->arena, cw_buffer_bytes(&patch));
    cw_buffer_free(&patch);
    cw_value_free(&value);
    return write;
}

cw_store_message set_number(rig *self, int64_t id, uint32_t property, int64_t number) {
    return set(self, id, property, (cw_value){.kind = CW_VALUE_INT, .integer = number});
}

cw_store_message set_nick(rig *self, int64_t id, const char *nick) {
    return set(self, id, NICK, cw_value_of_bytes(CW_VALUE_TEXT, nick, strlen(nick)));
}

cw_store_message create_hero(rig *self, const char *nick) {
    cw_store_message request = set_nick(self, cw_store_new_id(self->store), nick);
    request.kind = CW_STORE_CREATE;
    return request;
}

static cw_bytes encoded_nick(rig *self, const char *nick) {
    cw_bytes patch = set_nick(self, 0, nick).parts[CW_ROLE_CELL];
    return (cw_bytes){patch.data + 1, patch.size - 1};
}

int64_t stored_number(rig *self, int64_t id, uint32_t property) {
    cw_store_message reply = ASK(self, .kind = CW_STORE_PEEK, .id = id);
    cw_value values[GUILD + 1] = {0};
    cw_bytes state;
    CW_EACH_PART(role) {
        CU_ASSERT(
            cw_part_read(&self->schema->types[HERO], role, reply.parts[role], &state, values));
    }
    cw_value_free(&values[NICK]);
    return reply.status == CW_STORE_OK ? values[property].integer : -1;
}

int64_t id_of_nick(rig *self, const char *nick) {
    return ASK(self, .kind = CW_STORE_PEEK, .property = NICK, .data = encoded_nick(self, nick)).id;
}

bool is_text(cw_bytes bytes, const char *text) {
    return cw_same_bytes(bytes, cw_bytes_of_text(text));
}
