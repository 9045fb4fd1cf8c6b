/* usage: replay_trace WORLD TRACE ASSETS
 * Plays a trace to the C client, and prints all that it does as JSON lines.
 * client/web/test/support/replay.ts does the same with the TypeScript client. */
#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "client/include/cellwright/client.h"
#include "common/wire/protocol.h"
#include "server/output/event_text.h"
#include "server/output/json.h"

typedef struct replay {
    cw_client_config config;
    cw_client *client;
    char name[CW_MAX_NAME_SIZE + 1];
    uint8_t secret[CW_KEY_SIZE];
    bool has_ended; /* logging out is no part of the trace */
} replay;

static const char *next_word(void) {
    const char *word = strtok(NULL, " \n");
    return word ? word : "";
}

static double next_number(void) {
    return strtod(next_word(), NULL);
}

static size_t next_bytes(uint8_t *bytes, size_t room) {
    const char *word = next_word();
    size_t size = 0;
    sodium_hex2bin(bytes, room, word, strlen(word), NULL, &size, NULL);
    return size;
}

static void give_secret(void *context, void *bytes, size_t size) {
    memcpy(bytes, context, size);
}

static void print_sent(void *context, const void *datagram, size_t size) {
    if (*(const bool *)context) {
        return;
    }
    char text[2 * CW_MAX_DATAGRAM_SIZE + 1];
    printf("[\"sent\",\"%s\"]\n", sodium_bin2hex(text, sizeof text, datagram, size));
}

static void print_data(cw_data data) {
    putchar(',');
    cw_data_write_json(stdout, data);
}

static void print_path(const cw_event *event) {
    for (uint32_t i = 0; i < event->path_length; i++) {
        const cw_path_step *step = &event->path[i];
        if (step->name) {
            printf(",\"%s\"", step->name);
        } else if (step->key.value) {
            print_data(step->key);
        } else {
            printf(",%u", step->index);
        }
    }
}

static void print_details(const cw_event *event) {
    if (event->kind == CW_EVENT_CALL) {
        printf(",\"%s\"", event->name);
        for (uint32_t i = 0; i < event->argument_count; i++) {
            print_data(event->arguments[i]);
        }
    } else if (event->name) {
        printf(",\"%s\",%u,%u", event->name, event->start, event->end);
        print_data(event->value);
        print_data(event->old);
        print_path(event);
    } else {
        printf(",%u,%d,%d,%u", event->bytes, event->is_from_cache, event->is_destroyed,
               event->old_space);
    }
}

static void print_event(void *context, cw_client *client, const cw_event *event) {
    static const char *const kinds[] = {
        [CW_EVENT_PREPARE] = "prepare", [CW_EVENT_ENTER] = "enter",
        [CW_EVENT_LEAVE] = "leave",     [CW_EVENT_FORGET] = "forget",
        [CW_EVENT_SET] = "set",         [CW_EVENT_SET_NESTED] = "nested",
        [CW_EVENT_SET_SLICE] = "slice", [CW_EVENT_CALL] = "call",
        [CW_EVENT_SPACE] = "space"};
    (void)context;
    if (event->kind < CW_EVENT_PREPARE || event->kind > CW_EVENT_SPACE) {
        return;
    }
    printf("[\"%s\",%u,%d,\"%s\"", kinds[event->kind], event->tick, event->id, event->type);
    print_details(event);
    puts("]");
    cw_data style = cw_client_property(client, event->id, "style");
    if (event->kind == CW_EVENT_PREPARE && style.value) {
        cw_client_require(client, event->id, cw_data_text(style));
    }
}

static void print_pose(const cw_pose *pose) {
    const double *at = pose->position, *speed = pose->velocity;
    printf(",[%.17g,%.17g,%.17g,%.17g,%.17g,%.17g,%.9g,%.9g,%.9g,%d]", at[0], at[1], at[2],
           speed[0], speed[1], speed[2], pose->roll, pose->pitch, pose->yaw, pose->vehicle);
}

static void print_entity(const cw_client *client, int32_t id, bool has_values) {
    cw_entity_info info;
    cw_pose shown, latest;
    cw_client_entity_info(client, id, &info);
    cw_client_pose(client, id, &shown);
    cw_client_latest_pose(client, id, &latest);
    printf("[%d,%d,%d", id, info.list, info.is_player);
    print_pose(&shown);
    print_pose(&latest);
    const char *name;
    for (uint32_t i = 0; has_values && (name = cw_client_property_name(client, id, i)); i++) {
        print_data(cw_client_property(client, id, name));
    }
    putchar(']');
}

