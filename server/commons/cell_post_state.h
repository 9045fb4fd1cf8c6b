/* What the files of a cell's post share. */
#pragma once

#include "common/core/id_map.h"
#include "server/cell/ties.h"
#include "server/cluster/fields.h"
#include "server/commons/base_lines.h"
#include "server/commons/cell_post.h"
#include "server/commons/chorus.h"

/* A base's question about what this cell has of its entities. */
typedef struct cw_roll_call {
    uint32_t base, ticket;
    uint32_t version;     /* the low bits of the plan's */
    uint64_t listed_tick; /* 0 until what is here has been listed */
    bool is_answered;
} cw_roll_call;

struct cw_cell_post {
    cw_cell_post_config config;
    cw_base_lines lines;
    cw_chorus *chorus;
    bool is_exchanging;

    cw_buffer last_words[2]; /* sized copies of CW_MAIL_CELL_GONE: the newer, and the older */
    cw_time turned_at;

    cw_id_map summoned; /* by id: the low bits of the tick until which it is wanted here */
    CW_ARRAY(cw_roll_call) roll_calls;
    bool has_lost_base;
};

static inline uint64_t cw_cell_post_tick_number(const cw_cell_post *post) {
    return cw_cell_tick_number(post->config.cell);
}

/* NULL unless it is real here. */
static inline cw_entity *cw_cell_post_find_real(const cw_cell_post *post, uint32_t id) {
    cw_entity *entity = id ? cw_cell_find(post->config.cell, id) : NULL;
    return entity && !entity->is_ghost ? entity : NULL;
}

/* cell_post.c */
/* Keeps it here for a second, if it comes. */
void cw_cell_post_detain(cw_cell_post *post, uint32_t id);

/* cell_orders.c */
/* Mail that has come to this cell, from whichever member. */
void cw_cell_post_take(cw_cell_post *post, const cw_mail *mail);
/* Lists a cell part or a shell for the bases that have lately asked. `id` and `seat` may be 0. */
void cw_roll_calls_note_arrival(cw_cell_post *post, uint32_t id, const cw_seat *seat);
void cw_roll_calls_work(cw_cell_post *post);
