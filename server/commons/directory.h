/* Who is logged in, on whichever cell: each name's player, space and channels. */
#pragma once

#include "server/cell/herald.h"
#include "server/commons/almanac.h"

typedef struct cw_directory cw_directory;

/* What the pointers point to must outlive the directory. */
typedef struct cw_directory_config {
    cw_cluster *cluster;
    cw_almanac *almanac;
    cw_cell *cell;

    void *context;
    /* Asks for that entity to be handed to this cell. */
    void (*summon)(void *context, uint32_t id);
} cw_directory_config;

cw_directory *cw_directory_create(const cw_directory_config *config);
void cw_directory_destroy(cw_directory *directory);
/* A login's patience runs only while the cluster `is_calm`. */
void cw_directory_tick(cw_directory *directory, bool is_calm);
/* A seat is about to go to that cell, or has come here. */
void cw_directory_introduce(cw_directory *directory, const cw_seat *seat, uint32_t to);
void cw_directory_note_arrival(cw_directory *directory, cw_seat *seat);

typedef struct cw_listing {
    cw_bytes name;
    uint32_t session, space;
    cw_mailbox player; /* as cw_cell_find_player gives it */
    cw_bytes channels; /* as cw_channels_write writes them */
} cw_listing;

/* These are for any member. The first gives a zeroed listing for a name that is not logged in. */
cw_listing cw_directory_find(const cw_almanac *almanac, const char *name);
/* Visits each member of a channel, which may be an automatic one. */
void cw_directory_visit(const cw_almanac *almanac, const char *channel,
                        void (*visit)(void *context, const cw_listing *listing), void *context);
