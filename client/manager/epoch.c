/* The server has lost track of what this client knows, and tells it everything again. */
#include "client/manager/internal.h"

static void forget_all(cw_manager *manager, cw_u32_array *ids) {
    for (uint32_t i = 0; i < ids->count && !manager->is_halted; i++) {
        cw_replica *replica = cw_manager_find(manager, (int32_t)ids->items[i]);
        if (replica) {
            cw_replica_forget(manager, replica, false, manager->clock.newest_tick);
        }
    }
    cw_array_free(ids);
}

static int compare_ids(const void *a, const void *b) {
    return *(const uint32_t *)a < *(const uint32_t *)b ? -1 : 1;
}

/* In order of id, so that every kind of client tells its listeners the same. */
static void forget_doubtful(cw_manager *manager, cw_entity_list first_list) {
    cw_u32_array ids = {0};
    for (int list = (int)first_list; list < CW_LIST_COUNT; list++) {
        for (uint32_t i = 0; i < manager->lists[list].count; i++) {
            if (manager->lists[list].items[i]->is_doubtful) {
                cw_array_push(&ids, (uint32_t)manager->lists[list].items[i]->id);
            }
        }
    }
    if (ids.count) {
        qsort(ids.items, ids.count, sizeof *ids.items, compare_ids);
    }
    forget_all(manager, &ids);
}

static void doubt(cw_replica *replica) {
    replica->is_doubtful = replica->id > 0;
    replica->forgotten = replica->motion_sequence = 0;
    replica->presence_sequence = replica->values_sequence = 0;
    replica->has_version = replica->has_call = replica->is_diverged = false;
}

void cw_manager_forget_stream(cw_manager *manager) {
    free(manager->temporaries.bits);
    manager->temporaries = (cw_temporaries_seen){0};
    cw_array_free(&manager->aliases);
    cw_array_free(&manager->refreshes);
    cw_array_free(&manager->loading_news);
    cw_markers_free(&manager->markers);
    cw_parcel_receiver_free(&manager->parcels);
    manager->parcels = (cw_parcel_receiver){0};
    manager->player.sequence = manager->player.space_sequence = 0;
    manager->newest_sequence = manager->epoch_sequence = manager->epoch = 0;
}

static void start_epoch(cw_manager *manager, uint32_t epoch, uint64_t sequence) {
    cw_manager_forget_stream(manager);
    manager->epoch = epoch;
    manager->epoch_sequence = sequence;
    if (manager->predictor) {
        manager->predictor->sequence = manager->predictor->vicinity.number = 0;
    }
    for (int list = 0; list < CW_LIST_COUNT; list++) {
        for (uint32_t i = 0; i < manager->lists[list].count; i++) {
            doubt(manager->lists[list].items[i]);
        }
    }
    forget_doubtful(manager, CW_LIST_CACHED);
}

bool cw_epoch_admits(cw_manager *manager, uint32_t epoch, uint64_t sequence) {
    if (epoch && epoch == manager->epoch) {
        return true;
    }
    if (sequence < manager->epoch_sequence) {
        return false;
    }
    if (epoch) {
        start_epoch(manager, epoch, sequence);
    }
    return true;
}

void cw_epoch_drop_former_player(cw_manager *manager, int32_t new_player) {
    cw_replica *former = cw_manager_find(manager, manager->player.id);
    if (former && former->is_doubtful && former->id != new_player) {
        cw_replica_forget(manager, former, false, manager->clock.newest_tick);
    }
}

void cw_epoch_sweep(cw_manager *manager) {
    forget_doubtful(manager, 0);
}
