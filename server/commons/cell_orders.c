/* What a cell does with the mail that comes to it in a cluster. It never keeps an order waiting:
 * one that it cannot carry out yet is given again. */
#include "server/commons/cell_post_state.h"

/* For how long after a roll call the entities that arrive are listed too. */
#define LISTING_SECONDS 20.0

/* It goes through the office, to follow all that the order has caused. */
static void send_receipt(const cw_cell_post *post, const cw_mail *order, bool is_done,
                         cw_bytes body) {
    if (order->ticket) {
        cw_post(post->config.office, (cw_mail){.kind = is_done ? CW_MAIL_RECEIPT : CW_MAIL_NOT_YET,
                                               .to = CW_ROLE_BASE,
                                               .peer = order->sender,
                                               .ticket = order->ticket,
                                               .body = body});
    }
}

static void hurry(const cw_cell_post *post, uint32_t id) {
    if (cw_cell_post_find_real(post, id)) {
        post->config.hurry(post->config.context, id);
    }
}

/* ---- Clients and cell parts ---- */

static bool attach(cw_cell_post *post, const cw_mail *order) {
    const cw_cell_post_config *config = &post->config;
    const cw_seat *seat = cw_cell_seat_of(config->cell, order->session);
    uint32_t former = seat ? seat->proxy : 0;
    if (former != order->id && !cw_cell_post_find_real(post, order->id)) {
        if (order->has_part) {
            cw_cell_post_detain(post, order->id);
            cw_cell_post_summon(post, order->id);
            return false;
        }
        cw_frontier_entomb(config->frontier, order->id, order->count);
    }
    cw_id_map_remove(&post->summoned, order->id);
    cw_cell_take(config->cell, order);
    if (former != order->id) {
        hurry(post, former);
        hurry(post, order->id);
    }
    return true;
}

static bool knows_space(const cw_cell_post *post, const cw_mail *order) {
    cw_cell_state state = cw_cell_state_read(order->body, &post->config.schema->types[order->type]);
    bool is_known = cw_cell_has_space(post->config.cell, state.space);
    cw_cell_state_free(&state);
    return is_known;
}

/* Their scripts would otherwise take it for destroyed until they had its ghost. */
static void announce_return(const cw_cell_post *post, const cw_mail *order) {
    cw_buffer message = {0};
    cw_mail_write(&message,
                  &(cw_mail){.kind = CW_MAIL_MADE_AGAIN, .id = order->id, .count = order->count});
    cw_cluster_broadcast(post->config.cluster, CW_DUTY_CELL, CW_MESSAGE_MAIL,
                         cw_buffer_bytes(&message));
    cw_buffer_free(&message);
}

static void take_return(const cw_cell_post *post, const cw_mail *news) {
    const cw_cell_post_config *config = &post->config;
    if (cw_cell_post_find_real(post, news->id) ||
        cw_frontier_least_hops(config->frontier, news->id) > news->count) {
        return;
    }
    if (cw_frontier_least_hops(config->frontier, news->id) < news->count) {
        cw_frontier_entomb(config->frontier, news->id, news->count);
    }
    config->on_made_again(config->context, news->id);
}

static bool create_part(cw_cell_post *post, const cw_mail *order) {
    const cw_cell_post_config *config = &post->config;
    if (order->has_part && !knows_space(post, order)) {
        return false;
    }
    if (!cw_cell_post_find_real(post, order->id)) {
        cw_frontier_entomb(config->frontier, order->id, order->count);
        cw_courier_restore(cw_frontier_courier(config->frontier), order->id);
    }
    cw_cell_take(config->cell, order);
    hurry(post, order->id);
    if (order->count && cw_cell_post_find_real(post, order->id)) {
        announce_return(post, order);
    }
    return true;
}

static void locate(const cw_cell_post *post, const cw_mail *question) {
    cw_entity *real = cw_cell_post_find_real(post, question->id);
    cw_buffer place = {0};
    if (real) {
        cw_write_varint(&place, real->replica->space);
        cw_tape_vec3((cw_tape){.out = &place}, &real->pose.position, INFINITY);
    }
    send_receipt(post, question, true, cw_buffer_bytes(&place));
    cw_buffer_free(&place);
}

static void answer_summons(const cw_cell_post *post, const cw_mail *summons) {
    cw_entity *real = cw_cell_post_find_real(post, summons->id);
    if (real) {
        cw_frontier_summon(post->config.frontier, real, summons->peer);
    }
}

