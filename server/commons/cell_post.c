#include "server/commons/cell_post_state.h"

#include "server/cell/seat_moves.h"

/* Longer than a base can be dead unnoticed. */
#define MEMORY (30 * CW_SECOND)

/* ---- Sending ---- */

/* To the mail retinue of that entity. */
static void send_letter(cw_cell_post *post, uint32_t id, const cw_mail *mail) {
    cw_buffer letter = {0};
    cw_mail_write(&letter, mail);
    cw_frontier_send(post->config.frontier, id, CW_RETINUE_MAIL, cw_buffer_bytes(&letter));
    cw_buffer_free(&letter);
}

/* Out of this cell's reach, only a base knows whether its entity has a client or a cell part. */
static void send_to_entity(cw_cell_post *post, const cw_mail *mail) {
    const cw_cell_post_config *config = &post->config;
    const cw_entity *entity = cw_cell_find(config->cell, mail->id);
    bool is_for_client = mail->kind != CW_MAIL_CALL || mail->role == CW_ROLE_CLIENT;
    const cw_seat *seat = is_for_client ? cw_seat_of_entity(config->cell, mail->id) : NULL;
    bool is_real = entity && !entity->is_ghost;
    if ((seat && seat->shell) ||
        (is_real && !cw_courier_is_behind(cw_frontier_courier(config->frontier), mail->id))) {
        cw_cell_take(config->cell, mail);
    } else if (!entity && cw_base_of(config->almanac, mail->id)) {
        cw_base_lines_send(&post->lines, mail);
    } else {
        send_letter(post, mail->id, mail);
    }
}

void cw_cell_post_tell_clients(cw_cell_post *post, const cw_mail *mail) {
    if (mail->kind == CW_MAIL_BROADCAST) {
        cw_chorus_broadcast(post->chorus, mail->body);
    } else {
        send_to_entity(post, mail);
    }
}

static void send_end_of_part(cw_cell_post *post, cw_mail mail) {
    cw_buffer copy = {0};
    mail.count = cw_frontier_least_hops(post->config.frontier, mail.id);
    cw_base_lines_send(&post->lines, &mail);
    mail.kind = CW_MAIL_LAST_WORDS;
    cw_mail_write(&copy, &mail);
    if (post->last_words[0].size < CW_MAX_WAITING_MAIL) {
        cw_write_sized(&post->last_words[0], cw_buffer_bytes(&copy));
    }
    cw_buffer_free(&copy);
}

static void route(void *context, cw_mail mail) {
    cw_cell_post *post = context;
    cw_cluster *cluster = post->config.cluster;
    uint32_t addressee = cw_mail_address(&mail, cluster->self);
    if (addressee == cluster->self) {
        cw_cell_take(post->config.cell, &mail);
    } else if (addressee) {
        cw_base_lines_send_to(&post->lines, addressee, &mail);
    } else if (mail.to == CW_ROLE_CELL) {
        cw_cell_post_tell_clients(post, &mail);
    } else if (mail.kind == CW_MAIL_CELL_GONE) {
        send_end_of_part(post, mail);
    } else if (mail.kind != CW_MAIL_PLAYER_IN && mail.kind != CW_MAIL_PLAYER_OUT) {
        cw_base_lines_send(&post->lines, &mail);
    }
}

void cw_cell_post_exchange(cw_cell_post *post) {
    cw_post_office *office = post->config.office;
    office->is_choked = cw_base_lines_are_choked(&post->lines);
    if (post->is_exchanging || cw_post_is_empty(office) || office->is_choked) {
        return;
    }
    post->is_exchanging = true;
    cw_post_exchange(office, UINT32_MAX, route, post);
    post->is_exchanging = false;
}

bool cw_cell_post_is_empty(const cw_cell_post *post) {
    return cw_post_is_empty(post->config.office) && !cw_base_lines_await_heir(&post->lines);
}

/* ---- Receiving ---- */

static bool take_bytes(cw_cell_post *post, cw_bytes bytes) {
    cw_mail mail;
    bool is_sound = cw_mail_read(bytes, post->config.schema, &mail);
    if (is_sound) {
        cw_cell_post_take(post, &mail);
    }
    return is_sound;
}

