/* A base's mail for the cells. Giving a proxy a client, or a cell part, changes the way that later
 * mail must take, so mail about the same entity or session waits here for the cell's receipt. */
#include "server/commons/base_post_state.h"

#include "server/cluster/porter.h"
#include "server/commons/atlas.h"
#include "server/commons/chorus.h"

/* For how long a cell part waits for word of the entity that it is to be near, or of its space. */
#define PATIENCE_SECONDS 5.0
/* Stands for every channel among the ids, so that no broadcast overtakes a join. */
#define CHANNELS UINT32_MAX

enum {
    FOLLOWABLE = 1,
    BLOCKED,
};

static bool is_for_client(const cw_mail *mail) {
    return mail->kind == CW_MAIL_CALL
               ? mail->role == CW_ROLE_CLIENT
               : mail->kind != CW_MAIL_DESTROY_CELL && mail->kind != CW_MAIL_NOTE;
}

static bool is_structural(const cw_mail *mail) {
    return mail->kind == CW_MAIL_ATTACH || mail->kind == CW_MAIL_CREATE_CELL;
}

static bool has_part(const cw_base_post *post, uint32_t id) {
    const cw_base_entity *entity = cw_base_find(post->config.base, id);
    return entity && entity->cell == CW_CELL_PRESENT;
}

/* 0 if it has none, or that has logged out. */
static uint32_t live_session(const cw_base_post *post, const cw_order *order) {
    return cw_id_map_has(&post->id_of_session, order->sessions[0]) ? order->sessions[0] : 0;
}

static const cw_entity_type *type_of(const cw_base_post *post, const cw_order *order) {
    return &post->config.schema->types[order->mail.type];
}

/* ---- The ways to a cell ---- */

static void send_to_seat(cw_base_post *post, uint32_t session, uint32_t cell, const cw_mail *mail) {
    post->letter.size = 0;
    cw_write_u8(&post->letter, CW_SEAT_MAIL);
    cw_mail_write(&post->letter, mail);
    cw_courier_send(post->to_seats, session, cell, cw_buffer_bytes(&post->letter));
}

static void send_to_part(cw_base_post *post, uint32_t cell, const cw_mail *mail) {
    post->letter.size = 0;
    cw_write_u8(&post->letter, CW_RETINUE_MAIL);
    cw_mail_write(&post->letter, mail);
    cw_courier_send(post->to_parts, mail->id, cell, cw_buffer_bytes(&post->letter));
}

void cw_orders_rush(cw_base_post *post, uint32_t cell, const cw_mail *mail) {
    if (mail->session) {
        send_to_seat(post, mail->session, cell, mail);
    } else {
        send_to_part(post, cell, mail);
    }
}

/* Where it will belong, as far as this base can tell. 0 if there is no cell. */
static uint32_t choose_cell(const cw_base_post *post, const cw_order *order) {
    const cw_plan *plan = &post->config.cluster->plan;
    cw_cell_state state = cw_cell_state_read(order->mail.body, type_of(post, order));
    uint32_t cell = state.has_new_space ? cw_plan_least_loaded(plan, CW_DUTY_CELL)
                                        : cw_host_of_space(post->config.almanac, plan, state.space);
    cw_point point = {{state.position.x, state.position.z}};
    cw_cell_state_free(&state);
    return cell ? cell : cw_partition_owner(&plan->partition, point);
}

/* ---- Sending one. Each of these returns whether the order must be kept. ---- */

static bool await_receipt(cw_base_post *post, cw_order *order) {
    order->mail.ticket = cw_base_post_new_ticket(post);
    order->mail.sender = post->config.cluster->self;
    order->sent_tick = post->tick;
    return true;
}

static bool fail_part(cw_base_post *post, const cw_order *order, uint32_t nearby) {
    cw_error error;
    cw_fail(&error, "entity %u has no cell part to be near", nearby);
    cw_post(post->config.office, (cw_mail){.kind = CW_MAIL_CELL_FAILED,
                                           .to = CW_ROLE_BASE,
                                           .id = order->mail.id,
                                           .body = cw_bytes_of_text(error.message)});
    return false;
}

