/* The parts of `cellwright demo`. A watch gathers figures about the server and one of its clients;
 * a screen shows them on a terminal, and lines show them anywhere else. */
#pragma once

#include "server/cli/server.h"

#include <termios.h>

#include "client/include/cellwright/client.h"
#include "common/core/id_map.h"
#include "server/cli/local_cluster.h"

/* ---- cluster.c ---- */

enum {
    CW_DEMO_MAX_CELLS = 16
};

/* What the cells have said of themselves. */
typedef struct cw_demo_figures {
    uint32_t entities[CW_DEMO_MAX_CELLS], all_entities, ghosts;
    uint64_t handovers;
    cw_time busy_time;
} cw_demo_figures;

/* Set the first three, and zero the rest. */
typedef struct cw_demo_cluster {
    uint32_t cells; /* 0 for a demo in one process */
    void (*show_log)(void *context, cw_bytes lines);
    void *context;

    cw_local_cluster *local;
    cw_demo_figures figures, first, fetched;
    uv_work_t work; /* its data is NULL unless it is under way */
} cw_demo_cluster;

/* Starts all but the gateway, and points the world's settings at the cluster. */
bool cw_demo_cluster_start(cw_demo_cluster *cluster, cw_world *world, const char *path,
                           const cw_words *assignments, cw_error *error);
/* Passes on the members' logs, and starts to fetch new figures. */
void cw_demo_cluster_sample(cw_demo_cluster *cluster, uv_loop_t *loop);
/* A line with the address of a cell's inspector. The caller frees it. */
char *cw_demo_cluster_inspection(const cw_demo_cluster *cluster);
/* After the loop has ended, whether it started or not. */
void cw_demo_cluster_end(cw_demo_cluster *cluster);

/* ---- watch.c ---- */

typedef enum cw_passage_kind {
    CW_PASSAGE_ENTERED,
    CW_PASSAGE_CACHED,
    CW_PASSAGE_RETURNED,
    CW_PASSAGE_KIND_COUNT,
} cw_passage_kind;

/* One of the server's entities crossing the edge of the client's view. */
typedef struct cw_passage {
    cw_passage_kind kind;
    int32_t id; /* 0 for none */
    const char *type;
    uint32_t bytes;
    uint32_t first_bytes; /* for a return: what the entity cost when it came whole */
} cw_passage;

typedef struct cw_passage_tally {
    uint64_t count, bytes;
    cw_passage unshown; /* the newest, until a display takes it */
} cw_passage_tally;

/* Running totals, or the difference between two of them. */
typedef struct cw_demo_totals {
    cw_time time, busy_time;
    uint64_t ticks, server_bytes, client_bytes;
} cw_demo_totals;

typedef struct cw_demo_rates {
    double tick_milliseconds, server_bytes, client_bytes; /* bytes are per second */
} cw_demo_rates;

typedef struct cw_watch {
    const cw_server *server;
    const cw_client *client;
    const char *name;               /* the client's */
    const cw_demo_cluster *cluster; /* NULL in one process */
    char setup[48];                 /* a few words on how the server runs */

    /* As of the last cw_watch_sample. */
    double seconds, radius;
    uint32_t entities, clients, active, cached;
    cw_demo_rates rates; /* over the last whole second */
    cw_passage_tally passages[CW_PASSAGE_KIND_COUNT];
    cw_id_map returned; /* has the ids whose latest entry was from the cache */

    cw_id_map first_bytes; /* by id */
    cw_passage leaving;    /* it is cached unless the next event says that it is gone */
    cw_demo_totals totals, second_start;
} cw_watch;

void cw_watch_start(cw_watch *watch, const cw_server *server, const cw_demo_cluster *cluster,
                    cw_client *client, const char *name);
/* After each tick. True once a second, when `rates` are new. */
bool cw_watch_sample(cw_watch *watch);
/* After its client is destroyed. */
void cw_watch_free(cw_watch *watch);

const char *cw_passage_name(cw_passage_kind kind);
double cw_passage_mean_bytes(const cw_passage_tally *tally);
cw_demo_rates cw_demo_rates_of(cw_demo_totals span);

/* ---- page.c ---- */

typedef struct cw_demo_page {
    const char *absence; /* why there is none, or NULL */
    char *folder, *definitions, *level;
    cw_web_document documents[2];
} cw_demo_page;

/* Has the server serve the world's own page, or else the demo's. The page must outlive it. */
void cw_demo_page_open(cw_demo_page *page, const cw_world *world, cw_server_config *config);
/* One line with its address, or with why it has none. The caller frees it. */
char *cw_demo_page_invitation(const cw_demo_page *page, const cw_server *server);
/* The same for the inspector. */
char *cw_demo_inspection(const cw_server *server);
void cw_demo_page_free(cw_demo_page *page);

/* ---- lines.c ---- */

void cw_lines_print_start(const cw_watch *watch, const char *join_command, const char *invitation,
                          const char *inspection);
/* The counts, and one example of each kind of passage since the last call. */
void cw_lines_print_second(cw_watch *watch);
void cw_lines_print_summary(const cw_watch *watch);

/* ---- terminal.c ---- */

enum {
    CW_SCREEN_COLUMNS = 80,
    CW_SCREEN_ROWS = 24,
};

/* Standard output's alternate screen. */
typedef struct cw_terminal {
    uv_signal_t signals[2];
    struct termios modes;
    bool has_changed_modes;
    char *rows[CW_SCREEN_ROWS]; /* as shown, or NULL */
    int height;
} cw_terminal;

/* Whether standard output is a terminal that is large and able enough. */
bool cw_terminal_is_usable(void);
/* The loop's owner closes the terminal's handles. */
void cw_terminal_open(cw_terminal *terminal, uv_loop_t *loop);
/* Writes those lines of `frame` that have changed. */
void cw_terminal_show(cw_terminal *terminal, const char *frame);
/* Makes the next frame be written whole. */
void cw_terminal_forget(cw_terminal *terminal);
void cw_terminal_close(cw_terminal *terminal);

/* ---- map.c ---- */

enum {
    CW_MAP_COLUMNS = 41,
    CW_MAP_ROWS = 19,
};

/* Where two things share a place on the map, the later of these shows. */
typedef enum cw_ink {
    CW_INK_PLAIN,
    CW_INK_RING,
    CW_INK_CACHED,
    CW_INK_ENTERED,
    CW_INK_RETURNED,
    CW_INK_CLIENT_ONLY,
    CW_INK_STRONG,
} cw_ink;

typedef struct cw_map {
    struct cw_map_mark {
        char letter;
        cw_ink ink;
    } marks[CW_MAP_ROWS][CW_MAP_COLUMNS];
} cw_map;

/* The client's surroundings from above, with +Z at the top. */
cw_map cw_map_of(const cw_watch *watch);
char cw_map_letter_of(const char *type);

/* ---- screen.c ---- */

enum {
    CW_FEED_ROWS = 5
};

typedef struct cw_screen {
    cw_terminal terminal;
    const char *join_command, *invitation, *inspection;
    bool has_colour;
    uint32_t held_messages; /* of the log, which the caller keeps until the screen has closed */

    cw_passage feed[CW_FEED_ROWS]; /* the newest is last */
    cw_passage_kind last_kind;
    double fed_at, drawn_at, repainted_at;
} cw_screen;

void cw_screen_open(cw_screen *screen, uv_loop_t *loop, const char *join_command,
                    const char *invitation);
void cw_screen_draw(cw_screen *screen, cw_watch *watch);
void cw_screen_close(cw_screen *screen);
