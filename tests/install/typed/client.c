/* Sends values through a generated header, and checks what comes back. It is C and C++ alike. */
#include <assert.h>
#include <cellwright/client.h>
#include <stdio.h>
#include <time.h>

#include "world.h"

static void add_true(cw_arguments *to, const void *context) {
    (void)context;
    cw_arguments_add_bool(to, true);
}

static void send_values(cw_client *client, int32_t id) {
    const int16_t counts[] = {7, -300};
    const world_Item_value items[] = {{"épée", {counts, 2}, false}, {NULL, {NULL, 0}, true}};
    const world_Item_list_value bag = {items, 2};
    const world_vector3 place = {1, 2, 3};
    const world_bytes blob = {"\0\xff", 2};
    const world_any anything = {add_true, NULL};
    assert(world_Avatar_get_lamp_power(client, id) == 1.5F);
    assert(world_Avatar_call_fill(client, id, bag));
    assert(world_Avatar_call_shout(client, id, -5, UINT64_MAX, 0.1, place, blob, anything));
}

static void check_bag(world_Item_list bag) {
    world_Item item = world_Item_list_at(bag, 0);
    assert(world_Item_list_count(bag) == 2);
    assert(!strcmp(world_Item_get_name(item), "épée"));
    assert(world_int16_list_at(world_Item_get_counts(item), 1) == -300);
    assert(cw_data_kind_of(world_Item_list_at(bag, 1).data) == CW_DATA_NONE);
}

static void hear(void *context, cw_client *client, const cw_event *event) {
    int *answers = (int *)context;
    int8_t small;
    uint64_t large;
    double real;
    world_vector3 place;
    world_bytes blob;
    int32_t who;
    cw_data anything;
    assert(!event->is_error && !world_Avatar_changed_lamp_power(event));
    if (event->kind == CW_EVENT_ENTER && event->id == cw_client_player(client)) {
        assert(world_Avatar_is(client, event->id) && !world_Avatar_is(client, 0));
        send_values(client, event->id);
    } else if (world_Avatar_changed_bag(event)) {
        check_bag(world_Avatar_get_bag(client, event->id));
        ++*answers;
    } else if (world_Avatar_on_echo(event, &small, &large, &real, &place, &blob, &who, &anything)) {
        assert(small == -5 && large == UINT64_MAX && real == 0.1 && place.x == 1 && place.z == 3);
        assert(blob.size == 2 && !memcmp(blob.data, "\0\xff", 2) && who == event->id);
        assert(cw_data_kind_of(anything) == CW_DATA_BOOL);
        ++*answers;
    }
}

int main(int argc, char **argv) {
    assert(argc == 3);
    cw_definitions *definitions = cw_definitions_load(argv[1], NULL, 0);
    cw_client_config config;
    memset(&config, 0, sizeof config);
    config.definitions = definitions;
    config.name = "ann";
    cw_client *client = cw_client_create(&config);
    int answers = 0;
    cw_client_listen(client, hear, &answers);
    assert(cw_client_connect(client, argv[2]));
    time_t start = time(NULL);
    while (answers < 2) {
        const struct timespec pause = {0, 5000000};
        assert(time(NULL) - start < 60);
        cw_client_poll(client);
        nanosleep(&pause, NULL);
    }
    cw_client_destroy(client);
    cw_definitions_free(definitions);
    puts("every value came back");
    return 0;
}
