/* What a client has, as far as the server knows. */
#pragma once

#include "server/witness/witness.h"

typedef struct cw_holdings {
    uint32_t shown, cached;
} cw_holdings;

cw_holdings cw_witness_holdings(const cw_witness *witness);
/* Appends the ids of at most `most` entities that it is shown or has cached. */
void cw_witness_list_known(const cw_witness *witness, uint32_t most, cw_u32_array *ids);
