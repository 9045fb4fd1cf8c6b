/* The base holds the part of each entity that has no position, and decides who a client is. It does
 * no I/O, reads no clock and knows no Python: it has mail, and hooks. */
#pragma once

#include "common/core/log.h"
#include "common/script/settings.h"
#include "server/link/cell_state.h"
#include "server/link/ids.h"
#include "server/link/mail.h"
#include "server/witness/replica.h"

enum {
    CW_MAX_BASE_TIMERS = 10000 /* for each entity */
};

typedef struct cw_base cw_base;

typedef enum cw_cell_status {
    CW_CELL_ABSENT,
    CW_CELL_COMING,
    CW_CELL_PRESENT,
} cw_cell_status;

/* It is freed when it is destroyed, so hold its id across anything that can run a hook. Read any
 * field, and write only `script`. */
typedef struct cw_base_entity {
    cw_base *base;
    cw_replica *replica; /* its properties; no witness ever sees it */
    void *script;
    uint32_t id, slot;
    uint32_t session;             /* of its client, or 0 */
    struct cw_base_player *login; /* whose client it has or last had, or NULL */
    cw_id_map timers;             /* the key of each, by its id */
    cw_cell_status cell;
    bool is_proxy;
    bool is_losing_cell; /* it has asked for its cell part to be destroyed */
    bool is_doomed;      /* it ends when its cell part has */
    bool is_dying;
} cw_base_entity;

typedef struct cw_login {
    uint32_t session;
    char *name;
    cw_buffer data;
    double since;
    uint32_t awaited; /* the entity that must be destroyed first, or 0 */
    bool is_admitted;
} cw_login;

/* The numbers are those that onLogOnAttempt returns. */
typedef enum cw_verdict {
    CW_LOGIN_REJECT,
    CW_LOGIN_ACCEPT,
    CW_LOGIN_WAIT,
} cw_verdict;

typedef enum cw_base_hook {
    CW_BASE_HOOK_TIMER, /* timer, user_data */
    CW_BASE_HOOK_DESTROY,
    CW_BASE_HOOK_GET_CELL,
    CW_BASE_HOOK_LOSE_CELL,   /* state, was_asked */
    CW_BASE_HOOK_CELL_FAILED, /* reason */
    CW_BASE_HOOK_GET_CLIENT,  /* login, unless another entity gave it the client */
    CW_BASE_HOOK_LOSE_CLIENT, /* account: the entity that its login created, or 0 */
    CW_BASE_HOOK_COUNT,
} cw_base_hook;

typedef struct cw_base_hook_call {
    cw_base_hook hook;
    uint32_t timer, account;
    const cw_value *user_data;
    const cw_cell_state *state;
    const cw_login *login;
    const char *reason;
    bool was_asked;
} cw_base_hook_call;

/* Each may call back into the base, and do anything but tick it, give it mail or destroy it. */
typedef struct cw_base_hooks {
    void *context;
    void (*run)(void *context, cw_base_entity *entity, const cw_base_hook_call *call);
    void (*run_call)(void *context, cw_base_entity *entity, const cw_mail *call);
    void (*take_note)(void *context, const cw_mail *note); /* or a reply */
    /* The entity is about to be freed. */
    void (*release)(void *context, cw_base_entity *entity);

    bool (*admit)(void *context, const cw_login *login, cw_error *refusal);
    /* Gives the id of a proxy for a name that has none. To wait is to be asked again next tick. */
    cw_verdict (*make_player)(void *context, const cw_login *login, uint32_t *id,
                              cw_error *refusal);
    bool (*judges_logins)(void *context, const cw_base_entity *proxy);
    /* About a second login under a proxy's name. To wait is to wait for the proxy's end. */
    cw_verdict (*judge_login)(void *context, cw_base_entity *proxy, const cw_login *login);
} cw_base_hooks;

