/* Opening a server's sockets: UDP, TCP on the same port for browsers, and the admin listener. */
#pragma once

#include "server/cli/server.h"

/* Sets `udp`, `web` and `admin`. */
bool cw_server_listen(cw_server *server, cw_error *error);
