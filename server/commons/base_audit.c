/* Mail dies with a member, and a checkpoint is a little old. So once a cell has departed, or this
 * base has inherited, it asks the cells what they have, and brings both sides into agreement. */
#include "server/commons/base_post_state.h"

/* After the last answer, for an entity that was between two cells when both looked. */
#define GRACE_SECONDS 2.0

void cw_audit_free(cw_audit *audit) {
    cw_id_map_free(&audit->has_answered);
    cw_id_map_free(&audit->ids);
    cw_id_map_free(&audit->sessions);
    cw_id_map_free(&audit->place_of_words);
    cw_buffer_free(&audit->last_words);
    *audit = (cw_audit){0};
}

static void strike(cw_id_map *doubts, uint32_t key) {
    if (cw_id_map_has(doubts, key)) {
        cw_id_map_remove(doubts, key);
    }
}

void cw_audit_start_if_due(cw_base_post *post) {
    cw_audit *audit = &post->audit;
    const cw_cluster *cluster = post->config.cluster;
    if (!audit->is_due) {
        return;
    }
    cw_audit_free(audit);
    *audit = (cw_audit){.ticket = cw_base_post_new_ticket(post), .first_tick = post->tick};
    cw_orders_repeat(post, true);
    const cw_base_entity *entity = NULL;
    for (uint32_t slot = 0; (entity = cw_base_next(post->config.base, &slot));) {
        if (entity->cell != CW_CELL_ABSENT) {
            cw_id_map_set(&audit->ids, entity->id, 0);
        }
        if (entity->session) {
            cw_id_map_set(&audit->sessions, entity->session, 0);
            cw_base_tell_client_all(entity);
        }
    }
    for (uint32_t i = 0; i < cluster->plan.peers.count; i++) {
        const cw_peer *peer = &cluster->plan.peers.items[i];
        if (peer->duties & CW_DUTY_CELL) {
            cw_id_map_set(&audit->has_answered, peer->id, false);
            cw_base_lines_send_to(&post->lines, peer->id,
                                  &(cw_mail){.kind = CW_MAIL_ROLL_CALL,
                                             .sender = cluster->self,
                                             .ticket = audit->ticket,
                                             .count = (uint32_t)cluster->plan.version});
        }
    }
}

/* ---- Answers ---- */

static void disconnect(cw_base_post *post, uint32_t cell, uint32_t session) {
    cw_orders_rush(post, cell,
                   &(cw_mail){.kind = CW_MAIL_DISCONNECT,
                              .session = session,
                              .body = cw_bytes_of_text("the server lost this player")});
}

static void take_presence(cw_base_post *post, uint32_t from, const cw_mail *present) {
    const cw_base_entity *entity = cw_base_find(post->config.base, present->id);
    strike(&post->audit.sessions, present->session);
    if (present->session && !cw_id_map_has(&post->id_of_session, present->session) &&
        !cw_id_map_has(&post->session_of_id, present->id)) {
        disconnect(post, from, present->session);
    }
    if (!present->has_part) {
        return;
    }
    strike(&post->audit.ids, present->id);
    if (!entity || entity->is_losing_cell) {
        cw_orders_rush(post, from, &(cw_mail){.kind = CW_MAIL_DESTROY_CELL, .id = present->id});
    }
    if (entity && entity->cell != CW_CELL_PRESENT) {
        cw_base_post_take(post, from, &(cw_mail){.kind = CW_MAIL_CELL_CREATED, .id = present->id});
    }
}

static void keep_last_words(cw_audit *audit, const cw_mail *words) {
    if (cw_id_map_has(&audit->ids, words->id) && audit->last_words.size < CW_MAX_WAITING_MAIL &&
        words->count >= cw_id_map_get(&audit->ids, words->id)) {
        cw_id_map_set(&audit->ids, words->id, words->count);
        cw_id_map_set(&audit->place_of_words, words->id, (uint32_t)audit->last_words.size);
        cw_write_sized(&audit->last_words, words->body);
    }
}

