/* All that a cell knows of a real entity, for a hand-over or a checkpoint. */
#pragma once

#include "server/cluster/frontier.h"

/* Of two dossiers on one entity, the one with more hops is from a later owner. */
typedef struct cw_dossier_label {
    uint32_t id, hops;
} cw_dossier_label;

/* Between the phases of a tick. Appends one that leaves the entity where it is. */
void cw_dossier_write_copy(cw_frontier *frontier, cw_entity *real, cw_buffer *out);
/* Its id is 0 if the bytes are bad. */
cw_dossier_label cw_dossier_label_of(cw_bytes dossier);
/* What that retinue wrote, or no bytes. */
cw_bytes cw_dossier_part(cw_bytes dossier, cw_retinue_kind kind);
/* Makes the entities of a cell that has died real here, each in a new epoch. `dossiers` holds one
 * for each, sized, of either kind. `attempt` is as in cw_journal_entries. False if any was
 * malformed; the rest are restored. */
bool cw_dossiers_restore(cw_frontier *frontier, cw_bytes dossiers, uint32_t attempt);
