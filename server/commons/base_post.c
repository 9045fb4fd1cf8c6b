#include "server/commons/base_post_state.h"

bool cw_base_post_owns(const cw_base_post *post, uint32_t id) {
    const cw_cluster *cluster = post->config.cluster;
    uint32_t maker = cw_base_of(post->config.almanac, id);
    return maker && cw_plan_successor(&cluster->plan, maker, CW_DUTY_BASE) == cluster->self;
}

static bool is_another_bases(const cw_base_post *post, uint32_t id) {
    const cw_cluster *cluster = post->config.cluster;
    uint32_t maker = id ? cw_base_of(post->config.almanac, id) : 0;
    uint32_t owner = maker ? cw_plan_successor(&cluster->plan, maker, CW_DUTY_BASE) : 0;
    return owner != cluster->self && cw_plan_peer(&cluster->plan, owner);
}

static void give_to_base(const cw_base_post *post, const cw_mail *mail) {
    post->config.take(post->config.context, mail);
}

/* ---- Sending ---- */

static void route(void *context, cw_mail mail) {
    cw_base_post *post = context;
    uint32_t self = post->config.cluster->self;
    uint32_t addressee = cw_mail_address(&mail, self);
    if (addressee && addressee != self) {
        cw_base_lines_send_to(&post->lines, addressee, &mail);
    } else if (!addressee && is_another_bases(post, mail.id)) {
        cw_base_lines_send(&post->lines, &mail);
    } else if (mail.to == CW_ROLE_CELL) {
        cw_orders_add(post, &mail);
    } else {
        give_to_base(post, &mail);
    }
}

static bool is_choked(const cw_base_post *post) {
    return post->order_bytes >= CW_MAX_WAITING_MAIL || cw_base_lines_are_choked(&post->lines);
}

void cw_base_post_exchange(cw_base_post *post) {
    cw_post_office *office = post->config.office;
    if (post->is_exchanging || post->is_recovering) {
        return;
    }
    cw_audit_start_if_due(post);
    if (cw_post_is_empty(office) || is_choked(post)) {
        return;
    }
    post->is_exchanging = true;
    cw_post_exchange(office, UINT32_MAX, route, post);
    post->is_exchanging = false;
}

/* ---- Receiving ---- */

static cw_inbox *inbox_of(cw_base_post *post, uint32_t sender) {
    for (uint32_t i = 0; i < post->inboxes.count; i++) {
        if (post->inboxes.items[i]->sender == sender) {
            return post->inboxes.items[i];
        }
    }
    cw_inbox *inbox = cw_alloc(1, sizeof *inbox);
    inbox->sender = sender;
    cw_array_push(&post->inboxes, inbox);
    return inbox;
}

static bool take_message(void *context, const cw_mesh_message *message) {
    cw_base_post *post = context;
    cw_mail mail;
    if (!cw_mail_read(message->body, post->config.schema, &mail)) {
        return false;
    }
    cw_write_sized(&inbox_of(post, message->from)->queue, message->body);
    return true;
}

static void take_login(cw_base_post *post, uint32_t from, const cw_mail *login) {
    /* A cell asks again when any base departs. */
    if (!cw_id_map_has(&post->id_of_session, login->session)) {
        cw_id_map_set(&post->id_of_session, login->session, 0);
        cw_courier_redirect(post->to_seats, login->session, from);
        give_to_base(post, login);
    }
}

/* Whether news of a cell part is news, and fits what the base believes. */
static bool take_part_news(cw_base_post *post, uint32_t from, const cw_mail *news) {
    const cw_base_entity *entity = cw_base_find(post->config.base, news->id);
    if (!entity) {
        return false;
    }
    if (news->kind == CW_MAIL_CELL_CREATED) {
        cw_courier_redirect(post->to_parts, news->id, from);
        return entity->cell != CW_CELL_PRESENT;
    }
    if (news->kind == CW_MAIL_CELL_GONE) {
        cw_id_map_set(&post->hops_of_id, news->id, news->count);
        cw_id_map_set(&post->ended_parts, news->id, 0);
        post->must_review = true;
        return entity->cell != CW_CELL_ABSENT;
    }
    return entity->cell == CW_CELL_COMING;
}

