/* What lets a client take its seat to another gateway. The secret itself stays at the gateways. */
#pragma once

#include "common/core/buffer.h"
#include "common/wire/protocol.h"

#define CW_RESUMED_ELSEWHERE "this session was resumed on another connection"
/* As the ticket of a close: it is void if the session has since come back to that gateway. */
#define CW_IF_CURRENT 1

typedef struct cw_resume_key {
    uint8_t digest[CW_SECRET_DIGEST_SIZE]; /* all zeros if the session cannot be resumed */
    uint32_t count;                        /* of its client's attempts to resume */
} cw_resume_key;

/* Takes an Admission message. */
cw_resume_key cw_resume_key_of(cw_bytes admission);
void cw_write_resume_key(cw_buffer *out, const cw_resume_key *key);
cw_resume_key cw_read_resume_key(cw_reader *reader);