static bool send_creation(cw_base_post *post, cw_order *order) {
    uint32_t nearby = order->ids[1];
    uint32_t session = live_session(post, order);
    if (order->is_locating) {
        if (cw_base_post_owns(post, nearby) && !has_part(post, nearby)) {
            return fail_part(post, order, nearby);
        }
        await_receipt(post, order);
        send_to_part(post, 0,
                     &(cw_mail){.kind = CW_MAIL_LOCATE,
                                .id = nearby,
                                .sender = order->mail.sender,
                                .ticket = order->mail.ticket});
        return true;
    }
    uint32_t cell = session ? 0 : choose_cell(post, order);
    order->mail.count = cw_id_map_value(&post->hops_of_id, order->mail.id);
    order->sessions[0] = session;
    order->is_brief = session && !nearby;
    if (session) {
        await_receipt(post, order);
        send_to_seat(post, session, 0, &order->mail);
    } else if (cell) {
        await_receipt(post, order);
        cw_base_lines_send_to(&post->lines, cell, &order->mail);
    }
    return true;
}

static bool send_attachment(cw_base_post *post, cw_order *order) {
    if (!live_session(post, order)) {
        return false;
    }
    order->mail.has_part = has_part(post, order->mail.id);
    order->mail.count = cw_id_map_value(&post->hops_of_id, order->mail.id);
    order->is_brief = !order->mail.has_part;
    await_receipt(post, order);
    send_to_seat(post, order->sessions[0], 0, &order->mail);
    return true;
}

/* Any cell can answer that a note's entity is gone. */
static bool give_up(cw_base_post *post, const cw_order *order) {
    cw_mail mail = order->mail;
    mail.ticket = 0;
    if (mail.kind == CW_MAIL_CALL) {
        cw_post_drop(post->config.office, &mail);
    } else if (mail.kind == CW_MAIL_NOTE) {
        const cw_plan *plan = &post->config.cluster->plan;
        uint32_t cell = cw_partition_owner(&plan->partition, (cw_point){{0, 0}});
        if (cell) {
            cw_base_lines_send_to(&post->lines, cell, &mail);
        }
    }
    return false;
}

static bool dispatch(cw_base_post *post, cw_order *order) {
    const cw_mail *mail = &order->mail;
    if (is_structural(mail)) {
        return (mail->kind == CW_MAIL_ATTACH ? send_attachment : send_creation)(post, order);
    }
    if (mail->kind == CW_MAIL_BROADCAST) {
        cw_broadcast_to_cells(post->config.cluster, ++post->last_broadcast, mail->body);
        return false;
    }
    if (mail->kind == CW_MAIL_DISCONNECT || live_session(post, order)) {
        send_to_seat(post, order->sessions[0], 0, mail);
        if (!cw_id_map_value(&post->id_of_session, order->sessions[0])) {
            cw_id_map_remove(&post->id_of_session, order->sessions[0]); /* it was refused */
        }
        return false;
    }
    bool is_own = cw_base_post_owns(post, mail->id);
    if (!mail->id || (is_own && (is_for_client(mail) || !has_part(post, mail->id)))) {
        return give_up(post, order);
    }
    bool is_awaited = is_own && (mail->reply_id || mail->kind == CW_MAIL_NOTE);
    if (is_awaited) {
        await_receipt(post, order);
    }
    send_to_part(post, 0, mail);
    return is_awaited;
}

/* ---- Waiting ---- */

static uint32_t worst_of(const cw_id_map *busy, const uint32_t keys[2]) {
    uint32_t first = cw_id_map_value(busy, keys[0]);
    uint32_t second = cw_id_map_value(busy, keys[1]);
    return first > second ? first : second;
}

static bool may_go(const cw_base_post *post, const cw_order *order) {
    bool follows =
        live_session(post, order) && order->mail.kind != CW_MAIL_ATTACH && !order->is_locating;
    uint32_t most = follows ? FOLLOWABLE : 0;
    return post->tick >= order->not_before && worst_of(&post->busy_ids, order->ids) <= most &&
           worst_of(&post->busy_sessions, order->sessions) <= most;
}

static void mark(cw_id_map *busy, uint32_t key, uint32_t level) {
    if (key && cw_id_map_value(busy, key) < level) {
        cw_id_map_set(busy, key, level);
    }
}

