/* Broadcasts to channels, on a cell. Each reaches a client once, even one that changes cells while
 * the broadcast is on its way to them. */
#pragma once

#include "server/cell/herald.h"
#include "server/cluster/cluster.h"

typedef struct cw_chorus cw_chorus;

/* For any member. Numbers rise from 1, and the body is a CW_MAIL_BROADCAST's. */
void cw_broadcast_to_cells(cw_cluster *cluster, uint64_t number, cw_bytes body);

cw_chorus *cw_chorus_create(cw_cluster *cluster, cw_cell *cell);
void cw_chorus_destroy(cw_chorus *chorus);
void cw_chorus_tick(cw_chorus *chorus, cw_time now);
/* Its clients here have it at once. */
void cw_chorus_broadcast(cw_chorus *chorus, cw_bytes body);

/* What a seat that is leaving has had. The cell that reads this gives it the rest. */
void cw_chorus_write(const cw_chorus *chorus, const cw_seat *seat, cw_buffer *out);
void cw_chorus_read(cw_chorus *chorus, cw_seat *seat, cw_reader *reader);
