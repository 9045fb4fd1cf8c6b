/* A client that is fed hand-built Updates, with a transcript of its events. */
#pragma once

#include "client/api/client.h"
#include "common/schema/edit.h"
#include "common/wire/record.h"
#include "tests/unit/support/suite.h"

#define WORLD "tests/unit/client/world"

enum {
    TICK_RATE = 10,
    TICK = 100 * CW_MILLISECOND,
    AVATAR = 0, /* the types, by wire index */
    CRATE,
    SPARK,
};

typedef struct stage {
    cw_definitions *definitions;
    const cw_schema *schema;
    cw_resources *resources;
    cw_client *client;
    cw_buffer transcript; /* such as "enter 7; set 7 hp; " */
    cw_buffer logged;
    /* The record and the packet that are being built. */
    cw_buffer changes, calls, records, motions;
    uint32_t tick;
} stage;

/* Without a store's config, it loads the world's assets by hand. */
stage *stage_open(const cw_resources_config *resources);
/* Gives it a fresh client. */
void stage_reset(stage *self);
void stage_close(stage *self);

cw_value integer(int64_t number);
cw_value text(const char *string);
cw_value item(const char *name, int64_t count);
/* Takes the items. */
cw_value list_of(const cw_value *items, uint32_t count);
#define LIST(...) list_of((cw_value[]){__VA_ARGS__}, CW_COUNT_OF(((cw_value[]){__VA_ARGS__})))

/* These go into the next record, which is about a Crate. They take their values. */
void put_value(stage *self, const char *name, cw_value value);
void put_edit(stage *self, const char *name, uint32_t age, cw_value before, cw_edit edit);
void put_ping(stage *self, uint32_t number, int64_t argument);
void put_record(stage *self, cw_record record);

#define ENTER(entity, as, ...)                                                                     \
    ((cw_record){.kind = CW_RECORD_ENTER,                                                          \
                 .id = (entity),                                                                   \
                 .alias = (as),                                                                    \
                 .wire_type = CRATE,                                                               \
                 .has_motion = true,                                                               \
                 __VA_ARGS__})
#define RETURN(entity, as, ...)                                                                    \
    ((cw_record){                                                                                  \
        .kind = CW_RECORD_RETURN, .id = (entity), .alias = (as), .has_motion = true, __VA_ARGS__})
#define UPDATE(as, ...) ((cw_record){.kind = CW_RECORD_UPDATE, .alias = (as), __VA_ARGS__})
#define GONE(how, entity) ((cw_record){.kind = CW_RECORD_##how, .id = (entity)})
/* Entity 1, with alias 0. */
cw_record player_record(cw_record_kind kind, uint32_t space, uint32_t correction, cw_vec3 position);

/* An Update with what has been put. The caller frees it. */
cw_buffer take_packet(stage *self);
bool deliver_packet(stage *self, uint64_t sequence, const cw_buffer *packet);
/* Puts the record, and delivers it with any before it. */
bool deliver(stage *self, uint64_t sequence, cw_record record);
void advance(stage *self, cw_time elapsed);

/* Whether the transcript since the last call is this. It prints any difference. */
bool told(stage *self, const char *expected);
bool has_logged(const stage *self, const char *part);
/* -1 for an entity on no list. */
int list_holding(const stage *self, int32_t id);
int64_t number_of(const stage *self, int32_t id, const char *property);
cw_client_stats stats_of(const stage *self);
