/* A server that says anything to the client library. Each piece is a step. */
#include <stdio.h>

#include "client/api/client.h"
#include "common/schema/codec.h"
#include "common/wire/handshake.h"
#include "server/output/event_text.h"
#include "tests/fuzz/fixtures.h"
#include "tests/fuzz/modes.h"
#include "tests/fuzz/peer.h"
#include "tests/fuzz/scenes.h"

typedef enum step {
    STEP_WAIT, /* a tick, or as many seconds as its next byte has beyond 200 */
    STEP_DATAGRAM,
    STEP_REPLY,   /* a datagram that is given the right echo */
    STEP_WELCOME, /* sealed in an ACCEPT */
    /* These first shake hands honestly, if nothing has. */
    STEP_PLAINTEXT,
    STEP_FIELD,  /* a number, and the bytes of that field of the next Update */
    STEP_UPDATE, /* the rest of it */
    STEP_SKIP,
    STEP_ACT,       /* the game drives, moves, calls or leaves */
    STEP_UNHURRIED, /* the next packet is */
    STEP_COUNT,
} step;

enum {
    LONGEST_PLAIN_WAIT = 200,
    GATEWAYS = 2,
    UPDATE_TABLE_FIELD = 9,
};

typedef struct session {
    cw_time now;
    cw_random random;
    cw_client *client;
    cw_greeting greeting; /* its newest */
    fuzz_peer peer;
    bool has_keys, has_driven;
    cw_buffer update;
    FILE *sink;
    uint32_t enters;
} session;

static void hear(void *context, const void *datagram, size_t size) {
    session *self = context;
    cw_bytes bytes = {datagram, size};
    if (bytes.data[0] < CW_DATAGRAM_SHORT) {
        FUZZ_REQUIRE(cw_greeting_read(bytes, &self->greeting));
    } else if (self->has_keys) {
        fuzz_peer_hear(&self->peer, bytes, self->now);
    }
}

static void listen_to(void *context, cw_client *client, const cw_event *event) {
    session *self = context;
    cw_event_write_json(self->sink, event);
    self->enters += event->kind == CW_EVENT_ENTER;
    FUZZ_REQUIRE(!event->value.value ||
                 cw_value_check(event->value.type, event->value.value, NULL));
    cw_data style = cw_client_property(client, event->id, "style");
    if (event->kind == CW_EVENT_PREPARE && style.value) {
        cw_client_require(client, event->id, cw_data_text(style));
    }
}

static void deliver(session *self, cw_bytes datagram) {
    cw_client_receive(self->client, datagram.data, datagram.size, self->now);
    cw_client_update(self->client, self->now);
}

static void send_reply(session *self, cw_bytes reply) {
    if (reply.size >= sizeof(cw_reply)) { /* the piece is this run's own copy */
        memcpy((uint8_t *)reply.data + offsetof(cw_reply, echo), &self->greeting.client_key,
               CW_ECHO_SIZE);
    }
    deliver(self, reply);
}

static Cw__Welcome honest_welcome(void) {
    Cw__Welcome welcome = CW__WELCOME__INIT;
    welcome.session = 1;
    welcome.tick_rate = (double)CW_SECOND / FUZZ_TICK;
    welcome.timeout = 30000;
    welcome.first_sequence = 1;
    welcome.resume_secret = cw_field_of_bytes(cw_bytes_of_text("sixteen bytes..."));
    return welcome;
}

static void start_channel(session *self, const cw_session_keys *keys, cw_bytes packed) {
    cw_arena arena = {.limit = CW_PACKET_ARENA_LIMIT};
    const Cw__Welcome *sent = cw_message_unpack(&cw__welcome__descriptor, packed, &arena);
    Cw__Welcome welcome = honest_welcome();
    welcome.first_sequence = sent && sent->first_sequence ? sent->first_sequence : 1;
    cw_channel_free(&self->peer.channel);
    cw_channel_init(&self->peer.channel, CW_SIDE_SERVER, keys, &welcome, (cw_fates){0}, self->now);
    self->has_keys = true;
    cw_arena_free(&arena);
}

static void send_welcome(session *self, cw_bytes welcome) {
    const cw_key_pair *key = fuzz_server_key();
    if (self->greeting.kind == CW_DATAGRAM_HELLO) {
        cw_challenge challenge = {.reply = cw_reply_to(&self->greeting, CW_DATAGRAM_CHALLENGE),
                                  .server_key = key->public_key};
        deliver(self, (cw_bytes){(const uint8_t *)&challenge, sizeof challenge});
    }
    cw_session_keys keys;
    FUZZ_REQUIRE(cw_derive_server_keys(key, key, &self->greeting.client_key, &keys));
    start_channel(self, &keys, welcome);
    cw_accept header = {cw_reply_to(&self->greeting, CW_DATAGRAM_ACCEPT), key->public_key};
    cw_buffer out = {0};
    cw_write_bytes(&out, &header, sizeof header);
    cw_write_bytes(&out, welcome.data, welcome.size);
    cw_buffer_extend(&out, CW_TAG_SIZE);
    cw_seal(out.data, out.size, sizeof header, &keys.sending, 0);
    deliver(self, cw_buffer_bytes(&out));
    cw_buffer_free(&out);
}

