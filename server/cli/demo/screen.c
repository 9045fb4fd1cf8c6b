/* The demo on a terminal: a map on the left, and figures on the right. */
#include "server/cli/demo/demo.h"

#define FRAME_SECONDS 0.09
/* Passages come faster than anyone reads, so the feed shows a sample. */
#define FEED_SECONDS 0.55
/* A script's print() may have written over the picture. */
#define REPAINT_SECONDS 10.0

enum {
    TABLE_ROW = 9,
    FEED_ROW = CW_MAP_ROWS - CW_FEED_ROWS,
};

typedef struct frame {
    FILE *out;
    const cw_screen *screen;
    const cw_watch *watch;
} frame;

static const cw_ink passage_inks[] = {CW_INK_ENTERED, CW_INK_CACHED, CW_INK_RETURNED};

__attribute__((format(printf, 3, 4))) static void paint(const frame *self, cw_ink ink,
                                                        const char *format, ...) {
    static const char *const codes[] = {
        [CW_INK_PLAIN] = "0",    [CW_INK_RING] = "36",     [CW_INK_CACHED] = "90",
        [CW_INK_ENTERED] = "32", [CW_INK_RETURNED] = "33", [CW_INK_CLIENT_ONLY] = "35",
        [CW_INK_STRONG] = "1",
    };
    bool is_inked = self->screen->has_colour && ink != CW_INK_PLAIN;
    if (is_inked) {
        fprintf(self->out, "\033[%sm", codes[ink]);
    }
    va_list arguments;
    va_start(arguments, format);
    vfprintf(self->out, format, arguments);
    va_end(arguments);
    fputs(is_inked ? "\033[m" : "", self->out);
}

static void draw_heading(const frame *self) {
    paint(self, CW_INK_STRONG, "Cellwright demo");
    fprintf(self->out, "   %s   %.0f s   Ctrl-C ends it\n", self->watch->setup,
            self->watch->seconds);
    const char *command = self->screen->join_command;
    if (strlen("Join: ") + strlen(command) < CW_SCREEN_COLUMNS) {
        fprintf(self->out, "Join: %s\n", command);
    } else {
        cw_address address = cw_udp_address(self->watch->server->udp);
        fprintf(self->out, "Join: cellwright client WORLD --connect %s\n",
                cw_address_format(&address).text);
    }
    paint(self, CW_INK_STRONG, "%s", self->screen->invitation);
    putc('\n', self->out);
}

static void draw_counts(const frame *self, int row) {
    const cw_watch *watch = self->watch;
    switch (row) {
    case 0:
        paint(self, CW_INK_STRONG, "Server");
        break;
    case 1:
        fprintf(self->out, "%7u entities %7u clients", watch->entities, watch->clients);
        break;
    case 2:
        fprintf(self->out, "%7.2f ms a tick%7.0f bytes/s", watch->rates.tick_milliseconds,
                watch->rates.server_bytes);
        break;
    case 3:
        if (self->screen->held_messages) {
            paint(self, CW_INK_STRONG, "Warnings and errors, at the end: %u",
                  self->screen->held_messages);
        } else if (watch->cluster) {
            fprintf(self->out, "%7u ghosts %9llu hand-overs", watch->cluster->figures.ghosts,
                    (unsigned long long)watch->cluster->figures.handovers);
        }
        break;
    case 4:
        paint(self, CW_INK_STRONG, "Client %s", watch->name);
        break;
    case 5:
        fprintf(self->out, "%7u active   %7u cached", watch->active, watch->cached);
        break;
    case 6:
        fprintf(self->out, "%7g m view   %7.0f bytes/s", watch->radius, watch->rates.client_bytes);
        break;
    case TABLE_ROW - 1:
        paint(self, CW_INK_STRONG, "%-13s %8s %11s", "Its entities", "count", "bytes each");
        break;
    default:
        break;
    }
}

static void draw_tally(const frame *self, cw_passage_kind kind) {
    const cw_passage_tally *tally = &self->watch->passages[kind];
    paint(self, passage_inks[kind], "%-13s", cw_passage_name(kind));
    fprintf(self->out, " %8llu", (unsigned long long)tally->count);
    if (tally->count) {
        fprintf(self->out, " %11.1f", cw_passage_mean_bytes(tally));
    }
}

