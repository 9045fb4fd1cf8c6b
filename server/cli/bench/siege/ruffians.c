/* One session could do these things only in turn, so each has a session of its own. */
#include <math.h>

#include "common/core/random.h"
#include "common/schema/python_tag.h"
#include "common/wire/inputs.h"
#include "server/cli/bench/siege/raw_client.h"

enum {
    /* Each ruffian acts this often, and sends a fragment too: about four times its allowance. */
    TURN_MILLISECONDS = 2,
    SPRAYED_PER_TURN = 20,
    /* So that a last packet is within the allowance. */
    PARTING_MILLISECONDS = 20,
    /* At 200 calls a second, the first hold the queue for as long as the second take to arrive. */
    STALLING_PARCELS = 6,
    AMBUSHING_PARCELS = 3,
};

typedef struct ruffian {
    cw_raw_client client;
    cw_random random;
    uint32_t turns, parcels_sent;
    cw_buffer value, parcel;
    cw_time now;
} ruffian;

static bool wants_parcel(const ruffian *self) {
    const cw_parcel_sender *parcels = &self->client.parcels;
    return cw_parcel_sender_has_room(parcels) && !cw_parcel_sender_has_fragment(parcels);
}

static void send_parcel(ruffian *self) {
    cw_parcel_sender_add(&self->client.parcels, cw_buffer_bytes(&self->parcel), 0);
    self->parcel.size = self->value.size = 0;
    self->parcels_sent++;
}

/* With `value` as its argument. Messages that are joined end to end make one. */
static void add_call(ruffian *self, cw_role role, const char *method, uint32_t entity) {
    const cw_entity_type *player = cw_find_type(self->client.assault->schema, "Player");
    Cw__Requests__Call call = CW__REQUESTS__CALL__INIT;
    call.entity = entity;
    call.method = cw_find_method(player, role, method)->wire_index;
    call.arguments = cw_field_of_bytes(cw_buffer_bytes(&self->value));
    Cw__Requests requests = CW__REQUESTS__INIT;
    requests.n_calls = 1;
    requests.calls = (Cw__Requests__Call *[]){&call};
    cw_message_pack(&self->parcel, &requests.base);
}

/* The most objects that one call can make the server build. */
static void write_lists(cw_buffer *out) {
    uint32_t count = (CW_MAX_CALL_SIZE - 4) / 2;
    cw_write_u8(out, CW_PY_TAG_LIST);
    cw_write_varint(out, count);
    for (uint32_t i = 0; i < count; i++) {
        cw_write_u8(out, CW_PY_TAG_LIST);
        cw_write_u8(out, 0);
    }
}

static void keep_lists(ruffian *self) {
    if (wants_parcel(self)) {
        write_lists(&self->value);
        add_call(self, CW_ROLE_CELL, "keep", self->client.player);
        send_parcel(self);
    }
}

/* The most keys that it must tell apart. */
static void bank_keys(ruffian *self) {
    if (!wants_parcel(self)) {
        return;
    }
    uint32_t count = (CW_MAX_CALL_SIZE - 4) / 5;
    cw_write_u8(&self->value, CW_PY_TAG_DICT);
    cw_write_varint(&self->value, count);
    for (uint32_t i = 0; i < count; i++) {
        cw_write_u8(&self->value, CW_PY_TAG_INT);
        cw_write_signed(&self->value, i);
        cw_write_u8(&self->value, CW_PY_TAG_NONE);
    }
    add_call(self, CW_ROLE_BASE, "bank", self->client.player);
    send_parcel(self);
}

/* Half raise an exception that is never the same, and half are refused. */
static void call_too_often(ruffian *self) {
    if (!wants_parcel(self)) {
        return;
    }
    for (uint32_t i = 0; i < CW_MAX_REQUESTS_PER_PARCEL; i++) {
        self->value.size = 0;
        cw_write_u8(&self->value, CW_PY_TAG_INT);
        cw_write_varint(&self->value, cw_random_next(&self->random));
        add_call(self, CW_ROLE_CELL, "fail", i % 2 ? i : self->client.player);
    }
    send_parcel(self);
}

/* The largest calls wait behind small ones, so that all fall due in one tick. */
static void lay_ambush(ruffian *self) {
    if (self->parcels_sent % (STALLING_PARCELS + AMBUSHING_PARCELS) < STALLING_PARCELS) {
        call_too_often(self);
    } else {
        keep_lists(self);
    }
}

static void ask_for_everything(ruffian *self) {
    if (!wants_parcel(self)) {
        return;
    }
    uint32_t ids[4096];
    int32_t loading[CW_COUNT_OF(ids)];
    for (uint32_t i = 0; i < CW_COUNT_OF(ids); i++) {
        ids[i] = i % 2 ? i : self->client.player;
        loading[i] = (int32_t)i;
    }
    Cw__Requests requests = CW__REQUESTS__INIT;
    requests.n_refresh = requests.n_loading = CW_COUNT_OF(ids);
    requests.refresh = ids;
    requests.loading = loading;
    cw_message_pack(&self->parcel, &requests.base);
    send_parcel(self);
}

/* Fields of two bytes, which take the most work and memory to unpack. */
static void write_fields(cw_buffer *out, uint8_t key, size_t size) {
    for (size_t i = 0; i < size / 2; i++) {
        cw_write_u8(out, key);
        cw_write_u8(out, 0);
    }
}

static void send_empty_calls(ruffian *self) {
    if (wants_parcel(self)) {
        write_fields(&self->parcel, 1 << 3 | 2, CW_MAX_REQUESTS_SIZE >> self->turns % 5);
        send_parcel(self);
    }
}

