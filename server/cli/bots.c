/* `cellwright bots`: many real clients in one process, and a closing line of figures. */
#include "server/cli/visit.h"

#include "server/cli/commands.h"
#include "server/cli/progress.h"

enum {
    MAX_BOTS = 60000, /* each takes a port */
    MAX_SAMPLES = 4096,
    MAX_MESSAGES = 20, /* of each kind */
};

/* Totals since the start. */
typedef struct sample {
    double seconds;
    double client_seconds, entity_seconds; /* of connected clients, and their active entities */
    uint64_t bytes;
} sample;

typedef struct tally {
    cw_visit visit;
    uint32_t connected, dropped, reports;
    sample latest;
    /* Every `stride`th. The middle of the run is known only at its end, which a signal may set. */
    CW_ARRAY(sample) samples;
    uint64_t taken, stride;
    cw_progress progress;
} tally;

static void say(uint32_t count, const char *what, const char *text) {
    if (count <= MAX_MESSAGES) {
        cw_command_error("bots", "%s: %s%s", what, text,
                         count == MAX_MESSAGES ? " (no more of these are shown)" : "");
    }
}

static void hear(void *context, cw_client *client, const cw_event *event) {
    (void)client;
    tally *self = context;
    if (event->kind == CW_EVENT_DISCONNECTED && event->is_error) {
        say(++self->dropped, "a bot was refused or dropped", event->text);
    } else if (event->kind == CW_EVENT_LOG) {
        self->reports += self->reports <= MAX_MESSAGES;
        say(self->reports, "a bot reports", event->text);
    }
}

static void observe(void *context, cw_client *client, uint32_t index) {
    (void)index;
    cw_client_listen(client, hear, context);
}

static void keep(tally *self) {
    if (self->samples.count == MAX_SAMPLES) {
        self->samples.count /= 2;
        self->stride *= 2;
        for (size_t i = 0; i < self->samples.count; i++) {
            self->samples.items[i] = self->samples.items[2 * i];
        }
    }
    cw_array_push(&self->samples, self->latest);
}

static void take_sample(void *context, const cw_crowd *crowd) {
    tally *self = context;
    sample *totals = &self->latest;
    double now = (double)uv_hrtime() / 1e9;
    double elapsed = self->taken ? now - totals->seconds : 0;
    totals->seconds = now;
    totals->bytes = 0;
    self->connected = 0;
    for (uint32_t i = 0; i < self->visit.crowd.count; i++) {
        const cw_client *client = cw_crowd_client(crowd, i);
        cw_client_stats stats;
        cw_client_get_stats(client, &stats);
        totals->bytes += stats.bytes_received;
        totals->entity_seconds += elapsed * cw_client_count(client, CW_LIST_ACTIVE);
        self->connected += cw_client_get_state(client) == CW_CLIENT_CONNECTED;
    }
    totals->client_seconds += elapsed * self->connected;
    if (self->taken++ % self->stride == 0) {
        keep(self);
    }
}

static void sample_and_show(void *context, const cw_crowd *crowd) {
    tally *self = context;
    take_sample(self, crowd);
    char step[100];
    snprintf(step, sizeof step, "%u of %u connected; seconds", self->connected,
             self->visit.crowd.count);
    double seconds = self->latest.seconds - self->samples.items[0].seconds;
    cw_progress_show(&self->progress, step, (uint64_t)seconds, (uint64_t)ceil(self->visit.seconds));
}

static void print_figures(const tally *self) {
    const sample *end = &self->latest;
    const sample *middle = self->samples.items;
    double half_way = (middle->seconds + end->seconds) / 2;
    while (middle + 1 < self->samples.items + self->samples.count &&
           middle[1].seconds <= half_way) {
        middle++;
    }
    double span = end->client_seconds - middle->client_seconds;
    double mean_active = span > 0 ? (end->entity_seconds - middle->entity_seconds) / span : 0;
    double rate = span > 0 ? (double)(end->bytes - middle->bytes) / span : 0;
    if (self->visit.is_json) {
        printf("{\"connected\": %u, \"dropped\": %u, \"mean_active\": %.1f, "
               "\"bytes_per_second\": %.1f}\n",
               self->connected, self->dropped, mean_active, rate);
    } else {
        printf("%u connected, %u dropped; each had %.1f active entities and got %.1f bytes a "
               "second\n",
               self->connected, self->dropped, mean_active, rate);
    }
}

int cw_command_bots(int argc, char **argv) {
    tally self = {
        .stride = 1,
        .visit = {
            .command = "bots",
            .crowd = {.name = "bot", .is_numbered = true, .on_client = observe, .context = &self},
            .on_sample = sample_and_show,
            .on_stopping = take_sample}};
    uint64_t count = 10;
    const cw_option options[] = {
        CW_VISIT_OPTIONS(&self.visit),
        {"--count", "N", .integer = &count, .minimum = 1, .maximum = MAX_BOTS,
         .help = "how many clients (default 10)"},
        {"--name", "NAME", .text = &self.visit.crowd.name, .is_given = &self.visit.is_name_given,
         .help = "log in as NAME0, NAME1 and so on (default bot)"},
        {"--no-scripts", .flag = &self.visit.has_no_scripts,
         .help = "use the C library alone, and only listen"},
    };
    int status;
    if (!cw_parse_options(argc, argv, "Runs many real clients in one process.", options,
                          CW_COUNT_OF(options), &status)) {
        return status;
    }
    self.visit.crowd.count = (uint32_t)count;
    status = cw_visit_run(&self.visit);
    cw_progress_end(&self.progress);
    if (status == CW_EXIT_OK) {
        print_figures(&self);
        status = self.dropped ? CW_EXIT_FAILED : CW_EXIT_OK;
    }
    if (status == CW_EXIT_OK && self.latest.client_seconds == 0) {
        status = cw_command_error("bots", "no bot had logged in by the end");
    }
    cw_array_free(&self.samples);
    return status;
}
