#include "server/cluster/cluster.h"

static bool take_plan(void *context, const cw_mesh_message *message) {
    return cw_cluster_adopt(context, message->body);
}

cw_cluster *cw_cluster_create(const cw_mesh_config *mesh, const cw_log *log) {
    cw_cluster *cluster = cw_alloc(1, sizeof *cluster);
    cluster->self = mesh->self;
    cluster->log = log;
    cluster->mesh = cw_mesh_create(mesh);
    cw_cluster_listen(cluster, CW_MESSAGE_PLAN, take_plan, cluster);
    return cluster;
}

void cw_cluster_destroy(cw_cluster *cluster) {
    cw_mesh_destroy(cluster->mesh);
    cw_plan_free(&cluster->plan);
    cw_array_free(&cluster->parts);
    free(cluster);
}

void cw_cluster_add_part(cw_cluster *cluster, cw_cluster_part part) {
    cw_array_push(&cluster->parts, part);
}

void cw_cluster_listen(cw_cluster *cluster, cw_message_kind kind, cw_message_handler *handler,
                       void *context) {
    cluster->handlers[kind].run = handler;
    cluster->handlers[kind].context = context;
}

void cw_cluster_broadcast(cw_cluster *cluster, unsigned duties, cw_message_kind kind,
                          cw_bytes body) {
    for (uint32_t i = 0; i < cluster->plan.peers.count; i++) {
        const cw_peer *peer = &cluster->plan.peers.items[i];
        if (peer->duties & duties && peer->id != cluster->self) {
            cw_mesh_send(cluster->mesh, peer->id, kind, body);
        }
    }
}

bool cw_cluster_is_dismissed(const cw_cluster *cluster) {
    return cw_plan_departure(&cluster->plan, cluster->self) != NULL;
}

static void tell_parts(cw_cluster *cluster, const cw_plan *old) {
    const cw_plan *plan = &cluster->plan;
    for (uint32_t i = 0; i < plan->departures.count; i++) {
        const cw_departure *departure = &plan->departures.items[i];
        for (uint32_t k = 0; !cw_plan_departure(old, departure->id) && k < cluster->parts.count;
             k++) {
            const cw_cluster_part *part = &cluster->parts.items[k];
            if (part->on_departure) {
                part->on_departure(part->context, departure);
            }
        }
    }
    for (uint32_t k = 0; k < cluster->parts.count; k++) {
        const cw_cluster_part *part = &cluster->parts.items[k];
        if (part->on_plan) {
            part->on_plan(part->context);
        }
    }
}

bool cw_cluster_adopt(cw_cluster *cluster, cw_bytes bytes) {
    cw_reader version = cw_reader_of(bytes);
    if (cw_read_varint(&version) <= cluster->plan.version) {
        return !version.failed;
    }
    cw_plan next = {0};
    if (!cw_plan_read(&next, bytes)) {
        return false;
    }
    cw_plan old = cluster->plan;
    cluster->plan = next;
    for (uint32_t i = 0; i < next.departures.count; i++) {
        cw_mesh_close(cluster->mesh, next.departures.items[i].id);
    }
    if (!cw_cluster_is_dismissed(cluster)) {
        cw_cluster_broadcast(cluster, ~0U, CW_MESSAGE_PLAN, bytes);
        tell_parts(cluster, &old);
    }
    cw_plan_free(&old);
    return true;
}

static void handle(cw_cluster *cluster, const cw_mesh_message *message) {
    bool is_known = message->kind < CW_MESSAGE_KIND_COUNT && cluster->handlers[message->kind].run;
    if (is_known &&
        cluster->handlers[message->kind].run(cluster->handlers[message->kind].context, message)) {
        return;
    }
    uint64_t count = ++cluster->bad_messages;
    if (!(count & (count - 1))) {
        cw_log_write(cluster->log, CW_LOG_ERROR,
                     "member %u sent a malformed message of kind %u (%llu so far)", message->from,
                     message->kind, (unsigned long long)count);
    }
}

void cw_cluster_work(cw_cluster *cluster, cw_time now) {
    uint64_t version = 0;
    bool is_dismissed = false;
    for (cw_mesh_message message;;) {
        if (version != cluster->plan.version) {
            version = cluster->plan.version;
            is_dismissed = cw_cluster_is_dismissed(cluster);
        }
        if (is_dismissed) {
            return;
        }
        if (!cw_mesh_receive(cluster->mesh, &message)) {
            break;
        }
        handle(cluster, &message);
    }
    for (uint32_t k = 0; k < cluster->parts.count; k++) {
        const cw_cluster_part *part = &cluster->parts.items[k];
        if (part->work) {
            part->work(part->context, now);
        }
    }
    cw_mesh_flush(cluster->mesh, now);
}
