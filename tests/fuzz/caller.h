/* One TCP connection to a listener of this process, on loopback. */
#pragma once

#include <uv.h>

#include "common/wire/address.h"
#include "tests/fuzz/harness.h"

typedef struct fuzz_caller {
    uv_loop_t *loop;
    int socket;
    cw_buffer heard;
} fuzz_caller;

/* Port 0 of loopback. */
cw_address fuzz_any_port(void);

fuzz_caller fuzz_call(uv_loop_t *loop, cw_address listener);
/* Sends the bytes, and runs the loop until nothing more comes back. */
void fuzz_caller_say(fuzz_caller *caller, cw_bytes bytes);
/* Of the first response, or 0. */
int fuzz_caller_status(const fuzz_caller *caller);
void fuzz_caller_hang_up(fuzz_caller *caller);
