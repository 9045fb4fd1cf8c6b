#include "client/connection/uplink.h"

enum {
    /* Leaves room for the session id, a response and a short acknowledgement. */
    MAX_INPUT_SIZE = CW_MAX_PAYLOAD_SIZE - 32,
    /* Requests are joined into parcels of up to this size. */
    BATCH_SIZE = 16 * 1024,
    MAX_FRAGMENTS_PER_INPUT = 16,
    /* Packets with fragments, well within what a server allows by default. */
    PACKETS_PER_SECOND = 200,
    MAX_PACKETS_IN_FLIGHT = 256,
    MIN_MOVE_GAP = 8 * CW_MILLISECOND,
    /* Inputs go more often than ticks, so that the next packet makes up for a lost one in time. */
    INPUT_GAP = 35 * CW_MILLISECOND,
    LOGIN_TAG = 1,
};

void cw_uplink_start(cw_uplink *uplink, uint32_t first_parcel, cw_time now) {
    uplink->parcels = (cw_parcel_sender){.mode = CW_PARCELS_ORDERED, .next_id = first_parcel};
    cw_parcel_sender_add(&uplink->parcels, cw_buffer_bytes(&uplink->login), LOGIN_TAG);
    cw_buffer_free(&uplink->login);
    uplink->pace = cw_rate_full(now);
    uplink->moved_at = INT64_MIN / 2;
}

void cw_uplink_stop(cw_uplink *uplink) {
    cw_parcel_sender_free(&uplink->parcels);
    uplink->is_move_waiting |= uplink->is_move_in_flight;
    uplink->is_logged_in = uplink->is_move_in_flight = uplink->is_holding = false;
    uplink->sampled_moves = 0;
}

void cw_uplink_free(cw_uplink *uplink) {
    cw_buffer_free(&uplink->login);
    cw_buffer_free(&uplink->backlog);
    cw_buffer_free(&uplink->scratch);
    cw_buffer_free(&uplink->inputs);
    cw_parcel_sender_free(&uplink->parcels);
}

static void on_delivered(void *context, uint32_t ticket, cw_time round_trip) {
    (void)round_trip;
    cw_uplink *uplink = context;
    if (uplink->is_move_in_flight && ticket == uplink->move_ticket) {
        uplink->is_move_in_flight = false;
        uplink->moves_delivered = uplink->moves_sent;
        uplink->sampled_moves = 0;
    } else if (uplink->sampled_moves && ticket == uplink->sampled_ticket) {
        uplink->moves_delivered = uplink->sampled_moves;
        uplink->sampled_moves = 0;
    }
    cw_parcel_sender_delivered(&uplink->parcels, ticket);
    uint32_t tag;
    while (cw_parcel_sender_pop_completed(&uplink->parcels, &tag)) {
        uplink->is_logged_in |= tag == LOGIN_TAG;
    }
}

static void on_lost(void *context, uint32_t ticket) {
    cw_uplink *uplink = context;
    if (uplink->is_move_in_flight && ticket == uplink->move_ticket) {
        uplink->is_move_in_flight = false;
        uplink->is_move_waiting = true;
    }
    if (ticket == uplink->sampled_ticket) {
        uplink->sampled_moves = 0;
    }
    cw_parcel_sender_lost(&uplink->parcels, ticket);
}

cw_fates cw_uplink_fates(cw_uplink *uplink) {
    return (cw_fates){on_delivered, on_lost, uplink};
}

bool cw_uplink_request(cw_uplink *uplink, const Cw__Requests *request, size_t limit) {
    if (uplink->backlog.size - uplink->backlog_start >= limit) {
        return false;
    }
    cw_write_varint(&uplink->backlog, cw__requests__get_packed_size(request));
    cw_message_pack(&uplink->backlog, &request->base);
    uplink->requests += request->n_calls + request->n_refresh;
    return true;
}

void cw_uplink_move(cw_uplink *uplink, const Cw__Move *move) {
    uplink->move = *move;
    uplink->move.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&cw__move__descriptor);
    uplink->inputs.size = 0;
    cw_write_bytes(&uplink->inputs, move->inputs.data, move->inputs.len);
    uplink->move.inputs.data = uplink->inputs.data;
    uplink->is_move_waiting = true;
    uplink->moves++;
}

bool cw_uplink_is_idle(const cw_uplink *uplink) {
    /* Inputs never end, so nothing waits for them. */
    bool owes_position =
        !uplink->inputs.size && (uplink->is_move_waiting || uplink->is_move_in_flight);
    return uplink->backlog.size == 0 && cw_parcel_sender_is_idle(&uplink->parcels) &&
           !owes_position;
}

static bool can_batch(const cw_uplink *uplink) {
    return uplink->backlog.size && !uplink->is_holding &&
           cw_parcel_sender_has_room(&uplink->parcels) &&
           !cw_parcel_sender_has_fragment(&uplink->parcels);
}

