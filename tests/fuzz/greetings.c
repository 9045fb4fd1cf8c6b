/* What a gateway gets from strangers. Each piece is a byte of flags, and a datagram. */
#include "common/wire/handshake.h"
#include "tests/fuzz/modes.h"
#include "tests/fuzz/stage.h"

enum {
    ADDRESS_BITS = 0x07,
    HAS_TRUE_COOKIE = 0x08, /* the last challenge's replaces its own */
    WAIT_SHIFT = 4,         /* the rest are the seconds that pass first */
};

static void greet(fuzz_stage *stage, uint8_t flags, cw_bytes bytes, cw_cookie *cookie) {
    uint8_t *datagram = (uint8_t *)bytes.data; /* the piece is this run's own copy */
    if (flags & HAS_TRUE_COOKIE && bytes.size >= sizeof(cw_greeting)) {
        memcpy(datagram + offsetof(cw_greeting, cookie), cookie, sizeof *cookie);
    }
    cw_address from = fuzz_address(flags & ADDRESS_BITS);
    cw_gateway_receive(stage->gateway, &from, bytes, stage->now);

    cw_outbox *outbox = cw_gateway_outbox(stage->gateway);
    FUZZ_REQUIRE(outbox->datagrams.count <= 1);
    if (outbox->datagrams.count) {
        cw_bytes reply = cw_outbox_seal(outbox, 0);
        FUZZ_REQUIRE(reply.size <= bytes.size);
        FUZZ_REQUIRE(cw_address_equals(&outbox->datagrams.items[0].to, &from));
        if (reply.data[0] == CW_DATAGRAM_CHALLENGE) {
            memcpy(cookie, reply.data + offsetof(cw_challenge, cookie), sizeof *cookie);
        }
    }
}

static bool run(const fuzz_input *input) {
    fuzz_stage *stage = fuzz_stage_create();
    fuzz_stage_add_gateway(stage);
    cw_cookie cookie = {0};
    for (uint32_t i = 0; i < input->count; i++) {
        cw_reader piece = cw_reader_of(input->items[i]);
        uint8_t flags = cw_read_u8(&piece);
        stage->now += (flags >> WAIT_SHIFT) * CW_SECOND;
        fuzz_stage_tick(stage);
        cw_outbox_clear(cw_gateway_outbox(stage->gateway));
        greet(stage, flags, fuzz_rest(&piece), &cookie);
    }
    /* Nobody without the keys gets as far as the cell. */
    FUZZ_REQUIRE(cw_link_is_empty(&stage->to_cell));
    bool has_session = cw_gateway_get_stats(stage->gateway)->handshakes;
    fuzz_stage_free(stage);
    return has_session;
}

static void make_seeds(void) {
    cw_greeting greeting = cw_hello_of(CW_PROTOCOL_VERSION, &fuzz_server_key()->public_key);
    cw_bytes bytes = {(const uint8_t *)&greeting, sizeof greeting};
    fuzz_seed_step(0, bytes);
    greeting.kind = CW_DATAGRAM_CONNECT;
    fuzz_seed_step(HAS_TRUE_COOKIE, bytes);
    fuzz_seed_step(HAS_TRUE_COOKIE | 9 << WAIT_SHIFT, bytes);
    const uint8_t forged[32] = {CW_DATAGRAM_SHORT, 1, 0, 0, 0, 1};
    fuzz_seed_step(1, (cw_bytes){forged, sizeof forged});
    fuzz_seed_end();
}

const fuzz_mode fuzz_greetings = {"greetings", run, make_seeds};