bool cw_audit_take(cw_base_post *post, uint32_t from, const cw_mail *mail) {
    cw_audit *audit = &post->audit;
    if (mail->kind == CW_MAIL_PRESENT) {
        take_presence(post, from, mail);
    } else if (mail->kind == CW_MAIL_LAST_WORDS) {
        keep_last_words(audit, mail);
    } else if (mail->kind == CW_MAIL_RECEIPT && audit->ticket && mail->ticket == audit->ticket) {
        cw_id_map_set(&audit->has_answered, from, true);
        audit->last_answer_tick = post->tick;
    } else {
        if (mail->kind >= CW_MAIL_CELL_CREATED && mail->kind <= CW_MAIL_CELL_GONE) {
            strike(&audit->ids, mail->id);
        }
        return false;
    }
    return true;
}

/* ---- What no cell has ---- */

static void mourn_part(cw_base_post *post, const cw_audit *audit, struct cw_id_map_entry lost) {
    cw_base_entity *entity = cw_base_find(post->config.base, lost.id);
    uint32_t place = cw_id_map_get(&audit->place_of_words, lost.id);
    if (!entity || entity->cell == CW_CELL_ABSENT) {
        return;
    }
    if (entity->cell == CW_CELL_COMING) {
        cw_base_post_take(post, 0,
                          &(cw_mail){.kind = CW_MAIL_CELL_FAILED,
                                     .id = lost.id,
                                     .body = cw_bytes_of_text("its base failed meanwhile")});
    } else if (place != CW_NOT_FOUND) {
        cw_reader reader = cw_reader_of(
            (cw_bytes){audit->last_words.data + place, audit->last_words.size - place});
        cw_base_post_take(post, 0,
                          &(cw_mail){.kind = CW_MAIL_CELL_GONE,
                                     .id = lost.id,
                                     .count = lost.value,
                                     .body = cw_read_sized(&reader)});
    } else {
        /* Without its cell part's values, anything that it stored would undo what that had. */
        cw_log_write(post->config.cluster->log, CW_LOG_ERROR,
                     "%s %u ends, since no checkpoint has its cell part",
                     entity->replica->type->name, lost.id);
        cw_id_map_set(&post->ended_parts, lost.id, 0);
        post->config.discard(post->config.context, entity);
    }
}

static void finish(cw_base_post *post) {
    cw_orders_repeat(post, false);
    cw_audit audit = post->audit;
    post->audit = (cw_audit){0};
    for (uint32_t i = 0; i < audit.ids.capacity; i++) {
        if (audit.ids.entries[i].id) {
            mourn_part(post, &audit, audit.ids.entries[i]);
        }
    }
    for (uint32_t i = 0; i < audit.sessions.capacity; i++) {
        uint32_t session = audit.sessions.entries[i].id;
        if (cw_id_map_has(&post->id_of_session, session)) {
            disconnect(post, 0, session);
            cw_base_post_take(post, 0, &(cw_mail){.kind = CW_MAIL_LOGOUT, .session = session});
        }
    }
    post->must_review = true;
    cw_audit_free(&audit);
}

void cw_audit_tick(cw_base_post *post, cw_time now) {
    cw_audit *audit = &post->audit;
    const cw_cluster *cluster = post->config.cluster;
    bool have_all_answered = audit->ticket && audit->has_answered.count;
    for (uint32_t i = 0; audit->ticket && i < cluster->plan.peers.count; i++) {
        const cw_peer *peer = &cluster->plan.peers.items[i];
        if (peer->duties & CW_DUTY_CELL) {
            audit->is_due |= !cw_id_map_has(&audit->has_answered, peer->id);
            have_all_answered &= cw_id_map_value(&audit->has_answered, peer->id) != 0;
        }
    }
    if (cw_mesh_is_stalled(cluster->mesh, now)) {
        audit->last_answer_tick = post->tick;
    }
    bool is_in_doubt = audit->ids.count || audit->sessions.count;
    uint64_t grace = is_in_doubt ? cw_base_post_ticks(post, GRACE_SECONDS) : 0;
    if (have_all_answered && !audit->is_due && post->tick > audit->last_answer_tick + grace) {
        finish(post);
    }
}
