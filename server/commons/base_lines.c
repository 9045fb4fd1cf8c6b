#include "server/commons/base_lines.h"

#include "common/wire/record.h"
#include "server/cluster/fields.h"

uint32_t cw_base_of(const cw_almanac *almanac, uint32_t id) {
    return (uint32_t)cw_almanac_read_number(almanac, cw_block_of(id));
}

/* NULL unless that member is a base, and still there. */
static cw_base_line *line_to(cw_base_lines *lines, uint32_t member) {
    for (uint32_t i = 0; i < lines->lines.count; i++) {
        if (lines->lines.items[i].base == member) {
            return &lines->lines.items[i];
        }
    }
    const cw_peer *peer = cw_plan_peer(&lines->cluster->plan, member);
    if (!peer || !(peer->duties & CW_DUTY_BASE)) {
        return NULL;
    }
    cw_array_push(&lines->lines, (cw_base_line){.base = member});
    return &lines->lines.items[lines->lines.count - 1];
}

static cw_bytes encode(cw_base_lines *lines, const cw_mail *mail) {
    lines->message.size = 0;
    cw_mail_write(&lines->message, mail);
    return cw_buffer_bytes(&lines->message);
}

static void transmit(cw_base_lines *lines, uint32_t member, cw_bytes message) {
    cw_base_line *line = line_to(lines, member);
    if (line) {
        line->sent++;
    }
    cw_mesh_send(lines->cluster->mesh, member, CW_MESSAGE_MAIL, message);
}

void cw_base_lines_send_to(cw_base_lines *lines, uint32_t member, const cw_mail *mail) {
    transmit(lines, member, encode(lines, mail));
}

static uint32_t oldest_base(const cw_plan *plan) {
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        if (plan->peers.items[i].duties & CW_DUTY_BASE) {
            return plan->peers.items[i].id;
        }
    }
    return 0;
}

/* If the plan knows no such `base`, the oldest passes it on or drops it. */
static void send_or_hold(cw_base_lines *lines, uint32_t base, cw_bytes message, bool is_awaited) {
    const cw_plan *plan = &lines->cluster->plan;
    bool is_known = cw_plan_peer(plan, base) || cw_plan_departure(plan, base);
    uint32_t to = is_known ? cw_plan_successor(plan, base, CW_DUTY_BASE) : oldest_base(plan);
    const cw_base_line *line = line_to(lines, to);
    if (line && (!line->is_closed || is_awaited)) {
        transmit(lines, to, message);
    } else {
        cw_write_varint(&lines->held, base);
        cw_write_sized(&lines->held, message);
    }
}

static uint32_t affinity(uint32_t base, cw_bytes name) {
    uint64_t mixed = ((uint64_t)cw_value_checksum(0, name) << 32 | base) * 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15U;
    return (uint32_t)(mixed >> 32);
}

/* Every cell makes the same choice for a name that has no base yet. */
static uint32_t home_of(const cw_base_lines *lines, cw_bytes name) {
    const cw_plan *plan = &lines->cluster->plan;
    uint64_t home = cw_almanac_read_number(lines->almanac, cw_topic_named(CW_TABLE_HOMES, name));
    if (cw_plan_peer(plan, (uint32_t)home) || cw_plan_departure(plan, (uint32_t)home)) {
        return (uint32_t)home;
    }
    uint32_t chosen = 0;
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        const cw_peer *peer = &plan->peers.items[i];
        if (peer->duties & CW_DUTY_BASE && !peer->is_draining &&
            (!chosen || affinity(peer->id, name) > affinity(chosen, name))) {
            chosen = peer->id;
        }
    }
    return chosen;
}

static void send_login(cw_base_lines *lines, const cw_mail *login) {
    cw_reader reader = cw_reader_of(login->body);
    cw_bytes name = cw_read_sized(&reader);
    uint32_t home = home_of(lines, name);
    cw_almanac_remind(lines->almanac, CW_TABLE_LOGINS, cw_topic_named(CW_TABLE_LOGINS, name).number,
                      home ? home : lines->cluster->self);
    send_or_hold(lines, home, encode(lines, login), false);
}

void cw_base_lines_send(cw_base_lines *lines, const cw_mail *mail) {
    const cw_plan *plan = &lines->cluster->plan;
    if (mail->kind == CW_MAIL_LOGIN) {
        send_login(lines, mail);
    } else if (mail->id) {
        /* A base that is leaving waits for the cell parts that it has asked for. */
        bool is_awaited = mail->kind == CW_MAIL_CELL_CREATED || mail->kind == CW_MAIL_CELL_FAILED;
        send_or_hold(lines, cw_base_of(lines->almanac, mail->id), encode(lines, mail), is_awaited);
    } else {
        for (uint32_t i = 0; i < plan->peers.count; i++) {
            if (plan->peers.items[i].duties & CW_DUTY_BASE) {
                send_or_hold(lines, plan->peers.items[i].id, encode(lines, mail), false);
            }
        }
    }
}

void cw_base_lines_close(cw_base_lines *lines, uint32_t base) {
    cw_base_line *line = line_to(lines, base);
    if (line) {
        line->is_closed = true;
        cw_base_lines_send_to(lines, base, &(cw_mail){.kind = CW_MAIL_CLOSED, .to = CW_ROLE_BASE});
    }
}

void cw_base_lines_review(cw_base_lines *lines) {
    for (uint32_t i = lines->lines.count; i-- > 0;) {
        if (!cw_plan_peer(&lines->cluster->plan, lines->lines.items[i].base)) {
            lines->lines.items[i] = cw_array_pop(&lines->lines);
        }
    }
    cw_buffer held = lines->held;
    lines->held = (cw_buffer){0};
    for (cw_reader reader = cw_reader_of(cw_buffer_bytes(&held)); reader.left;) {
        uint32_t base = cw_read_id(&reader);
        send_or_hold(lines, base, cw_read_sized(&reader), false);
    }
    cw_buffer_free(&held);
}

bool cw_base_lines_await_heir(const cw_base_lines *lines) {
    for (uint32_t i = 0; lines->held.size && i < lines->lines.count; i++) {
        if (lines->lines.items[i].is_closed) {
            return true;
        }
    }
    return false;
}

bool cw_base_lines_are_choked(const cw_base_lines *lines) {
    return lines->held.size + cw_mesh_get_stats(lines->cluster->mesh).backlog >=
           CW_MAX_MESH_BACKLOG;
}

void cw_base_lines_write_progress(const cw_base_lines *lines, cw_buffer *out) {
    cw_write_varint(out, lines->cluster->self);
    for (uint32_t i = 0; i < lines->lines.count; i++) {
        cw_write_varint(out, lines->lines.items[i].base);
        cw_write_varint(out, lines->lines.items[i].sent);
    }
    cw_write_varint(out, 0);
}

void cw_base_lines_read_progress(cw_base_lines *lines, cw_reader *reader) {
    cw_mail barrier = {.kind = CW_MAIL_BARRIER, .to = CW_ROLE_BASE, .peer = cw_read_id(reader)};
    for (uint32_t base; (base = cw_read_id(reader));) {
        barrier.count = cw_read_id(reader);
        if (line_to(lines, base)) {
            cw_base_lines_send_to(lines, base, &barrier);
        }
    }
}

void cw_base_lines_free(cw_base_lines *lines) {
    cw_array_free(&lines->lines);
    cw_buffer_free(&lines->held);
    cw_buffer_free(&lines->message);
}