void cw_base_post_take(cw_base_post *post, uint32_t from, const cw_mail *mail) {
    if (cw_audit_take(post, from, mail)) {
        return;
    }
    switch (mail->kind) {
    case CW_MAIL_BARRIER:
        break;
    case CW_MAIL_CLOSING:
        cw_base_lines_close(&post->lines, from);
        break;
    case CW_MAIL_CLOSED:
        inbox_of(post, from)->has_closed = true;
        break;
    case CW_MAIL_RECEIPT:
    case CW_MAIL_NOT_YET:
        cw_orders_take_receipt(post, mail);
        break;
    case CW_MAIL_LOGIN:
        take_login(post, from, mail);
        break;
    case CW_MAIL_LOGOUT:
        cw_orders_end_session(post, mail->session);
        give_to_base(post, mail);
        break;
    case CW_MAIL_CELL_CREATED:
    case CW_MAIL_CELL_FAILED:
    case CW_MAIL_CELL_GONE:
        if (take_part_news(post, from, mail)) {
            give_to_base(post, mail);
        }
        break;
    case CW_MAIL_REPLY:
        give_to_base(post, mail);
        break;
    default:
        if (is_another_bases(post, mail->id)) {
            cw_base_lines_send(&post->lines, mail);
        } else if (mail->to == CW_ROLE_CELL) {
            cw_orders_add(post, mail);
        } else {
            give_to_base(post, mail);
        }
    }
}

static bool is_drained(const cw_inbox *inbox) {
    return inbox->read == inbox->queue.size;
}

static bool is_passable(cw_base_post *post, const cw_mail *barrier) {
    const cw_inbox *earlier = inbox_of(post, barrier->peer);
    return (int32_t)(earlier->taken - barrier->count) >= 0 ||
           (is_drained(earlier) && !cw_plan_peer(&post->config.cluster->plan, barrier->peer));
}

/* Returns whether it took any. */
static bool read_inbox(cw_base_post *post, cw_inbox *inbox) {
    uint32_t before = inbox->taken;
    while (!is_drained(inbox)) {
        cw_reader reader = cw_reader_of(
            (cw_bytes){inbox->queue.data + inbox->read, inbox->queue.size - inbox->read});
        cw_mail mail;
        cw_mail_read(cw_read_sized(&reader), post->config.schema, &mail);
        if (mail.kind == CW_MAIL_BARRIER && !is_passable(post, &mail)) {
            return inbox->taken != before;
        }
        inbox->read = inbox->queue.size - reader.left;
        inbox->taken++;
        cw_base_post_take(post, inbox->sender, &mail);
        cw_base_post_exchange(post);
    }
    inbox->queue.size = inbox->read = 0;
    return inbox->taken != before;
}

static void read_inboxes(cw_base_post *post) {
    for (bool has_taken = true; has_taken;) {
        has_taken = false;
        for (uint32_t i = 0; i < post->inboxes.count; i++) {
            has_taken |= read_inbox(post, post->inboxes.items[i]);
        }
    }
}

static void work(void *context, cw_time now) {
    cw_base_post *post = context;
    cw_courier_work(post->to_parts, now);
    cw_courier_work(post->to_seats, now);
    if (!post->is_open || post->is_recovering) {
        return;
    }
    cw_base_post_exchange(post);
    read_inboxes(post);
    if (post->must_review) {
        cw_orders_review(post);
        cw_base_post_exchange(post);
    }
}

/* ---- The cluster ---- */

static bool sends_mail(const cw_base_post *post, const cw_peer *peer) {
    return peer->duties & (CW_DUTY_BASE | CW_DUTY_CELL) && peer->id != post->config.cluster->self;
}

/* Only if another base can be its heir. */
static bool is_closing(const cw_base_post *post) {
    const cw_cluster *cluster = post->config.cluster;
    const cw_peer *self = cw_plan_peer(&cluster->plan, cluster->self);
    return self && self->is_draining && cw_plan_least_loaded(&cluster->plan, CW_DUTY_BASE);
}

static void ask_to_close(cw_base_post *post) {
    const cw_cluster *cluster = post->config.cluster;
    for (uint32_t i = 0; i < cluster->plan.peers.count; i++) {
        const cw_peer *peer = &cluster->plan.peers.items[i];
        if (sends_mail(post, peer) && !inbox_of(post, peer->id)->is_asked_to_close) {
            inbox_of(post, peer->id)->is_asked_to_close = true;
            cw_base_lines_send_to(&post->lines, peer->id,
                                  &(cw_mail){.kind = CW_MAIL_CLOSING, .sender = cluster->self});
        }
    }
}

bool cw_base_post_is_closed(const cw_base_post *post) {
    const cw_plan *plan = &post->config.cluster->plan;
    uint32_t open = 0;
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        open += sends_mail(post, &plan->peers.items[i]);
    }
    for (uint32_t i = 0; i < post->inboxes.count; i++) {
        const cw_inbox *inbox = post->inboxes.items[i];
        open -= inbox->has_closed && cw_plan_peer(plan, inbox->sender);
    }
    return is_closing(post) && !open;
}

