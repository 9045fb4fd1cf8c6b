/* Short sessions between the real client and the stage, whose messages become seeds. */
#pragma once

#include "server/link/link.h"

/* Calls fuzz_seed_end after each. */
void fuzz_play_scenes(void (*on_message)(const cw_link_message *message), void (*on_tick)(void));
