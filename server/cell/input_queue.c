#include "server/cell/input_queue.h"

#include "common/core/clock.h"

/* All in inputs. */
enum {
    /* The time that a client starts with, and that its savings drift back to. */
    RESERVE = CW_INPUTS_PER_SECOND / 10,
    /* Unused time beyond this is spent standing still, so that no client can hang in the air. */
    MOST_UNUSED = CW_INPUTS_PER_SECOND / 2,
    MOST_CUSHION = CW_INPUTS_PER_SECOND / 5,
    MOST_WAITING = MOST_CUSHION + RESERVE,
    /* The part of the cushion that was not needed for this long is given up. */
    WATCH_LENGTH = 4 * CW_INPUTS_PER_SECOND,
};

/* How much faster or slower than the server's a client's clock may run. */
#define CLOCK_SLACK 0.02
#define ROUNDING 1e-9

static uint32_t least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static uint32_t excess(uint32_t amount, uint32_t limit) {
    return amount > limit ? amount - limit : 0;
}

cw_queued_input cw_input_queue_take(cw_input_queue *queue) {
    cw_queued_input oldest = queue->ring[queue->first];
    queue->first = (queue->first + 1) % CW_INPUT_QUEUE_SIZE;
    queue->count--;
    return oldest;
}

uint32_t cw_input_queue_add(cw_input_queue *queue, const cw_input_batch *batch) {
    if (!cw_is_after(batch->newest, queue->newest)) {
        return 0;
    }
    uint32_t pushed_out = 0;
    for (uint32_t age = least(batch->count, batch->newest - queue->newest); age-- > 0;) {
        if (queue->count == CW_INPUT_QUEUE_SIZE) {
            cw_input_queue_take(queue);
            pushed_out++;
        }
        queue->ring[(queue->first + queue->count++) % CW_INPUT_QUEUE_SIZE] =
            (cw_queued_input){batch->inputs[batch->count - 1 - age], batch->newest - age,
                              batch->shown, (uint8_t)age, batch->teleports};
    }
    queue->newest = batch->newest;
    return pushed_out;
}

bool cw_input_queue_holds(const cw_input_queue *queue, uint32_t number) {
    return queue->count && !cw_is_after(queue->ring[queue->first].number, number);
}

static uint32_t allowance(const cw_input_queue *queue) {
    return (uint32_t)fmax(0, queue->saved + RESERVE + ROUNDING);
}

static void watch_cushion(cw_input_queue *queue, uint32_t left, double elapsed) {
    queue->least_left = queue->watched > 0 ? least(queue->least_left, left) : left;
    queue->watched += elapsed;
    if (queue->watched >= WATCH_LENGTH) {
        queue->surplus = queue->least_left;
        queue->watched = 0;
    }
}

cw_input_plan cw_input_queue_plan(cw_input_queue *queue, double seconds) {
    double elapsed = seconds * CW_INPUTS_PER_SECOND;
    queue->saved += elapsed * (queue->saved > 0 ? 1 - CLOCK_SLACK : 1 + CLOCK_SLACK);
    queue->pace += elapsed;
    uint32_t due = (uint32_t)(queue->pace + ROUNDING);
    queue->pace -= due;
    if (queue->surplus) {
        queue->surplus--;
        due++;
    }
    due += excess(queue->count, due + MOST_CUSHION);

    cw_input_plan plan = {.runs = least(least(due, queue->count), allowance(queue))};
    plan.drops = excess(queue->count - plan.runs, MOST_WAITING);
    plan.idles = excess(allowance(queue) - plan.runs, MOST_UNUSED);
    queue->saved -= plan.runs + plan.idles;
    watch_cushion(queue, queue->count - plan.runs - plan.drops, elapsed);
    return plan;
}

cw_input_plan cw_input_queue_plan_last(cw_input_queue *queue) {
    uint32_t runs = least(queue->count, allowance(queue));
    queue->saved -= runs;
    return (cw_input_plan){.drops = queue->count - runs, .runs = runs};
}