static void shake_hands(session *self) {
    Cw__Welcome welcome = honest_welcome();
    cw_buffer packed = {0};
    cw_message_pack(&packed, &welcome.base);
    send_welcome(self, cw_buffer_bytes(&packed));
    cw_buffer_free(&packed);
}

static void send_update(session *self, cw_bytes rest) {
    cw_write_bytes(&self->update, rest.data, rest.size);
    Cw__Packet packet = CW__PACKET__INIT;
    packet.payload = cw_field_of_bytes(cw_buffer_bytes(&self->update));
    deliver(self, fuzz_peer_seal(&self->peer, &packet, self->now));
    self->update.size = 0;
}

static void require_finite(const cw_pose *pose) {
    for (int axis = 0; axis < 3; axis++) {
        FUZZ_REQUIRE(isfinite(pose->position[axis]) && isfinite(pose->velocity[axis]));
    }
    FUZZ_REQUIRE(isfinite(pose->roll) && isfinite(pose->pitch) && isfinite(pose->yaw));
}

/* What a game does on each frame. */
static void draw(const cw_client *client) {
    for (uint32_t i = 0; i < cw_client_count(client, CW_LIST_ACTIVE); i++) {
        int32_t id = cw_client_entity_at(client, CW_LIST_ACTIVE, i);
        cw_pose shown, latest;
        FUZZ_REQUIRE(cw_client_pose(client, id, &shown));
        FUZZ_REQUIRE(cw_client_latest_pose(client, id, &latest));
        require_finite(&shown);
        require_finite(&latest);
    }
    cw_space_datum datum;
    cw_client_space_data(client, "hour", &datum);
}

static void wait_for(session *self, uint8_t length) {
    self->now +=
        length > LONGEST_PLAIN_WAIT ? (length - LONGEST_PLAIN_WAIT) * CW_SECOND : FUZZ_TICK;
    cw_client_update(self->client, self->now);
    draw(self->client);
}

static void act(session *self, uint8_t choice) {
    cw_client *client = self->client;
    if (choice % 4 == 0) {
        cw_client_drive(client, &(cw_drive){{4, 0, -4}, 0.1 * choice, 0.2, choice % 8});
        if (!self->has_driven) { /* the server may report only on inputs that were made */
            self->has_driven = true;
            wait_for(self, 0);
            wait_for(self, 0);
        }
    } else if (choice % 4 == 1) {
        cw_client_move(client, cw_client_player(client), &(cw_pose){.position = {choice, 1, 0}});
    } else if (choice % 4 == 2) {
        cw_client_call(client, cw_client_player(client), "board", NULL);
    } else {
        cw_client_disconnect(client);
    }
}

static void take_step(session *self, cw_bytes piece) {
    cw_reader reader = cw_reader_of(piece);
    step kind = cw_read_u8(&reader) % STEP_COUNT;
    cw_bytes rest = fuzz_rest(&reader);
    if (kind >= STEP_PLAINTEXT && !self->has_keys) {
        shake_hands(self);
    }
    switch (kind) {
    case STEP_DATAGRAM:
        deliver(self, rest);
        break;
    case STEP_REPLY:
        send_reply(self, rest);
        break;
    case STEP_WELCOME:
        send_welcome(self, rest);
        break;
    case STEP_PLAINTEXT:
        deliver(self, fuzz_peer_seal_plaintext(&self->peer, rest));
        break;
    case STEP_FIELD: {
        uint8_t number = cw_read_u8(&reader);
        fuzz_write_field(&self->update, number, fuzz_rest(&reader));
        break;
    }
    case STEP_UPDATE:
        send_update(self, rest);
        break;
    case STEP_SKIP:
        fuzz_peer_skip(&self->peer, &reader);
        break;
    case STEP_ACT:
        act(self, cw_read_u8(&reader));
        break;
    case STEP_UNHURRIED:
        self->peer.channel.is_unhurried = true;
        break;
    default:
        wait_for(self, cw_read_u8(&reader));
    }
}

