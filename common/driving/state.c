#include "common/driving/state.h"

#include <float.h>

enum {
    TELEPORTS_MASK = 3,
    IS_STEERED = 1 << 2,
    HAS_DIRECTION = 1 << 3,
    HAS_VICINITY = 1 << 4,
};

/* How one number of a triple is written. */
enum {
    FORM_ZERO,
    FORM_FLOAT,
    FORM_DOUBLE,
    FORM_BITS = 2,
};

/* Above every coordinate, size, speed and rate that a cell allows. */
#define LARGEST_NUMBER 1e9

static unsigned form_of(double value) {
    if (value == 0) {
        return FORM_ZERO;
    }
    return fabs(value) <= FLT_MAX && (float)value == value ? FORM_FLOAT : FORM_DOUBLE;
}

static void write_number(cw_buffer *out, double value) {
    if (form_of(value) == FORM_FLOAT) {
        uint32_t bits = 0;
        memcpy(&bits, &(float){(float)value}, sizeof bits);
        cw_write_fixed(out, bits, sizeof bits);
    } else if (form_of(value) == FORM_DOUBLE) {
        uint64_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        cw_write_fixed(out, bits, sizeof bits);
    }
}

static void write_triple(cw_buffer *out, cw_vec3 triple) {
    cw_write_u8(out, (uint8_t)(form_of(triple.x) | form_of(triple.y) << FORM_BITS |
                               form_of(triple.z) << 2 * FORM_BITS));
    write_number(out, triple.x);
    write_number(out, triple.y);
    write_number(out, triple.z);
}

static double read_number(cw_reader *reader, unsigned form) {
    double value = form == FORM_ZERO ? 0 : NAN;
    if (form == FORM_FLOAT) {
        float narrow = 0;
        memcpy(&narrow, &(uint32_t){(uint32_t)cw_read_fixed(reader, sizeof narrow)}, sizeof narrow);
        value = narrow;
    } else if (form == FORM_DOUBLE) {
        memcpy(&value, &(uint64_t){cw_read_fixed(reader, sizeof value)}, sizeof value);
    }
    if (fabs(value) <= LARGEST_NUMBER) {
        return value;
    }
    cw_reader_fail(reader);
    return 0;
}

static cw_vec3 read_triple(cw_reader *reader) {
    unsigned forms = cw_read_u8(reader);
    cw_vec3 triple;
    triple.x = read_number(reader, forms & 3);
    triple.y = read_number(reader, forms >> FORM_BITS & 3);
    triple.z = read_number(reader, forms >> 2 * FORM_BITS);
    return triple;
}

static void write_box(cw_buffer *out, cw_bounds box) {
    write_triple(out, box.mins);
    write_triple(out, box.maxs);
}

static cw_bounds read_box(cw_reader *reader) {
    cw_bounds box;
    box.mins = read_triple(reader);
    box.maxs = read_triple(reader);
    return box;
}

static void write_obstacle(cw_buffer *out, const cw_obstacle *obstacle) {
    cw_write_varint(out, obstacle->id);
    bool launches = !cw_vec3_is_zero(obstacle->launch);
    cw_write_varint(out, (uint64_t)obstacle->contents << 1 | launches);
    cw_write_varint(out, obstacle->has_model ? obstacle->model + 1 : 0);
    write_triple(out, obstacle->position);
    write_triple(out, launches ? obstacle->launch : obstacle->velocity);
    write_triple(out, (cw_vec3){obstacle->seconds < LARGEST_NUMBER ? obstacle->seconds : 0, 0, 0});
    if (obstacle->has_model) {
        write_triple(out, obstacle->angles);
        write_triple(out, obstacle->spin);
    } else {
        write_box(out, obstacle->box);
    }
}

