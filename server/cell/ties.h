/* The cell's ties to the base: its mail, cell parts, proxies' clients, and channels. */
#pragma once

#include "server/cell/player.h"

enum {
    CW_MAX_CHANNELS_PER_CLIENT = 256
};

void cw_cell_take(cw_cell *cell, const cw_mail *mail);
/* The seat whose player or shell has this id, or NULL. */
cw_seat *cw_seat_of_entity(const cw_cell *cell, uint32_t id);
/* Whether it has a seat, or a login that waits for one. */
bool cw_cell_has_clients(const cw_cell *cell);
/* Asks the base again about each login that it has yet to answer. */
void cw_cell_repeat_logins(const cw_cell *cell);
/* What stands for the client of this name: its cell part, or else its base part. Its id is 0 if
 * there is none. */
cw_mailbox cw_cell_find_player(const cw_cell *cell, const char *name);
/* Appends the same for each member. */
void cw_cell_list_channel(const cw_cell *cell, const char *name, cw_mailbox_array *members);
