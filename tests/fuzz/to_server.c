/* A client that has shaken hands, and then says anything. Each piece is a step. */
#include "client/connection/dialer.h"
#include "client/connection/login.h"
#include "common/wire/parcel.h"
#include "tests/fuzz/judge.h"
#include "tests/fuzz/modes.h"
#include "tests/fuzz/peer.h"
#include "tests/fuzz/scenes.h"
#include "tests/fuzz/stage.h"

/* The bytes of a step enter at one layer, and are wrapped correctly for those below it. */
typedef enum step {
    STEP_TICK, /* after as many seconds as its next byte has beyond 200 */
    STEP_PLAINTEXT,
    STEP_INPUT,
    STEP_MOVE,
    STEP_DRIVING_INPUTS,
    STEP_PARCEL,
    STEP_CALL, /* a byte for the entity, one for the method, and the arguments */
    STEP_SKIP,
    STEP_NEW_ADDRESS,
    STEP_FLOCK,
    STEP_COUNT,
} step;

enum {
    INPUT_MOVE_FIELD = 1,
    MOVE_INPUTS_FIELD = 9,
    LONGEST_PLAIN_TICK = 200,
    MOST_TICKS = 40,
    TICKS_TO_A_TABLE = 8,
};

typedef struct session {
    fuzz_stage *stage;
    fuzz_peer peer;
    cw_parcel_sender parcels;
    cw_address address;
    uint32_t challenge, ticks;
    cw_client *judge; /* of the updates that come back, or NULL */
} session;

static cw_connection_config honest_config(void) {
    cw_connection_config config = cw_connection_defaults();
    config.schema = fuzz_schema();
    config.name = "ann";
    return config;
}

static void shake_hands(session *self) {
    cw_gateway *gateway = self->stage->gateway;
    cw_connection_config config = honest_config();
    config.entropy = cw_entropy_seeded(&self->stage->random);
    cw_dialer dialer;
    cw_dial_answer answer;
    cw_dialer_init(&dialer, &config, 0);
    for (cw_dial_result result = CW_DIAL_WAITING; result != CW_DIAL_ACCEPTED;) {
        cw_gateway_receive(gateway, &self->address, cw_dialer_poll(&dialer, 0), 0);
        cw_outbox *outbox = cw_gateway_outbox(gateway);
        FUZZ_REQUIRE(outbox->datagrams.count == 1);
        result = cw_dialer_receive(&dialer, cw_outbox_seal(outbox, 0), 0, &answer);
        cw_outbox_clear(outbox);
    }
    cw_channel_init(&self->peer.channel, CW_SIDE_CLIENT, &answer.keys, &answer.welcome,
                    (cw_fates){0}, 0);
    self->parcels = (cw_parcel_sender){.mode = CW_PARCELS_ORDERED,
                                       .next_id = (uint32_t)answer.welcome.first_sequence};
}

static void send_datagram(session *self, cw_bytes datagram) {
    cw_gateway_receive(self->stage->gateway, &self->address, datagram, self->stage->now);
}

static void send_input(session *self, cw_bytes input) {
    Cw__Packet packet = CW__PACKET__INIT;
    packet.payload = cw_field_of_bytes(input);
    packet.response = self->challenge;
    send_datagram(self, fuzz_peer_seal(&self->peer, &packet, self->stage->now));
}

static void send_wrapped(session *self, uint32_t field, cw_bytes bytes,
                         void (*send)(session *, cw_bytes)) {
    cw_buffer outer = {0};
    fuzz_write_field(&outer, field, bytes);
    send(self, cw_buffer_bytes(&outer));
    cw_buffer_free(&outer);
}

static void send_move(session *self, cw_bytes move) {
    send_wrapped(self, INPUT_MOVE_FIELD, move, send_input);
}

static void send_message(session *self, const ProtobufCMessage *message,
                         void (*send)(session *, cw_bytes)) {
    cw_buffer packed = {0};
    cw_message_pack(&packed, message);
    send(self, cw_buffer_bytes(&packed));
    cw_buffer_free(&packed);
}

