#include "common/wire/inputs.h"

enum {
    STEPS_PER_SPEED = 128,
    STEPS_PER_TURN = 65536,
    MOMENTS_PER_TICK = 64,
    MOMENT_COUNT = 1 << 20,

    /* An input's first byte. Its low bits say which fields differ from the input before. */
    FIELD_COUNT = 5,
    JUMPS = 1 << FIELD_COUNT,
    REPEATS_SHIFT = 6,
    MOST_REPEATS = 3,
};

static int16_t wrapped(int64_t value) {
    int32_t low = (uint16_t)value;
    return (int16_t)(low > INT16_MAX ? low - STEPS_PER_TURN : low);
}

static int16_t angle_to_steps(double angle) {
    return wrapped(llround(cw_wrap_angle(angle) * (STEPS_PER_TURN / (2 * CW_PI))));
}

cw_input cw_input_of(cw_vec3 wish, double yaw, double pitch, bool jumps) {
    double speed = hypot(hypot(wish.x, wish.z), wish.y);
    double scale = STEPS_PER_SPEED * (speed > CW_MAX_WISH_SPEED ? CW_MAX_WISH_SPEED / speed : 1);
    return (cw_input){(int16_t)lround(wish.x * scale), (int16_t)lround(wish.y * scale),
                      (int16_t)lround(wish.z * scale), angle_to_steps(yaw),
                      angle_to_steps(pitch),           jumps};
}

cw_vec3 cw_input_wish(cw_input input, double top_speed) {
    cw_vec3 wish = {(double)input.wish_x / STEPS_PER_SPEED, (double)input.wish_y / STEPS_PER_SPEED,
                    (double)input.wish_z / STEPS_PER_SPEED};
    double speed = cw_vec3_length(wish);
    return top_speed > 0 && speed > top_speed ? cw_vec3_scale(wish, top_speed / speed) : wish;
}

cw_direction cw_input_direction(cw_input input) {
    const double radians = 2 * CW_PI / STEPS_PER_TURN;
    return (cw_direction){0, (float)(input.pitch * radians), (float)(input.yaw * radians)};
}

uint32_t cw_moment_of(double tick) {
    return 1 + (uint32_t)((uint64_t)llround(tick * MOMENTS_PER_TICK) % MOMENT_COUNT);
}

double cw_ticks_since(uint32_t moment, uint32_t tick) {
    int32_t since = (int32_t)((tick * MOMENTS_PER_TICK - (moment - 1)) % MOMENT_COUNT);
    return (double)(since < MOMENT_COUNT / 2 ? since : since - MOMENT_COUNT) / MOMENTS_PER_TICK;
}

static int16_t *field_of(cw_input *input, unsigned index) {
    return (int16_t *[FIELD_COUNT]){&input->wish_x, &input->wish_y, &input->wish_z, &input->yaw,
                                    &input->pitch}[index];
}

static unsigned changed_fields(cw_input from, cw_input to) {
    unsigned changed = 0;
    for (unsigned i = 0; i < FIELD_COUNT; i++) {
        changed |= (unsigned)(*field_of(&from, i) != *field_of(&to, i)) << i;
    }
    return changed;
}

void cw_input_batch_write(cw_buffer *out, const cw_input_batch *batch) {
    cw_write_varint(out, batch->newest);
    cw_write_varint(out, batch->shown);
    cw_write_varint(out, (uint64_t)batch->vicinity << 2 | (batch->teleports & 3U));
    cw_input last = {0};
    for (uint32_t at = 0; at < batch->count;) {
        cw_input input = batch->inputs[at++];
        unsigned repeats = 0;
        while (at < batch->count && repeats < MOST_REPEATS &&
               !changed_fields(input, batch->inputs[at]) &&
               input.jumps == batch->inputs[at].jumps) {
            repeats++, at++;
        }
        unsigned changed = changed_fields(last, input);
        cw_write_u8(out, (uint8_t)(changed | (input.jumps ? JUMPS : 0) | repeats << REPEATS_SHIFT));
        for (unsigned i = 0; i < FIELD_COUNT; i++) {
            if (changed >> i & 1) {
                cw_write_signed(out, wrapped(*field_of(&input, i) - *field_of(&last, i)));
            }
        }
        last = input;
    }
}

static void read_run(cw_reader *reader, cw_input *input, cw_input_batch *batch) {
    unsigned flags = cw_read_u8(reader);
    for (unsigned i = 0; i < FIELD_COUNT; i++) {
        int64_t change = flags >> i & 1 ? cw_read_signed(reader) : 0;
        if (change != wrapped(change)) {
            cw_reader_fail(reader);
            return;
        }
        *field_of(input, i) = wrapped(*field_of(input, i) + change);
    }
    input->jumps = flags & JUMPS;
    unsigned count = 1 + (flags >> REPEATS_SHIFT);
    if (batch->count + count > CW_MAX_BATCH_INPUTS) {
        cw_reader_fail(reader);
        return;
    }
    while (count--) {
        batch->inputs[batch->count++] = *input;
    }
}

bool cw_input_batch_read(cw_bytes bytes, cw_input_batch *batch) {
    cw_reader reader = cw_reader_of(bytes);
    batch->newest = cw_read_bounded(&reader, UINT32_MAX);
    batch->shown = cw_read_bounded(&reader, MOMENT_COUNT);
    uint64_t known = cw_read_varint(&reader);
    batch->vicinity = (uint32_t)(known >> 2);
    batch->teleports = known & 3;
    batch->count = 0;
    for (cw_input input = {0}; reader.left;) {
        read_run(&reader, &input, batch);
    }
    return !reader.failed && batch->count;
}
