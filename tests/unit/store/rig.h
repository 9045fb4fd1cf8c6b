/* An empty store for a test: in PostgreSQL if CELLWRIGHT_TEST_POSTGRES has a URL, else in SQLite.
 */
#pragma once

#include "server/store/slices.h"
#include "server/store/store.h"
#include "server/store/transfer.h"
#include "tests/unit/schema/world.h"

#define PATIENCE (60 * CW_SECOND)
#define TEXT(string) cw_bytes_of_text(string)

/* The types and properties of `world`. */
enum {
    HERO,
    CHEST
};
enum {
    NICK,
    GOLD,
    MOOD,
    GUILD
};

typedef struct rig {
    char folder[64];
    char *url; /* or NULL */
    cw_schema *schema;
    cw_store *store;
    size_t backlog_limit;
    cw_log log;
    cw_buffer logged;
    cw_error error;
    cw_arena arena;
} rig;

/* These use the definitions in `world`. */
rig *rig_create(void);
rig *rig_create_simulated(void);
void rig_free(rig *self);
/* Closes the store, without draining it, and opens it again. Takes `schema`, unless it is NULL. */
bool rig_reopen(rig *self, cw_schema *schema);
void rig_close(rig *self);
cw_store_place rig_place(const rig *self);
bool rig_has_logged(rig *self, const char *text);
/* Runs SQL in the store's database, or in the PostgreSQL server's own. Gives the first number. */
int64_t rig_sql(rig *self, const char *statement);
int64_t rig_server_sql(const char *statement);

void tell(rig *self, cw_store_message request);
/* Sends it with a ticket, drains, and gives the first reply with a ticket. */
cw_store_message ask(rig *self, cw_store_message request);
cw_store_message next_reply(rig *self);
#define TELL(self, ...) tell(self, (cw_store_message){__VA_ARGS__})
#define ASK(self, ...) ask(self, (cw_store_message){__VA_ARGS__})
#define CHECK_STATUS(self, expected, ...) CU_ASSERT_EQUAL(ASK(self, __VA_ARGS__).status, expected)

/* Requests about a Hero that is held with the first epoch. */
cw_store_message create_hero(rig *self, const char *nick);
cw_store_message set_number(rig *self, int64_t id, uint32_t property, int64_t number);
cw_store_message set_nick(rig *self, int64_t id, const char *nick);
/* From the store; -1 if there is no such Hero. */
int64_t stored_number(rig *self, int64_t id, uint32_t property);
int64_t id_of_nick(rig *self, const char *nick); /* or 0 */

bool is_text(cw_bytes bytes, const char *text);
