/* Finding who has each of a tick's temporary entities in view. */
#include "server/cell/internal.h"

bool cw_cell_spawn_temporary(cw_cell *cell, cw_temporary *temporary, uint32_t space,
                             cw_vec3 position, uint32_t layers, cw_error *error) {
    if (cell->temporaries.count == CW_MAX_TEMPORARIES_PER_TICK) {
        cw_temporary_release(temporary);
        return cw_fail(error, "a tick may have at most %d temporary entities",
                       CW_MAX_TEMPORARIES_PER_TICK);
    }
    cw_array_push(&cell->temporaries, (cw_new_temporary){temporary, position.x, position.z, space,
                                                         layers, cell->temporaries.count, false});
    return true;
}

void cw_cell_show_foreign_temporary(cw_cell *cell, cw_temporary *temporary, uint32_t space,
                                    cw_vec3 position, uint32_t layers) {
    if (cw_cell_spawn_temporary(cell, temporary, space, position, layers, NULL)) {
        cell->temporaries.items[cell->temporaries.count - 1].is_foreign = true;
    }
}

bool cw_cell_next_own_temporary(cw_cell *cell, cw_new_temporary *next) {
    while (cell->next_temporary < cell->temporaries.count) {
        *next = cell->temporaries.items[cell->next_temporary++];
        if (!next->is_foreign) {
            return true;
        }
    }
    return false;
}

static bool is_before(const cw_new_temporary *each, uint32_t space, double x) {
    return each->space < space || (each->space == space && each->x < x);
}

static int compare_places(const void *left, const void *right) {
    const cw_new_temporary *a = left;
    const cw_new_temporary *b = right;
    return is_before(b, a->space, a->x) - is_before(a, b->space, b->x);
}

static int compare_numbers(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static uint32_t first_from(const cw_new_temporary *sorted, uint32_t count, uint32_t space,
                           double x) {
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (is_before(&sorted[middle], space, x)) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

static void show_to(cw_cell *cell, const cw_seat *seat, const cw_new_temporary *sorted) {
    uint32_t count = cell->temporaries.count;
    uint32_t space = seat->player->replica->space;
    uint32_t layers = cw_witness_layers(seat->witness);
    cw_vec3 eye = seat->player->pose.position;
    cw_u32_array *seen = &cell->nearby;
    seen->count = 0;
    for (uint32_t i = first_from(sorted, count, space, eye.x - seat->radius);
         i < count && sorted[i].space == space && sorted[i].x <= eye.x + seat->radius; i++) {
        double dx = sorted[i].x - eye.x;
        double dz = sorted[i].z - eye.z;
        if (dx * dx + dz * dz <= seat->radius * seat->radius && sorted[i].layers & layers) {
            cw_array_push(seen, sorted[i].order);
        }
    }
    if (seen->count > 1) {
        qsort(seen->items, seen->count, sizeof *seen->items, compare_numbers);
    }
    for (uint32_t i = 0; i < seen->count; i++) {
        cw_witness_owe_temporary(seat->witness, cell->temporaries.items[seen->items[i]].temporary);
    }
}

void cw_show_temporaries(cw_cell *cell) {
    uint32_t count = cell->temporaries.count;
    if (!count) {
        return;
    }
    cw_new_temporary *sorted = cw_alloc(count, sizeof *sorted);
    memcpy(sorted, cell->temporaries.items, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_places);
    for (uint32_t i = 0; i < cell->seats.count; i++) {
        if (cell->seats.items[i]->player) {
            show_to(cell, cell->seats.items[i], sorted);
        }
    }
    free(sorted);
    cell->next_temporary = 0;
    while (cell->temporaries.count) {
        cw_temporary_release(cw_array_pop(&cell->temporaries).temporary);
    }
}
