#include "server/cli/bench/stocktaking.h"

#include <stdbool.h>

#include "common/core/alloc.h"

typedef struct cw_stocked_good {
    uint32_t confirmed_trades;
    uint32_t copies, trades; /* in this count */
    bool is_lost, is_duplicated;
} cw_stocked_good;

cw_stock cw_stock_create(uint32_t count) {
    return (cw_stock){count, cw_alloc(count, sizeof(cw_stocked_good)), 0};
}

void cw_stock_free(cw_stock *stock) {
    free(stock->goods);
}

static cw_stocked_good *find(cw_stock *stock, int64_t good) {
    uint64_t serial = (uint64_t)good >> 32;
    stock->strangers += serial >= stock->count;
    return serial < stock->count ? &stock->goods[serial] : NULL;
}

void cw_stock_confirm(cw_stock *stock, int64_t good) {
    cw_stocked_good *known = find(stock, good);
    if (known && (uint32_t)good > known->confirmed_trades) {
        known->confirmed_trades = (uint32_t)good;
    }
}

void cw_stock_see(cw_stock *stock, int64_t good) {
    cw_stocked_good *known = find(stock, good);
    if (known) {
        known->copies++;
        known->trades = (uint32_t)good > known->trades ? (uint32_t)good : known->trades;
    }
}

void cw_stock_end_count(cw_stock *stock) {
    for (cw_stocked_good *each = stock->goods; each < stock->goods + stock->count; each++) {
        each->is_lost |= !each->copies || each->trades < each->confirmed_trades;
        each->is_duplicated |= each->copies > 1;
        each->copies = each->trades = 0;
    }
}

cw_findings cw_stock_findings(const cw_stock *stock) {
    cw_findings found = {.duplicated = stock->strangers};
    for (uint32_t i = 0; i < stock->count; i++) {
        found.lost += stock->goods[i].is_lost;
        found.duplicated += stock->goods[i].is_duplicated;
    }
    return found;
}
