/* One client's surroundings, as characters. */
#include "server/cli/demo/demo.h"

#include <ctype.h>
#include <math.h>

/* The radius of the area of interest, in rows. A column is half as wide as a row is high. */
#define RING_ROWS 7.0
#define RING_POINTS 96

/* `right` and `up` are in radii from the centre. */
static void mark(cw_map *map, double right, double up, char letter, cw_ink ink) {
    double column = (CW_MAP_COLUMNS - 1) / 2.0 + round(2 * RING_ROWS * right);
    double row = (CW_MAP_ROWS - 1) / 2.0 - round(RING_ROWS * up);
    if (column >= 0 && column < CW_MAP_COLUMNS && row >= 0 && row < CW_MAP_ROWS) {
        struct cw_map_mark *place = &map->marks[(int)row][(int)column];
        if (ink > place->ink) {
            *place = (struct cw_map_mark){letter, ink};
        }
    }
}

char cw_map_letter_of(const char *type) {
    return isalpha((unsigned char)type[0]) ? (char)toupper((unsigned char)type[0]) : '?';
}

static cw_ink ink_of(const cw_watch *watch, int32_t id, const cw_entity_info *info) {
    if (info->list == CW_LIST_CACHED) {
        return CW_INK_CACHED;
    }
    if (info->is_client_only) {
        return CW_INK_CLIENT_ONLY;
    }
    bool has_returned = cw_id_map_get(&watch->returned, (uint32_t)id) != CW_NOT_FOUND;
    return has_returned ? CW_INK_RETURNED : CW_INK_ENTERED;
}

static void mark_list(cw_map *map, const cw_watch *watch, cw_entity_list list,
                      const cw_pose *centre) {
    for (uint32_t i = 0; i < cw_client_count(watch->client, list); i++) {
        int32_t id = cw_client_entity_at(watch->client, list, i);
        cw_entity_info info;
        cw_pose pose;
        if (cw_client_entity_info(watch->client, id, &info) &&
            cw_client_pose(watch->client, id, &pose)) {
            char letter = cw_map_letter_of(info.type);
            mark(map, (pose.position[0] - centre->position[0]) / watch->radius,
                 (pose.position[2] - centre->position[2]) / watch->radius,
                 (char)(list == CW_LIST_CACHED ? tolower(letter) : letter),
                 ink_of(watch, id, &info));
        }
    }
}

cw_map cw_map_of(const cw_watch *watch) {
    cw_map map = {0};
    for (int i = 0; i < RING_POINTS; i++) {
        double angle = 2 * acos(-1) * i / RING_POINTS;
        mark(&map, cos(angle), sin(angle), '.', CW_INK_RING);
    }
    cw_pose centre;
    if (watch->radius > 0 &&
        cw_client_pose(watch->client, cw_client_player(watch->client), &centre)) {
        mark_list(&map, watch, CW_LIST_CACHED, &centre);
        mark_list(&map, watch, CW_LIST_ACTIVE, &centre);
        mark(&map, 0, 0, '@', CW_INK_STRONG);
    }
    return map;
}
