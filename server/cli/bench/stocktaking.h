/* Counts what has become of the goods that `bench cluster` trades. A good is its serial number
 * times 2^32, plus how often it has changed hands. */
#pragma once

#include <stdint.h>

typedef struct cw_stock {
    uint32_t count;
    struct cw_stocked_good *goods;
    uint32_t strangers; /* goods that were never made */
} cw_stock;

typedef struct cw_findings {
    /* Each counts goods. One that has gone back to before a confirmed trade is lost too. */
    uint32_t lost, duplicated;
} cw_findings;

cw_stock cw_stock_create(uint32_t count);
void cw_stock_free(cw_stock *stock);
/* A bot has been told that the trade which made the good so is durable. */
void cw_stock_confirm(cw_stock *stock, int64_t good);
/* A count sees each good that someone holds, and then ends. There may be several. */
void cw_stock_see(cw_stock *stock, int64_t good);
void cw_stock_end_count(cw_stock *stock);
cw_findings cw_stock_findings(const cw_stock *stock);