bool cw_base_post_is_busy(const cw_base_post *post) {
    bool is_busy = post->orders.count || post->is_recovering || post->audit.is_due ||
                   post->audit.ticket || cw_base_lines_await_heir(&post->lines) ||
                   !cw_post_is_empty(post->config.office);
    for (uint32_t i = 0; i < post->inboxes.count; i++) {
        is_busy |= !is_drained(post->inboxes.items[i]);
    }
    return is_busy;
}

static void free_inbox(cw_inbox *inbox) {
    cw_buffer_free(&inbox->queue);
    free(inbox);
}

void cw_base_post_tick(cw_base_post *post, uint64_t tick, cw_time now) {
    post->tick = tick;
    post->is_open = true;
    post->must_review |= post->orders.count > 0;
    if (!post->is_recovering) {
        cw_audit_tick(post, now);
    }
    if (is_closing(post) && !post->audit.ticket && !post->audit.is_due) {
        ask_to_close(post);
    }
    for (uint32_t i = post->inboxes.count; i-- > 0;) {
        cw_inbox *inbox = post->inboxes.items[i];
        if (is_drained(inbox) && cw_plan_departure(&post->config.cluster->plan, inbox->sender)) {
            post->inboxes.items[i] = cw_array_pop(&post->inboxes);
            free_inbox(inbox);
        }
    }
}

static void on_departure(void *context, const cw_departure *departure) {
    cw_base_post *post = context;
    post->has_lost_cell |= (departure->duties & CW_DUTY_CELL) != 0;
}

static void on_plan(void *context) {
    cw_base_post *post = context;
    cw_base_lines_review(&post->lines);
    if (post->has_lost_cell) {
        post->has_lost_cell = false;
        post->audit.is_due = true;
        cw_courier_resend(post->to_parts);
        cw_courier_resend(post->to_seats);
    }
}

void cw_base_post_set_recovering(cw_base_post *post, bool is_recovering) {
    post->is_recovering = is_recovering;
    post->audit.is_due |= is_recovering;
}

void cw_base_post_note_restored(cw_base_post *post, const cw_base_entity *entity) {
    cw_almanac_assert_number(post->config.almanac, cw_block_of(entity->id),
                             post->config.cluster->self);
    if (entity->session) {
        cw_id_map_set(&post->session_of_id, entity->id, entity->session);
        cw_id_map_set(&post->id_of_session, entity->session, entity->id);
    }
}

void cw_base_post_note_ended(cw_base_post *post, uint32_t id) {
    cw_id_map_remove(&post->hops_of_id, id);
}

/* ---- Its life ---- */

static bool is_never_here(void *context, uint32_t id) {
    (void)context;
    (void)id;
    return false;
}

static bool take_notice(void *courier, const cw_mesh_message *message) {
    return cw_courier_take(courier, message);
}

static cw_courier *create_courier(cw_cluster *cluster, cw_message_kind kind) {
    cw_courier *courier = cw_courier_create(&(cw_courier_config){.self = cluster->self,
                                                                 .duty = CW_DUTY_CELL,
                                                                 .mesh = cluster->mesh,
                                                                 .kind = kind,
                                                                 .plan = &cluster->plan,
                                                                 .is_here = is_never_here});
    cw_cluster_listen(cluster, kind, take_notice, courier);
    return courier;
}

cw_base_post *cw_base_post_create(const cw_base_post_config *config) {
    cw_base_post *post = cw_alloc(1, sizeof *post);
    post->config = *config;
    post->lines = (cw_base_lines){.cluster = config->cluster, .almanac = config->almanac};
    post->to_parts = create_courier(config->cluster, CW_MESSAGE_ENTITY_LETTER);
    post->to_seats = create_courier(config->cluster, CW_MESSAGE_SEAT_LETTER);
    cw_cluster_listen(config->cluster, CW_MESSAGE_MAIL, take_message, post);
    cw_cluster_add_part(config->cluster, (cw_cluster_part){post, on_departure, on_plan, work});
    return post;
}

void cw_base_post_destroy(cw_base_post *post) {
    cw_orders_free(post);
    cw_audit_free(&post->audit);
    cw_base_lines_free(&post->lines);
    cw_courier_destroy(post->to_parts);
    cw_courier_destroy(post->to_seats);
    while (post->inboxes.count) {
        free_inbox(cw_array_pop(&post->inboxes));
    }
    cw_array_free(&post->inboxes);
    cw_id_map_free(&post->session_of_id);
    cw_id_map_free(&post->id_of_session);
    cw_id_map_free(&post->hops_of_id);
    free(post);
}
