/* A UDP socket to one server, for a caller that has no event loop of libuv's. */
#pragma once

#include "common/core/buffer.h"
#include "common/wire/address.h"

typedef struct cw_socket cw_socket;

cw_socket *cw_socket_open(const cw_address *server, cw_error *error);
/* Accepts NULL. */
void cw_socket_close(cw_socket *socket);
/* A datagram that the system will not take now is lost, like any other. */
void cw_socket_send(cw_socket *socket, const void *datagram, size_t size);
/* Appends the datagrams that are waiting, up to a limit, each with cw_write_sized. Never blocks. */
void cw_socket_drain(cw_socket *socket, cw_buffer *datagrams);
