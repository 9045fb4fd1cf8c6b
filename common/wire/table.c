#include "common/wire/table.h"

#include "common/wire/record.h"

enum {
    STEPS_PER_TURN = 256,
    STEPS_PER_SPEED = 16,
    MOST_WIDTH = 32,
    MOST_BITS_AT_ONCE = 56,
};

#define RADIANS_PER_STEP (2 * CW_PI / STEPS_PER_TURN)
/* Its steps fit an integer, which is quicker to wrap than it is. */
#define LARGEST_PLAIN_ANGLE 1e7
/* Rounding may take a coordinate or a speed this far beyond its limit. */
#define ROUNDING 2.0

static int32_t nearest(double value) {
    return (int32_t)(value + (value < 0 ? -0.5 : 0.5));
}

/* From -128 to 127, so that small angles either side of 0 make a narrow column. */
static int32_t angle_to_steps(double angle) {
    double near_angle = fabs(angle) < LARGEST_PLAIN_ANGLE ? angle : cw_wrap_angle(angle);
    uint32_t steps = (uint32_t)nearest(near_angle * (1 / RADIANS_PER_STEP));
    return (int32_t)((steps + STEPS_PER_TURN / 2) % STEPS_PER_TURN) - STEPS_PER_TURN / 2;
}

/* As atan2, to within a twentieth of a step, and several times as fast. Not both are 0. */
static double rough_heading(double x, double z) {
    double small = fabs(x) < fabs(z) ? fabs(x) : fabs(z);
    double large = fabs(x) < fabs(z) ? fabs(z) : fabs(x);
    double slope = small / large;
    double square = slope * slope;
    double angle = slope * (0.995354 + square * (-0.288679 + square * 0.079331));
    angle = fabs(x) < fabs(z) ? angle : CW_PI / 2 - angle;
    return copysign(z < 0 ? CW_PI - angle : angle, x);
}

cw_row cw_row_of(const cw_motion *motion, uint8_t step) {
    double per_metre = 100.0 / step;
    cw_vec3 velocity = motion->velocity;
    double speed = sqrt(velocity.x * velocity.x + velocity.z * velocity.z);
    speed = speed < CW_MAX_SPEED ? speed : CW_MAX_SPEED;
    float yaw = motion->direction.yaw;
    return (cw_row){{
        [CW_COLUMN_X] = nearest(motion->position.x * per_metre),
        [CW_COLUMN_Y] = nearest(motion->position.y * per_metre),
        [CW_COLUMN_Z] = nearest(motion->position.z * per_metre),
        [CW_COLUMN_YAW] = angle_to_steps(yaw),
        [CW_COLUMN_PITCH] = angle_to_steps(motion->direction.pitch),
        [CW_COLUMN_SPEED] = nearest(speed * STEPS_PER_SPEED),
        [CW_COLUMN_COURSE] =
            speed > 0 ? angle_to_steps(rough_heading(velocity.x, velocity.z) - yaw) : 0,
        [CW_COLUMN_CLIMB] = nearest(velocity.y * STEPS_PER_SPEED),
        [CW_COLUMN_JUMPS] = motion->jumps & 3,
    }};
}

/* ---- Writing ---- */

typedef struct layout {
    int32_t bases[CW_COLUMN_COUNT];
    uint8_t widths[CW_COLUMN_COUNT];
    size_t row_bits;
    uint32_t values[CW_COLUMN_COUNT][CW_MAX_TABLE_ROWS]; /* only of the columns with a width */
} layout;

static uint8_t width_of(uint32_t span) {
    return span ? (uint8_t)(MOST_WIDTH - __builtin_clz(span)) : 0;
}

/* Leaves a column of `differences` 0 if all the rows agree in it, as they do in most. */
static void gather_gaps(layout *made, const cw_table_entry *entries, uint32_t count,
                        cw_row *differences) {
    cw_row first = *entries[0].row;
    cw_row found = {0};
    uint32_t gaps = 0;
    uint32_t next_alias = entries[0].alias;
    for (uint32_t i = 0; i < count; i++) {
        const int32_t *of = entries[i].row->of;
#pragma GCC unroll 9
        for (int column = 0; column < CW_MOTION_COLUMNS; column++) {
            found.of[column] |= of[column] ^ first.of[column];
        }
        gaps |= made->values[CW_COLUMN_GAP][i] = entries[i].alias - next_alias;
        next_alias = entries[i].alias + 1;
    }
    *differences = found;
    made->bases[CW_COLUMN_GAP] = 0;
    made->row_bits = made->widths[CW_COLUMN_GAP] = width_of(gaps);
}

