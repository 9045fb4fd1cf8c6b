#include "server/node/joint_reload.h"

#include "server/cluster/fields.h"
#include "server/node/reload.h"
#include "server/script/commons.h"

#define SCRIPTED (CW_DUTY_CELL | CW_DUTY_BASE)

/* A message is one of these, the number of the reload among its starter's, and any errors. */
typedef enum step {
    TRY,
    VERDICT,
    ADOPT,
} step;

typedef struct request {
    uint32_t starter, number;
    step step;
} request;

struct cw_joint_reload {
    cw_node *node;
    cw_cluster *cluster;
    CW_ARRAY(request) requests;

    uint32_t number; /* of the last that this member started */
    bool is_under_way;
    cw_u32_array awaited; /* members */
    char *refusal;        /* the first, or NULL */
};

static void send_step(const cw_joint_reload *reload, uint32_t to, step which, uint32_t number,
                      const char *errors) {
    cw_buffer message = {0};
    cw_write_u8(&message, which);
    cw_write_varint(&message, number);
    cw_write_bytes(&message, errors, strlen(errors));
    cw_mesh_send(reload->cluster->mesh, to, CW_MESSAGE_RELOAD, cw_buffer_bytes(&message));
    cw_buffer_free(&message);
}

static bool has_scripts(const cw_node *node) {
    return node->runtime || node->base;
}

static void tell_others(cw_joint_reload *reload, step which) {
    const cw_plan *plan = &reload->cluster->plan;
    reload->awaited.count = 0;
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        const cw_peer *peer = &plan->peers.items[i];
        if (peer->duties & SCRIPTED && peer->id != reload->cluster->self) {
            send_step(reload, peer->id, which, reload->number, "");
            cw_array_push(&reload->awaited, peer->id);
        }
    }
}

void cw_joint_reload_start(cw_joint_reload *reload) {
    free(reload->refusal);
    reload->refusal = has_scripts(reload->node) ? cw_node_try_reload(reload->node) : NULL;
    reload->number++;
    reload->is_under_way = !reload->refusal || !*reload->refusal;
    if (reload->is_under_way) {
        free(reload->refusal);
        reload->refusal = NULL;
        tell_others(reload, TRY);
    } else {
        cw_node_announce_reload(reload->node, reload->refusal);
    }
}

static void stop_waiting_for(cw_joint_reload *reload, uint32_t member) {
    for (uint32_t i = reload->awaited.count; i-- > 0;) {
        if (reload->awaited.items[i] == member) {
            reload->awaited.items[i] = cw_array_pop(&reload->awaited);
        }
    }
}

static bool take_message(void *context, const cw_mesh_message *message) {
    cw_joint_reload *reload = context;
    cw_reader reader = cw_reader_of(message->body);
    request asked = {.starter = message->from, .step = cw_read_bounded(&reader, ADOPT)};
    asked.number = cw_read_id(&reader);
    if (reader.failed) {
        return false;
    }
    if (asked.step != VERDICT) {
        cw_array_push(&reload->requests, asked);
    } else if (asked.number == reload->number) {
        stop_waiting_for(reload, message->from);
        if (reader.left && !reload->refusal) {
            reload->refusal = cw_copy_bytes(reader.next, reader.left);
            cw_log_write(reload->node->log, CW_LOG_ERROR, "reload: member %u refuses: %s",
                         message->from, reload->refusal);
        }
    }
    return true;
}

static void on_departure(void *context, const cw_departure *departure) {
    stop_waiting_for(context, departure->id);
}

static void serve(cw_joint_reload *reload, request asked) {
    cw_node *node = reload->node;
    bool is_done_by_sibling =
        node->runtime && !cw_runtime_reloads_for(node->runtime, asked.starter);
    if (asked.step == TRY) {
        char *errors = is_done_by_sibling ? NULL : cw_node_try_reload(node);
        send_step(reload, asked.starter, VERDICT, asked.number, errors ? errors : "");
        free(errors);
    } else if (!is_done_by_sibling) {
        cw_node_reload(node);
    }
}

void cw_joint_reload_tend(cw_joint_reload *reload) {
    for (uint32_t i = 0; i < reload->requests.count; i++) {
        serve(reload, reload->requests.items[i]);
    }
    reload->requests.count = 0;
    if (!reload->is_under_way || reload->awaited.count) {
        return;
    }
    reload->is_under_way = false;
    if (reload->refusal) {
        cw_node_announce_reload(reload->node, reload->refusal);
    } else if (!has_scripts(reload->node) || cw_node_reload(reload->node)) {
        tell_others(reload, ADOPT);
    }
}

cw_joint_reload *cw_joint_reload_create(cw_node *node) {
    cw_joint_reload *reload = cw_alloc(1, sizeof *reload);
    reload->node = node;
    reload->cluster = node->member.cluster;
    cw_cluster_listen(reload->cluster, CW_MESSAGE_RELOAD, take_message, reload);
    cw_cluster_add_part(reload->cluster,
                        (cw_cluster_part){.context = reload, .on_departure = on_departure});
    return reload;
}

void cw_joint_reload_destroy(cw_joint_reload *reload) {
    cw_array_free(&reload->requests);
    cw_array_free(&reload->awaited);
    free(reload->refusal);
    free(reload);
}
