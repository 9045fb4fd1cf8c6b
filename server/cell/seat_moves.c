#include "server/cell/seat_moves.h"

#include "server/cell/internal.h"
#include "server/witness/relocation.h"
#include "server/witness/tape.h"
#include "server/witness/twin.h"

static void tape_input(cw_tape tape, cw_queued_input *queued) {
    cw_input *input = &queued->input;
    int16_t *parts[] = {&input->wish_x, &input->wish_y, &input->wish_z, &input->yaw, &input->pitch};
    for (size_t i = 0; i < CW_COUNT_OF(parts); i++) {
        uint32_t bits = (uint16_t)*parts[i];
        cw_tape_u32(tape, &bits, UINT16_MAX);
        *parts[i] = (int16_t)bits;
    }
    CW_TAPE_SMALL(tape, input->jumps, 1);
    cw_tape_number(tape, &queued->number);
    cw_tape_number(tape, &queued->shown);
    CW_TAPE_SMALL(tape, queued->age, UINT8_MAX);
    CW_TAPE_SMALL(tape, queued->teleports, UINT8_MAX);
}

/* Its vicinity keeps only its number, so the client is sent a new one. */
static void tape_driver(cw_tape tape, cw_driver *driver) {
    cw_input_queue *queue = &driver->queue;
    bool *flags[] = {&driver->is_driving, &driver->has_been_warned};
    cw_tape_flags(tape, flags, CW_COUNT_OF(flags));
    uint32_t *numbers[] = {&driver->last_input,     &driver->vicinity.number, &queue->newest,
                           &driver->held_vicinity,  &queue->least_left,       &queue->surplus,
                           &driver->told_correction};
    for (size_t i = 0; i < CW_COUNT_OF(numbers); i++) {
        cw_tape_number(tape, numbers[i]);
    }
    CW_TAPE_SMALL(tape, driver->known_teleports, UINT8_MAX);
    cw_tape_double(tape, &queue->saved);
    cw_tape_double(tape, &queue->pace);
    cw_tape_double(tape, &queue->watched);
    cw_tape_u32(tape, &queue->count, CW_INPUT_QUEUE_SIZE);
    for (uint32_t i = 0; i < queue->count; i++) {
        tape_input(tape, &queue->ring[(queue->first + i) % CW_INPUT_QUEUE_SIZE]);
    }
}

static void tape_seat(cw_tape tape, cw_seat *seat) {
    cw_tape_real(tape, &seat->radius, 0, CW_MAX_INTEREST_RADIUS);
    cw_tape_real(tape, &seat->margin, 0, CW_MAX_INTEREST_RADIUS);
    cw_tape_double(tape, &seat->allowance);
    cw_tape_double(tape, &seat->call_credit);
    cw_tape_vec3(tape, &seat->claimed_position, INFINITY);
    uint64_t *counts[] = {&seat->allowance_tick, &seat->claim_tick,        &seat->driving_tick,
                          &seat->credit_tick,    &seat->requests_received, &seat->requests_done};
    for (size_t i = 0; i < CW_COUNT_OF(counts); i++) {
        cw_tape_u64(tape, counts[i]);
    }
    cw_tape_number(tape, &seat->refusals);
    cw_tape_id(tape, &seat->proxy);

    bool has_driver = seat->driver != NULL;
    bool is_shown = !isnan(seat->shown_tick);
    bool *flags[] = {&has_driver, &is_shown, &cw_seat_replica(seat)->is_client_driven};
    cw_tape_flags(tape, flags, CW_COUNT_OF(flags));
    if (is_shown) {
        cw_tape_double(tape, &seat->shown_tick);
    }
    if (has_driver) {
        seat->driver = seat->driver ? seat->driver : cw_alloc(1, sizeof *seat->driver);
        tape_driver(tape, seat->driver);
    }
}

static void write_shell(cw_seat *seat, cw_buffer *out) {
    cw_write_varint(out, seat->shell->type->index);
    cw_write_varint(out, seat->shell->id);
    cw_tape_motion((cw_tape){.out = out}, &seat->shell_pose);
    cw_twin_write(seat->shell, NULL, out);
}