static void consume_backlog(cw_uplink *uplink, size_t left) {
    cw_buffer *backlog = &uplink->backlog;
    uplink->backlog_start = backlog->size - left;
    if (left <= uplink->backlog_start) {
        memmove(backlog->data, backlog->data + uplink->backlog_start, left);
        backlog->size = left;
        uplink->backlog_start = 0;
    }
}

static void batch_requests(cw_uplink *uplink) {
    cw_reader reader = cw_reader_of(cw_buffer_bytes(&uplink->backlog));
    cw_read_bytes(&reader, uplink->backlog_start);
    cw_buffer *batch = &uplink->scratch;
    batch->size = 0;
    for (unsigned count = 0; reader.left && count < CW_MAX_REQUESTS_PER_PARCEL; count++) {
        cw_reader after = reader;
        cw_bytes request = cw_read_sized(&after);
        if (count && batch->size + request.size > BATCH_SIZE) {
            break;
        }
        cw_write_bytes(batch, request.data, request.size);
        reader = after;
    }
    cw_parcel_sender_add(&uplink->parcels, cw_buffer_bytes(batch), 0);
    consume_backlog(uplink, reader.left);
}

static bool has_fragments(const cw_uplink *uplink) {
    return cw_parcel_sender_has_fragment(&uplink->parcels) || can_batch(uplink);
}

static bool has_move(const cw_uplink *uplink) {
    /* The server ignores a move that overtakes the login. */
    return uplink->is_move_waiting && uplink->is_logged_in;
}

static cw_time move_due_at(const cw_uplink *uplink, const cw_channel *channel) {
    if (uplink->inputs.size) {
        return uplink->moved_at + INPUT_GAP;
    }
    cw_time gap = channel->tick > MIN_MOVE_GAP ? channel->tick : MIN_MOVE_GAP;
    /* While each tick brings an update, a move waits a little to ride with its acknowledgement. */
    bool is_ack_likely = channel->receipts.accepted_at > uplink->moved_at - gap / 2;
    return uplink->moved_at + (is_ack_likely ? gap * 5 / 4 : gap);
}

cw_time cw_uplink_due_at(const cw_uplink *uplink, const cw_channel *channel) {
    if (channel->flight.packets.count >= MAX_PACKETS_IN_FLIGHT) {
        return INT64_MAX;
    }
    cw_time fragments_at = has_fragments(uplink) ? cw_rate_ready_at(&uplink->pace) : INT64_MAX;
    cw_time move_at = has_move(uplink) ? move_due_at(uplink, channel) : INT64_MAX;
    return fragments_at < move_at ? fragments_at : move_at;
}

static void add_fragments(cw_uplink *uplink, Cw__Input *input, Cw__Fragment *fragments,
                          uint32_t ticket) {
    size_t room = MAX_INPUT_SIZE - cw__input__get_packed_size(input);
    while (input->n_fragments < MAX_FRAGMENTS_PER_INPUT) {
        if (can_batch(uplink)) {
            batch_requests(uplink);
        }
        Cw__Fragment *fragment = &fragments[input->n_fragments];
        if (!cw_parcel_sender_next(&uplink->parcels, room, ticket, fragment)) {
            break;
        }
        room -= cw_fragment_cost(fragment);
        input->fragments[input->n_fragments++] = fragment;
    }
}

cw_bytes cw_uplink_next(cw_uplink *uplink, const cw_channel *channel, cw_time now,
                        uint32_t *ticket) {
    if (channel->flight.packets.count >= MAX_PACKETS_IN_FLIGHT) {
        return (cw_bytes){0};
    }
    *ticket = uplink->next_ticket++;
    Cw__Fragment fragments[MAX_FRAGMENTS_PER_INPUT];
    Cw__Fragment *pointers[MAX_FRAGMENTS_PER_INPUT];
    Cw__Input input = CW__INPUT__INIT;
    input.fragments = pointers;
    if (has_move(uplink)) {
        input.move = &uplink->move;
        uplink->is_move_waiting = false;
        uplink->is_move_in_flight = true;
        uplink->move_ticket = *ticket;
        uplink->moved_at = now;
        uplink->moves_sent = uplink->moves;
        if (!uplink->sampled_moves) {
            uplink->sampled_moves = uplink->moves;
            uplink->sampled_ticket = *ticket;
        }
    }
    if (has_fragments(uplink) && cw_rate_take(&uplink->pace, 1, PACKETS_PER_SECOND, now)) {
        add_fragments(uplink, &input, fragments, *ticket);
    }
    uplink->scratch.size = 0;
    cw_message_pack(&uplink->scratch, &input.base);
    return cw_buffer_bytes(&uplink->scratch);
}