static void gather_column(layout *made, const cw_table_entry *entries, uint32_t count, int column) {
    int32_t low = INT32_MAX;
    int32_t high = INT32_MIN;
    for (uint32_t i = 0; i < count; i++) {
        int32_t value = entries[i].row->of[column];
        made->values[column][i] = (uint32_t)value;
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    made->bases[column] = low;
    made->widths[column] = width_of((uint32_t)high - (uint32_t)low);
    made->row_bits += made->widths[column];
}

static void lay_out(layout *made, const cw_table_entry *entries, uint32_t count) {
    cw_row differences;
    gather_gaps(made, entries, count, &differences);
    for (int column = 0; column < CW_MOTION_COLUMNS; column++) {
        made->bases[column] = entries[0].row->of[column];
        made->widths[column] = 0;
        if (differences.of[column]) {
            gather_column(made, entries, count, column);
        }
    }
}

static void write_columns(cw_buffer *out, const layout *columns) {
    unsigned present = 0;
    for (int column = 0; column < CW_COLUMN_COUNT; column++) {
        present |= (unsigned)(columns->bases[column] || columns->widths[column]) << column;
    }
    cw_write_varint(out, present);
    for (int column = 0; column < CW_COLUMN_COUNT; column++) {
        if (present >> column & 1) {
            cw_write_signed(out, columns->bases[column]);
            cw_write_u8(out, columns->widths[column]);
        }
    }
}

typedef struct bit_writer {
    uint8_t *next;
    uint64_t bits;
    unsigned count; /* below 8 between calls */
} bit_writer;

/* At most MOST_BITS_AT_ONCE. It stores eight bytes whatever the width, which spares it a branch. */
static inline void write_bits(bit_writer *out, uint64_t value, unsigned width) {
    out->bits |= value << out->count;
    out->count += width;
    uint64_t word =
        __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(out->bits) : out->bits;
    memcpy(out->next, &word, sizeof word);
    out->next += out->count / 8;
    out->bits >>= out->count & ~7U;
    out->count &= 7;
}

/* Each write waits for the one before, so narrow cells go four at a time. */
static void write_cells(bit_writer *out, const uint32_t *values, uint32_t count, uint32_t base,
                        unsigned width) {
    uint32_t i = 0;
    for (; 4 * width <= MOST_BITS_AT_ONCE && i + 4 <= count; i += 4) {
        uint64_t low = (values[i] - base) | (values[i + 1] - base) << width;
        uint64_t high = (values[i + 2] - base) | (values[i + 3] - base) << width;
        write_bits(out, low | high << 2 * width, 4 * width);
    }
    for (; i < count; i++) {
        write_bits(out, values[i] - base, width);
    }
}

static void write_rows(cw_buffer *out, const layout *columns, uint32_t count) {
    size_t size = (count * columns->row_bits + 7) / 8;
    bit_writer bits = {.next = cw_buffer_extend(out, size + sizeof(uint64_t))};
    out->size -= sizeof(uint64_t);
    for (int column = 0; column < CW_COLUMN_COUNT; column++) {
        if (columns->widths[column]) {
            write_cells(&bits, columns->values[column], count, (uint32_t)columns->bases[column],
                        columns->widths[column]);
        }
    }
}

uint32_t cw_table_write(cw_buffer *out, uint8_t step, const cw_table_entry *entries, uint32_t count,
                        size_t room) {
    count = count < CW_MAX_TABLE_ROWS ? count : CW_MAX_TABLE_ROWS;
    layout columns;
    lay_out(&columns, entries, count);
    size_t start = out->size;
    cw_write_u8(out, step);
    cw_write_varint(out, entries[0].alias);
    write_columns(out, &columns);
    size_t bits_left = 8 * (room - (out->size - start) - cw_varint_size(count));
    if (count * columns.row_bits > bits_left) {
        count = (uint32_t)(bits_left / columns.row_bits);
    }
    cw_write_varint(out, count);
    write_rows(out, &columns, count);
    return count;
}

/* ---- Reading ---- */

static void fail(cw_table_reader *table) {
    table->failed = true;
    table->rows_left = 0;
}

cw_table_reader cw_table_open(cw_bytes bytes) {
    cw_table_reader table = {0};
    if (!bytes.size) {
        return table;
    }
    cw_reader reader = cw_reader_of(bytes);
    table.step = cw_read_u8(&reader) / 100.0;
    table.next_alias = cw_read_bounded(&reader, CW_MAX_ALIAS);
    unsigned present = cw_read_bounded(&reader, (1 << CW_COLUMN_COUNT) - 1);
    for (int column = 0; column < CW_COLUMN_COUNT; column++) {
        if (present >> column & 1) {
            uint32_t zigzag = cw_read_bounded(&reader, UINT32_MAX);
            table.bases[column] = zigzag & 1 ? -(int32_t)(zigzag >> 1) - 1 : (int32_t)(zigzag >> 1);
            table.widths[column] = (uint8_t)cw_read_bounded(&reader, MOST_WIDTH);
        }
    }
    table.rows_left = cw_read_bounded(&reader, CW_MAX_TABLE_ROWS);
    size_t bits = 0;
    for (int column = 0; column < CW_COLUMN_COUNT; column++) {
        table.places[column] = (uint32_t)bits;
        bits += (size_t)table.rows_left * table.widths[column];
    }
    table.cells = cw_read_bytes(&reader, (bits + 7) / 8);
    if (reader.failed || reader.left || table.bases[CW_COLUMN_GAP] < 0) {
        fail(&table);
    }
    return table;
}

static int64_t read_cell(cw_table_reader *table, cw_column column) {
    unsigned width = table->widths[column];
    uint32_t place = table->places[column];
    table->places[column] += width;
    uint64_t bits = 0;
    for (uint32_t at = width ? (place + width + 7) / 8 : 0; at > place / 8; at--) {
        bits = bits << 8 | table->cells.data[at - 1];
    }
    return table->bases[column] + (int64_t)(bits >> place % 8 & ((UINT64_C(1) << width) - 1));
}

static double angle_of(int64_t steps) {
    int64_t half = STEPS_PER_TURN / 2;
    return (double)((int64_t)((uint64_t)(steps + half) % STEPS_PER_TURN) - half) * RADIANS_PER_STEP;
}

cw_motion cw_table_read(cw_table_reader *table, uint32_t *alias) {
    int64_t of[CW_COLUMN_COUNT];
    for (cw_column column = 0; column < CW_COLUMN_COUNT; column++) {
        of[column] = read_cell(table, column);
    }
    double speed = (double)of[CW_COLUMN_SPEED] / STEPS_PER_SPEED;
    double heading = angle_of(of[CW_COLUMN_YAW] + of[CW_COLUMN_COURSE]);
    cw_vec3 steps = {(double)of[CW_COLUMN_X], (double)of[CW_COLUMN_Y], (double)of[CW_COLUMN_Z]};
    cw_motion motion = {
        .position = cw_vec3_scale(steps, table->step),
        .velocity = {speed * sin(heading), (double)of[CW_COLUMN_CLIMB] / STEPS_PER_SPEED,
                     speed * cos(heading)},
        .direction = {0, (float)angle_of(of[CW_COLUMN_PITCH]), (float)angle_of(of[CW_COLUMN_YAW])},
        .jumps = of[CW_COLUMN_JUMPS] & 3,
    };
    table->rows_left--;
    table->next_alias += (uint64_t)of[CW_COLUMN_GAP];
    *alias = (uint32_t)table->next_alias;
    if (table->next_alias++ > CW_MAX_ALIAS ||
        !cw_vec3_is_within(motion.position, CW_MAX_COORDINATE + ROUNDING) ||
        !cw_vec3_is_within(motion.velocity, CW_MAX_SPEED + ROUNDING)) {
        fail(table);
    }
    return motion;
}
