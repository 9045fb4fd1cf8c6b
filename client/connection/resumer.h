/* Finding another gateway for a session whose own has fallen silent, or is leaving. Only a cluster
 * offers that. */
#pragma once

#include "client/connection/dialer.h"

/* Until it is given a secret, it does nothing. */
typedef struct cw_resumer {
    cw_buffer login; /* with no credentials */
    uint8_t secret[CW_RESUME_SECRET_SIZE];
    bool has_secret;
    bool has_seat;    /* an Update has come */
    bool is_referred; /* its gateway has said that it is leaving */
    uint32_t count;   /* of its attempts */

    bool is_dialing, has_answer;
    cw_dial_answer answer;
    cw_time switch_at;
} cw_resumer;

/* `heard_at` is when the session's gateway, on `route`, was last heard. True once the session
 * should move to `answer`, on the dialer's route. While it `is_dialing`, poll the dialer. */
bool cw_resumer_update(cw_resumer *resumer, cw_dialer *dialer, uint32_t route, cw_time heard_at,
                       cw_time now);
/* When to update it next. */
cw_time cw_resumer_deadline(const cw_resumer *resumer, const cw_dialer *dialer, cw_time heard_at);
/* Takes a REFUSAL, a CHALLENGE or an ACCEPT, while it is dialing. */
cw_dial_result cw_resumer_receive(cw_resumer *resumer, cw_dialer *dialer, cw_bytes datagram,
                                  cw_time now);
/* Appends the Login of its next attempt. */
void cw_resumer_write_login(cw_resumer *resumer, cw_buffer *out);
