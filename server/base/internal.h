/* What the files of this folder share. */
#pragma once

#include "server/base/base.h"

typedef struct cw_base_timer {
    double due, next_due, repeat;
    uint64_t order;
    uint32_t id;  /* among its entity's, which may have got it on another base */
    uint32_t key; /* among this base's */
    cw_base_entity *entity;
    cw_value user_data;
} cw_base_timer;

typedef struct cw_base_timers {
    CW_ARRAY(cw_base_timer) heap; /* the first due comes first */
    cw_id_map place_of_key;
    uint32_t last_key;
    uint64_t next_order;
} cw_base_timers;

struct cw_base {
    cw_base_config config;
    cw_base_herald herald;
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

static inline void cw_base_stir(const cw_base_entity *entity, bool is_urgent) {
    const cw_base_herald *herald = &entity->base->herald;
    if (herald->on_stirred) {
        herald->on_stirred(herald->context, entity->id, is_urgent);
    }
}

static inline void cw_base_run(cw_base_entity *entity, cw_base_hook_call call) {
    const cw_base_hooks *hooks = &entity->base->config.hooks;
    cw_base_stir(entity, call.hook != CW_BASE_HOOK_TIMER);
    hooks->run(hooks->context, entity, &call);
}

static inline void cw_tell_cell(const cw_base *base, cw_mail mail) {
    mail.to = CW_ROLE_CELL;
    cw_post(base->config.post, mail);
}

/* entity.c */
cw_base_entity *cw_base_add(cw_base *base, uint32_t id, const cw_entity_type *type, bool is_proxy);
void cw_base_take_cell_news(cw_base_entity *entity, const cw_mail *mail);
/* Appends the index and value of each base property that its client sees. */
void cw_base_write_client_values(const cw_base_entity *entity, cw_buffer *out);

/* logins.c */
void cw_logins_take(cw_base *base, const cw_mail *mail);
void cw_logins_retry(cw_base *base);
/* The entity is ending. */
void cw_logins_forget(cw_base_entity *entity);
/* Whose client it has or had, for a checkpoint. */
void cw_logins_write(const cw_base_entity *entity, cw_buffer *out);
void cw_logins_read(cw_base_entity *entity, cw_reader *reader);
void cw_logins_free(cw_base *base);

/* timers.c */
void cw_base_run_timers(cw_base *base);
void cw_base_remove_timers(cw_base_entity *entity);
void cw_base_write_timers(const cw_base_entity *entity, cw_buffer *out);
void cw_base_read_timers(cw_base_entity *entity, cw_reader *reader);
