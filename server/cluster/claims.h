/* CW_RETINUE_STORE: a stored entity's right to write its row, which follows it between cells. */
#pragma once

#include "server/cluster/frontier.h"
#include "server/persist/keeper.h"

typedef struct cw_claims {
    cw_frontier *frontier;
    cw_keeper *keeper;
} cw_claims;

/* It must outlive its frontier's work. */
void cw_claims_join(cw_claims *claims);
/* Only its `id` and `was_loaded`. */
cw_claim cw_claim_of_ghost(const cw_frontier *frontier, const cw_entity *ghost);

/* What to ask the store before this dossier is restored. False if its entity is not stored. */
bool cw_claims_ask(cw_bytes dossier, cw_store_message *request);
/* Whether, by the store's answer, the row is still that entity's. */
bool cw_claims_still_hold(const cw_keeper *keeper, cw_bytes dossier, const cw_store_message *row);
