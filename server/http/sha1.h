/* SHA-1, which the WebSocket handshake asks for and libsodium lacks. It secures nothing. */
#pragma once

#include "common/core/buffer.h"

typedef struct cw_sha1_digest {
    uint8_t bytes[20];
} cw_sha1_digest;

cw_sha1_digest cw_sha1(cw_bytes message);
