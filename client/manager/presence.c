/* How an entity goes from list to list, and the resources that it waits for on the way. */
#include "client/manager/internal.h"
#include "client/resource/resources.h"

#define LOADING_CHECK_INTERVAL (100 * CW_MILLISECOND)
enum {
    CHECKS_UNTIL_SLOW = 2
};

static void emit_at(cw_manager *manager, cw_event event, int64_t tick) {
    event.tick = (uint32_t)tick;
    cw_manager_emit(manager, &event);
}

static void report_resource(cw_manager *manager, const cw_replica *replica, const char *name,
                            const char *failure) {
    cw_manager_report(manager, replica, "cannot %s \"%s\": %s", replica ? "load" : "preload", name,
                      failure);
}

static void report_failure(cw_manager *manager, const cw_replica *replica,
                           const cw_resource *resource) {
    if (cw_resource_failure(resource)) {
        report_resource(manager, replica, cw_resource_name(resource),
                        cw_resource_failure(resource));
    }
}

static void hold(cw_manager *manager, cw_replica *replica, const char *name, size_t size) {
    if (!manager->resources) {
        report_resource(manager, replica, name, "this client has no resource store");
        return;
    }
    cw_resource_array *held = replica ? &replica->prerequisites : &manager->preloads;
    cw_array_push(held, cw_resources_acquire(manager->resources, name, size));
}

void cw_manager_preload(cw_manager *manager, const char *name, size_t size) {
    hold(manager, NULL, name, size);
}

void cw_manager_require(cw_manager *manager, cw_replica *replica, const char *name, size_t size) {
    hold(manager, replica, name, size);
}

static bool is_ready(const cw_manager *manager, const cw_replica *replica) {
    for (uint32_t i = 0; i < replica->prerequisites.count; i++) {
        if (cw_resource_is_loading(replica->prerequisites.items[i])) {
            return false;
        }
    }
    return manager->finished_preloads == manager->preloads.count;
}

static void free_entry(cw_entry *entry) {
    if (entry) {
        cw_buffer_free(&entry->held_calls);
        free(entry);
    }
}

static void enter(cw_manager *manager, cw_replica *replica, int64_t tick) {
    for (uint32_t i = 0; i < replica->prerequisites.count; i++) {
        report_failure(manager, replica, replica->prerequisites.items[i]);
    }
    cw_entry *entry = replica->entry;
    replica->entry = NULL;
    cw_replica_move(manager, replica, CW_LIST_ACTIVE);
    if (replica->visual) {
        cw_visual_enter(manager, replica);
    }
    if (entry->loading_checks == CHECKS_UNTIL_SLOW) {
        cw_array_push(&manager->loading_news, (cw_loading_news){replica->id, false});
    }
    manager->stats.enters += replica->id > 0;
    manager->stats.cache_hits += entry->is_from_cache;

    cw_event event = cw_event_about(manager, replica, CW_EVENT_ENTER);
    event.is_from_cache = entry->is_from_cache;
    event.bytes = entry->bytes;
    emit_at(manager, event, tick);
    cw_calls_run(manager, replica, cw_buffer_bytes(&entry->held_calls), tick);
    free_entry(entry);
}

static void enter_if_ready(cw_manager *manager, cw_replica *replica, int64_t tick) {
    replica->is_busy = true;
    if (!replica->is_doomed && is_ready(manager, replica)) {
        enter(manager, replica, tick);
    }
    replica->is_busy = false;
    if (replica->is_doomed) {
        cw_replica_forget(manager, replica, true, tick);
    }
}

void cw_replica_arrive(cw_manager *manager, cw_replica *replica, cw_entry entry, int64_t tick) {
    entry.order = manager->entries++;
    replica->entry = cw_alloc(1, sizeof entry);
    *replica->entry = entry;
    cw_replica_move(manager, replica, CW_LIST_PENDING);

    replica->is_busy = replica->is_preparing = true;
    emit_at(manager, cw_event_about(manager, replica, CW_EVENT_PREPARE), tick);
    replica->is_preparing = false;
    enter_if_ready(manager, replica, tick);
}

