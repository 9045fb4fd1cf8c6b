#include "client/manager/markers.h"

#include <string.h>

#include "common/wire/protocol.h"

static uint64_t later(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

cw_marker cw_markers_get(const cw_markers *markers, uint32_t id) {
    uint32_t place = cw_id_map_get(&markers->places, id);
    return place == CW_NOT_FOUND ? (cw_marker){0} : markers->queue.items[place];
}

void cw_markers_add(cw_markers *markers, cw_marker marker) {
    cw_marker old = cw_markers_get(markers, marker.id);
    marker.left = later(marker.left, old.left);
    marker.forgotten = later(marker.forgotten, old.forgotten);
    cw_id_map_set(&markers->places, marker.id, markers->queue.count);
    cw_array_push(&markers->queue, marker);
}

static void compact(cw_markers *markers) {
    cw_marker *queue = markers->queue.items;
    markers->queue.count -= markers->expired;
    memmove(queue, queue + markers->expired, markers->queue.count * sizeof *queue);
    markers->expired = 0;
    for (uint32_t i = 0; i < markers->queue.count; i++) {
        cw_id_map_set(&markers->places, queue[i].id, i);
    }
}

void cw_markers_expire(cw_markers *markers, uint64_t newest_sequence) {
    for (; markers->expired < markers->queue.count; markers->expired++) {
        const cw_marker *oldest = &markers->queue.items[markers->expired];
        if (newest_sequence - later(oldest->left, oldest->forgotten) <= CW_REPLAY_WINDOW) {
            break;
        }
        if (cw_id_map_get(&markers->places, oldest->id) == markers->expired) {
            cw_id_map_remove(&markers->places, oldest->id);
        }
    }
    if (markers->expired > markers->queue.count / 2) {
        compact(markers);
    }
}

void cw_markers_free(cw_markers *markers) {
    cw_array_free(&markers->queue);
    cw_id_map_free(&markers->places);
    markers->expired = 0;
}
