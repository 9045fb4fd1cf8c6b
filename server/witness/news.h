/* A tick's changes, on their way from replicas to witnesses. Private to this folder. */
#pragma once

#include "server/witness/members.h"

/* What a tick has changed of a replica that some client is shown. */
typedef struct cw_news {
    cw_replica *replica;
    const struct cw_audience *audience;
    uint32_t id;
    uint32_t since; /* its version before */
    uint8_t changed_for, world_parts, ride_parts;
    bool has_row, is_moving;
    /* Its new motion, if others are owed only that, and all the same one; or CW_NONE. */
    uint32_t packing;
} cw_news;

/* A motion that is sent without waking its pair. */
typedef struct cw_quiet_motion {
    uint32_t packing, alias;
} cw_quiet_motion;

typedef struct cw_notice {
    uint32_t news;
    cw_member member;
} cw_notice;

void cw_news_add(cw_replica *replica, unsigned world_parts, unsigned ride_parts);
/* Sorts this tick's news by witness. */
void cw_news_deal(cw_replicator *replicator);
/* Turns a witness's share into debts and quiet motions. Nothing may wake or rest one of its pairs
 * between these two: it would pass for having heard the news. */
void cw_news_take(cw_witness *witness);
