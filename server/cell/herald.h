/* How a cell that is one of many tells of what the whole world shares, and is told in turn: spaces,
 * players' names, and broadcasts. Zeroed heralds are right for a cell that is alone. */
#pragma once

#include "server/cell/player.h"

typedef enum cw_space_news {
    CW_SPACE_CREATED,
    CW_SPACE_DESTROYED,
    CW_SPACE_LEVEL,
    CW_SPACE_GRAVITY,
    CW_SPACE_DATA,     /* key, and value unless it was removed */
    CW_SPACE_FOR_PART, /* maker: it is to last while a cell part or a player is in it */
} cw_space_news;

typedef struct cw_space_change {
    cw_space_news news;
    uint32_t space, maker;
    cw_bytes key;
    const cw_bytes *value;
} cw_space_change;

typedef struct cw_space_herald {
    void *context;
    uint32_t (*take_id)(void *context);
    void (*on_change)(void *context, const cw_space_change *change);
    /* Whether all that is in a space is on this cell, and none of it on its way. */
    bool (*holds_whole)(void *context, uint32_t space);
} cw_space_herald;

typedef enum cw_seat_news {
    CW_SEAT_TAKEN,   /* by a new client */
    CW_SEAT_CHANGED, /* its player, space or channels may have */
    CW_SEAT_ENDED,
} cw_seat_news;

typedef struct cw_seat_herald {
    void *context;
    void (*on_change)(void *context, const cw_seat *seat, cw_seat_news news);
    /* For a login under a name that has no seat here: whether its player is coming from afar. */
    bool (*awaits)(void *context, const char *name);
} cw_seat_herald;

void cw_cell_set_space_herald(cw_cell *cell, cw_space_herald herald);
void cw_cell_set_seat_herald(cw_cell *cell, cw_seat_herald herald);

/* A space that another cell has made. */
void cw_cell_add_space(cw_cell *cell, uint32_t space);
/* From now on it ends once it is deserted. */
void cw_cell_watch_for_desertion(cw_cell *cell, uint32_t space, uint32_t maker);

/* Writes the names of its channels: a count, and then each one, sized. */
void cw_channels_write(const cw_seat *seat, cw_buffer *out);
/* The body is a CW_MAIL_BROADCAST's. A seat is skipped if its `heard` says that it has had it. */
void cw_cell_broadcast(cw_cell *cell, cw_hearing which, cw_bytes body);
void cw_seat_broadcast(cw_cell *cell, const cw_seat *seat, cw_bytes body);
