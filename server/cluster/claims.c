#include "server/cluster/claims.h"

#include "server/cluster/dossier.h"
#include "server/cluster/fields.h"

/* Its id is 0 for an entity that is not stored. */
static cw_claim read_claim(cw_bytes bytes, uint32_t *type) {
    cw_reader reader = cw_reader_of(bytes);
    cw_claim claim = {.id = (int64_t)cw_read_varint(&reader)};
    claim.epoch = (int64_t)cw_read_varint(&reader);
    claim.is_borrowed = cw_read_u8(&reader);
    claim.was_loaded = cw_read_u8(&reader);
    *type = cw_read_id(&reader);
    return reader.failed ? (cw_claim){0} : claim;
}

/* What it had yet to write goes in the transfer's batch, and so before all that the taker writes.
 */
static void write_real(void *context, cw_entity *real, uint32_t to, cw_buffer *out) {
    cw_keeper *keeper = context;
    cw_claim claim = cw_keeper_claim_of(keeper, real->replica);
    if (!claim.id) {
        return;
    }
    cw_write_varint(out, (uint64_t)claim.id);
    cw_write_varint(out, (uint64_t)claim.epoch);
    cw_write_u8(out, claim.is_borrowed);
    cw_write_u8(out, claim.was_loaded);
    cw_write_varint(out, real->replica->type->index);
    if (to) {
        cw_keeper_pass_on(keeper, real->replica, to);
    }
}

/* Not sooner, since those that leave with it may refer to it. */
static void on_demoted(void *keeper, cw_entity *ghost) {
    cw_keeper_forget(keeper, ghost->replica);
}

static void read_real(void *keeper, cw_entity *real, cw_bytes bytes, bool is_restored) {
    (void)is_restored;
    uint32_t type = 0;
    cw_claim claim = read_claim(bytes, &type);
    if (claim.id) {
        cw_keeper_adopt(keeper, real->replica, claim);
    }
}

void cw_claims_join(cw_frontier *frontier, cw_keeper *keeper) {
    cw_frontier_set_retinue(frontier, CW_RETINUE_STORE,
                            (cw_retinue){keeper, .write_real = write_real, .on_demoted = on_demoted,
                                         .read_real = read_real});
}

/* A borrowed row is its base's, which goes on with the epoch that it has. */
bool cw_claims_ask(cw_bytes dossier, cw_store_message *request) {
    cw_claim claim = read_claim(cw_dossier_part(dossier, CW_RETINUE_STORE), &request->type);
    request->kind = claim.is_borrowed ? CW_STORE_PEEK : CW_STORE_RECLAIM;
    request->id = claim.id;
    return claim.id != 0;
}

bool cw_claims_still_hold(const cw_keeper *keeper, cw_bytes dossier, const cw_store_message *row) {
    uint32_t type = 0;
    cw_claim claim = read_claim(cw_dossier_part(dossier, CW_RETINUE_STORE), &type);
    return row->status == CW_STORE_OK && !cw_keeper_find(keeper, claim.id) &&
           (!claim.is_borrowed || row->epoch == claim.epoch);
}
