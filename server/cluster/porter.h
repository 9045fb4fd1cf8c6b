/* A cell's end of its links to the gateways, and the moving of seats with their players. To the
 * cell it is one gateway. */
#pragma once

#include "server/cluster/frontier.h"
#include "server/cluster/journal.h"

typedef struct cw_porter cw_porter;
struct cw_seat;

enum {
    /* The first byte of a base's letter to a seat, which no link message starts with. */
    CW_SEAT_MAIL = UINT8_MAX
};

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
/* `take` gets the rest of each CW_SEAT_MAIL letter, on the cell that has its session. */
void cw_porter_listen(cw_porter *porter, void (*take)(void *context, cw_bytes mail), void *context);

/* Moving a seat that has a shell, and so no entity to go with. Writing frees it, and its letters
 * wait for cw_porter_follow. Reading gives NULL if it fails. */
void cw_porter_write_shell(cw_porter *porter, struct cw_seat *seat, uint32_t to, cw_buffer *out);
void cw_porter_follow(cw_porter *porter, uint32_t session);
struct cw_seat *cw_porter_read_shell(cw_porter *porter, cw_bytes bytes);