static cw_obstacle read_obstacle(cw_reader *reader) {
    cw_obstacle obstacle = {0};
    obstacle.id = cw_read_bounded(reader, INT32_MAX);
    uint32_t nature = cw_read_bounded(reader, UINT32_MAX);
    obstacle.contents = nature >> 1;
    uint32_t model = cw_read_bounded(reader, INT32_MAX);
    obstacle.position = read_triple(reader);
    *(nature & 1 ? &obstacle.launch : &obstacle.velocity) = read_triple(reader);
    double seconds = read_triple(reader).x;
    obstacle.seconds = seconds > 0 ? seconds : INFINITY;
    if (model) {
        obstacle.has_model = true;
        obstacle.model = model - 1;
        obstacle.angles = read_triple(reader);
        obstacle.spin = read_triple(reader);
    } else {
        obstacle.box = read_box(reader);
    }
    return obstacle;
}

static void write_vicinity(cw_buffer *out, const cw_vicinity *vicinity) {
    const cw_build *build = &vicinity->build;
    cw_write_varint(out, vicinity->number);
    cw_write_varint(out, vicinity->tick);
    write_box(out, build->box);
    cw_write_varint(out, (uint64_t)build->mask << 1 | build->avoids_ledges);
    write_triple(out, (cw_vec3){build->gravity, build->top_speed, build->jump_speed});
    for (uint32_t i = 0; i < vicinity->count; i++) {
        write_obstacle(out, &vicinity->obstacles[i]);
    }
}

static void read_vicinity(cw_reader *reader, cw_vicinity *vicinity) {
    cw_build *build = &vicinity->build;
    vicinity->number = cw_read_bounded(reader, UINT32_MAX);
    vicinity->tick = cw_read_bounded(reader, UINT32_MAX);
    build->box = read_box(reader);
    uint32_t habits = cw_read_bounded(reader, UINT32_MAX);
    build->mask = habits >> 1;
    build->avoids_ledges = habits & 1;
    cw_vec3 rates = read_triple(reader);
    build->gravity = rates.x;
    build->top_speed = rates.y;
    build->jump_speed = rates.z;
    for (vicinity->count = 0; reader->left && vicinity->count < CW_MAX_OBSTACLES;
         vicinity->count++) {
        vicinity->obstacles[vicinity->count] = read_obstacle(reader);
    }
}

void cw_walk_state_write(cw_buffer *out, const cw_walk_state *state, const cw_vicinity *vicinity) {
    cw_write_u8(out, (uint8_t)((state->teleports & TELEPORTS_MASK) |
                               (state->is_steered ? IS_STEERED : 0) |
                               (state->has_direction ? HAS_DIRECTION : 0) |
                               (state->has_vicinity ? HAS_VICINITY : 0)));
    cw_write_varint(out, state->last_input);
    if (state->has_direction) {
        write_triple(out, cw_angles_of(state->direction));
    }
    if (state->is_steered) {
        cw_write_varint(out, state->space);
        write_triple(out, state->position);
        write_triple(out, state->velocity);
    }
    if (state->has_vicinity) {
        write_vicinity(out, vicinity);
    }
}

bool cw_walk_state_read(cw_bytes bytes, cw_walk_state *state, cw_vicinity *vicinity) {
    cw_reader reader = cw_reader_of(bytes);
    unsigned flags = cw_read_u8(&reader);
    *state = (cw_walk_state){.teleports = flags & TELEPORTS_MASK,
                             .is_steered = flags & IS_STEERED,
                             .has_direction = flags & HAS_DIRECTION,
                             .has_vicinity = flags & HAS_VICINITY};
    state->last_input = cw_read_bounded(&reader, UINT32_MAX);
    if (state->has_direction) {
        state->direction = cw_direction_of(read_triple(&reader));
    }
    if (state->is_steered) {
        state->space = cw_read_bounded(&reader, UINT32_MAX);
        state->position = read_triple(&reader);
        state->velocity = read_triple(&reader);
    }
    if (state->has_vicinity) {
        read_vicinity(&reader, vicinity);
    }
    return !reader.failed && !reader.left && cw_vec3_is_within(state->position, CW_MAX_COORDINATE);
}
