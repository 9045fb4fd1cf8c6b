/* What the files of a base's post share. */
#pragma once

#include "common/core/id_map.h"
#include "server/cluster/courier.h"
#include "server/cluster/fields.h"
#include "server/commons/base_lines.h"
#include "server/commons/base_post.h"

/* The mail from one member. */
typedef struct cw_inbox {
    uint32_t sender;
    uint32_t taken; /* wraps */
    bool is_asked_to_close, has_closed;
    cw_buffer queue; /* sized, from `read` on */
    size_t read;
} cw_inbox;

/* Mail for the cells that is waiting, or whose receipt is. */
typedef struct cw_order {
    cw_mail mail; /* it owns the body. `ticket` is 0 unless it is under way. */
    /* What it must not overtake other mail about: its own entity and session first. */
    uint32_t ids[2], sessions[2];
    bool is_locating; /* the entity that its cell part is to be near: `ids[1]` */
    bool is_brief;    /* the cell does it at once, so its session's mail may follow it */
    uint64_t first_tick, sent_tick, not_before;
} cw_order;

typedef struct cw_receipt {
    bool is_done, has_place;
    uint32_t space;
    cw_vec3 position;
} cw_receipt;

/* Finding out what the cells have, after a member has departed. */
typedef struct cw_audit {
    bool is_due;
    uint32_t ticket; /* 0 unless one is under way */
    uint64_t first_tick, last_answer_tick;
    cw_id_map has_answered;   /* by each cell that was asked */
    cw_id_map ids, sessions;  /* that no cell has shown yet */
    cw_id_map place_of_words; /* by id, in `last_words` */
    cw_buffer last_words;
} cw_audit;

struct cw_base_post {
    cw_base_post_config config;
    cw_base_lines lines;
    cw_courier *to_parts, *to_seats;
    CW_ARRAY(cw_inbox *) inboxes;
    uint64_t tick;
    bool is_open, is_recovering, is_exchanging, has_lost_cell;
    cw_audit audit;

    /* As all the mail so far will leave them. A session is in the second from login to logout. */
    cw_id_map session_of_id, id_of_session;
    cw_id_map hops_of_id; /* that its last cell part had made */

    CW_ARRAY(cw_order) orders;
    size_t order_bytes;
    bool must_review;
    cw_id_map busy_ids, busy_sessions;
    CW_ARRAY(cw_receipt) receipts; /* these three are since the last review */
    cw_id_map place_of_receipt, ended_parts;
    uint32_t last_ticket;
    uint64_t last_broadcast;
    cw_buffer letter;
};

static inline bool cw_id_map_has(const cw_id_map *map, uint32_t id) {
    return id && cw_id_map_get(map, id) != CW_NOT_FOUND;
}

/* 0 if it is not there. */
static inline uint32_t cw_id_map_value(const cw_id_map *map, uint32_t id) {
    return cw_id_map_has(map, id) ? cw_id_map_get(map, id) : 0;
}

static inline uint64_t cw_base_post_ticks(const cw_base_post *post, double seconds) {
    return (uint64_t)ceil(seconds * post->config.tick_rate);
}

static inline uint32_t cw_base_post_new_ticket(cw_base_post *post) {
    return post->last_ticket = post->last_ticket % INT32_MAX + 1;
}

/* base_post.c */
bool cw_base_post_owns(const cw_base_post *post, uint32_t id);
/* News from a cell, or as if from one. `from` may be 0. */
void cw_base_post_take(cw_base_post *post, uint32_t from, const cw_mail *mail);

/* base_orders.c */
void cw_orders_add(cw_base_post *post, const cw_mail *mail);
void cw_orders_take_receipt(cw_base_post *post, const cw_mail *receipt);
void cw_orders_end_session(cw_base_post *post, uint32_t session);
/* Drops those that are done, and sends those that they held up. */
void cw_orders_review(cw_base_post *post);
/* Gives again the orders that a cell may have died with: those about clients, or else the rest. */
void cw_orders_repeat(cw_base_post *post, bool are_about_clients);
/* Past all that wait. `cell` is where it was last seen. */
void cw_orders_rush(cw_base_post *post, uint32_t cell, const cw_mail *mail);
void cw_orders_free(cw_base_post *post);

/* base_audit.c */
void cw_audit_tick(cw_base_post *post, cw_time now);
/* Call it before any mail is sent. */
void cw_audit_start_if_due(cw_base_post *post);
/* Returns whether the mail was the audit's alone. */
bool cw_audit_take(cw_base_post *post, uint32_t from, const cw_mail *mail);
void cw_audit_free(cw_audit *audit);
