/* The motions of many restless entities, packed column by column. Each column has a base and a
 * width of its own, so what the rows share costs no bits. docs/replication.md gives the format. */
#pragma once

#include "common/wire/motion.h"

enum {
    CW_MAX_TABLE_ROWS = 512,
    /* Room for the widest header and row. */
    CW_MIN_TABLE_ROOM = 128,
};

typedef enum cw_column {
    CW_COLUMN_X,
    CW_COLUMN_Z,
    CW_COLUMN_YAW,
    CW_COLUMN_SPEED,
    CW_COLUMN_COURSE,
    CW_COLUMN_Y,
    CW_COLUMN_CLIMB,
    CW_COLUMN_PITCH,
    CW_COLUMN_JUMPS,
    CW_MOTION_COLUMNS,
    CW_COLUMN_GAP = CW_MOTION_COLUMNS, /* aliases that were skipped before this one */
    CW_COLUMN_COUNT,
} cw_column;

/* A motion in a table's units, which serves every watcher. */
typedef struct cw_row {
    int32_t of[CW_MOTION_COLUMNS];
} cw_row;

typedef struct cw_table_entry {
    const cw_row *row;
    uint32_t alias;
} cw_table_entry;

/* Whether a row has a column for all that the motion holds. */
static inline bool cw_motion_fits_row(const cw_motion *motion) {
    return !motion->vehicle && motion->direction.roll == 0 && !cw_motion_accelerates(motion) &&
           !cw_motion_spins(motion);
}

/* `step` is the unit of positions, in centimetres. */
cw_row cw_row_of(const cw_motion *motion, uint8_t step);
/* Appends a table of the first entries, whose aliases rise, in at most `room` bytes. Returns how
 * many it took, which is at least one in CW_MIN_TABLE_ROOM. */
uint32_t cw_table_write(cw_buffer *out, uint8_t step, const cw_table_entry *entries, uint32_t count,
                        size_t room);

typedef struct cw_table_reader {
    uint32_t rows_left;
    bool failed; /* no rows are left then */

    cw_bytes cells;
    uint64_t next_alias;
    double step;
    uint32_t places[CW_COLUMN_COUNT]; /* of each column's next bit */
    int32_t bases[CW_COLUMN_COUNT];
    uint8_t widths[CW_COLUMN_COUNT];
} cw_table_reader;

/* No bytes are a table with no rows. */
cw_table_reader cw_table_open(cw_bytes bytes);
/* While rows are left. */
cw_motion cw_table_read(cw_table_reader *table, uint32_t *alias);
