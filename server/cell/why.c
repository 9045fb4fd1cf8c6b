/* Explains to a script author why a client does or does not see an entity. */
#include "server/cell/internal.h"

static double distance_between(const cw_entity *a, const cw_entity *b) {
    cw_vec3 offset = cw_vec3_subtract(a->pose.position, b->pose.position);
    return hypot(offset.x, offset.z);
}

static char *reason_to_see(const cw_entity *watcher, const cw_entity *entity, unsigned reasons) {
    double distance = distance_between(watcher, entity);
    if (reasons & CW_SEEN_AS_PLAYER) {
        return cw_copy_string("it is that client's own player");
    }
    if (reasons & CW_SEEN_IN_RANGE) {
        const char *where = distance <= watcher->seat->radius ? "within" : "in the margin beyond";
        return cw_format("its distance, %.1f m, is %s the radius of %g m", distance, where,
                         watcher->seat->radius);
    }
    if (reasons & CW_SEEN_FROM_AFAR) {
        return cw_format("its distance is %.1f m, and its appealRadius is %g m", distance,
                         cw_entity_appeal_radius(entity));
    }
    return cw_copy_string(reasons & CW_SEEN_ALWAYS ? "it is always relevant"
                                                   : "it is on the watcher's manual list");
}

static char *reason_to_wait(cw_sight sight) {
    if (sight.progress == CW_PROGRESS_LOADING) {
        return cw_copy_string("the client is still loading its prerequisites");
    }
    if (sight.is_silent) {
        return cw_copy_string("the client has stopped answering");
    }
    if (sight.progress == CW_PROGRESS_SENT) {
        return cw_copy_string("it has been sent, and the client has yet to acknowledge it");
    }
    return cw_format(
        "it is one of %u entities that are waiting for the budget of %u bytes a second",
        sight.waiting, sight.bytes_per_second);
}

static char *reason_not_to_see(const cw_entity *watcher, const cw_entity *entity, cw_sight sight) {
    const cw_replica *replica = entity->replica;
    uint32_t seen_layers = cw_witness_layers(watcher->seat->witness);
    double distance = distance_between(watcher, entity);
    if (!replica->type->has_part[CW_ROLE_CLIENT]) {
        return cw_format("%s is a server-only type", replica->type->name);
    }
    if (replica->space != watcher->replica->space) {
        return cw_format("it is in space %u, and the watcher is in space %u", replica->space,
                         watcher->replica->space);
    }
    if (replica->is_unlinked) {
        return cw_copy_string("it is unlinked: its physics.linked is False");
    }
    if (sight.reasons & CW_HIDDEN) {
        return cw_copy_string("a filter stops it: it is hidden from this watcher");
    }
    if (!(replica->layers & seen_layers)) {
        return cw_format("a filter stops it: its layers are %#x, and the watcher sees layers %#x",
                         replica->layers, seen_layers);
    }
    if (distance <= fmax(watcher->seat->radius, cw_entity_appeal_radius(entity))) {
        return cw_format("its distance has just become %.1f m, so it enters on the next tick",
                         distance);
    }
    return cw_format("its distance, %.1f m, is beyond the radius of %g m%s", distance,
                     watcher->seat->radius,
                     sight.progress == CW_PROGRESS_CACHED ? ", so it is only cached" : "");
}

char *cw_cell_why(const cw_entity *watcher, const cw_entity *entity) {
    const char *verb = "does not see";
    char *reason = NULL;
    if (!watcher->seat) {
        reason = cw_copy_string("the watcher has no client");
    } else {
        cw_sight sight = cw_witness_sight_of(watcher->seat->witness, entity->id);
        if (sight.progress == CW_PROGRESS_DONE) {
            verb = "sees";
            reason = reason_to_see(watcher, entity, sight.reasons);
        } else if (sight.progress >= CW_PROGRESS_WAITING) {
            verb = "does not yet see";
            reason = reason_to_wait(sight);
        } else {
            reason = reason_not_to_see(watcher, entity, sight);
        }
    }
    char *sentence = cw_format("%s %u %s %s %u: %s.", watcher->replica->type->name, watcher->id,
                               verb, entity->replica->type->name, entity->id, reason);
    free(reason);
    return sentence;
}