static void print_state(const cw_client *client, bool has_values) {
    cw_client_stats stats;
    cw_client_get_stats(client, &stats);
    printf("[\"state\",[%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64
           ",%" PRIu64 ",%d,%.17g,%.17g]",
           stats.bad_records, stats.refreshes, stats.record_bytes, stats.cache_hits,
           stats.corrections, stats.predictions, stats.mispredictions,
           cw_client_is_on_ground(client), stats.round_trip_seconds, cw_client_server_time(client));
    for (cw_entity_list list = CW_LIST_PENDING; list <= CW_LIST_CACHED; list++) {
        for (uint32_t i = 0; i < cw_client_count(client, list); i++) {
            putchar(',');
            print_entity(client, cw_client_entity_at(client, list, i), has_values);
        }
    }
    puts("]");
}

static void connect_client(replay *self) {
    int64_t now = (int64_t)next_number();
    next_bytes(self->secret, sizeof self->secret);
    self->client = cw_client_create(&self->config);
    cw_client_listen(self->client, print_event, NULL);
    cw_client_connect_with(self->client, print_sent, &self->has_ended, now);
}

static void steer(cw_client *client, bool is_by_inputs) {
    double numbers[6];
    for (int i = 0; i < 6; i++) {
        numbers[i] = next_number();
    }
    if (is_by_inputs) {
        cw_client_drive(client, &(cw_drive){{numbers[0], numbers[1], numbers[2]},
                                            numbers[3],
                                            numbers[4],
                                            numbers[5] != 0});
    } else {
        cw_pose pose = {0};
        cw_client_pose(client, cw_client_player(client), &pose);
        memcpy(pose.position, numbers, sizeof pose.position);
        cw_client_move(client, cw_client_player(client), &pose);
    }
}

static void upload(cw_client *client) {
    size_t size = (size_t)next_number();
    uint8_t *zeros = calloc(size + 1, 1);
    cw_arguments *arguments = cw_arguments_create();
    cw_arguments_add_bytes(arguments, zeros, size);
    cw_client_call(client, cw_client_player(client), "upload", arguments);
    cw_arguments_free(arguments);
    free(zeros);
}

static void play_line(replay *self, const char *command) {
    if (!strcmp(command, "name")) {
        snprintf(self->name, sizeof self->name, "%s", next_word());
    } else if (!strcmp(command, "connect")) {
        connect_client(self);
    } else if (!strcmp(command, "key")) {
        next_bytes(self->secret, sizeof self->secret);
    } else if (!strcmp(command, "receive")) {
        int64_t now = (int64_t)next_number();
        uint8_t datagram[CW_MAX_DATAGRAM_SIZE];
        cw_client_receive(self->client, datagram, next_bytes(datagram, sizeof datagram), now);
        cw_client_update(self->client, now);
    } else if (!strcmp(command, "update")) {
        cw_client_update(self->client, (int64_t)next_number());
    } else if (!strcmp(command, "drive") || !strcmp(command, "move")) {
        steer(self->client, !strcmp(command, "drive"));
    } else if (!strcmp(command, "upload")) {
        upload(self->client);
    } else if (!strcmp(command, "pause")) {
        cw_resources_pause(self->config.resources, next_number() != 0);
    } else if (!strcmp(command, "look")) {
        print_state(self->client, next_number() != 0);
    }
}

int main(int argc, char **argv) {
    char error[1024] = "usage: replay_trace WORLD TRACE ASSETS";
    cw_definitions *definitions =
        argc == 4 ? cw_definitions_load(argv[1], error, sizeof error) : NULL;
    FILE *trace = definitions ? fopen(argv[2], "r") : NULL;
    if (!trace) {
        fprintf(stderr, "%s\n", definitions ? "cannot open the trace" : error);
        return EXIT_FAILURE;
    }
    replay self = {.config = {.definitions = definitions,
                              .resources = cw_resources_create(
                                  &(cw_resources_config){.folder = argv[3], .is_manual = true}),
                              .name = self.name,
                              .random = give_secret,
                              .random_context = self.secret}};
    char line[4 * CW_MAX_DATAGRAM_SIZE];
    while (fgets(line, sizeof line, trace)) {
        play_line(&self, strtok(line, " \n"));
    }
    self.has_ended = true;
    cw_client_unlisten(self.client, print_event, NULL);
    cw_client_destroy(self.client);
    cw_resources_destroy(self.config.resources);
    cw_definitions_free(definitions);
    return fclose(trace) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
