/* Logs in, prints what it sees for about a second, and logs out. */
#include <cellwright/client.h>
#include <stdio.h>
#include <time.h>

static void hear(void *context, cw_client *client, const cw_event *event) {
    cw_pose pose;
    if (event->kind == CW_EVENT_ENTER && cw_client_pose(client, event->id, &pose)) {
        printf("%s enters at x = %.1f\n", event->type, pose.position[0]);
    } else if (event->kind == CW_EVENT_SET && cw_data_kind_of(event->value) == CW_DATA_INT) {
        printf("%s.%s = %lld\n", event->type, event->name, (long long)cw_data_int(event->value));
    } else if (event->is_error) {
        fprintf(stderr, "%s\n", event->text);
        *(int *)context = 1;
    }
}

int main(int argc, char **argv) {
    char error[1024] = "usage: watch WORLD HOST:PORT";
    cw_definitions *definitions =
        argc == 3 ? cw_definitions_load(argv[1], error, sizeof error) : NULL;
    if (!definitions) {
        fprintf(stderr, "%s\n", error);
        return 1;
    }
    int status = 0;
    cw_client *client =
        cw_client_create(&(cw_client_config){.definitions = definitions, .name = "ann"});
    cw_client_listen(client, hear, &status);
    if (!cw_client_connect(client, argv[2])) {
        fprintf(stderr, "%s\n", cw_client_error(client));
        status = 1;
    }
    for (int frames = 0; cw_client_get_state(client) != CW_CLIENT_DISCONNECTED;) {
        cw_client_poll(client);
        if (cw_client_player(client) && ++frames == 60) {
            cw_client_disconnect(client);
        }
        nanosleep(&(struct timespec){.tv_nsec = 16000000}, NULL); /* draw a frame */
    }
    cw_client_destroy(client);
    cw_definitions_free(definitions);
    return status;
}
