#include "common/wire/handshake.h"

#include <assert.h>

static_assert(sizeof(cw_greeting) == CW_GREETING_SIZE, "a greeting has no hidden padding");
static_assert(sizeof(cw_challenge) <= CW_GREETING_SIZE, "a reply must not amplify");

static const uint8_t magic[4] = {'C', 'W', 'R', 'T'};

cw_greeting cw_hello_of(uint16_t version, const cw_key *client_key) {
    cw_greeting hello = {
        .kind = CW_DATAGRAM_HELLO, .version = cw_version_of(version), .client_key = *client_key};
    memcpy(hello.magic, magic, sizeof magic);
    return hello;
}

bool cw_greeting_read(cw_bytes datagram, cw_greeting *greeting) {
    if (datagram.size < sizeof *greeting) {
        return false;
    }
    memcpy(greeting, datagram.data, sizeof *greeting);
    return memcmp(greeting->magic, magic, sizeof magic) == 0;
}

cw_reply cw_reply_to(const cw_greeting *greeting, cw_datagram_kind kind) {
    cw_reply reply = {.kind = (uint8_t)kind};
    memcpy(reply.echo, greeting->client_key.bytes, CW_ECHO_SIZE);
    return reply;
}

bool cw_is_reply_to(const cw_greeting *greeting, cw_bytes datagram) {
    return datagram.size >= sizeof(cw_reply) &&
           memcmp(datagram.data + offsetof(cw_reply, echo), greeting->client_key.bytes,
                  CW_ECHO_SIZE) == 0;
}
