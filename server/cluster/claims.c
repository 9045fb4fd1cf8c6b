#include "server/cluster/claims.h"

#include "server/cluster/frontier_state.h"

/* ---- Ghosts ---- */

cw_claim cw_claim_of_ghost(const cw_frontier *frontier, const cw_entity *ghost) {
    const cw_share *share = cw_share_find(frontier, ghost);
    return (cw_claim){.id = share->database_id, .was_loaded = share->was_loaded};
}

static void show(const cw_claims *claims, const cw_entity *entity, cw_claim claim) {
    cw_share *share = cw_share_of(claims->frontier, entity);
    share->database_id = claim.id;
    share->was_loaded = claim.was_loaded;
}

static void write_ghost(void *context, cw_entity *entity, bool is_whole, cw_buffer *out) {
    const cw_claims *claims = context;
    cw_claim claim = entity->is_ghost ? cw_claim_of_ghost(claims->frontier, entity)
                                      : cw_keeper_claim_of(claims->keeper, entity->replica);
    if (claim.id != cw_share_of(claims->frontier, entity)->database_id || (is_whole && claim.id)) {
        cw_write_varint(out, (uint64_t)claim.id << 1 | claim.was_loaded);
    }
    if (!is_whole) {
        show(claims, entity, claim);
    }
}

static void read_ghost(void *context, cw_entity *ghost, cw_bytes bytes) {
    cw_reader reader = cw_reader_of(bytes);
    uint64_t both = cw_read_varint(&reader);
    show(context, ghost, (cw_claim){.id = (int64_t)(both >> 1), .was_loaded = both & 1});
}

/* ---- Reals ---- */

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
    cw_keeper *keeper = ((const cw_claims *)context)->keeper;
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
static void on_demoted(void *context, cw_entity *ghost) {
    const cw_claims *claims = context;
    show(claims, ghost, cw_keeper_claim_of(claims->keeper, ghost->replica));
    cw_keeper_let_go(claims->keeper, ghost->replica);
}

static void read_real(void *context, cw_entity *real, cw_bytes bytes, bool is_restored) {
    (void)is_restored;
    const cw_claims *claims = context;
    uint32_t type = 0;
    cw_claim claim = read_claim(bytes, &type);
    if (claim.id) {
        cw_keeper_adopt(claims->keeper, real->replica, claim);
    }
}

static bool holds_back(void *context, cw_entity *real) {
    return cw_keeper_holds_back(((const cw_claims *)context)->keeper, real->id);
}

void cw_claims_join(cw_claims *claims) {
    cw_frontier_set_retinue(claims->frontier, CW_RETINUE_STORE,
                            (cw_retinue){claims, .write_ghost = write_ghost,
                                         .read_ghost = read_ghost, .write_real = write_real,
                                         .on_demoted = on_demoted, .read_real = read_real,
                                         .holds_back = holds_back});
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
