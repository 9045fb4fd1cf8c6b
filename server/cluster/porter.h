/* A cell's end of its links to the gateways, and the moving of seats with their players. To the
 * cell it is one gateway. */
#pragma once

#include "server/cluster/frontier.h"
#include "server/cluster/journal.h"

typedef struct cw_porter cw_porter;

/* What the pointers point to must outlive the porter. */
typedef struct cw_porter_config {
    cw_cluster *cluster;
    cw_frontier *frontier;
    cw_cell *cell;
    cw_link *to_cell, *from_cell;
    cw_journal *journal;   /* may be NULL */
    double resume_seconds; /* for which a seat waits for its client, once its gateway has gone */
} cw_porter_config;

cw_porter *cw_porter_create(const cw_porter_config *config);
void cw_porter_destroy(cw_porter *porter);
/* Empties the link from the cell into the mesh. Call it after cw_cell_publish. */
void cw_porter_forward(cw_porter *porter);
/* While this cell takes on a departed one's share, letters to seats that it lacks wait. */
void cw_porter_set_recovering(cw_porter *porter, bool is_recovering);
