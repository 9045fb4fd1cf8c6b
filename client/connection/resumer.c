#include "client/connection/resumer.h"

#include "common/wire/channel.h"

enum {
    SUSPECT_SILENCE = 2 * CW_KEEP_ALIVE_GAP,
    /* Moving loses the calls that are under way. If it was the client's own link that was cut, the
     * old gateway answers within this time of the new one. */
    LAST_CHANCE = CW_SECOND,
};

bool cw_resumer_update(cw_resumer *resumer, cw_dialer *dialer, uint32_t route, cw_time heard_at,
                       cw_time now) {
    bool must_move = resumer->is_referred || now - heard_at >= SUSPECT_SILENCE;
    if (!resumer->has_secret || !resumer->has_seat || !must_move) {
        resumer->is_dialing = resumer->has_answer = false;
    } else if (!resumer->is_dialing && !resumer->has_answer) {
        resumer->is_dialing = true;
        cw_dialer_redial(dialer, route, now);
    }
    return resumer->has_answer && now >= resumer->switch_at;
}

cw_time cw_resumer_deadline(const cw_resumer *resumer, const cw_dialer *dialer, cw_time heard_at) {
    if (!resumer->has_secret || !resumer->has_seat) {
        return INT64_MAX;
    }
    return resumer->has_answer   ? resumer->switch_at
           : resumer->is_dialing ? dialer->send_at
                                 : heard_at + SUSPECT_SILENCE;
}

/* A gateway that refuses is passed over, like one that is silent. */
cw_dial_result cw_resumer_receive(cw_resumer *resumer, cw_dialer *dialer, cw_bytes datagram,
                                  cw_time now) {
    cw_dial_result result = cw_dialer_receive(dialer, datagram, now, &resumer->answer);
    if (result == CW_DIAL_ACCEPTED) {
        resumer->is_dialing = false;
        resumer->has_answer = true;
        resumer->switch_at = now + LAST_CHANCE;
    }
    return result;
}

/* Protobuf merges messages that are joined end to end. */
void cw_resumer_write_login(cw_resumer *resumer, cw_buffer *out) {
    Cw__Login proof = CW__LOGIN__INIT;
    proof.resume_secret = cw_field_of_bytes((cw_bytes){resumer->secret, sizeof resumer->secret});
    proof.resume_count = ++resumer->count;
    cw_write_bytes(out, resumer->login.data, resumer->login.size);
    cw_message_pack(out, &proof.base);
    resumer->has_answer = resumer->is_referred = false;
}