void cw_replica_depart(cw_manager *manager, cw_replica *replica, uint32_t bytes, int64_t tick) {
    if (replica->list == CW_LIST_CACHED) {
        return;
    }
    if (replica->list == CW_LIST_ACTIVE) {
        cw_event event = cw_event_about(manager, replica, CW_EVENT_LEAVE);
        event.bytes = bytes;
        emit_at(manager, event, tick);
    }
    cw_pose_park(manager, replica, tick);
    cw_replica_move(manager, replica, CW_LIST_CACHED);
    free_entry(replica->entry);
    replica->entry = NULL;
    while (replica->prerequisites.count) {
        cw_resource_release(cw_array_pop(&replica->prerequisites));
    }
    cw_array_free(&replica->prerequisites);
}

void cw_replica_forget(cw_manager *manager, cw_replica *replica, bool is_destroyed, int64_t tick) {
    replica->is_busy = true;
    cw_replica_depart(manager, replica, 0, tick);
    cw_event event = cw_event_about(manager, replica, CW_EVENT_FORGET);
    event.is_destroyed = is_destroyed;
    replica->is_forgotten = true;
    emit_at(manager, event, tick);
    if (replica->id == manager->player.id) {
        manager->player.id = 0;
        manager->player.has_own_motion = false;
        if (manager->predictor) {
            cw_predictor_stop(manager->predictor);
        }
    }
    cw_replica_remove(manager, replica);
}

typedef struct waiter {
    uint64_t order;
    int32_t id;
} waiter;

static int compare_waiters(const void *a, const void *b) {
    return ((const waiter *)a)->order < ((const waiter *)b)->order ? -1 : 1;
}

/* In the order in which they came into view. Listeners may destroy any that are client-only. */
static void admit_pending(cw_manager *manager) {
    CW_ARRAY(waiter) ready = {0};
    for (uint32_t i = 0; i < manager->lists[CW_LIST_PENDING].count; i++) {
        const cw_replica *replica = manager->lists[CW_LIST_PENDING].items[i];
        if (is_ready(manager, replica)) {
            cw_array_push(&ready, (waiter){replica->entry->order, replica->id});
        }
    }
    if (ready.count) {
        qsort(ready.items, ready.count, sizeof(waiter), compare_waiters);
    }
    for (uint32_t i = 0; i < ready.count && !manager->is_halted; i++) {
        cw_replica *replica = cw_manager_find(manager, ready.items[i].id);
        if (replica) {
            enter_if_ready(manager, replica, manager->clock.newest_tick);
        }
    }
    cw_array_free(&ready);
}

/* Whether any has finished since the last call. */
static bool finish_preloads(cw_manager *manager) {
    uint32_t before = manager->finished_preloads;
    while (manager->finished_preloads < manager->preloads.count &&
           !cw_resource_is_loading(manager->preloads.items[manager->finished_preloads])) {
        report_failure(manager, NULL, manager->preloads.items[manager->finished_preloads++]);
    }
    return manager->finished_preloads != before;
}

static void notice_slow_loads(cw_manager *manager) {
    for (uint32_t i = 0; i < manager->lists[CW_LIST_PENDING].count; i++) {
        const cw_replica *replica = manager->lists[CW_LIST_PENDING].items[i];
        if (replica->id > 0 && replica->entry->loading_checks < CHECKS_UNTIL_SLOW &&
            ++replica->entry->loading_checks == CHECKS_UNTIL_SLOW) {
            cw_array_push(&manager->loading_news, (cw_loading_news){replica->id, true});
        }
    }
}

static void follow_loads(cw_manager *manager, cw_time now) {
    uint64_t loads = cw_resources_update(manager->resources);
    if (finish_preloads(manager) || loads != manager->loads_seen) {
        manager->loads_seen = loads;
        admit_pending(manager);
    }
    if (now >= manager->next_loading_check) {
        manager->next_loading_check = now + LOADING_CHECK_INTERVAL;
        notice_slow_loads(manager);
    }
}

void cw_manager_update(cw_manager *manager, cw_time now) {
    manager->now = now;
    cw_server_clock_advance(&manager->clock, now);
    cw_driving_update(manager);
    cw_props_update(manager);
    cw_visuals_update(manager);
    if (manager->resources) {
        follow_loads(manager, now);
    }
}

bool cw_manager_is_loading(const cw_manager *manager) {
    return manager->lists[CW_LIST_PENDING].count ||
           manager->finished_preloads < manager->preloads.count ||
           (manager->resources && cw_resources_are_loading(manager->resources));
}