/* Packets that are authentic, replayed, or acknowledge what was never sent. */
static void spray(ruffian *self) {
    write_fields(&self->value, 15 << 3, CW_MAX_PAYLOAD_SIZE - 2);
    for (int i = 0; i < SPRAYED_PER_TURN; i++) {
        cw_raw_client_send_plaintext(&self->client, cw_buffer_bytes(&self->value));
    }
    cw_raw_client_replay(&self->client);
    Cw__Packet packet = CW__PACKET__INIT;
    packet.ack = self->client.channel.receipts.newest + self->turns % 2;
    packet.ack_delay = UINT32_MAX;
    self->value.size = 0;
    cw_message_pack(&self->value, &packet.base);
    cw_raw_client_send_plaintext(&self->client, cw_buffer_bytes(&self->value));
    self->value.size = 0;
}

/* Every parcel of the window stays unfinished, in the smallest pieces. */
static void finish_nothing(ruffian *self) {
    static const uint8_t unit[CW_FRAGMENT_UNIT];
    uint32_t size = 2 * CW_MAX_REQUESTS_SIZE / CW_PARCEL_WINDOW;
    Cw__Fragment fragments[16], *pointers[CW_COUNT_OF(fragments)];
    for (size_t i = 0; i < CW_COUNT_OF(fragments); i++) {
        Cw__Fragment *each = pointers[i] = &fragments[i];
        cw__fragment__init(each);
        each->parcel =
            self->client.parcels.next_id + cw_random_below(&self->random, CW_PARCEL_WINDOW);
        each->parcel_size = size;
        each->offset = sizeof unit * (1 + cw_random_below(&self->random, size / sizeof unit - 1));
        each->data = cw_field_of_bytes((cw_bytes){unit, sizeof unit});
    }
    Cw__Input input = CW__INPUT__INIT;
    input.n_fragments = CW_COUNT_OF(fragments);
    input.fragments = pointers;
    cw_raw_client_send_input(&self->client, &input, self->now);
}

static void write_wild_inputs(ruffian *self) {
    cw_input_batch batch = {.newest = self->turns * CW_MAX_BATCH_INPUTS,
                            .count = CW_MAX_BATCH_INPUTS};
    for (uint32_t i = 0; i < batch.count; i++) {
        double yaw = cw_random_between(&self->random, -3, 3);
        batch.inputs[i] = cw_input_of((cw_vec3){255 * sin(yaw), 0, 255 * cos(yaw)}, yaw, 0, true);
    }
    cw_input_batch_write(&self->value, &batch);
}

/* The cell takes a move before each parcel, so a small parcel follows each. */
static void move_wildly(ruffian *self) {
    const double places[] = {NAN, 9e6, 1, -1};
    Cw__Move move = CW__MOVE__INIT;
    move.correction = self->client.correction;
    move.x = move.z = places[cw_random_below(&self->random, CW_COUNT_OF(places))];
    if (self->turns % 2) {
        write_wild_inputs(self);
        move.inputs = cw_field_of_bytes(cw_buffer_bytes(&self->value));
    }
    Cw__Input input = CW__INPUT__INIT;
    input.move = &move;
    cw_raw_client_send_input(&self->client, &input, self->now);
    self->value.size = 0;
    if (wants_parcel(self)) {
        write_fields(&self->parcel, 15 << 3, 2);
        send_parcel(self);
    }
}

/* Each login takes the player over, and is sent its whole view. */
static void log_in_again(ruffian *self) {
    cw_raw_client_redial(&self->client, self->now);
}

static const struct trick {
    const char *name;
    void (*act)(ruffian *self);
    bool is_deaf;
} tricks[] = {
    {"keeper", .act = keep_lists},
    {"banker", .act = bank_keys},
    {"caller", .act = call_too_often},
    {"asker", .act = ask_for_everything},
    {"mumbler", .act = send_empty_calls},
    {"sprayer", .act = spray},
    {"hoarder", .act = finish_nothing},
    {"dancer", .act = move_wildly},
    {"ambusher", .act = lay_ambush},
    {"usurper", .act = log_in_again},
    {"deaf keeper", .act = keep_lists, .is_deaf = true},
};

static void take_turns(cw_assault *assault, ruffian *all) {
    while (!assault->is_called_off) {
        bool have_all_acted = true;
        for (size_t i = 0; i < CW_COUNT_OF(tricks); i++) {
            ruffian *self = &all[i];
            self->now = cw_udp_now();
            cw_raw_client_poll(&self->client, self->now);
            if (self->client.player) {
                self->turns++;
                tricks[i].act(self);
            }
            have_all_acted &= self->turns > 0;
        }
        assault->needs_time = !have_all_acted;
        uv_sleep(TURN_MILLISECONDS);
    }
    if (assault->needs_time) {
        cw_fail(&assault->error, "not every ruffian could log in");
    }
}

void cw_run_ruffians(cw_assault *assault) {
    ruffian *all = cw_alloc(CW_COUNT_OF(tricks), sizeof *all);
    bool is_open = true;
    for (size_t i = 0; i < CW_COUNT_OF(tricks); i++) {
        all[i].client = (cw_raw_client){
            .assault = assault, .name = tricks[i].name, .is_deaf = tricks[i].is_deaf};
        is_open &= cw_raw_client_open(&all[i].client);
    }
    if (is_open) {
        take_turns(assault, all);
    }
    uv_sleep(PARTING_MILLISECONDS);
    for (size_t i = 0; i < CW_COUNT_OF(tricks); i++) {
        if (all[i].client.has_session) {
            cw_raw_client_log_out(&all[i].client);
        }
        cw_raw_client_close(&all[i].client);
        cw_buffer_free(&all[i].value);
        cw_buffer_free(&all[i].parcel);
    }
    free(all);
}
