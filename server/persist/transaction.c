/* Holding back several entities' writes, to send them together or not at all. */
#include "server/persist/internal.h"

void cw_keeper_enlist(cw_keeper *keeper, cw_replica *replica) {
    if (replica->row == CW_NO_ROW || cw_row_of(keeper, replica)->member) {
        return;
    }
    cw_parts first = cw_parts_of(keeper, replica);
    if (replica->row == CW_NO_ROW) {
        cw_parts_free(&first);
        return;
    }
    cw_row *row = cw_row_of(keeper, replica);
    cw_array_push(&keeper->members, (cw_enlisted){.row = replica->row,
                                                  .type = replica->type->index,
                                                  .claim = row->claim,
                                                  .first = first});
    row->member = keeper->members.count;
}

void cw_keep_remains(cw_keeper *keeper, cw_replica *replica) {
    uint32_t place = cw_row_of(keeper, replica)->member - 1;
    cw_parts last = cw_parts_of(keeper, replica);
    keeper->members.items[place].last = last;
}

/* NULL once it has been destroyed, or forgotten. */
static cw_replica *live_member(const cw_keeper *keeper, uint32_t place) {
    const cw_row *row = &keeper->rows.items[keeper->members.items[place].row];
    return row->member == place + 1 ? row->replica : NULL;
}

static void close_transaction(cw_keeper *keeper) {
    for (uint32_t i = 0; i < keeper->members.count; i++) {
        const cw_replica *replica = live_member(keeper, i);
        if (replica) {
            cw_row_of(keeper, replica)->member = 0;
        }
        cw_parts_free(&keeper->members.items[i].first);
        cw_parts_free(&keeper->members.items[i].last);
    }
    keeper->members.count = 0;
}

uint32_t cw_keeper_commit(cw_keeper *keeper, uint64_t ticket) {
    /* Encoding may run scripts, whose own requests must not split the run. */
    for (uint32_t i = 0; i < keeper->members.count; i++) {
        cw_replica *replica = live_member(keeper, i);
        if (replica) {
            cw_parts last = cw_parts_of(keeper, replica);
            cw_parts_free(&keeper->members.items[i].last);
            keeper->members.items[i].last = last;
        }
    }
    uint32_t count = keeper->members.count;
    for (uint32_t i = 0; i < count; i++) {
        const cw_enlisted *member = &keeper->members.items[i];
        cw_replica *replica = live_member(keeper, i);
        cw_store_kind kind = replica ? CW_STORE_WRITE : cw_last_write_kind(member->claim);
        cw_store_message request =
            member->is_deleted
                ? cw_row_request(keeper, CW_STORE_DELETE, member->type, member->claim, NULL)
                : cw_row_request(keeper, kind, member->type, member->claim, &member->last);
        request.ticket = ticket;
        request.is_joined = i > 0;
        cw_send_row_request(keeper, &request);
        if (replica && member->is_deleted) {
            cw_keeper_forget(keeper, replica);
        } else if (replica) {
            cw_mark_saved(replica);
        }
    }
    close_transaction(keeper);
    return count;
}

void cw_keeper_roll_back(cw_keeper *keeper) {
    for (uint32_t i = 0; i < keeper->members.count; i++) {
        const cw_enlisted *member = &keeper->members.items[i];
        if (!live_member(keeper, i)) {
            cw_store_message request = cw_row_request(keeper, cw_last_write_kind(member->claim),
                                                      member->type, member->claim, &member->first);
            cw_send_row_request(keeper, &request);
        }
    }
    close_transaction(keeper);
}
