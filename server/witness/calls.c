/* Calls of client methods: each is encoded once, and owed to every client that is to hear it. */
#include "server/witness/internal.h"

cw_shared_call *cw_shared_call_create(uint32_t wire_index, cw_bytes encoded) {
    cw_shared_call *call = cw_alloc(1, sizeof *call + encoded.size);
    *call = (cw_shared_call){1, wire_index, (uint32_t)encoded.size};
    if (encoded.size) {
        memcpy(call->bytes, encoded.data, encoded.size);
    }
    return call;
}

void cw_shared_call_release(cw_shared_call *call) {
    if (!--call->references) {
        free(call);
    }
}

static bool hears(const cw_witness *witness, const cw_replica *replica,
                  const cw_issued_call *issued) {
    if (issued->only && (!witness->player || witness->player->id != issued->only)) {
        return false;
    }
    if (witness->player == replica) {
        return issued->audience & CW_TO_OWN_CLIENT;
    }
    float limit = issued->method->detail_distance;
    return issued->audience & CW_TO_OTHER_CLIENTS &&
           (isinf(limit) || (replica->pose && cw_distance_to(witness, replica) <= limit));
}

static void offer(cw_witness *witness, cw_replica *replica, const cw_issued_call *issued) {
    if (hears(witness, replica, issued)) {
        cw_pair_owe_call(witness, cw_pair_wake(witness, replica), issued->call,
                         issued->method->sends_latest_only);
    }
}

void cw_replica_issue(cw_replica *replica, cw_issued_call call) {
    const cw_audience *audience = replica->audience;
    for (uint32_t i = 0; audience && i < audience->members.shown; i++) {
        offer(cw_witness_at(replica, i), replica, &call);
    }
    if (audience && audience->is_shared) {
        cw_recent_calls_add(replica, call);
    }
    cw_shared_call_release(call.call);
}

void cw_replica_reissue(cw_replica *replica, cw_witness *witness, uint32_t last_heard) {
    const cw_recent_calls *calls = &cw_history_of(replica)->recent_calls;
    for (uint32_t i = cw_first_call_after(replica, last_heard); i < calls->count; i++) {
        offer(witness, replica, &calls->items[i]);
    }
}

void cw_replica_call(cw_replica *replica, const cw_method *method, cw_bytes arguments,
                     unsigned audience, uint32_t only) {
    if (!replica->audience || method->wire_index == CW_NOT_ON_WIRE) {
        return;
    }
    cw_buffer *encoded = &replica->replicator->calls;
    encoded->size = 0;
    cw_call_write(encoded, (cw_call){++replica->last_call, method->wire_index, arguments});
    cw_shared_call *call = cw_shared_call_create(method->wire_index, cw_buffer_bytes(encoded));
    cw_replica_issue(replica, (cw_issued_call){call, method, replica->last_call, audience, only,
                                               replica->replicator->tick});
    cw_replica_stir(replica);
}
