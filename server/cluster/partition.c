#include "server/cluster/partition.h"

#include "server/cluster/fields.h"

#define NO_PLACE UINT32_MAX

uint32_t cw_partition_owner(const cw_partition *partition, cw_point point) {
    for (uint32_t place = 0; place < partition->count;) {
        const cw_partition_part *part = &partition->items[place];
        if (part->cell) {
            return part->cell;
        }
        place = point.at[part->axis] < part->at ? cw_partition_below(place)
                                                : cw_partition_above(partition, place);
    }
    return 0;
}

static uint32_t place_of(const cw_partition *partition, uint32_t cell) {
    for (uint32_t place = 0; cell && place < partition->count; place++) {
        if (partition->items[place].cell == cell) {
            return place;
        }
    }
    return NO_PLACE;
}

bool cw_partition_has(const cw_partition *partition, uint32_t cell) {
    return place_of(partition, cell) != NO_PLACE;
}

cw_area cw_partition_region(const cw_partition *partition, uint32_t cell) {
    uint32_t place = place_of(partition, cell);
    return place == NO_PLACE ? CW_NO_AREA : partition->items[place].area;
}

/* False unless the parts make one whole tree. */
static bool measure(cw_partition *partition) {
    cw_partition_part *parts = partition->items;
    for (uint32_t place = partition->count; place-- > 0;) {
        parts[place].size = 1;
        for (int side = 0; !parts[place].cell && side < 2; side++) {
            uint32_t next = place + parts[place].size;
            if (next == partition->count) {
                return false;
            }
            parts[place].size += parts[next].size;
        }
    }
    return !partition->count || parts[0].size == partition->count;
}

void cw_partition_refresh(cw_partition *partition) {
    cw_partition_part *parts = partition->items;
    for (uint32_t place = 0; place < partition->count; place++) {
        cw_partition_part *part = &parts[place];
        part->area = place ? part->area : CW_EVERYWHERE;
        if (!part->cell) {
            cw_area *below = &parts[cw_partition_below(place)].area;
            cw_area *above = &parts[cw_partition_above(partition, place)].area;
            *below = *above = part->area;
            part->at = fmin(fmax(part->at, below->low[part->axis]), below->high[part->axis]);
            below->high[part->axis] = above->low[part->axis] = part->at;
        }
    }
}

static void insert(cw_partition *partition, uint32_t place, cw_partition_part part) {
    cw_array_push(partition, part);
    memmove(&partition->items[place + 1], &partition->items[place],
            (partition->count - 1 - place) * sizeof part);
    partition->items[place] = part;
}

static void erase(cw_partition *partition, uint32_t place) {
    memmove(&partition->items[place], &partition->items[place + 1],
            (--partition->count - place) * sizeof *partition->items);
}

void cw_partition_split(cw_partition *partition, uint32_t place, cw_axis axis, double at,
                        uint32_t cell) {
    if (partition->count) {
        insert(partition, place + 1, (cw_partition_part){.cell = cell});
        insert(partition, place, (cw_partition_part){.axis = axis, .at = at});
    } else {
        cw_array_push(partition, (cw_partition_part){.cell = cell});
    }
    measure(partition);
    cw_partition_refresh(partition);
}

static uint32_t parent_of(const cw_partition *partition, uint32_t place) {
    uint32_t parent = place - 1;
    while (parent + partition->items[parent].size <= place) {
        parent--;
    }
    return parent;
}

uint32_t cw_partition_remove(cw_partition *partition, uint32_t cell) {
    uint32_t place = place_of(partition, cell);
    uint32_t neighbour = 0;
    if (place != NO_PLACE) {
        neighbour = place ? parent_of(partition, place) : 0;
        erase(partition, place);
        if (place) {
            erase(partition, neighbour);
        }
        measure(partition);
        cw_partition_refresh(partition);
    }
    while (neighbour < partition->count && !partition->items[neighbour].cell) {
        neighbour++;
    }
    return partition->count ? partition->items[neighbour].cell : 0;
}

void cw_partition_write(const cw_partition *partition, cw_buffer *out) {
    cw_write_varint(out, partition->count);
    for (uint32_t place = 0; place < partition->count; place++) {
        const cw_partition_part *part = &partition->items[place];
        cw_write_varint(out, part->cell);
        if (!part->cell) {
            cw_write_varint(out, part->axis);
            cw_write_double(out, part->at);
        }
    }
}

void cw_partition_read(cw_partition *partition, cw_reader *reader) {
    partition->count = 0;
    for (uint32_t left = cw_read_bounded(reader, 2 * CW_MAX_CELLS); left; left--) {
        cw_partition_part part = {.cell = cw_read_id(reader)};
        if (!part.cell) {
            part.axis = cw_read_bounded(reader, CW_AXIS_COUNT - 1);
            part.at = cw_read_double(reader);
        }
        cw_array_push(partition, part);
    }
    if (reader->failed || !measure(partition)) {
        cw_reader_fail(reader);
        partition->count = 0;
    }
    cw_partition_refresh(partition);
}
