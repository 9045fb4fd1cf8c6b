/* One client's inputs on their way to being run, and the time that it is allowed to use. They run
 * at an even pace, behind a cushion that grows with the link's stalls and shrinks without them. */
#pragma once

#include "common/wire/inputs.h"

enum {
    CW_INPUT_QUEUE_SIZE = 128
};

typedef struct cw_queued_input {
    cw_input input;
    uint32_t number;
    uint32_t shown;    /* the moment of its batch's newest input */
    uint8_t age;       /* how many inputs before that one it was made */
    uint8_t teleports; /* that its client knew of */
} cw_queued_input;

/* A zeroed queue is empty. Its amounts are in inputs. */
typedef struct cw_input_queue {
    cw_queued_input ring[CW_INPUT_QUEUE_SIZE];
    uint32_t first, count;
    uint32_t newest; /* the number of the newest that has arrived */
    double saved;    /* time that has passed and is not yet used, less the usual reserve */
    double pace;     /* the fraction of an input that is due */
    double watched;  /* how long `least_left` has been watched */
    uint32_t least_left, surplus;
} cw_input_queue;

/* What to do on one tick, in this order. */
typedef struct cw_input_plan {
    uint32_t drops; /* inputs that there is no time for */
    uint32_t runs;
    uint32_t idles; /* steps with no input, for time that the client has left unused too long */
} cw_input_plan;

/* Adds those that are new. Returns how many older ones that pushed out. */
uint32_t cw_input_queue_add(cw_input_queue *queue, const cw_input_batch *batch);
/* Call it once a tick, and then take the drops and the runs. */
cw_input_plan cw_input_queue_plan(cw_input_queue *queue, double seconds);
/* A plan that empties the queue, as no more will come. */
cw_input_plan cw_input_queue_plan_last(cw_input_queue *queue);
cw_queued_input cw_input_queue_take(cw_input_queue *queue);
/* Whether the input with this number, or an earlier one, is still waiting. */
bool cw_input_queue_holds(const cw_input_queue *queue, uint32_t number);