static void stand_in_way(cw_base_post *post, const cw_order *order) {
    if (order->mail.ticket && !is_structural(&order->mail)) {
        return;
    }
    uint32_t level = order->mail.ticket && order->is_brief ? FOLLOWABLE : BLOCKED;
    mark(&post->busy_ids, order->ids[0], level);
    mark(&post->busy_sessions, order->sessions[0], level);
    mark(&post->busy_ids, order->ids[1], BLOCKED);
    mark(&post->busy_sessions, order->sessions[1], BLOCKED);
}

/* Returns whether it must be kept. */
static bool advance(cw_base_post *post, cw_order *order) {
    if (!order->mail.ticket && may_go(post, order) && !dispatch(post, order)) {
        return false;
    }
    stand_in_way(post, order);
    return true;
}

static void set_body(cw_base_post *post, cw_order *order, cw_bytes body) {
    post->order_bytes += body.size;
    order->mail.body = (cw_bytes){(uint8_t *)cw_copy_bytes(body.data, body.size), body.size};
}

static void free_body(cw_base_post *post, const cw_order *order) {
    post->order_bytes -= order->mail.body.size;
    free((void *)order->mail.body.data);
}

/* The proxy that had the session loses it, and so does the session that the proxy had. */
static void note_attachment(cw_base_post *post, cw_order *order) {
    uint32_t id = order->mail.id;
    uint32_t session = order->sessions[0] = order->mail.session;
    uint32_t former = cw_id_map_value(&post->id_of_session, session);
    uint32_t replaced = cw_id_map_value(&post->session_of_id, id);
    if (former == id || !cw_id_map_has(&post->id_of_session, session)) {
        return;
    }
    if (former) {
        cw_id_map_remove(&post->session_of_id, former);
    }
    if (replaced) {
        cw_id_map_set(&post->id_of_session, replaced, 0);
    }
    cw_id_map_set(&post->id_of_session, session, id);
    cw_id_map_set(&post->session_of_id, id, session);
    order->ids[1] = former;
    order->sessions[1] = replaced;
}

void cw_orders_add(cw_base_post *post, const cw_mail *mail) {
    cw_order order = {.mail = *mail, .ids = {mail->id}, .first_tick = post->tick};
    order.mail.ticket = 0;
    if (is_for_client(mail)) {
        order.sessions[0] = cw_id_map_value(&post->session_of_id, mail->id);
    }
    if (mail->kind == CW_MAIL_ATTACH) {
        note_attachment(post, &order);
    } else if (mail->kind == CW_MAIL_DISCONNECT) {
        order.sessions[0] = mail->session;
    } else if (mail->kind == CW_MAIL_CREATE_CELL) {
        cw_cell_state state = cw_cell_state_read(mail->body, type_of(post, &order));
        order.ids[1] = state.has_new_space ? 0 : state.nearby;
        order.is_locating = order.ids[1] != 0;
        cw_cell_state_free(&state);
    } else if (mail->kind >= CW_MAIL_JOIN && mail->kind <= CW_MAIL_BROADCAST) {
        order.ids[1] = CHANNELS;
    }
    if (advance(post, &order)) {
        set_body(post, &order, mail->body);
        cw_array_push(&post->orders, order);
    }
}

/* ---- Receipts ---- */

void cw_orders_take_receipt(cw_base_post *post, const cw_mail *mail) {
    cw_receipt receipt = {.is_done = mail->kind == CW_MAIL_RECEIPT};
    cw_reader reader = cw_reader_of(mail->body);
    receipt.space = cw_read_id(&reader);
    cw_tape_vec3((cw_tape){.in = &reader}, &receipt.position, INFINITY);
    receipt.has_place = !reader.failed;
    if (mail->ticket) {
        cw_id_map_set(&post->place_of_receipt, mail->ticket, post->receipts.count);
        cw_array_push(&post->receipts, receipt);
        post->must_review = true;
    }
}

void cw_orders_end_session(cw_base_post *post, uint32_t session) {
    uint32_t id = cw_id_map_value(&post->id_of_session, session);
    if (id) {
        cw_id_map_remove(&post->session_of_id, id);
    }
    if (session) {
        cw_id_map_remove(&post->id_of_session, session);
    }
    post->must_review |= post->orders.count > 0;
}

