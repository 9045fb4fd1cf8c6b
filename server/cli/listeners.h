/* Opening a server's sockets for clients: UDP, and TCP on the same port for browsers. */
#pragma once

#include "server/cli/server.h"

/* Sets `udp`, and `web` unless net.websocket is false. */
bool cw_server_listen(cw_server *server, cw_error *error);
