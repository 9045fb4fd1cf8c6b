/* The cell's ties to the base: its mail, cell parts, proxies' clients, and channels. */
#pragma once

#include "server/cell/player.h"

enum {
    CW_MAX_CHANNELS_PER_CLIENT = 256
};

void cw_cell_take(cw_cell *cell, const cw_mail *mail);
/* What stands for the client of this name: its cell part, or else its base part. Its id is 0 if
 * there is none. */
cw_mailbox cw_cell_find_player(const cw_cell *cell, const char *name);
/* Appends the same for each member. */
void cw_cell_list_channel(const cw_cell *cell, const char *name, cw_mailbox_array *members);