static void place_beside(cw_base_post *post, cw_order *order, const cw_receipt *place) {
    cw_cell_state state = cw_cell_state_read(order->mail.body, type_of(post, order));
    cw_buffer body = {0};
    state.nearby = 0;
    state.space = place->space;
    state.position = state.has_position ? state.position : place->position;
    state.direction = state.has_direction ? state.direction : (cw_direction){0};
    state.has_position = state.has_direction = true;
    cw_cell_state_write(&body, type_of(post, order), &state);
    free_body(post, order);
    set_body(post, order, cw_buffer_bytes(&body));
    order->is_locating = false;
    order->mail.has_part = true;
    cw_buffer_free(&body);
    cw_cell_state_free(&state);
}

/* For one that is under way. Returns whether it must be kept. */
static bool follow_up(cw_base_post *post, cw_order *order) {
    uint32_t place = cw_id_map_get(&post->place_of_receipt, order->mail.ticket);
    const cw_receipt *receipt = place == CW_NOT_FOUND ? NULL : &post->receipts.items[place];
    uint64_t patience = cw_base_post_ticks(post, PATIENCE_SECONDS);
    bool is_creation = order->mail.kind == CW_MAIL_CREATE_CELL;
    if (order->is_locating) {
        if (!receipt && post->tick <= order->sent_tick + patience &&
            !cw_id_map_has(&post->ended_parts, order->ids[1])) {
            return true;
        }
        if (!receipt || !receipt->has_place) {
            return fail_part(post, order, order->ids[1]);
        }
        place_beside(post, order, receipt);
        order->first_tick = post->tick;
    } else if (receipt && receipt->is_done) {
        return false;
    } else if (receipt) {
        if (is_creation && post->tick > order->first_tick + patience) {
            return fail_part(post, order, order->ids[1]);
        }
        order->not_before = order->sent_tick + 1;
    } else if (!is_structural(&order->mail)) {
        /* Its receipt would have come before the news that its entity has ended. */
        return !cw_id_map_has(&post->ended_parts, order->mail.id) || give_up(post, order);
    } else if (!order->sessions[0] || live_session(post, order)) {
        return true;
    }
    order->mail.ticket = 0;
    return true;
}

void cw_orders_review(cw_base_post *post) {
    post->must_review = false;
    cw_id_map_free(&post->busy_ids);
    cw_id_map_free(&post->busy_sessions);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < post->orders.count; i++) {
        cw_order order = post->orders.items[i];
        if ((!order.mail.ticket || follow_up(post, &order)) && advance(post, &order)) {
            post->orders.items[kept++] = order;
        } else {
            free_body(post, &order);
        }
    }
    post->orders.count = kept;
    post->receipts.count = 0;
    cw_id_map_free(&post->place_of_receipt);
    cw_id_map_free(&post->ended_parts);
}

void cw_orders_repeat(cw_base_post *post, bool are_about_clients) {
    cw_orders_review(post);
    for (uint32_t i = 0; i < post->orders.count; i++) {
        cw_order *order = &post->orders.items[i];
        cw_mail *mail = &order->mail;
        bool is_in_doubt = mail->ticket && order->sent_tick <= post->audit.first_tick &&
                           are_about_clients == (mail->kind == CW_MAIL_ATTACH);
        /* A call is never made twice, and a cell part that has been heard of is there. */
        bool is_settled = mail->kind == CW_MAIL_CALL ||
                          (mail->kind == CW_MAIL_CREATE_CELL && !order->is_locating &&
                           !cw_id_map_has(&post->audit.ids, mail->id));
        if (is_in_doubt && is_settled) {
            cw_orders_take_receipt(post,
                                   &(cw_mail){.kind = CW_MAIL_RECEIPT, .ticket = mail->ticket});
        } else if (is_in_doubt) {
            mail->ticket = 0;
        }
        if (!are_about_clients && mail->kind == CW_MAIL_CREATE_CELL) {
            cw_id_map_remove(&post->audit.ids, mail->id);
        }
    }
    cw_orders_review(post);
}

void cw_orders_free(cw_base_post *post) {
    for (uint32_t i = 0; i < post->orders.count; i++) {
        free_body(post, &post->orders.items[i]);
    }
    cw_array_free(&post->orders);
    cw_array_free(&post->receipts);
    cw_id_map_free(&post->busy_ids);
    cw_id_map_free(&post->busy_sessions);
    cw_id_map_free(&post->place_of_receipt);
    cw_id_map_free(&post->ended_parts);
    cw_buffer_free(&post->letter);
}
