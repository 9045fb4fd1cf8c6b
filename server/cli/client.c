/* `cellwright client`: one client with the world's scripts, which prints what they are told. */
#include "server/cli/visit.h"

#include <errno.h>

#include "server/cli/commands.h"
#include "server/output/event_text.h"

enum {
    FRAMES_PER_SECOND = 60
};

typedef struct observer {
    cw_visit visit;
    bool has_connected, has_failed;
} observer;

static void hear(void *context, cw_client *client, const cw_event *event) {
    (void)client;
    observer *self = context;
    if (event->kind == CW_EVENT_CONNECTED) {
        self->has_connected = true;
    } else if (event->kind == CW_EVENT_LOG) {
        cw_log_write(NULL, event->is_error ? CW_LOG_ERROR : CW_LOG_INFO, "%s", event->text);
    } else if (event->kind == CW_EVENT_DISCONNECTED && event->is_error) {
        self->has_failed = true;
        cw_command_error("client", "%s: %s", self->has_connected ? "disconnected" : "cannot log in",
                         event->text);
    }
    (self->visit.is_json ? cw_event_write_json : cw_event_write_text)(stdout, event);
    if (fflush(stdout) != 0 && !self->visit.wants_to_stop) {
        self->visit.wants_to_stop = true;
        if (errno != EPIPE) {
            self->has_failed = true;
            cw_command_error("client", "cannot write the results: %s", strerror(errno));
        }
    }
}

static void observe(void *context, cw_client *client, uint32_t index) {
    (void)index;
    cw_client_listen(client, hear, context);
}

int cw_command_client(int argc, char **argv) {
    observer self = {.visit = {.command = "client",
                               .crowd = {.count = 1,
                                         .name = "guest",
                                         .frames_per_second = FRAMES_PER_SECOND,
                                         .on_client = observe,
                                         .context = &self}}};
    const cw_option options[] = {
        CW_VISIT_OPTIONS(&self.visit),
        {"--name", "NAME", .text = &self.visit.crowd.name, .is_given = &self.visit.is_name_given,
         .help = "log in as this (default guest)"},
    };
    int status;
    if (!cw_parse_options(argc, argv,
                          "Runs one client with the world's client scripts, and prints its events.",
                          options, CW_COUNT_OF(options), &status)) {
        return status;
    }
    status = cw_visit_run(&self.visit);
    if (status == CW_EXIT_OK && !self.has_connected && !self.has_failed) {
        return cw_command_error("client", "cannot log in: the server had not answered by the end");
    }
    return self.has_failed ? CW_EXIT_FAILED : status;
}
