#include "server/cli/bench/siege/onlookers.h"

#include <math.h>

#include "server/cli/bench/siege/assault.h"

static void on_datagram(void *context, cw_client *client, uint32_t index, size_t size) {
    (void)size;
    cw_onlookers *group = context;
    cw_onlooker *self = &group->members[index];
    cw_time now = cw_udp_now();
    if (!self->login_time && cw_client_player(client)) {
        self->login_time = now - self->connected_at;
        self->updated_at = now;
    }
    if (self->login_time && cw_client_tick(client) != self->tick) {
        group->longest_gap =
            (cw_time)fmax((double)group->longest_gap, (double)(now - self->updated_at));
        self->tick = cw_client_tick(client);
        self->updated_at = now;
        self->updates++;
    }
}

bool cw_onlookers_start(cw_onlookers *group, cw_crowd_config config, cw_error *error) {
    *group = (cw_onlookers){.members = cw_alloc(config.count, sizeof *group->members),
                            .count = config.count,
                            .since = cw_udp_now()};
    for (uint32_t i = 0; i < config.count; i++) {
        group->members[i].connected_at =
            group->since + (cw_time)i * CW_SECOND / config.logins_per_second;
    }
    config.on_datagram = on_datagram;
    config.context = group;
    group->crowd = cw_crowd_start(&config, error);
    return group->crowd != NULL;
}

void cw_onlookers_free(cw_onlookers *group) {
    cw_crowd_free(group->crowd);
    free(group->members);
    *group = (cw_onlookers){0};
}

void cw_onlookers_reset(cw_onlookers *group) {
    group->since = cw_udp_now();
    group->longest_gap = 0;
    for (uint32_t i = 0; i < group->count; i++) {
        group->members[i].updates = 0;
        group->members[i].updated_at = group->since;
    }
}

cw_sightings cw_onlookers_sightings(const cw_onlookers *group) {
    cw_time now = cw_udp_now();
    cw_sightings seen = {.least_rate = INFINITY,
                         .longest_gap = cw_time_to_seconds(group->longest_gap)};
    for (uint32_t i = 0; i < group->count; i++) {
        const cw_onlooker *each = &group->members[i];
        const cw_client *client = cw_crowd_client(group->crowd, i);
        cw_client_stats stats;
        cw_client_get_stats(client, &stats);
        bool has_ended = cw_client_get_state(client) == CW_CLIENT_DISCONNECTED && stats.bytes_sent;
        seen.playing += each->login_time && !has_ended;
        seen.waiting += !each->login_time && !has_ended;
        seen.least_rate =
            fmin(seen.least_rate, each->updates / cw_time_to_seconds(now - group->since));
        seen.longest_gap = fmax(seen.longest_gap, cw_time_to_seconds(now - each->updated_at));
        seen.longest_login = fmax(seen.longest_login, cw_time_to_seconds(each->login_time));
    }
    return seen;
}
