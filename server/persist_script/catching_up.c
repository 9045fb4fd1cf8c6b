/* An entity that is restored from a checkpoint takes the newer values that its row has. */
#include "server/persist_script/internal.h"

void cw_storage_catch_up(cw_storage *storage, cw_replica *replica, const cw_store_message *row) {
    cw_claim claim = cw_keeper_claim_of(storage->keeper, replica);
    claim.epoch = row->epoch;
    cw_keeper_forget(storage->keeper, replica);
    cw_keeper_adopt(storage->keeper, replica, claim);

    cw_undo newer = {storage->config.hooks.object_of(storage->config.keeper.context, replica),
                     cw_value_of_items(CW_VALUE_LIST, replica->type->property_count)};
    if (cw_keeper_read_newer(storage->keeper, replica, row->parts[storage->config.keeper.role],
                             newer.values.items)) {
        cw_storage_put_back(storage, newer);
    } else {
        cw_log_write(storage->config.log, CW_LOG_ERROR,
                     "%s %u keeps the values of its checkpoint: what is stored is damaged",
                     replica->type->name, replica->id);
    }
    cw_value_free(&newer.values);
}
