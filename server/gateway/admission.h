/* The gateway's checks on a login. */
#pragma once

#include "server/gateway/session.h"

/* Takes a session's first parcel. Now or after the accounts service has answered, either the cell
 * hears of the login, or the session is closed. */
void cw_admit(cw_session *session, cw_bytes parcel, cw_time now);
/* Acts on what the accounts service has said. */
void cw_obey_accounts(cw_gateway *gateway, cw_time now);
/* For each session that the service approved. */
void cw_tell_accounts_of_leaving(cw_gateway *gateway, uint32_t session);
/* The cells have found the seat of a session that is resuming. */
void cw_admit_resumed(cw_session *session, cw_bytes name, cw_time now);
