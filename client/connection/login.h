/* The Login message. */
#pragma once

#include "client/connection/connection.h"

/* What the login says of a type: whether the server must be one that sends it. */
bool cw_is_replicated(const cw_entity_type *type);
/* Appends the message. False if the name, the data or the whole is beyond its limit. */
bool cw_write_login(const cw_connection_config *config, cw_buffer *out, cw_error *error);
/* The same without its name and credentials, for a config that cw_write_login has taken. */
void cw_write_bare_login(const cw_connection_config *config, cw_buffer *out);
