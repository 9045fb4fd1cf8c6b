/* The fuzzers' world with no scripts: a gateway, and a cell that has a few entities of each sort.
 * One is made for each input, so a finding repeats from its file alone. */
#pragma once

#include "server/cell/entity.h"
#include "server/gateway/gateway.h"
#include "tests/fuzz/fixtures.h"

/* The ids of those that fuzz_stage_fill makes, and of the first player after them. */
enum {
    FUZZ_CART = 1,
    FUZZ_RIDER,
    FUZZ_LIFT,
    FUZZ_WALKER,
    FUZZ_BIRD,
    FUZZ_PLAYER,
};

enum {
    FUZZ_FLOCK_SIZE = 9
};

typedef struct fuzz_stage {
    cw_time now;
    cw_random random;
    cw_link to_cell, from_cell;
    cw_gateway *gateway;
    cw_cell *cell;
    uint32_t flock[FUZZ_FLOCK_SIZE]; /* ids, or zeros */
    /* Optional. Hears what crosses either link. */
    void (*tap)(const cw_link_message *message);
} fuzz_stage;

/* It has neither role yet. */
fuzz_stage *fuzz_stage_create(void);
void fuzz_stage_add_gateway(fuzz_stage *stage);
void fuzz_stage_add_cell(fuzz_stage *stage);
void fuzz_stage_fill(fuzz_stage *stage);
/* Entities that turn on every tick, so that their motions go in tables. There is one flock. */
void fuzz_stage_add_flock(fuzz_stage *stage);
/* Afterwards, empty the gateway's outbox. */
void fuzz_stage_tick(fuzz_stage *stage);
void fuzz_stage_free(fuzz_stage *stage);

static inline cw_address fuzz_address(uint8_t number) {
    return (cw_address){.host = {127, 0, 0, 1}, .port = (uint16_t)(number + 1), .version = 4};
}
