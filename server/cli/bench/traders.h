/* The bots of `bench cluster`, and what they have seen. */
#pragma once

#include "server/cli/crowd.h"

#include "common/core/clock.h"
#include "common/core/random.h"
#include "server/cli/bench/stocktaking.h"

enum {
    CW_GOODS_PER_TRADER = 8
};

#define CW_TRADER_NAME "trader"

typedef struct cw_traders {
    uint32_t count;
    struct cw_trader *items;
    cw_random random;
    cw_stock stock;

    uint32_t opened; /* whose first goods are stored */
    uint64_t trades; /* confirmed */
    uint32_t disconnects;
    cw_error first_disconnect;
    bool are_leaving; /* the caller's to set */
    /* The longest that any has gone without news of its own player. The caller may reset it. */
    cw_time longest_silence;
} cw_traders;

cw_traders cw_traders_create(uint32_t count);
void cw_traders_free(cw_traders *traders);
/* For cw_crowd_config.on_client. */
void cw_traders_add(cw_traders *traders, cw_client *client, uint32_t index);
/* Each offers a good, with this chance, to another that it sees. */
void cw_traders_trade(cw_traders *traders, double chance);
/* The longest of the silences that have not ended. */
cw_time cw_traders_present_silence(const cw_traders *traders);
/* The hand-overs that their players have counted. */
uint64_t cw_traders_crossings(const cw_traders *traders);
void cw_traders_take_stock(cw_traders *traders);
