#include "server/cluster/plan.h"

#include "server/cluster/fields.h"

const cw_peer *cw_plan_peer(const cw_plan *plan, uint32_t id) {
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        if (plan->peers.items[i].id == id) {
            return &plan->peers.items[i];
        }
    }
    return NULL;
}

const cw_departure *cw_plan_departure(const cw_plan *plan, uint32_t id) {
    for (uint32_t i = 0; i < plan->departures.count; i++) {
        if (plan->departures.items[i].id == id) {
            return &plan->departures.items[i];
        }
    }
    return NULL;
}

uint32_t cw_plan_successor(const cw_plan *plan, uint32_t id, cw_duty duty) {
    /* An heir departs after the one that it succeeded, so one pass follows the whole line. */
    for (uint32_t i = 0; i < plan->departures.count; i++) {
        const cw_departure *departure = &plan->departures.items[i];
        if (departure->id == id) {
            id = duty == CW_DUTY_BASE ? departure->base_heir : departure->cell_heir;
        }
    }
    return id;
}

uint32_t cw_plan_least_loaded(const cw_plan *plan, cw_duty duty) {
    const cw_peer *best = NULL;
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        const cw_peer *peer = &plan->peers.items[i];
        if (peer->duties & duty && !peer->is_draining && (!best || peer->load < best->load)) {
            best = peer;
        }
    }
    return best ? best->id : 0;
}

void cw_plan_write(const cw_plan *plan, cw_buffer *out) {
    cw_write_varint(out, plan->version);
    cw_write_varint(out, plan->balanced_tick);
    cw_write_varint(out, plan->peers.count);
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        const cw_peer *peer = &plan->peers.items[i];
        cw_write_varint(out, peer->id);
        cw_write_u8(out, (uint8_t)peer->duties);
        cw_write_u8(out, peer->is_draining);
        cw_write_varint(out, peer->load);
    }
    cw_write_varint(out, plan->departures.count);
    for (uint32_t i = 0; i < plan->departures.count; i++) {
        const cw_departure *departure = &plan->departures.items[i];
        cw_write_varint(out, departure->id);
        cw_write_u8(out, (uint8_t)departure->duties);
        cw_write_varint(out, departure->cell_heir);
        cw_write_varint(out, departure->base_heir);
    }
    cw_partition_write(&plan->partition, out);
}

static uint32_t read_member(cw_reader *reader) {
    uint32_t id = cw_read_id(reader);
    if (!id) {
        cw_reader_fail(reader);
    }
    return id;
}

bool cw_plan_read(cw_plan *plan, cw_bytes bytes) {
    cw_reader reader = cw_reader_of(bytes);
    cw_plan read = {.version = cw_read_varint(&reader)};
    read.balanced_tick = cw_read_varint(&reader);
    for (uint32_t left = cw_read_bounded(&reader, CW_MAX_PEERS); left; left--) {
        cw_peer peer = {.id = read_member(&reader)};
        peer.duties = cw_read_u8(&reader);
        peer.is_draining = cw_read_u8(&reader);
        peer.load = cw_read_id(&reader);
        cw_array_push(&read.peers, peer);
    }
    for (uint32_t left = cw_read_bounded(&reader, CW_MAX_PEERS + CW_KEPT_DEPARTURES); left;
         left--) {
        cw_departure departure = {.id = read_member(&reader)};
        departure.duties = cw_read_u8(&reader);
        departure.cell_heir = cw_read_id(&reader);
        departure.base_heir = cw_read_id(&reader);
        cw_array_push(&read.departures, departure);
    }
    cw_partition_read(&read.partition, &reader);
    if (reader.failed || reader.left) {
        cw_plan_free(&read);
        return false;
    }
    cw_plan_free(plan);
    *plan = read;
    return true;
}

void cw_plan_free(cw_plan *plan) {
    cw_array_free(&plan->peers);
    cw_array_free(&plan->departures);
    cw_array_free(&plan->partition);
    *plan = (cw_plan){0};
}