/* What the pointers point to must outlive the base. */
typedef struct cw_base_config {
    const cw_schema *schema;
    const cw_settings *settings;
    const cw_log *log;
    cw_post_office *post;
    cw_id_source ids;
    cw_base_hooks hooks;
} cw_base_config;

/* How a base that is one of a cluster's tells of what others must know. */
typedef struct cw_base_herald {
    void *context;
    /* An entity is new, or may have changed. What `is_urgent` is known to a cell too. */
    void (*on_stirred)(void *context, uint32_t id, bool is_urgent);
    void (*on_ended)(void *context, uint32_t id);
    /* The first entity here has been given that name's client, or the last that had it has gone. */
    void (*on_name)(void *context, const char *name, bool is_here);
} cw_base_herald;

typedef struct cw_base_stats {
    uint32_t entities, waiting_logins;
} cw_base_stats;

cw_base *cw_base_create(const cw_base_config *config);
/* Releases every script, and runs no other hook. */
void cw_base_destroy(cw_base *base);
/* A zeroed one removes it. */
void cw_base_set_herald(cw_base *base, cw_base_herald herald);
void cw_base_tick(cw_base *base);
/* Moves its clock on without ticking. What was due meanwhile happens on the next tick. */
void cw_base_skip_to(cw_base *base, uint64_t tick);
void cw_base_take(cw_base *base, const cw_mail *mail);
/* Seconds: the number of ticks so far, over the tick rate. */
double cw_base_time(const cw_base *base);
cw_base_stats cw_base_get_stats(const cw_base *base);

/* ---- Entities ---- */

/* NULL if the base is full. The caller gives it its script. */
cw_base_entity *cw_base_spawn(cw_base *base, const cw_entity_type *type, bool is_proxy,
                              cw_error *error);
cw_base_entity *cw_base_find(const cw_base *base, uint32_t id);
/* For going through all entities: the first at or after `*slot`, which it then moves past. */
cw_base_entity *cw_base_next(const cw_base *base, uint32_t *slot);
/* At once; or, if it has a cell part, when that has been destroyed. Its client is dropped. */
void cw_base_entity_destroy(cw_base_entity *entity);
/* For an entity whose script never started. */
void cw_base_entity_discard(cw_base_entity *entity);

/* Something of its script's is being stored, so its checkpoint must be no older. */
void cw_base_entity_note_stored(const cw_base_entity *entity);

/* As cw_replica_set and cw_replica_edit, for an entity's replica. They also tell its client. */
bool cw_base_set(cw_replica *replica, uint32_t property, cw_value *value, cw_error *error);
bool cw_base_edit(cw_replica *replica, uint32_t property, cw_edit *edit, cw_error *error);

bool cw_base_create_cell(cw_base_entity *entity, const cw_cell_state *state, cw_error *error);
bool cw_base_destroy_cell(cw_base_entity *entity, cw_error *error);

/* Takes the user data, and returns 0 at the limit. */
uint32_t cw_base_add_timer(cw_base_entity *entity, double start, double repeat, cw_value user_data);
bool cw_base_remove_timer(cw_base_entity *entity, uint32_t id);

/* ---- Clients ---- */

bool cw_base_can_give_client(const cw_base_entity *giver, const cw_base_entity *receiver,
                             cw_error *error);
void cw_base_give_client(cw_base_entity *giver, cw_base_entity *receiver);
/* Sends its client's cell all the values that the client sees. */
void cw_base_tell_client_all(const cw_base_entity *proxy);
/* Its client is told why, once what is owed to it has been sent, and then logs out. */
void cw_base_disconnect(cw_base_entity *proxy, const char *reason);
/* The entity that has this name's client: a proxy, or else a cell part. Its id is 0 for none. */
cw_mailbox cw_base_find_player(const cw_base *base, const char *name);
/* Destroys the proxies that a login under this name could get. */
void cw_base_end_player(cw_base *base, const char *name);
/* Logins wait while they are held. */
void cw_base_hold_logins(cw_base *base, bool is_held);
