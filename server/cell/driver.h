/* What the cell keeps for a client that has sent inputs. For this folder alone. */
#pragma once

#include "common/driving/vicinity.h"
#include "server/cell/input_queue.h"
#include "server/cell/player.h"

typedef struct cw_driver {
    bool is_driving; /* its newest move was inputs */
    bool has_been_warned;
    cw_input_queue queue;
    uint32_t last_input; /* that was run or dropped */

    cw_vicinity vicinity;     /* the newest that it has been sent */
    uint32_t held_vicinity;   /* the number of the one that it holds */
    uint8_t known_teleports;  /* as its newest batch has them */
    uint32_t told_correction; /* the witness's, on the last tick */
} cw_driver;

/* driver.c */
void cw_receive_inputs(cw_cell *cell, cw_seat *seat, cw_bytes batch);
/* Runs this tick's share of the inputs, and the calls that come between them. */
void cw_run_inputs(cw_cell *cell, cw_seat *seat);
/* Runs what is left, since its client has sent a position or has gone. */
void cw_finish_inputs(cw_cell *cell, cw_seat *seat);
/* Whether a call that follows this input must wait for it. */
bool cw_awaits_input(const cw_seat *seat, uint32_t number);
/* Whether inputs move it: it is a walker, and the server is not steering it. */
bool cw_is_steerable(const cw_entity *player);
cw_build cw_build_of(const cw_cell *cell, const cw_entity *player);

/* driver_reports.c */
/* Tells each driving client its player's state. Nothing may move after this on the tick. */
void cw_report_to_drivers(cw_cell *cell);

/* rewind.c */
/* The tick, with its fraction, that a client means by a moment. */
double cw_tick_of_moment(const cw_cell *cell, uint32_t moment);
/* The tick's moves have been replicated. */
void cw_close_history(cw_cell *cell);
