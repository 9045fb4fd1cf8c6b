/* Visual entities: client-only ones that fly by a formula, and end by themselves. A frame only
 * compares one time for each; a pose is worked out when it is asked for. */
#include "client/manager/internal.h"

#define REVIEW_INTERVAL (CW_SECOND / CW_VISUAL_UPDATES_PER_SECOND)

static cw_time earlier(cw_time a, cw_time b) {
    return a < b ? a : b;
}

static void schedule(cw_manager *manager, const cw_replica *replica) {
    const cw_visual_state *visual = replica->visual;
    manager->visuals.items[visual->place].due = earlier(visual->next_review, visual->ends_at);
}

cw_visual_state *cw_visual_start(cw_manager *manager, cw_replica *replica) {
    if (!replica->visual) {
        replica->visual = cw_alloc(1, sizeof *replica->visual);
        *replica->visual = (cw_visual_state){.started_at = manager->now,
                                             .reviewed_at = manager->now,
                                             .next_review = manager->now + REVIEW_INTERVAL,
                                             .ends_at = CW_NEVER,
                                             .lifetime = CW_NEVER,
                                             .place = manager->visuals.count};
        cw_array_push(&manager->visuals, (cw_visual_turn){.replica = replica});
        schedule(manager, replica);
    }
    return replica->visual;
}

void cw_visual_remove(cw_manager *manager, cw_replica *replica) {
    cw_visual_turn last = cw_array_pop(&manager->visuals);
    manager->visuals.items[replica->visual->place] = last;
    last.replica->visual->place = replica->visual->place;
    free(replica->visual);
    replica->visual = NULL;
}

cw_motion cw_visual_motion(const cw_manager *manager, const cw_replica *replica) {
    const cw_visual_state *visual = replica->visual;
    return cw_motion_in_flight(cw_track_newest(&replica->track).motion, &visual->flight,
                               cw_time_to_seconds(manager->now - visual->started_at));
}

void cw_visual_restart(const cw_manager *manager, cw_replica *replica, cw_motion motion) {
    cw_track_reset(&replica->track, (cw_track_point){.motion = motion});
    replica->visual->started_at = manager->now;
}

void cw_visual_set_lifetime(cw_manager *manager, cw_replica *replica, cw_time lifetime) {
    cw_visual_state *visual = cw_visual_start(manager, replica);
    bool is_running = replica->list == CW_LIST_ACTIVE && lifetime != CW_NEVER;
    visual->lifetime = lifetime;
    visual->ends_at = is_running ? manager->now + lifetime : CW_NEVER;
    schedule(manager, replica);
}

cw_time cw_visual_time_left(const cw_manager *manager, const cw_replica *replica) {
    const cw_visual_state *visual = replica->visual;
    if (visual->ends_at == CW_NEVER) {
        return visual->lifetime;
    }
    return visual->ends_at > manager->now ? visual->ends_at - manager->now : 0;
}

void cw_visual_enter(cw_manager *manager, cw_replica *replica) {
    replica->visual->reviewed_at = manager->now;
    cw_visual_set_lifetime(manager, replica, replica->visual->lifetime);
}

static bool is_out_of_view(const cw_manager *manager, const cw_replica *replica,
                           const cw_vec3 *eye) {
    cw_vec3 position = cw_manager_shown_motion(manager, replica).position;
    if (!cw_vec3_is_within(position, CW_MAX_COORDINATE)) {
        return true;
    }
    /* The server has said that a temporary is in view, and it may not have entered yet. */
    if (!eye || (replica->visual->is_temporary && replica->visual->lifetime != CW_NEVER)) {
        return false;
    }
    cw_vec3 offset = cw_vec3_subtract(position, *eye);
    double range = manager->whereabouts.radius + manager->whereabouts.margin;
    /* Height has a limit of its own, so that what falls for ever ends too. */
    return offset.x * offset.x + offset.z * offset.z > range * range ||
           fabs(offset.y) > fmax(range, CW_VISUAL_LEAST_HEIGHT);
}

static void send_update(cw_manager *manager, cw_replica *replica, cw_time elapsed) {
    cw_event event = cw_event_about(manager, replica, CW_EVENT_UPDATE);
    event.seconds = cw_time_to_seconds(elapsed);
    replica->is_busy = true;
    cw_manager_emit(manager, &event);
    replica->is_busy = false;
    if (replica->is_doomed) {
        cw_manager_destroy(manager, replica);
    }
}

static void review(cw_manager *manager, cw_replica *replica, const cw_vec3 *eye) {
    cw_visual_state *visual = replica->visual;
    if (manager->now >= visual->ends_at || is_out_of_view(manager, replica, eye)) {
        cw_manager_destroy(manager, replica);
        return;
    }
    if (manager->now < visual->next_review) {
        return;
    }
    cw_time elapsed = manager->now - visual->reviewed_at;
    cw_time overdue = manager->now - visual->next_review;
    visual->reviewed_at = manager->now;
    visual->next_review = manager->now + REVIEW_INTERVAL - overdue % REVIEW_INTERVAL;
    schedule(manager, replica);
    if (visual->wants_updates && replica->list == CW_LIST_ACTIVE && elapsed) {
        send_update(manager, replica, elapsed);
    }
}

/* Listeners may make and destroy any of them, so they are listed by id first. */
static cw_u32_array list_due(const cw_manager *manager, cw_time time) {
    cw_u32_array ids = {0};
    for (uint32_t i = 0; i < manager->visuals.count; i++) {
        if (manager->visuals.items[i].due <= time) {
            cw_array_push(&ids, (uint32_t)manager->visuals.items[i].replica->id);
        }
    }
    return ids;
}

void cw_visuals_update(cw_manager *manager) {
    cw_u32_array ids = list_due(manager, manager->now);
    cw_vec3 eye;
    bool has_eye = ids.count && cw_whereabouts_eye(manager, &eye);
    for (uint32_t i = 0; i < ids.count && !manager->is_halted; i++) {
        cw_replica *replica = cw_manager_find(manager, (int32_t)ids.items[i]);
        if (replica) {
            review(manager, replica, has_eye ? &eye : NULL);
        }
    }
    cw_array_free(&ids);
}

void cw_visuals_end(cw_manager *manager) {
    cw_u32_array ids = list_due(manager, CW_NEVER);
    for (uint32_t i = 0; i < ids.count; i++) {
        cw_replica *replica = cw_manager_find(manager, (int32_t)ids.items[i]);
        if (replica) {
            cw_manager_destroy(manager, replica);
        }
    }
    cw_array_free(&ids);
}
