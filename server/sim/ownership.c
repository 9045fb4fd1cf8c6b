/* The rule that every entity is real on exactly one cell. */
#include "server/sim/sim.h"

#define LONGEST_WAIT (600 * CW_SECOND)

enum {
    /* What a member hears can make it speak: a letter is passed on, and its entity's ghosts told.
     */
    SETTLING_ROUNDS = 3
};

static const cw_node *counting_cell(const cw_sim *sim, uint32_t place) {
    const cw_sim_server *server = sim->servers.all.items[place];
    return server->duties == CW_DUTY_CELL && cw_server_counts(server) ? server->node : NULL;
}

static void find_double_owners(cw_sim *sim) {
    cw_id_map owners = {0};
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        const cw_node *node = counting_cell(sim, i);
        const cw_entity *entity = NULL;
        for (uint32_t slot = 0; node && (entity = cw_cell_next(node->cell, &slot));) {
            uint32_t other = cw_id_map_get(&owners, entity->id);
            if (!entity->is_ghost && other != CW_NOT_FOUND && !sim->servers.violation) {
                sim->servers.violation = cw_format(
                    "%s %u was real on cells %u and %u, on tick %llu", entity->replica->type->name,
                    entity->id, other, node->member.cluster->self, (unsigned long long)sim->ticks);
            }
            if (!entity->is_ghost) {
                cw_id_map_set(&owners, entity->id, node->member.cluster->self);
            }
        }
    }
    cw_id_map_free(&owners);
}

void cw_servers_watch_owners(cw_sim *sim) {
    uint64_t changes = 0;
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        const cw_node *node = counting_cell(sim, i);
        if (node) {
            cw_frontier_stats stats = cw_frontier_get_stats(node->member.frontier);
            changes += stats.arrivals + stats.restores;
            if (stats.conflicts && !sim->servers.violation) {
                sim->servers.violation = cw_format("cell %u was handed an entity that it had",
                                                   node->member.cluster->self);
            }
        }
    }
    if (changes != sim->servers.checked_changes) {
        sim->servers.checked_changes = changes;
        find_double_owners(sim);
    }
}

/* ---- Settling ---- */

typedef struct speech {
    const cw_sim_server *from, *to;
    uint64_t size;
} speech;
typedef CW_ARRAY(speech) speeches;

static void note_speeches(const cw_sim *sim, speeches *said) {
    said->count = 0;
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        for (uint32_t k = 0; k < sim->servers.all.count; k++) {
            const cw_sim_server *from = sim->servers.all.items[i];
            const cw_sim_server *to = sim->servers.all.items[k];
            if (i != k && from->node) {
                const cw_mesh *mesh = from->node->member.cluster->mesh;
                cw_array_push(said, (speech){from, to, cw_mesh_progress_with(mesh, to->id).sent});
            }
        }
    }
}

static bool is_heard(const speech *each) {
    return !cw_server_counts(each->from) || !cw_server_counts(each->to) ||
           cw_mesh_progress_with(each->to->node->member.cluster->mesh, each->from->id).handled >=
               each->size;
}

/* Whether it acts, knows of every member that has gone, and has taken on what it must. */
static bool is_steady(const cw_sim_server *server) {
    const cw_sim_servers *servers = &server->sim->servers;
    if (!cw_server_counts(server)) {
        return true;
    }
    for (uint32_t i = 0; i < servers->all.count; i++) {
        const cw_sim_server *other = servers->all.items[i];
        if (!other->node && cw_plan_peer(&server->node->member.cluster->plan, other->id)) {
            return false;
        }
    }
    return server->is_acting && !cw_node_is_unsettled(server->node);
}

static bool are_all_steady(const cw_sim *sim, const speeches *said) {
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        if (!is_steady(sim->servers.all.items[i])) {
            return false;
        }
    }
    for (uint32_t i = 0; i < said->count; i++) {
        if (!is_heard(&said->items[i])) {
            return false;
        }
    }
    return true;
}

bool cw_servers_settle(cw_sim *sim, cw_error *error) {
    cw_time deadline = sim->now + LONGEST_WAIT;
    speeches said = {0};
    for (int round = 0; sim->config.layout.cells > 1 && round < SETTLING_ROUNDS; round++) {
        cw_servers_talk(sim);
        note_speeches(sim, &said);
        while (!are_all_steady(sim, &said) && sim->now < deadline) {
            cw_sim_step(sim);
        }
    }
    cw_array_free(&said);
    return sim->now < deadline ||
           cw_fail(error, "the cluster did not settle: a member or a link is still down");
}

static bool check_ghosts_have_owners(const cw_sim *sim, const cw_node *node, cw_error *error) {
    const cw_entity *entity = NULL;
    for (uint32_t slot = 0; (entity = cw_cell_next(node->cell, &slot));) {
        if (entity->is_ghost && !cw_frontier_is_orphan(node->member.frontier, entity) &&
            !cw_servers_owner_of(sim, entity->id)) {
            return cw_fail(error, "%s %u has a ghost on cell %u, and is real on none",
                           entity->replica->type->name, entity->id, node->member.cluster->self);
        }
    }
    return true;
}

/* Some entity may be on its way at any one moment, so it looks with the links made perfect. */
bool cw_servers_check_owners(cw_sim *sim, cw_error *error) {
    cw_link_quality quality = sim->servers.route.quality;
    sim->servers.route.quality = (cw_link_quality){0};
    bool is_ok = cw_servers_settle(sim, error);
    sim->servers.route.quality = quality;
    find_double_owners(sim);
    is_ok = is_ok && (!sim->servers.violation || cw_fail(error, "%s", sim->servers.violation));
    for (uint32_t i = 0; is_ok && i < sim->servers.all.count; i++) {
        const cw_node *node = counting_cell(sim, i);
        is_ok = !node || check_ghosts_have_owners(sim, node, error);
    }
    return is_ok;
}