static bool take_message(void *context, const cw_mesh_message *message) {
    return take_bytes(context, message->body);
}

static void take_letter(void *context, cw_entity *real, uint32_t origin, cw_bytes body) {
    (void)real;
    (void)origin;
    take_bytes(context, body);
}

static void take_seat_letter(void *context, cw_bytes body) {
    take_bytes(context, body);
}

/* ---- Entities that move ---- */

static uint32_t low_bits_of_tick(const cw_cell_post *post, uint32_t ahead) {
    return (uint32_t)(cw_cell_post_tick_number(post) + ahead) & INT32_MAX;
}

void cw_cell_post_detain(cw_cell_post *post, uint32_t id) {
    uint32_t ticks = (uint32_t)ceil(cw_cell_tick_rate(post->config.cell));
    cw_id_map_set(&post->summoned, id, low_bits_of_tick(post, ticks));
}

void cw_cell_post_summon(cw_cell_post *post, uint32_t id) {
    send_letter(post, id,
                &(cw_mail){.kind = CW_MAIL_SUMMONS, .id = id, .peer = post->config.cluster->self});
}

static bool is_summoned(const cw_cell_post *post, uint32_t until) {
    return until != CW_NOT_FOUND &&
           ((until - low_bits_of_tick(post, 0)) & INT32_MAX) < INT32_MAX / 2;
}

/* Mail that is held here would be overtaken by what it sent from the next cell. */
static bool holds_mail(const cw_cell_post *post) {
    return cw_base_lines_await_heir(&post->lines) ||
           (!cw_post_is_empty(post->config.office) && cw_base_lines_are_choked(&post->lines));
}

static bool holds_back(void *context, cw_entity *real) {
    const cw_cell_post *post = context;
    return holds_mail(post) || is_summoned(post, cw_id_map_get(&post->summoned, real->id));
}

/* `seat` may be NULL. */
static void write_progress(cw_cell_post *post, const cw_seat *seat, uint32_t to, cw_buffer *out) {
    if (seat || post->lines.lines.count) {
        cw_base_lines_write_progress(&post->lines, out);
    }
    if (seat) {
        cw_directory_introduce(post->config.directory, seat, to);
        cw_chorus_write(post->chorus, seat, out);
    }
}

static void read_progress(cw_cell_post *post, cw_seat *seat, cw_bytes bytes) {
    cw_reader reader = cw_reader_of(bytes);
    cw_base_lines_read_progress(&post->lines, &reader);
    if (seat && reader.left) {
        cw_chorus_read(post->chorus, seat, &reader);
    }
    if (seat) {
        cw_directory_note_arrival(post->config.directory, seat);
    }
}

static void write_real(void *context, cw_entity *real, uint32_t to, cw_buffer *out) {
    cw_cell_post *post = context;
    if (to) {
        cw_atlas_introduce(post->config.atlas, real->replica->space, to);
        write_progress(post, real->seat, to, out);
    }
}

static void read_real(void *context, cw_entity *real, cw_bytes bytes, bool is_restored) {
    cw_cell_post *post = context;
    cw_atlas_note_arrival(post->config.atlas, real->replica->space);
    read_progress(post, real->seat, is_restored ? (cw_bytes){0} : bytes);
    cw_roll_calls_note_arrival(post, real->has_base ? real->id : 0, real->seat);
}

/* ---- Clients that move with no entity ---- */

static void send_shell(cw_cell_post *post, cw_seat *seat, uint32_t to) {
    uint32_t session = seat->session;
    cw_buffer progress = {0}, message = {0};
    write_progress(post, seat, to, &progress);
    cw_write_sized(&message, cw_buffer_bytes(&progress));
    cw_porter_write_shell(post->config.porter, seat, to, &message);
    cw_mesh_send(post->config.cluster->mesh, to, CW_MESSAGE_SHELL, cw_buffer_bytes(&message));
    cw_porter_follow(post->config.porter, session);
    cw_buffer_free(&progress);
    cw_buffer_free(&message);
}

