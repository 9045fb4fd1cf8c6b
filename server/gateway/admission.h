/* The gateway's checks on a login. */
#pragma once

#include "server/gateway/session.h"

/* Takes a session's first parcel. Either the cell hears of the login, or the session is closed. */
void cw_admit(cw_session *session, cw_bytes parcel, cw_time now);