static void read_shell(cw_cell *cell, cw_seat *seat, cw_reader *reader) {
    const cw_schema *schema = cell->config.schema;
    const cw_entity_type *type = &schema->types[cw_read_bounded(reader, schema->type_count - 1)];
    uint32_t id = cw_read_bounded(reader, INT32_MAX);
    cw_tape_motion((cw_tape){.in = reader}, &seat->shell_pose);
    seat->proxy = id ? id : 1;
    seat->shell = cw_replica_create(cell->replicator, type, seat->proxy, 0, &seat->shell_pose);
    cw_replica_set_shared(seat->shell, true);
    if (!cw_twin_read(seat->shell, reader, true)) {
        cw_reader_fail(reader);
    }
}

void cw_seat_write(cw_seat *seat, bool is_outline, cw_buffer *out) {
    const cw_body *body = seat->player ? cw_entity_body(seat->player) : NULL;
    size_t delayed = seat->delayed.size - seat->delayed_read;
    cw_write_sized(out, cw_bytes_of_text(seat->name));
    if (seat->shell) {
        write_shell(seat, out);
    }
    cw_write_sized(out,
                   (cw_bytes){delayed ? seat->delayed.data + seat->delayed_read : NULL, delayed});
    cw_write_varint(out, body ? body->pilot : CW_PILOT_TICK);
    tape_seat((cw_tape){.out = out}, seat);
    cw_channels_write(seat, out);
    cw_write_u8(out, is_outline);
    if (is_outline) {
        cw_witness_write_outline(seat->witness, out);
    } else {
        cw_witness_write(seat->witness, out);
    }
}

typedef struct newcomer {
    const cw_cell *cell;
    cw_replica *shell; /* or NULL */
} newcomer;

static cw_replica *find_replica(void *context, uint32_t id) {
    const newcomer *arriving = context;
    if (arriving->shell && arriving->shell->id == id) {
        return arriving->shell;
    }
    const cw_entity *entity = cw_cell_find(arriving->cell, id);
    return entity ? entity->replica : NULL;
}

bool cw_seat_read(cw_cell *cell, cw_entity *player, uint32_t session, cw_reader *reader) {
    cw_bytes text = cw_read_sized(reader);
    char *name = cw_copy_bytes(text.data, text.size);
    cw_seat *seat = cw_seat_create(cell, name, session);
    free(name);
    seat->player = player;
    if (!player) {
        read_shell(cell, seat, reader);
    }
    cw_bytes delayed = cw_read_sized(reader);
    cw_write_bytes(&seat->delayed, delayed.data, delayed.size);
    cw_pilot pilot = cw_read_bounded(reader, CW_PILOT_INPUTS);
    tape_seat((cw_tape){.in = reader}, seat);
    cw_channels_read(cell, seat, reader);
    cw_witness_arrival arrival = {cell->config.schema, cw_seat_replica(seat), find_replica,
                                  &(newcomer){cell, seat->shell}};
    seat->witness = cw_read_u8(reader) ? cw_witness_read_outline(&arrival, reader)
                                       : cw_witness_read(&arrival, reader);
    if (!seat->witness) {
        seat->proxy = seat->shell ? seat->shell->id : 0;
        cw_seat_free(cell, seat);
        return false;
    }
    if (seat->proxy) {
        cw_id_map_set(&cell->ties.session_of_proxy, seat->proxy, session - 1);
    }
    cell->has_drivers |= seat->driver != NULL;
    if (!player) {
        cw_replica_set_shared(seat->shell, false);
        return true;
    }
    player->seat = seat;
    if (player->has_body) {
        cw_body_set_pilot(player->extras->body, pilot);
    }
    cw_visibility_resume(cell, player);
    return true;
}

void cw_seat_restart(cw_cell *cell, cw_seat *seat) {
    cw_requests_start(cell, seat);
    cw_witness_restart(seat->witness);
    seat->has_noted_debt = false;
}

/* Its ghost goes on keeping its surroundings awake. */
void cw_seat_send_away(cw_cell *cell, cw_seat *seat) {
    cw_entity *player = seat->player;
    double radius = seat->radius;
    double margin = seat->margin;
    if (seat->proxy) {
        cw_id_map_remove(&cell->ties.session_of_proxy, seat->proxy);
        seat->proxy = 0;
    }
    cw_seat_free(cell, seat);
    cw_visibility_unseat(cell, player);
    cw_interest_watch(cell->interest, player->slot, radius, margin);
}

bool cw_shell_may_leave(const cw_seat *seat) {
    return seat->shell && !seat->closing_reason && cw_witness_may_move(seat->witness);
}

void cw_shell_send_away(cw_cell *cell, cw_seat *seat) {
    cw_seat_free(cell, seat);
}
