/* What the files of this folder share. */
#pragma once

#include "server/base/base.h"

typedef struct cw_base_timer {
    double due, next_due, repeat;
    uint64_t order;
    uint32_t id;
    cw_base_entity *entity;
    cw_value user_data;
} cw_base_timer;

typedef struct cw_base_timers {
    CW_ARRAY(cw_base_timer) heap; /* the first due comes first */
    cw_id_map place_of_id;
    uint32_t last_id;
    uint64_t next_order;
} cw_base_timers;

struct cw_base {
    cw_base_config config;
    uint64_t tick;
    cw_replicator *replicator;

    CW_ARRAY(cw_base_entity *) slots; /* NULL where one is free */
    cw_u32_array free_slots;
    cw_id_map slot_of_id;
    uint32_t last_id;
    cw_base_timers timers;

    void *players; /* a tsearch tree of cw_base_player, by name */
    cw_id_map proxy_of_session;
    CW_ARRAY(cw_login) waiting_logins;
    bool holds_logins;
};

static inline void cw_base_run(cw_base_entity *entity, cw_base_hook_call call) {
    const cw_base_hooks *hooks = &entity->base->config.hooks;
    hooks->run(hooks->context, entity, &call);
}

static inline void cw_tell_cell(const cw_base *base, cw_mail mail) {
    mail.to = CW_ROLE_CELL;
    cw_post(base->config.post, mail);
}

/* entity.c */
void cw_base_take_cell_news(cw_base_entity *entity, const cw_mail *mail);
/* Appends the index and value of each base property that its client sees. */
void cw_base_write_client_values(const cw_base_entity *entity, cw_buffer *out);

/* logins.c */
void cw_logins_take(cw_base *base, const cw_mail *mail);
void cw_logins_retry(cw_base *base);
/* The entity is ending. */
void cw_logins_forget(cw_base_entity *entity);
void cw_logins_free(cw_base *base);

/* timers.c */
void cw_base_run_timers(cw_base *base);
void cw_base_remove_timers(cw_base_entity *entity);
