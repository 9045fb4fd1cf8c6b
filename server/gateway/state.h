/* What the gateway's files share. Nothing outside this folder includes it. */
#pragma once

#include "common/wire/channel.h"
#include "common/wire/rate.h"
#include "server/gateway/gateway.h"
#include "server/gateway/session_table.h"

struct cw_gateway {
    cw_gateway_config config;
    cw_gateway_stats stats;
    cw_session_table sessions;
    cw_outbox outbox;
    bool refuses_logins, is_shut_down, is_referring;
    cw_time flushed_at, client_left_at;

    cw_key cookie_secret;
    cw_rate handshake_rate, log_rate;
    cw_id_map half_open_by_host; /* see half_open.h */
    size_t login_bytes;          /* taken from the sessions that have yet to log in */

    cw_arena arena; /* for the datagram at hand */
    cw_buffer scratch;
};
