#include "client/api/lookahead.h"

#include "client/api/client.h"
#include "common/core/prefetch.h"

void cw_client_expect_view(const cw_client *client) {
    const cw_manager *manager = &client->manager;
    uint32_t count = manager->lists[CW_LIST_ACTIVE].count;
    cw_replica *const *replicas = manager->lists[CW_LIST_ACTIVE].items;
    for (uint32_t i = 0; i < count; i++) {
        cw_prefetch(replicas[i], sizeof(cw_replica));
    }
    for (uint32_t i = 0; i < count; i++) {
        const cw_track *track = &replicas[i]->track;
        cw_id_map_expect(&manager->places, (uint32_t)replicas[i]->id);
        if (track->count) {
            cw_prefetch(track->points, track->count * sizeof *track->points);
        }
    }
}
