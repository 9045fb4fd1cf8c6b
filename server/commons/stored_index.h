/* Which entity has which row, on whichever member, so that a stored mailbox can name any. */
#pragma once

#include "server/commons/almanac.h"
#include "server/persist/keeper.h"

/* Zeroed for a world that stores nothing which could hold a mailbox. */
cw_other_keepers cw_stored_index_of(cw_almanac *almanac, const cw_schema *schema);
