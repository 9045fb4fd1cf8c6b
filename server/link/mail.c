#include "server/link/mail.h"

cw_mail cw_mail_reply(const cw_mail *call, cw_bytes body) {
    cw_mail reply = *call;
    reply.kind = CW_MAIL_REPLY;
    reply.to = call->reply_to;
    reply.body = body;
    return reply;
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

bool cw_post_start_round(cw_post_office *office) {
    if (office->read == office->round.size) {
        cw_buffer spent = office->round;
        office->round = office->posted;
        office->posted = spent;
        office->posted.size = office->read = 0;
    }
    return office->read < office->round.size;
}

bool cw_post_take(cw_post_office *office, cw_mail *mail) {
    if (office->read == office->round.size) {
        return false;
    }
    memcpy(mail, office->round.data + office->read, sizeof *mail);
    mail->body.data = office->round.data + office->read + sizeof *mail;
    office->read += sizeof *mail + mail->body.size;
    office->delivered++;
    return true;
}

void cw_post_free(cw_post_office *office) {
    cw_buffer_free(&office->posted);
    cw_buffer_free(&office->round);
    office->read = 0;
}
