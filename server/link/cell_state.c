#include "server/link/cell_state.h"

#include <math.h>

#define MOST_ANGLE 1e8

enum {
    HAS_POSITION = 1 << 0,
    HAS_DIRECTION = 1 << 1,
    IS_PROXY = 1 << 2,
    HAS_NEW_SPACE = 1 << 3,
};

static void write_real(cw_buffer *out, double real) {
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    cw_write_fixed(out, bits, sizeof bits);
}

/* What no cell could have written reads as 0. */
static double read_real(cw_reader *reader, double most) {
    double real;
    uint64_t bits = cw_read_fixed(reader, sizeof bits);
    memcpy(&real, &bits, sizeof real);
    return fabs(real) <= most ? real : 0;
}

void cw_cell_state_write(cw_buffer *out, const cw_entity_type *type, const cw_cell_state *state) {
    cw_write_u8(out, (uint8_t)(state->has_position * HAS_POSITION |
                               state->has_direction * HAS_DIRECTION | state->is_proxy * IS_PROXY |
                               state->has_new_space * HAS_NEW_SPACE));
    const double pose[] = {state->position.x,     state->position.y,      state->position.z,
                           state->direction.roll, state->direction.pitch, state->direction.yaw};
    for (size_t i = 0; i < CW_COUNT_OF(pose); i++) {
        write_real(out, pose[i]);
    }
    cw_write_sized(out, cw_bytes_of_text(state->level ? state->level : ""));
    cw_write_varint(out, state->nearby);
    cw_write_varint(out, state->space);
    cw_write_signed(out, state->database_id);
    cw_write_signed(out, state->epoch);
    cw_write_u8(out, state->was_loaded);
    for (uint32_t i = 0; i < state->values.count; i++) {
        const cw_indexed_value *each = &state->values.items[i];
        cw_write_varint(out, each->index);
        cw_write_carried(out, type->properties[each->index].type, &each->value);
    }
}

cw_cell_state cw_cell_state_read(cw_bytes bytes, const cw_entity_type *type) {
    cw_reader reader = cw_reader_of(bytes);
    unsigned flags = cw_read_u8(&reader);
    double pose[6];
    for (size_t i = 0; i < CW_COUNT_OF(pose); i++) {
        pose[i] = read_real(&reader, i < 3 ? CW_MAX_COORDINATE : MOST_ANGLE);
    }
    cw_bytes level = cw_read_sized(&reader);
    cw_cell_state state = {
        .has_position = flags & HAS_POSITION,
        .has_direction = flags & HAS_DIRECTION,
        .position = {pose[0], pose[1], pose[2]},
        .direction = {(float)pose[3], (float)pose[4], (float)pose[5]},
        .is_proxy = flags & IS_PROXY,
        .has_new_space = flags & HAS_NEW_SPACE,
        .level = level.size ? cw_copy_bytes(level.data, level.size) : NULL,
    };
    state.nearby = cw_read_bounded(&reader, INT32_MAX);
    state.space = cw_read_bounded(&reader, INT32_MAX);
    state.database_id = cw_read_signed(&reader);
    state.epoch = cw_read_signed(&reader);
    state.was_loaded = cw_read_u8(&reader);
    while (reader.left && type->property_count) {
        uint32_t index = cw_read_bounded(&reader, type->property_count - 1);
        cw_value value = cw_read_carried(&reader, type->properties[index].type);
        cw_array_push(&state.values, (cw_indexed_value){index, value});
    }
    return state;
}

void cw_cell_state_free(cw_cell_state *state) {
    for (uint32_t i = 0; i < state->values.count; i++) {
        cw_value_free(&state->values.items[i].value);
    }
    cw_array_free(&state->values);
    free(state->level);
    state->level = NULL;
}
