/* The names of channels. Those of "everyone" and "space:ID" have their members by themselves. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define CW_SPACE_CHANNEL_PREFIX "space:"

enum {
    CW_MAX_CHANNEL_NAME_SIZE = 256
};

static inline bool cw_is_space_channel(const char *name) {
    return !strncmp(name, CW_SPACE_CHANNEL_PREFIX, strlen(CW_SPACE_CHANNEL_PREFIX));
}

static inline bool cw_is_automatic_channel(const char *name) {
    return cw_is_space_channel(name) || !strcmp(name, "everyone");
}

/* 0 unless it names a space. */
static inline uint32_t cw_space_of_channel(const char *name) {
    if (!cw_is_space_channel(name)) {
        return 0;
    }
    char *end = NULL;
    long long space = strtoll(name + strlen(CW_SPACE_CHANNEL_PREFIX), &end, 10);
    return !*end && space > 0 && space <= INT32_MAX ? (uint32_t)space : 0;
}