static void send_parcel(session *self, cw_bytes parcel) {
    if (!parcel.size || parcel.size > CW_MAX_REQUESTS_SIZE) {
        return;
    }
    cw_parcel_sender_add(&self->parcels, parcel, 0);
    Cw__Fragment fragment, *list = &fragment;
    Cw__Input input = CW__INPUT__INIT;
    input.fragments = &list;
    input.n_fragments = 1;
    for (uint32_t ticket = 1;
         cw_parcel_sender_next(&self->parcels, CW_MAX_PAYLOAD_SIZE / 2, ticket, &fragment);
         ticket++) {
        send_message(self, &input.base, send_input);
        cw_parcel_sender_delivered(&self->parcels, ticket);
    }
    for (uint32_t tag; cw_parcel_sender_pop_completed(&self->parcels, &tag);) {
    }
}

static void send_call(session *self, cw_reader *reader) {
    Cw__Requests__Call call = CW__REQUESTS__CALL__INIT, *list = &call;
    call.entity = cw_read_u8(reader);
    call.method = cw_read_u8(reader);
    call.arguments = cw_field_of_bytes(fuzz_rest(reader));
    Cw__Requests requests = CW__REQUESTS__INIT;
    requests.calls = &list;
    requests.n_calls = 1;
    send_message(self, &requests.base, send_parcel);
}

static void tick(session *self, uint8_t length) {
    if (self->ticks++ >= MOST_TICKS) {
        return;
    }
    fuzz_stage *stage = self->stage;
    stage->now += length > LONGEST_PLAIN_TICK ? (length - LONGEST_PLAIN_TICK) * CW_SECOND : 0;
    fuzz_stage_tick(stage);
    cw_outbox *outbox = cw_gateway_outbox(stage->gateway);
    for (uint32_t i = 0; i < outbox->datagrams.count; i++) {
        cw_arrival arrival = fuzz_peer_hear(&self->peer, cw_outbox_seal(outbox, i), stage->now);
        self->challenge = arrival.packet ? arrival.packet->challenge : self->challenge;
        if (self->judge && arrival.packet && arrival.packet->payload.len) {
            fuzz_judge(self->judge, &arrival);
        }
    }
    cw_outbox_clear(outbox);
    if (length % 2 == 0) {
        send_input(self, cw_bytes_of_text("")); /* the acknowledgement */
    }
}

static void take_step(session *self, cw_bytes piece) {
    cw_reader reader = cw_reader_of(piece);
    step kind = cw_read_u8(&reader) % STEP_COUNT;
    cw_bytes rest = fuzz_rest(&reader);
    switch (kind) {
    case STEP_PLAINTEXT:
        send_datagram(self, fuzz_peer_seal_plaintext(&self->peer, rest));
        break;
    case STEP_INPUT:
        send_input(self, rest);
        break;
    case STEP_MOVE:
        send_move(self, rest);
        break;
    case STEP_DRIVING_INPUTS:
        send_wrapped(self, MOVE_INPUTS_FIELD, rest, send_move);
        break;
    case STEP_PARCEL:
        send_parcel(self, rest);
        break;
    case STEP_CALL:
        send_call(self, &reader);
        break;
    case STEP_SKIP:
        fuzz_peer_skip(&self->peer, &reader);
        break;
    case STEP_NEW_ADDRESS:
        self->address = fuzz_address(cw_read_u8(&reader));
        break;
    case STEP_FLOCK:
        fuzz_stage_add_flock(self->stage);
        break;
    default:
        tick(self, cw_read_u8(&reader));
    }
}

static cw_buffer write_login(cw_connection_config config) {
    cw_buffer login = {0};
    FUZZ_REQUIRE(cw_write_login(&config, &login, NULL));
    return login;
}

static void log_in(session *self) {
    cw_buffer login = write_login(honest_config());
    send_parcel(self, cw_buffer_bytes(&login));
    cw_buffer_free(&login);
    self->judge = cw_client_create(&(cw_client_config){.definitions = fuzz_client_definitions()});
}

static bool run(const fuzz_input *input, bool logs_in) {
    session self = {.stage = fuzz_stage_create(), .address = fuzz_address(0)};
    fuzz_stage_add_gateway(self.stage);
    fuzz_stage_add_cell(self.stage);
    fuzz_stage_fill(self.stage);
    shake_hands(&self);
    if (logs_in) {
        log_in(&self);
    }
    for (uint32_t i = 0; i < input->count; i++) {
        take_step(&self, input->items[i]);
    }
    tick(&self, 0);
    cw_cell_stats stats = cw_cell_get_stats(self.stage->cell);
    bool is_taken = logs_in ? stats.calls || stats.inputs || stats.moves > stats.moves_refused
                            : cw_gateway_get_stats(self.stage->gateway)->logins > 0;
    cw_client_destroy(self.judge);
    cw_parcel_sender_free(&self.parcels);
    fuzz_peer_free(&self.peer);
    fuzz_stage_free(self.stage);
    return is_taken;
}

