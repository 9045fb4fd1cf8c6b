/* The queued pairs in order of urgency. A pair is ranked when it joins, and all are ranked afresh
 * only now and then, so that a tick's work follows what it sends and not what is left waiting. */
#include "server/witness/internal.h"

#include <float.h>

/* Metres: nearer than this, distance hardly adds to priority. */
#define NEAR_DISTANCE 2.0
/* Priority grows with the square of the wait, so that a near entity that never rests holds up one
 * at the edge of the view for seconds, and not for minutes. */
#define PATIENCE 2.0
/* The order is renewed after this long, when the player has come this far, or when one pair in this
 * many has been served. */
#define STALE_SECONDS 1.0
#define STALE_DISTANCE 20.0
enum {
    STALE_SHARE = 8
};

static float priority_of(const cw_witness *witness, const cw_pair *pair) {
    if (pair->replica == witness->former) {
        return INFINITY;
    }
    if (pair->replica == witness->player) {
        return FLT_MAX;
    }
    const cw_replicator *replicator = witness->replicator;
    double waited = ((uint32_t)replicator->tick - pair->queued_tick) * replicator->seconds_per_tick;
    /* A leave is short, and stops all that would follow it. */
    double distance = pair->state == CW_PAIR_SHOWN ? cw_distance_to(witness, pair->replica) : 0;
    return (float)((PATIENCE + waited) * (PATIENCE + waited) / (NEAR_DISTANCE + distance));
}

static bool outranks(cw_ranked_pair a, cw_ranked_pair b) {
    return a.priority > b.priority || (a.priority == b.priority && a.pair < b.pair);
}

static void push(cw_pair_heap *heap, cw_ranked_pair rising) {
    uint32_t at = heap->count;
    cw_array_push(heap, rising);
    for (; at && outranks(rising, heap->items[(at - 1) / 2]); at = (at - 1) / 2) {
        heap->items[at] = heap->items[(at - 1) / 2];
    }
    heap->items[at] = rising;
}

static uint32_t pop(cw_pair_heap *heap) {
    cw_ranked_pair *items = heap->items;
    uint32_t top = items[0].pair;
    cw_ranked_pair sinking = cw_array_pop(heap);
    uint32_t at = 0;
    for (uint32_t child = 1; child < heap->count; child = 2 * at + 1) {
        child += child + 1 < heap->count && outranks(items[child + 1], items[child]);
        if (!outranks(items[child], sinking)) {
            break;
        }
        items[at] = items[child];
        at = child;
    }
    items[at] = sinking;
    return top;
}

void cw_backlog_add(cw_witness *witness, uint32_t index) {
    cw_pair *pair = &witness->pairs.items[index];
    /* It came and went untold. Waiting its turn would only keep its entity in memory. */
    if (pair->state == CW_PAIR_UNKNOWN) {
        pair->is_queued = false;
        cw_pair_tidy(witness, index);
        return;
    }
    witness->replicator->stats.ranked++;
    push(pair->is_large ? &witness->backlog.large : &witness->backlog.small,
         (cw_ranked_pair){priority_of(witness, pair), index});
}

static cw_vec3 place_of(const cw_witness *witness) {
    return witness->player && witness->player->pose ? witness->player->pose->position
                                                    : witness->backlog.ranked_at;
}

static bool is_stale(const cw_witness *witness) {
    const cw_backlog *backlog = &witness->backlog;
    const cw_replicator *replicator = witness->replicator;
    double age = (double)(replicator->tick - backlog->ranked_tick) * replicator->seconds_per_tick;
    return age >= STALE_SECONDS || backlog->taken >= cw_backlog_count(backlog) / STALE_SHARE + 1 ||
           !cw_backlog_count(backlog) ||
           cw_vec3_length(cw_vec3_subtract(place_of(witness), backlog->ranked_at)) > STALE_DISTANCE;
}

static void requeue(cw_witness *witness, cw_pair_heap *heap) {
    for (uint32_t i = 0; i < heap->count; i++) {
        cw_array_push(&witness->queue, heap->items[i].pair);
    }
    heap->count = 0;
}

void cw_backlog_rank(cw_witness *witness) {
    cw_backlog *backlog = &witness->backlog;
    if (is_stale(witness)) {
        requeue(witness, &backlog->small);
        requeue(witness, &backlog->large);
        backlog->ranked_tick = witness->replicator->tick;
        backlog->ranked_at = place_of(witness);
        backlog->taken = 0;
    }
    for (uint32_t i = 0; i < witness->queue.count; i++) {
        cw_backlog_add(witness, witness->queue.items[i]);
    }
    witness->queue.count = 0;
}

uint32_t cw_backlog_take(cw_witness *witness) {
    cw_backlog *backlog = &witness->backlog;
    cw_pair_heap *heap = &backlog->small;
    if (backlog->large.count && cw_parcel_sender_has_room(&witness->parcels) &&
        (!heap->count || outranks(backlog->large.items[0], heap->items[0]))) {
        heap = &backlog->large;
    }
    if (!heap->count || cw_pair_must_wait(witness, &witness->pairs.items[heap->items[0].pair])) {
        return CW_NONE;
    }
    backlog->taken++;
    return pop(heap);
}
