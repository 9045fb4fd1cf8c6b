#include "server/base/internal.h"

cw_base *cw_base_create(const cw_base_config *config) {
    cw_base *base = cw_alloc(1, sizeof *base);
    base->config = *config;
    base->replicator =
        cw_replicator_create(&(cw_replicator_config){.tick_rate = config->settings->tick_rate});
    return base;
}

void cw_base_destroy(cw_base *base) {
    /* Releasing a script can run a finaliser, which can create another. */
    while (base->slot_of_id.count) {
        cw_base_entity *entity = NULL;
        for (uint32_t slot = 0; (entity = cw_base_next(base, &slot));) {
            cw_base_entity_discard(entity);
        }
    }
    cw_logins_free(base);
    cw_replicator_destroy(base->replicator);
    cw_array_free(&base->timers.heap);
    cw_id_map_free(&base->timers.place_of_key);
    cw_array_free(&base->slots);
    cw_array_free(&base->free_slots);
    cw_id_map_free(&base->slot_of_id);
    free(base);
}

void cw_base_set_herald(cw_base *base, cw_base_herald herald) {
    base->herald = herald;
}

void cw_base_skip_to(cw_base *base, uint64_t tick) {
    base->tick = tick > base->tick ? tick : base->tick;
}

void cw_base_tick(cw_base *base) {
    base->tick++;
    cw_base_run_timers(base);
    cw_logins_retry(base);
}

static void take_call(cw_base *base, const cw_mail *call) {
    cw_base_entity *entity = cw_base_find(base, call->id);
    bool is_there = entity && entity->replica->type->index == call->type;
    /* A client may have been given away since it called. */
    if (!is_there || (call->session && call->session != entity->session)) {
        cw_post_drop(base->config.post, call);
    } else if (call->role == CW_ROLE_BASE) {
        cw_base_stir(entity, false);
        base->config.hooks.run_call(base->config.hooks.context, entity, call);
    } else {
        cw_tell_cell(base, *call);
    }
}

void cw_base_take(cw_base *base, const cw_mail *mail) {
    switch (mail->kind) {
    case CW_MAIL_CALL:
        take_call(base, mail);
        break;
    case CW_MAIL_NOTE:
    case CW_MAIL_REPLY:
        base->config.hooks.take_note(base->config.hooks.context, mail);
        break;
    case CW_MAIL_CELL_CREATED:
    case CW_MAIL_CELL_FAILED:
    case CW_MAIL_CELL_GONE:
        if (cw_base_find(base, mail->id)) {
            cw_base_take_cell_news(cw_base_find(base, mail->id), mail);
        }
        break;
    default:
        cw_logins_take(base, mail);
    }
}

double cw_base_time(const cw_base *base) {
    return (double)base->tick / base->config.settings->tick_rate;
}

cw_base_stats cw_base_get_stats(const cw_base *base) {
    return (cw_base_stats){.entities = base->slot_of_id.count,
                           .waiting_logins = base->waiting_logins.count};
}