static bool run_login(const fuzz_input *input) {
    return run(input, false);
}

static bool run_requests(const fuzz_input *input) {
    return run(input, true);
}

static void seed_tick(void) {
    fuzz_seed_step(STEP_TICK, (cw_bytes){(const uint8_t[]){0}, 1});
}

static void seed_fragment(cw_bytes parcel, uint32_t start, size_t end) {
    Cw__Fragment fragment = CW__FRAGMENT__INIT, *list = &fragment;
    fragment.parcel = (uint32_t)cw_gateway_defaults().first_sequence;
    fragment.parcel_size = (uint32_t)parcel.size;
    fragment.offset = start;
    fragment.data = cw_field_of_bytes((cw_bytes){parcel.data + start, end - start});
    Cw__Input input = CW__INPUT__INIT;
    input.fragments = &list;
    input.n_fragments = 1;
    fuzz_seed_message(STEP_INPUT, &input.base);
}

static void make_login_seeds(void) {
    cw_connection_config config = honest_config();
    config.data = cw_bytes_of_text("data");
    cw_buffer login = write_login(config);
    fuzz_seed_step(STEP_PARCEL, cw_buffer_bytes(&login));
    seed_tick();
    fuzz_seed_step(STEP_NEW_ADDRESS, cw_bytes_of_text("\x01"));
    fuzz_seed_step(STEP_SKIP, cw_bytes_of_text("\x08"));
    seed_tick();
    fuzz_seed_signals(STEP_PLAINTEXT);
    fuzz_seed_end();

    seed_fragment(cw_buffer_bytes(&login), CW_FRAGMENT_UNIT, login.size);
    seed_fragment(cw_buffer_bytes(&login), 0, CW_FRAGMENT_UNIT);
    fuzz_seed_end();
    cw_buffer_free(&login);
}

static void seed_calls(const Cw__Requests *requests, cw_bytes packed) {
    const Cw__Requests__Call *call = requests->n_calls == 1 ? requests->calls[0] : NULL;
    if (!call || !call->arguments.len || call->input) {
        fuzz_seed_step(STEP_PARCEL, packed);
        return;
    }
    cw_buffer piece = {0};
    cw_write_bytes(&piece, (uint8_t[]){STEP_CALL, (uint8_t)call->entity, (uint8_t)call->method}, 3);
    cw_write_bytes(&piece, call->arguments.data, call->arguments.len);
    fuzz_seed_buffer(&piece);
}

static void seed_message(const cw_link_message *message) {
    cw_arena arena = {.limit = CW_PACKET_ARENA_LIMIT};
    if (message->kind == CW_LINK_MOVE) {
        const Cw__Move *move = cw_message_unpack(&cw__move__descriptor, message->body, &arena);
        fuzz_seed_step(move->inputs.len ? STEP_DRIVING_INPUTS : STEP_MOVE,
                       move->inputs.len ? cw_bytes_of_field(move->inputs) : message->body);
    } else if (message->kind == CW_LINK_REQUESTS) {
        seed_calls(cw_message_unpack(&cw__requests__descriptor, message->body, &arena),
                   message->body);
    }
    cw_arena_free(&arena);
}

static void make_request_seeds(void) {
    fuzz_play_scenes(seed_message, seed_tick);

    seed_tick();
    fuzz_seed_step(STEP_FLOCK, cw_bytes_of_text(""));
    for (int i = 0; i < TICKS_TO_A_TABLE; i++) {
        seed_tick();
    }
    Cw__Requests requests = CW__REQUESTS__INIT;
    requests.refresh = (uint32_t[]){FUZZ_PLAYER + 1, FUZZ_PLAYER};
    requests.loading = (int32_t[]){FUZZ_LIFT, -FUZZ_LIFT};
    requests.n_refresh = requests.n_loading = 2;
    fuzz_seed_message(STEP_PARCEL, &requests.base);
    fuzz_seed_step(STEP_CALL, (cw_bytes){(const uint8_t[]){FUZZ_PLAYER, 0}, 2});
    seed_tick();
    fuzz_seed_signals(STEP_PLAINTEXT);
    fuzz_seed_end();
}

const fuzz_mode fuzz_login = {"login", run_login, make_login_seeds};
const fuzz_mode fuzz_requests = {"requests", run_requests, make_request_seeds};
