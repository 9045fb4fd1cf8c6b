/* What the demo measures. */
#include "server/cli/demo/demo.h"

#include "server/cell/player.h"

const char *cw_passage_name(cw_passage_kind kind) {
    static const char *const names[] = {"entered", "cached", "returned"};
    return names[kind];
}

double cw_passage_mean_bytes(const cw_passage_tally *tally) {
    return tally->count ? (double)tally->bytes / (double)tally->count : 0;
}

static void count(cw_watch *watch, cw_passage passage) {
    cw_passage_tally *tally = &watch->passages[passage.kind];
    tally->count++;
    tally->bytes += passage.bytes;
    tally->unshown = passage;
}

static void finish_leave(cw_watch *watch) {
    if (watch->leaving.id) {
        count(watch, watch->leaving);
        watch->leaving.id = 0;
    }
}

static void note_entry(cw_watch *watch, const cw_event *event) {
    uint32_t id = (uint32_t)event->id;
    cw_passage passage = {CW_PASSAGE_ENTERED, event->id, event->type, event->bytes, 0};
    if (event->is_from_cache) {
        uint32_t first_bytes = cw_id_map_get(&watch->first_bytes, id);
        passage.kind = CW_PASSAGE_RETURNED;
        passage.first_bytes = first_bytes == CW_NOT_FOUND ? 0 : first_bytes;
        cw_id_map_set(&watch->returned, id, 1);
    } else {
        cw_id_map_set(&watch->first_bytes, id, event->bytes);
        cw_id_map_remove(&watch->returned, id);
    }
    count(watch, passage);
}

static void hear(void *context, cw_client *client, const cw_event *event) {
    (void)client;
    cw_watch *watch = context;
    if (event->id <= 0 || watch->server->is_stopping) {
        return;
    }
    if (event->kind == CW_EVENT_FORGET) {
        cw_id_map_remove(&watch->first_bytes, (uint32_t)event->id);
        cw_id_map_remove(&watch->returned, (uint32_t)event->id);
        watch->leaving.id = watch->leaving.id == event->id ? 0 : watch->leaving.id;
    }
    finish_leave(watch);
    if (event->kind == CW_EVENT_ENTER) {
        note_entry(watch, event);
    } else if (event->kind == CW_EVENT_LEAVE) {
        watch->leaving = (cw_passage){CW_PASSAGE_CACHED, event->id, event->type, event->bytes, 0};
    }
}

static uint32_t count_entities(const cw_watch *watch) {
    return watch->cluster ? watch->cluster->figures.all_entities
                          : cw_cell_get_stats(watch->server->node->cell).entities;
}

void cw_watch_start(cw_watch *watch, const cw_server *server, const cw_demo_cluster *cluster,
                    cw_client *client, const char *name) {
    *watch = (cw_watch){.server = server, .client = client, .name = name, .cluster = cluster};
    watch->entities = count_entities(watch);
    if (cluster) {
        watch->radius = server->config.world->settings.interest.radius;
        snprintf(watch->setup, sizeof watch->setup, "a cluster of %u cell%s", cluster->cells,
                 cluster->cells == 1 ? "" : "s");
    } else {
        snprintf(watch->setup, sizeof watch->setup, "interest on the %s path",
                 cw_cell_interest_path(server->node->cell));
    }
    cw_client_listen(client, hear, watch);
}

cw_demo_rates cw_demo_rates_of(cw_demo_totals span) {
    if (!span.ticks || span.time <= 0) {
        return (cw_demo_rates){0};
    }
    double seconds = cw_time_to_seconds(span.time);
    return (cw_demo_rates){
        .tick_milliseconds = 1000 * cw_time_to_seconds(span.busy_time) / (double)span.ticks,
        .server_bytes = (double)span.server_bytes / seconds,
        .client_bytes = (double)span.client_bytes / seconds,
    };
}

static cw_demo_totals totals_now(const cw_watch *watch) {
    const cw_server *server = watch->server;
    cw_client_stats client;
    cw_client_get_stats(watch->client, &client);
    const cw_demo_cluster *cluster = watch->cluster;
    return (cw_demo_totals){
        .time = cw_udp_now() - server->origin,
        .busy_time = server->busy_time +
                     (cluster ? cluster->figures.busy_time - cluster->first.busy_time : 0),
        .ticks = cluster ? server->ticks : cw_cell_get_stats(server->node->cell).ticks,
        .server_bytes = cw_gateway_get_stats(server->node->gateway)->bytes_sent,
        .client_bytes = client.bytes_received,
    };
}

bool cw_watch_sample(cw_watch *watch) {
    const cw_node *node = watch->server->node;
    const cw_seat *seat = node->cell ? cw_cell_seat_named(node->cell, watch->name) : NULL;
    finish_leave(watch);
    watch->radius = seat ? seat->radius : watch->radius;
    watch->entities = count_entities(watch);
    watch->clients = cw_gateway_get_stats(node->gateway)->clients;
    watch->active = cw_client_count(watch->client, CW_LIST_ACTIVE);
    watch->cached = cw_client_count(watch->client, CW_LIST_CACHED);
    /* By the tick's deadline, so that a timer that fires a little early does not skip a second. */
    double previous = watch->seconds;
    watch->seconds = (double)watch->server->ticks / watch->server->config.world->settings.tick_rate;

    cw_demo_totals now = watch->totals = totals_now(watch);
    if ((uint64_t)watch->seconds == (uint64_t)previous) {
        return false;
    }
    cw_demo_totals then = watch->second_start;
    watch->rates = cw_demo_rates_of((cw_demo_totals){
        now.time - then.time, now.busy_time - then.busy_time, now.ticks - then.ticks,
        now.server_bytes - then.server_bytes, now.client_bytes - then.client_bytes});
    watch->second_start = now;
    return true;
}

void cw_watch_free(cw_watch *watch) {
    cw_id_map_free(&watch->first_bytes);
    cw_id_map_free(&watch->returned);
}