static bool run(const fuzz_input *input, bool needs_entities) {
    static FILE *sink;
    sink = sink ? sink : fopen("/dev/null", "w");
    session self = {.random = {2}, .sink = sink};
    cw_entropy entropy = cw_entropy_seeded(&self.random);
    cw_resources *resources = cw_resources_create(
        &(cw_resources_config){.folder = FUZZ_WORLD "/assets", .is_manual = true});
    self.client = cw_client_create(&(cw_client_config){
        .definitions = fuzz_client_definitions(),
        .resources = resources,
        .name = "ann",
        .server_key = fuzz_server_key()->public_key.bytes,
        .random = entropy.fill,
        .random_context = entropy.context,
    });
    cw_client_listen(self.client, listen_to, &self);
    FUZZ_REQUIRE(
        cw_client_connect_with_any(self.client, hear, (void *[]){&self, &self}, GATEWAYS, 0));
    cw_client_update(self.client, 0);
    for (uint32_t i = 0; i < input->count; i++) {
        take_step(&self, input->items[i]);
    }
    wait_for(&self, 0);

    cw_client_stats stats;
    cw_client_get_stats(self.client, &stats);
    bool is_taken = needs_entities ? self.enters && !stats.bad_records && !stats.refreshes
                                   : cw_connection_tick_rate(self.client->connection) > 0;
    cw_client_destroy(self.client);
    cw_resources_destroy(resources);
    fuzz_peer_free(&self.peer);
    cw_buffer_free(&self.update);
    return is_taken;
}

static bool run_replies(const fuzz_input *input) {
    return run(input, false);
}

static bool run_updates(const fuzz_input *input) {
    return run(input, true);
}

static void seed_byte(step kind, uint8_t byte) {
    fuzz_seed_step(kind, (cw_bytes){&byte, 1});
}

static void make_reply_seeds(void) {
    cw_challenge challenge = {.reply.kind = CW_DATAGRAM_CHALLENGE,
                              .server_key = fuzz_server_key()->public_key};
    Cw__Welcome welcome = honest_welcome();
    Cw__Update update = CW__UPDATE__INIT;
    update.tick = 1;
    for (int gateway = 0; gateway < GATEWAYS; gateway++) {
        fuzz_seed_step(STEP_REPLY, (cw_bytes){(const uint8_t *)&challenge, sizeof challenge});
        fuzz_seed_message(STEP_WELCOME, &welcome.base);
        seed_byte(STEP_WAIT, LONGEST_PLAIN_WAIT + 1);
        fuzz_seed_message(STEP_UPDATE, &update.base);
        seed_byte(STEP_WAIT, LONGEST_PLAIN_WAIT + 3); /* it looks for another gateway */
        update.epoch++;
    }
    cw_refusal refusal = {.reply.kind = CW_DATAGRAM_REFUSAL};
    fuzz_seed_step(STEP_REPLY, (cw_bytes){(const uint8_t *)&refusal, sizeof refusal});
    fuzz_seed_signals(STEP_PLAINTEXT);
    fuzz_seed_end();
}

/* The server chooses when to send one, so a change to it could leave them out unnoticed. */
static bool has_seeded_table;

/* Each field of bytes becomes a step, so that a mutation may change its length. */
static void seed_update(const cw_link_message *message) {
    if (message->kind != CW_LINK_UPDATE) {
        if (message->kind == CW_LINK_MOVE) {
            seed_byte(STEP_ACT, 0);
        }
        return;
    }
    if (has_seeded_table) {
        seed_byte(STEP_UNHURRIED, 0);
    }
    cw_buffer numbers = {0};
    for (cw_reader reader = cw_reader_of(message->body); reader.left;) {
        uint64_t tag = cw_read_varint(&reader);
        if ((tag & 7) == PROTOBUF_C_WIRE_TYPE_VARINT) {
            cw_write_varint(&numbers, tag);
            cw_write_varint(&numbers, cw_read_varint(&reader));
            continue;
        }
        FUZZ_REQUIRE((tag & 7) == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
        has_seeded_table |= tag >> 3 == UPDATE_TABLE_FIELD;
        cw_bytes field = cw_read_sized(&reader);
        cw_buffer piece = {0};
        cw_write_bytes(&piece, (uint8_t[]){STEP_FIELD, (uint8_t)(tag >> 3)}, 2);
        cw_write_bytes(&piece, field.data, field.size);
        fuzz_seed_buffer(&piece);
    }
    fuzz_seed_step(STEP_UPDATE, cw_buffer_bytes(&numbers));
    cw_buffer_free(&numbers);
}

static void seed_tick(void) {
    seed_byte(STEP_WAIT, 0);
}

static void make_update_seeds(void) {
    Cw__Welcome welcome = honest_welcome();
    fuzz_seed_message(STEP_WELCOME, &welcome.base); /* in the first scene alone */
    fuzz_play_scenes(seed_update, seed_tick);
    FUZZ_REQUIRE(has_seeded_table);
}

const fuzz_mode fuzz_replies = {"replies", run_replies, make_reply_seeds};
const fuzz_mode fuzz_updates = {"updates", run_updates, make_update_seeds};