static void draw_passage(const frame *self, const cw_passage *passage) {
    paint(self, passage_inks[passage->kind], "%-8s", cw_passage_name(passage->kind));
    fprintf(self->out, " %-10.10s %-6d %4u B", passage->type, passage->id, passage->bytes);
}

static void draw_panel_row(const frame *self, int row) {
    if (row < TABLE_ROW) {
        draw_counts(self, row);
    } else if (row < TABLE_ROW + CW_PASSAGE_KIND_COUNT) {
        draw_tally(self, (cw_passage_kind)(row - TABLE_ROW));
    } else if (row == FEED_ROW - 1) {
        paint(self, CW_INK_STRONG, "For example");
    } else if (row >= FEED_ROW && self->screen->feed[row - FEED_ROW].id) {
        draw_passage(self, &self->screen->feed[row - FEED_ROW]);
    }
}

static void draw_body(const frame *self) {
    cw_map map = cw_map_of(self->watch);
    for (int row = 0; row < CW_MAP_ROWS; row++) {
        for (int column = 0; column < CW_MAP_COLUMNS; column++) {
            struct cw_map_mark mark = map.marks[row][column];
            paint(self, mark.ink, "%c", mark.letter ? mark.letter : ' ');
        }
        fputs(" | ", self->out);
        draw_panel_row(self, row);
        putc('\n', self->out);
    }
}

static void draw_legend(const frame *self) {
    const cw_schema *schema = self->watch->server->config.world->schema;
    paint(self, CW_INK_STRONG, "@");
    fprintf(self->out, " %s  ", self->watch->name);
    paint(self, CW_INK_RING, ".");
    fputs(" AoI  ", self->out);
    paint(self, CW_INK_CACHED, "a");
    fputs(" cached", self->out);
    size_t width = strlen("@   . AoI  a cached") + strlen(self->watch->name);
    for (uint32_t i = 0; i < schema->type_count; i++) {
        const cw_entity_type *type = &schema->types[i];
        size_t wider = width + strlen("  X ") + strlen(type->name);
        if (type->has_part[CW_ROLE_CLIENT] && wider < CW_SCREEN_COLUMNS) {
            fputs("  ", self->out);
            paint(self, type->has_part[CW_ROLE_CELL] ? CW_INK_ENTERED : CW_INK_CLIENT_ONLY, "%c",
                  cw_map_letter_of(type->name));
            fprintf(self->out, " %s", type->name);
            width = wider;
        }
    }
    putc('\n', self->out);
    fputs(self->screen->inspection, self->out);
}

/* The kinds take turns. */
static void feed(cw_screen *screen, cw_watch *watch) {
    for (int i = 0; i < CW_PASSAGE_KIND_COUNT; i++) {
        screen->last_kind = (screen->last_kind + 1) % CW_PASSAGE_KIND_COUNT;
        cw_passage *passage = &watch->passages[screen->last_kind].unshown;
        if (passage->id) {
            memmove(screen->feed, screen->feed + 1, sizeof screen->feed - sizeof *passage);
            screen->feed[CW_FEED_ROWS - 1] = *passage;
            screen->fed_at = watch->seconds;
            passage->id = 0;
            return;
        }
    }
}

void cw_screen_open(cw_screen *screen, uv_loop_t *loop, const char *join_command,
                    const char *invitation) {
    const char *no_colour = getenv("NO_COLOR");
    screen->has_colour = !no_colour || !*no_colour;
    screen->join_command = join_command;
    screen->invitation = invitation;
    cw_terminal_open(&screen->terminal, loop);
}

void cw_screen_draw(cw_screen *screen, cw_watch *watch) {
    if (watch->seconds - screen->drawn_at < FRAME_SECONDS) {
        return;
    }
    screen->drawn_at = watch->seconds;
    if (watch->seconds - screen->fed_at >= FEED_SECONDS) {
        feed(screen, watch);
    }
    if (watch->seconds - screen->repainted_at >= REPAINT_SECONDS) {
        screen->repainted_at = watch->seconds;
        cw_terminal_forget(&screen->terminal);
    }
    char *text = NULL;
    size_t size = 0;
    frame self = {open_memstream(&text, &size), screen, watch};
    if (!self.out) {
        return;
    }
    draw_heading(&self);
    draw_body(&self);
    draw_legend(&self);
    if (fclose(self.out) == 0) {
        cw_terminal_show(&screen->terminal, text);
    }
    free(text);
}

void cw_screen_close(cw_screen *screen) {
    cw_terminal_close(&screen->terminal);
}
