#include "server/link/mail.h"

cw_mail cw_mail_reply(const cw_mail *call, cw_bytes body) {
    cw_mail reply = *call;
    reply.kind = CW_MAIL_REPLY;
    reply.to = call->reply_to;
    reply.body = body;
    return reply;
}

uint32_t cw_mail_address(cw_mail *mail, uint32_t self) {
    if (mail->kind == CW_MAIL_CALL) {
        mail->peer = mail->peer || !mail->reply_id ? mail->peer : self;
        return 0;
    }
    if (mail->kind == CW_MAIL_NOTE) {
        mail->sender = self;
    }
    return mail->peer || mail->kind != CW_MAIL_REPLY ? mail->peer : self;
}

void cw_mail_write(cw_buffer *out, const cw_mail *mail) {
    const uint64_t fields[] = {mail->kind,     mail->to,      mail->id,     mail->type,
                               mail->session,  mail->role,    mail->member, mail->reply_to,
                               mail->reply_id, mail->peer,    mail->sender, mail->ticket,
                               mail->count,    mail->has_part};
    for (size_t i = 0; i < CW_COUNT_OF(fields); i++) {
        cw_write_varint(out, fields[i]);
    }
    cw_write_bytes(out, mail->body.data, mail->body.size);
}

static bool has_what_it_needs(const cw_mail *mail, const cw_schema *schema) {
    switch (mail->kind) {
    case CW_MAIL_CALL:
    case CW_MAIL_REPLY:
        return schema->type_count &&
               mail->member < schema->types[mail->type].method_count[mail->role];
    case CW_MAIL_LOGIN:
    case CW_MAIL_LOGOUT:
    case CW_MAIL_DISCONNECT:
        return mail->session;
    case CW_MAIL_ATTACH:
        return schema->type_count && mail->id && mail->session;
    case CW_MAIL_CREATE_CELL:
        return schema->type_count && mail->id;
    case CW_MAIL_LOCATE:
    case CW_MAIL_SUMMONS:
    case CW_MAIL_MADE_AGAIN:
    case CW_MAIL_PRESENT:
        return mail->id;
    default:
        return true;
    }
}

bool cw_mail_read(cw_bytes bytes, const cw_schema *schema, cw_mail *mail) {
    cw_reader reader = cw_reader_of(bytes);
    mail->kind = cw_read_bounded(&reader, CW_MAIL_CLOSED);
    mail->to = cw_read_bounded(&reader, CW_ROLE_COUNT - 1);
    mail->id = cw_read_bounded(&reader, INT32_MAX);
    mail->type = cw_read_bounded(&reader, schema->type_count ? schema->type_count - 1 : 0);
    mail->session = cw_read_bounded(&reader, UINT32_MAX);
    mail->role = cw_read_bounded(&reader, CW_ROLE_COUNT - 1);
    mail->member = cw_read_bounded(&reader, UINT32_MAX);
    mail->reply_to = cw_read_bounded(&reader, CW_ROLE_COUNT - 1);
    mail->reply_id = cw_read_varint(&reader);
    uint32_t *numbers[] = {&mail->peer, &mail->sender, &mail->ticket, &mail->count};
    for (size_t i = 0; i < CW_COUNT_OF(numbers); i++) {
        *numbers[i] = cw_read_bounded(&reader, UINT32_MAX);
    }
    mail->has_part = cw_read_bounded(&reader, 1);
    mail->body = (cw_bytes){reader.next, reader.left};
    return !reader.failed && has_what_it_needs(mail, schema);
}

void cw_post(cw_post_office *office, cw_mail mail) {
    cw_write_bytes(&office->posted, &mail, sizeof mail);
    cw_write_bytes(&office->posted, mail.body.data, mail.body.size);
}

bool cw_post_is_full(const cw_post_office *office) {
    return office->posted.size >= CW_MAX_WAITING_MAIL;
}

bool cw_post_is_empty(const cw_post_office *office) {
    return !office->posted.size && office->read == office->round.size;
}

void cw_post_drop(cw_post_office *office, const cw_mail *call) {
    office->dropped_calls++;
    if (call->reply_id) {
        uint8_t status = CW_REPLY_GONE;
        cw_post(office, cw_mail_reply(call, (cw_bytes){&status, 1}));
    }
}

/* Makes what has been posted the next round, unless some of the last is left. False if there is
 * nothing to take. */
static bool start_round(cw_post_office *office) {
    if (office->read == office->round.size) {
        cw_buffer spent = office->round;
        office->round = office->posted;
        office->posted = spent;
        office->posted.size = office->read = 0;
    }
    return office->read < office->round.size;
}

/* False at the end of the round. */
static bool take(cw_post_office *office, cw_mail *mail) {
    if (office->read == office->round.size) {
        return false;
    }
    memcpy(mail, office->round.data + office->read, sizeof *mail);
    mail->body.data = office->round.data + office->read + sizeof *mail;
    office->read += sizeof *mail + mail->body.size;
    office->delivered++;
    return true;
}

void cw_post_exchange(cw_post_office *office, uint32_t most, cw_mail_taker *taker, void *context) {
    for (int round = 0; most && round < CW_MAX_MAIL_ROUNDS && start_round(office); round++) {
        for (cw_mail mail; most && take(office, &mail); most--) {
            taker(context, mail);
        }
    }
}

void cw_post_free(cw_post_office *office) {
    cw_buffer_free(&office->posted);
    cw_buffer_free(&office->round);
    office->read = 0;
}
