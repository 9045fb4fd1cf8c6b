/* Moving a client's seat to another cell, with its player. cw_entity_demote frees the old one. */
#pragma once

#include "server/cell/player.h"

void cw_seat_write(cw_seat *seat, cw_buffer *out);
/* For a player that has just been promoted. False, with no seat made, if the bytes are bad. */
bool cw_seat_read(cw_cell *cell, cw_entity *player, uint32_t session, cw_reader *reader);