/* ---- Roll calls ---- */

static void list(const cw_cell_post *post, uint32_t base, uint32_t id, const cw_seat *seat,
                 bool has_part) {
    const cw_cell_post_config *config = &post->config;
    uint32_t maker = cw_base_of(config->almanac, id);
    if (maker && cw_plan_successor(&config->cluster->plan, maker, CW_DUTY_BASE) == base) {
        cw_post(config->office, (cw_mail){.kind = CW_MAIL_PRESENT,
                                          .to = CW_ROLE_BASE,
                                          .id = id,
                                          .session = seat ? seat->session : 0,
                                          .has_part = has_part});
    }
}

static void list_all(cw_cell_post *post, uint32_t base) {
    const cw_cell *cell = post->config.cell;
    const cw_entity *entity = NULL;
    for (uint32_t slot = 0; (entity = cw_cell_next(cell, &slot));) {
        if (entity->has_base && !entity->is_ghost) {
            list(post, base, entity->id, entity->seat, true);
        }
    }
    const cw_seat *seat = NULL;
    for (uint32_t place = 0; (seat = cw_cell_seat_at(cell, place)); place++) {
        if (seat->shell) {
            list(post, base, seat->proxy, seat, false);
        }
    }
    for (size_t i = CW_COUNT_OF(post->last_words); i-- > 0;) {
        cw_reader reader = cw_reader_of(cw_buffer_bytes(&post->last_words[i]));
        for (cw_mail words;
             reader.left && cw_mail_read(cw_read_sized(&reader), post->config.schema, &words);) {
            cw_base_lines_send_to(&post->lines, base, &words);
        }
    }
}

void cw_roll_calls_note_arrival(cw_cell_post *post, uint32_t id, const cw_seat *seat) {
    for (uint32_t i = 0; id && i < post->roll_calls.count; i++) {
        list(post, post->roll_calls.items[i].base, id, seat, !seat || !seat->shell);
    }
}

/* One is answered once what it had given away is at least on its way. */
void cw_roll_calls_work(cw_cell_post *post) {
    const cw_cell_post_config *config = &post->config;
    uint64_t tick = cw_cell_post_tick_number(post);
    for (uint32_t i = post->roll_calls.count; i-- > 0;) {
        cw_roll_call *call = &post->roll_calls.items[i];
        uint32_t settled = (uint32_t)config->settled_version(config->context);
        if (!call->listed_tick && (int32_t)(settled - call->version) >= 0) {
            call->listed_tick = tick + 1;
            list_all(post, call->base);
        }
        if (call->listed_tick && !call->is_answered &&
            !cw_frontier_get_stats(config->frontier).unreleased) {
            call->is_answered = true;
            send_receipt(post, &(cw_mail){.sender = call->base, .ticket = call->ticket}, true,
                         (cw_bytes){0});
        }
        if (call->is_answered &&
            tick >
                call->listed_tick + (uint64_t)(LISTING_SECONDS * cw_cell_tick_rate(config->cell))) {
            *call = cw_array_pop(&post->roll_calls);
        }
    }
}

static void take_roll_call(cw_cell_post *post, const cw_mail *call) {
    for (uint32_t i = post->roll_calls.count; i-- > 0;) {
        if (post->roll_calls.items[i].base == call->sender) {
            post->roll_calls.items[i] = cw_array_pop(&post->roll_calls);
        }
    }
    cw_array_push(&post->roll_calls,
                  (cw_roll_call){call->sender, call->ticket, .version = call->count});
}

void cw_cell_post_take(cw_cell_post *post, const cw_mail *mail) {
    switch (mail->kind) {
    case CW_MAIL_ATTACH:
        send_receipt(post, mail, attach(post, mail), (cw_bytes){0});
        break;
    case CW_MAIL_CREATE_CELL:
        send_receipt(post, mail, create_part(post, mail), (cw_bytes){0});
        break;
    case CW_MAIL_LOCATE:
        locate(post, mail);
        break;
    case CW_MAIL_SUMMONS:
        answer_summons(post, mail);
        break;
    case CW_MAIL_MADE_AGAIN:
        take_return(post, mail);
        break;
    case CW_MAIL_ROLL_CALL:
        take_roll_call(post, mail);
        break;
    case CW_MAIL_CLOSING:
        cw_base_lines_close(&post->lines, mail->sender);
        break;
    default:
        send_receipt(post, mail, true, (cw_bytes){0});
        cw_cell_take(post->config.cell, mail);
    }
}
