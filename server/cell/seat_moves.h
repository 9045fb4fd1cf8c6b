/* Moving a client's seat to another cell, with its player. cw_entity_demote frees the old one. */
#pragma once

#include "server/cell/player.h"

/* An outline leaves out what its client knows, so one that is read must be restarted. */
void cw_seat_write(cw_seat *seat, bool is_outline, cw_buffer *out);
/* For a player that has just been promoted, or NULL for a seat with a shell. False, with no seat
 * made, if the bytes are bad. */
bool cw_seat_read(cw_cell *cell, cw_entity *player, uint32_t session, cw_reader *reader);
/* Drops the requests and inputs that it holds, and brings its client into line in a new epoch. */
void cw_seat_restart(cw_cell *cell, cw_seat *seat);

/* Whether it has a shell, and is in no state that ties it to this cell. */
bool cw_shell_may_leave(const cw_seat *seat);
/* Frees a seat with a shell that has been written, and tells neither its client nor the base. */
void cw_shell_send_away(cw_cell *cell, cw_seat *seat);
