/* A cell's or a base's lines to the bases. A base entity stays on the base that made it, until that
 * departs and its heir has all of them, so its id says where it is. */
#pragma once

#include "server/commons/almanac.h"
#include "server/link/ids.h"
#include "server/link/mail.h"

typedef struct cw_base_line {
    uint32_t base;
    uint32_t sent; /* wraps */
    bool is_closed;
} cw_base_line;

/* Fill in the first two fields. */
typedef struct cw_base_lines {
    cw_cluster *cluster;
    cw_almanac *almanac;

    CW_ARRAY(cw_base_line) lines;
    cw_buffer held; /* for bases that are leaving or gone, until they have an heir */
    cw_buffer message;
} cw_base_lines;

static inline cw_topic cw_block_of(uint32_t id) {
    return (cw_topic){CW_TABLE_BLOCKS, id / CW_ID_BLOCK_SIZE + 1, {0}};
}

/* The base that made the entity, or has inherited it, and may have departed. 0 if no base did. */
uint32_t cw_base_of(const cw_almanac *almanac, uint32_t id);

/* To the base, or bases, that it concerns. */
void cw_base_lines_send(cw_base_lines *lines, const cw_mail *mail);
/* To that very member, of any duty, and to nobody if it has departed. */
void cw_base_lines_send_to(cw_base_lines *lines, uint32_t member, const cw_mail *mail);
/* Answers CW_MAIL_CLOSING. */
void cw_base_lines_close(cw_base_lines *lines, uint32_t base);
/* After each new plan. */
void cw_base_lines_review(cw_base_lines *lines);
/* Whether it holds mail while a base drains, which takes only a moment. */
bool cw_base_lines_await_heir(const cw_base_lines *lines);
/* Whether so much is unsent, or unacknowledged, that no more mail should be taken on. */
bool cw_base_lines_are_choked(const cw_base_lines *lines);

/* With an entity that changes cells, so that what it sends next cannot overtake what it has. */
void cw_base_lines_write_progress(const cw_base_lines *lines, cw_buffer *out);
void cw_base_lines_read_progress(cw_base_lines *lines, cw_reader *reader);

void cw_base_lines_free(cw_base_lines *lines);
