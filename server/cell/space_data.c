/* A space's keys and values, kept as its clients are sent them. */
#include "server/cell/internal.h"

cw_bytes cw_cell_space_data(const cw_cell *cell, uint32_t space) {
    uint32_t place = cw_id_map_get(&cell->data_of_space, space);
    return place == CW_NOT_FOUND ? (cw_bytes){0}
                                 : cw_buffer_bytes(&cell->space_data.items[place].pairs);
}

void cw_drop_space_data(cw_cell *cell, uint32_t space) {
    uint32_t place = cw_id_map_get(&cell->data_of_space, space);
    if (place != CW_NOT_FOUND) {
        cw_buffer_free(&cell->space_data.items[place].pairs);
        cw_space_data last = cw_array_pop(&cell->space_data);
        cell->space_data.items[place] = last;
        cw_id_map_set(&cell->data_of_space, last.space, place);
        cw_id_map_remove(&cell->data_of_space, space);
    }
}

void cw_space_data_free(cw_cell *cell) {
    while (cell->space_data.count) {
        cw_drop_space_data(cell, cell->space_data.items[0].space);
    }
    cw_array_free(&cell->space_data);
    cw_id_map_free(&cell->data_of_space);
}

bool cw_cell_set_space_data(cw_cell *cell, uint32_t space, cw_bytes key, const cw_bytes *value) {
    cw_buffer pairs = {0};
    cw_reader reader = cw_reader_of(cw_cell_space_data(cell, space));
    for (cw_bytes old_key, old_value; cw_space_data_next(&reader, &old_key, &old_value);) {
        if (old_key.size != key.size || memcmp(old_key.data, key.data, key.size) != 0) {
            cw_write_sized(&pairs, old_key);
            cw_write_sized(&pairs, old_value);
        }
    }
    if (value) {
        cw_write_sized(&pairs, key);
        cw_write_sized(&pairs, *value);
    }
    if (pairs.size > CW_MAX_SPACE_DATA_SIZE) {
        cw_buffer_free(&pairs);
        return false;
    }
    cw_drop_space_data(cell, space);
    cw_id_map_set(&cell->data_of_space, space, cell->space_data.count);
    cw_array_push(&cell->space_data, (cw_space_data){space, pairs});
    for (uint32_t i = 0; i < cell->seats.count; i++) {
        const cw_entity *player = cell->seats.items[i]->player;
        if (player && player->replica->space == space) {
            cw_tell_whereabouts(cell, player);
        }
    }
    cw_herald_space(
        cell, (cw_space_change){.news = CW_SPACE_DATA, .space = space, .key = key, .value = value});
    return true;
}
