/* The fuzzers' world as it is on disk, and the server's key. */
#pragma once

#include "client/api/definitions.h"
#include "common/core/clock.h"
#include "common/level/level.h"
#include "common/wire/keys.h"
#include "tests/fuzz/harness.h"

#define FUZZ_LEVEL "levels/hall.map"

enum {
    FUZZ_TICK = 100 * CW_MILLISECOND,
    FUZZ_MOST_TYPES = 8,
};

/* These are loaded once. */
const cw_schema *fuzz_schema(void);
const cw_entity_type *fuzz_thing(void);
const cw_level *fuzz_level(void);
const cw_definitions *fuzz_client_definitions(void);
const cw_key_pair *fuzz_server_key(void);