void cw_cell_post_send_shells(cw_cell_post *post) {
    const cw_cluster *cluster = post->config.cluster;
    const cw_peer *self = cw_plan_peer(&cluster->plan, cluster->self);
    uint32_t to =
        self && self->is_draining ? cw_plan_least_loaded(&cluster->plan, CW_DUTY_CELL) : 0;
    if (!to || holds_mail(post)) {
        return;
    }
    cw_seat *seat = NULL;
    for (uint32_t place = 0; (seat = cw_cell_seat_at(post->config.cell, place));) {
        if (cw_shell_may_leave(seat)) {
            send_shell(post, seat, to);
        } else {
            place++;
        }
    }
}

static bool take_shell(void *context, const cw_mesh_message *message) {
    cw_cell_post *post = context;
    cw_reader reader = cw_reader_of(message->body);
    cw_bytes progress = cw_read_sized(&reader);
    cw_seat *seat = cw_porter_read_shell(post->config.porter, (cw_bytes){reader.next, reader.left});
    if (seat) {
        read_progress(post, seat, progress);
        cw_roll_calls_note_arrival(post, seat->proxy, seat);
    }
    return seat != NULL;
}

/* ---- Its life ---- */

static void forget_old_summonses(cw_cell_post *post) {
    cw_id_map kept = {0};
    for (uint32_t i = 0; i < post->summoned.capacity; i++) {
        struct cw_id_map_entry each = post->summoned.entries[i];
        if (each.id && is_summoned(post, each.value)) {
            cw_id_map_set(&kept, each.id, each.value);
        }
    }
    cw_id_map_free(&post->summoned);
    post->summoned = kept;
}

void cw_cell_post_tick(cw_cell_post *post, cw_time now) {
    cw_chorus_tick(post->chorus, now);
    if (now - post->turned_at < MEMORY || post->lines.held.size ||
        cw_mesh_is_stalled(post->config.cluster->mesh, now)) {
        return;
    }
    post->turned_at = now;
    cw_buffer_free(&post->last_words[1]);
    post->last_words[1] = post->last_words[0];
    post->last_words[0] = (cw_buffer){0};
    forget_old_summonses(post);
}

static void on_departure(void *context, const cw_departure *departure) {
    ((cw_cell_post *)context)->has_lost_base |= (departure->duties & CW_DUTY_BASE) != 0;
}

static void on_plan(void *context) {
    cw_cell_post *post = context;
    cw_base_lines_review(&post->lines);
    if (post->has_lost_base) {
        post->has_lost_base = false;
        cw_cell_repeat_logins(post->config.cell);
    }
}

static void work(void *context, cw_time now) {
    (void)now;
    cw_roll_calls_work(context);
    cw_cell_post_exchange(context);
}

cw_cell_post *cw_cell_post_create(const cw_cell_post_config *config) {
    cw_cell_post *post = cw_alloc(1, sizeof *post);
    post->config = *config;
    post->lines = (cw_base_lines){.cluster = config->cluster, .almanac = config->almanac};
    post->chorus = cw_chorus_create(config->cluster, config->cell);
    cw_frontier_set_retinue(config->frontier, CW_RETINUE_MAIL,
                            (cw_retinue){.context = post,
                                         .holds_back = holds_back,
                                         .write_real = write_real,
                                         .read_real = read_real,
                                         .on_letter = take_letter});
    cw_porter_listen(config->porter, take_seat_letter, post);
    cw_cluster_listen(config->cluster, CW_MESSAGE_MAIL, take_message, post);
    cw_cluster_listen(config->cluster, CW_MESSAGE_SHELL, take_shell, post);
    cw_cluster_add_part(config->cluster, (cw_cluster_part){post, on_departure, on_plan, work});
    return post;
}

void cw_cell_post_destroy(cw_cell_post *post) {
    cw_base_lines_free(&post->lines);
    cw_chorus_destroy(post->chorus);
    for (size_t i = 0; i < CW_COUNT_OF(post->last_words); i++) {
        cw_buffer_free(&post->last_words[i]);
    }
    cw_id_map_free(&post->summoned);
    cw_array_free(&post->roll_calls);
    free(post);
}
