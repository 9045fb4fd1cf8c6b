#include "server/node/node.h"

static cw_counters count_roles(const cw_node *node) {
    cw_cell_stats cell = node->cell ? cw_cell_get_stats(node->cell) : (cw_cell_stats){0};
    cw_gateway_stats gateway =
        node->gateway ? *cw_gateway_get_stats(node->gateway) : (cw_gateway_stats){0};
    cw_store_stats store = cw_store_get_stats(node->store);
    cw_base_stats base =
        node->base ? cw_base_get_stats(cw_base_runtime_base(node->base)) : (cw_base_stats){0};
    return (cw_counters){{
        {"ticks", cell.ticks},
        {"entities", cell.entities},
        {"players", cell.players},
        {"spaces", cell.spaces},
        {"moves", cell.moves},
        {"moves_refused", cell.moves_refused},
        {"inputs", cell.inputs},
        {"inputs_dropped", cell.inputs_dropped},
        {"inputs_missed", cell.inputs_missed},
        {"calls", cell.calls},
        {"calls_refused", cell.calls_refused},
        {"calls_delayed", cell.calls_delayed},
        {"bad_requests", cell.bad_requests},
        {"base_entities", base.entities},
        {"logins_waiting", base.waiting_logins},
        {"mail", node->post.delivered},
        {"calls_dropped", node->post.dropped_calls},
        {"records", cell.replication.records},
        {"parcels", cell.replication.parcels},
        {"enters", cell.replication.enters},
        {"returns", cell.replication.returns},
        {"leaves", cell.replication.leaves},
        {"drops", cell.replication.drops},
        {"deferred", cell.replication.deferred},
        {"table_rows", cell.replication.rows},
        {"postponed", cell.replication.postponed},
        {"overload_level", cell.replication.overload},
        {"ranked", cell.replication.ranked},
        {"temporaries", cell.replication.temporaries},
        {"temporaries_given_up", cell.replication.temporaries_given_up},
        {"backoffs", cell.replication.backoffs},
        {"checksums", cell.replication.checksums},
        {"repairs", cell.replication.repairs},
        {"datagrams_received", gateway.datagrams_received},
        {"bytes_received", gateway.bytes_received},
        {"datagrams_sent", gateway.datagrams_sent},
        {"bytes_sent", gateway.bytes_sent},
        {"updates_delivered", gateway.updates_delivered},
        {"updates_lost", gateway.updates_lost},
        {"half_open", gateway.half_open},
        {"logins", gateway.logins},
        {"refusals", gateway.refusals},
        {"timeouts", gateway.timeouts},
        {"address_changes", gateway.address_changes},
        {"malformed", gateway.malformed},
        {"forged", gateway.forged},
        {"replayed", gateway.replayed},
        {"throttled", gateway.throttled},
        {"store_requests", store.requests},
        {"store_refusals", store.refusals},
        {"store_commits", store.commits},
        {"store_rows_written", store.rows_written},
        {"store_failures", store.failures},
        {"store_failing", store.is_failing},
        {"store_backlog_bytes", store.backlog},
        {"store_lag_ms", (uint64_t)(store.lag / CW_MILLISECOND)},
    }};
}

static cw_counters count_cluster(const cw_node_member *member) {
    cw_mesh_stats mesh = cw_mesh_get_stats(member->cluster->mesh);
    cw_frontier_stats frontier =
        member->frontier ? cw_frontier_get_stats(member->frontier) : (cw_frontier_stats){0};
    cw_relay_stats relay = member->relay ? cw_relay_get_stats(member->relay) : (cw_relay_stats){0};
    cw_journal_stats journal =
        member->journal ? cw_journal_get_stats(member->journal) : (cw_journal_stats){0};
    return (cw_counters){{
        {"mesh_frames", mesh.frames_sent},
        {"mesh_bytes", mesh.bytes_sent},
        {"mesh_bytes_resent", mesh.bytes_resent},
        {"mesh_backlog_bytes", mesh.backlog},
        {"mesh_bad_messages", member->cluster->bad_messages},
        {"ghosts", frontier.ghosts},
        {"ghosts_refused", frontier.ghosts_refused},
        {"ghost_records", frontier.ghost_records},
        {"ghost_bytes", frontier.ghost_bytes},
        {"handovers", frontier.arrivals},
        {"handover_bytes", frontier.transfer_bytes},
        {"handovers_waiting", frontier.strays},
        {"handover_conflicts", frontier.conflicts},
        {"letters_dropped", frontier.letters_dropped},
        {"restored", frontier.restores},
        {"checkpointed", journal.entries_written},
        {"journal_bytes", journal.bytes_written},
        {"journal_rows", journal.rows},
        {"resumed", relay.resumed},
        {"logged_in_again", relay.logged_in_again},
        {"relayed_bytes", relay.bytes_to_cells + relay.bytes_to_clients},
    }};
}

cw_counters cw_node_counters(const cw_node *node) {
    cw_counters counters = count_roles(node);
    if (node->member.cluster) {
        cw_counters more = count_cluster(&node->member);
        size_t count = 0;
        while (counters.items[count].name) {
            count++;
        }
        for (size_t i = 0; more.items[i].name; i++) {
            counters.items[count++] = more.items[i];
        }
    }
    return counters;
}
