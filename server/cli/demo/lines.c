/* The demo as plain lines. */
#include "server/cli/demo/demo.h"

void cw_lines_print_start(const cw_watch *watch, const char *join_command, const char *invitation,
                          const char *inspection) {
    const cw_server *server = watch->server;
    printf("Cellwright demo: %u entities, %g ticks a second, %s.\n", watch->entities,
           server->config.world->settings.tick_rate, watch->setup);
    printf("Join it with: %s\n%s\n%s\n", join_command, invitation, inspection);
    printf("Each second has the counts, and a sample of what crossed the edge of %s's view.\n\n",
           watch->name);
}

static void print_passage(const cw_passage *passage) {
    printf("       %-8s %s %d: %u bytes", cw_passage_name(passage->kind), passage->type,
           passage->id, passage->bytes);
    if (passage->first_bytes) {
        printf(" (%u when it first entered)", passage->first_bytes);
    }
    putchar('\n');
}

static void print_cells(const cw_demo_cluster *cluster) {
    printf("       cells   ");
    for (uint32_t i = 0; i < cluster->cells; i++) {
        printf("%s %u", i ? " +" : "", cluster->figures.entities[i]);
    }
    printf(" entities, %u ghosts, %llu hand-overs so far\n", cluster->figures.ghosts,
           (unsigned long long)cluster->figures.handovers);
}

void cw_lines_print_second(cw_watch *watch) {
    printf("%3.0f s  %u entities, %u clients, %.2f ms a tick; %s: %u active, %u cached, %.0f "
           "bytes/s\n",
           watch->seconds, watch->entities, watch->clients, watch->rates.tick_milliseconds,
           watch->name, watch->active, watch->cached, watch->rates.client_bytes);
    if (watch->cluster) {
        print_cells(watch->cluster);
    }
    for (int kind = 0; kind < CW_PASSAGE_KIND_COUNT; kind++) {
        cw_passage *passage = &watch->passages[kind].unshown;
        if (passage->id) {
            print_passage(passage);
            passage->id = 0;
        }
    }
}

void cw_lines_print_summary(const cw_watch *watch) {
    cw_demo_rates rates = cw_demo_rates_of(watch->totals);
    printf("\nRan %.1f s with %u entities and %u clients, with %s.\n", watch->seconds,
           watch->entities, watch->clients, watch->setup);
    printf("The server took %.2f ms a tick, and sent %.0f bytes a second in all.\n",
           rates.tick_milliseconds, rates.server_bytes);
    printf("Client %s got %.0f bytes a second, and ended with %u active and %u cached.\n",
           watch->name, rates.client_bytes, watch->active, watch->cached);
    for (cw_passage_kind kind = 0; kind < CW_PASSAGE_KIND_COUNT; kind++) {
        const cw_passage_tally *tally = &watch->passages[kind];
        if (tally->count) {
            printf("%8llu %-8s at %5.1f bytes each\n", (unsigned long long)tally->count,
                   cw_passage_name(kind), cw_passage_mean_bytes(tally));
        } else {
            printf("%8d %s\n", 0, cw_passage_name(kind));
        }
    }
}
