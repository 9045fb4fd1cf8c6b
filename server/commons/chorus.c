#include "server/commons/chorus.h"

#include "server/cluster/fields.h"

/* Longer than a hand-over takes, even if its giver dies. */
#define MEMORY (5 * CW_SECOND)

enum {
    LARGEST_RECORD_SIZE = 64 << 20
};

struct cw_chorus {
    cw_cluster *cluster;
    cw_cell *cell;
    uint64_t last_number;
    cw_hearings heard;
    cw_buffer records[2]; /* of broadcasts: the older, and then those since `recorded_since` */
    cw_time recorded_since;
};

void cw_broadcast_to_cells(cw_cluster *cluster, uint64_t number, cw_bytes body) {
    cw_buffer message = {0};
    cw_write_varint(&message, number);
    cw_write_bytes(&message, body.data, body.size);
    cw_cluster_broadcast(cluster, CW_DUTY_CELL, CW_MESSAGE_BROADCAST, cw_buffer_bytes(&message));
    cw_buffer_free(&message);
}

static void raise_to(cw_hearings *hearings, cw_hearing least) {
    for (uint32_t i = 0; i < hearings->count; i++) {
        cw_hearing *each = &hearings->items[i];
        if (each->origin == least.origin) {
            each->number = each->number > least.number ? each->number : least.number;
            return;
        }
    }
    cw_array_push(hearings, least);
}

static void sing(cw_chorus *chorus, cw_hearing which, cw_bytes body) {
    cw_buffer *record = &chorus->records[1];
    raise_to(&chorus->heard, which);
    if (record->size < LARGEST_RECORD_SIZE) {
        cw_write_varint(record, which.origin);
        cw_write_varint(record, which.number);
        cw_write_sized(record, body);
    }
    cw_cell_broadcast(chorus->cell, which, body);
}

void cw_chorus_broadcast(cw_chorus *chorus, cw_bytes body) {
    cw_broadcast_to_cells(chorus->cluster, ++chorus->last_number, body);
    sing(chorus, (cw_hearing){chorus->cluster->self, chorus->last_number}, body);
}

static bool take_broadcast(void *context, const cw_mesh_message *message) {
    cw_reader reader = cw_reader_of(message->body);
    cw_hearing which = {message->from, cw_read_varint(&reader)};
    if (!reader.failed) {
        sing(context, which, (cw_bytes){reader.next, reader.left});
    }
    return !reader.failed;
}

static void write_hearings(const cw_hearings *hearings, cw_buffer *out) {
    for (uint32_t i = 0; i < hearings->count; i++) {
        cw_write_varint(out, hearings->items[i].origin);
        cw_write_varint(out, hearings->items[i].number);
    }
}

void cw_chorus_write(const cw_chorus *chorus, const cw_seat *seat, cw_buffer *out) {
    write_hearings(&chorus->heard, out);
    write_hearings(&seat->heard, out);
    cw_write_varint(out, 0);
}

/* The seat keeps only those in which it is ahead of this cell. */
void cw_chorus_read(cw_chorus *chorus, cw_seat *seat, cw_reader *reader) {
    for (uint32_t origin; (origin = cw_read_id(reader));) {
        raise_to(&seat->heard, (cw_hearing){origin, cw_read_varint(reader)});
    }
    for (size_t i = 0; i < CW_COUNT_OF(chorus->records); i++) {
        for (cw_reader record = cw_reader_of(cw_buffer_bytes(&chorus->records[i])); record.left;) {
            cw_hearing which = {.origin = cw_read_id(&record)};
            which.number = cw_read_varint(&record);
            cw_bytes body = cw_read_sized(&record);
            if (!cw_has_heard(&seat->heard, which)) {
                cw_seat_broadcast(chorus->cell, seat, body);
            }
        }
    }
    for (uint32_t i = seat->heard.count; i-- > 0;) {
        cw_hearing each = seat->heard.items[i];
        if (cw_has_heard(&chorus->heard, each) ||
            !cw_plan_peer(&chorus->cluster->plan, each.origin)) {
            seat->heard.items[i] = cw_array_pop(&seat->heard);
        }
    }
}

static bool is_on_record(const cw_chorus *chorus) {
    return chorus->records[0].size || chorus->records[1].size;
}

void cw_chorus_tick(cw_chorus *chorus, cw_time now) {
    if (now - chorus->recorded_since < MEMORY || cw_mesh_is_stalled(chorus->cluster->mesh, now)) {
        return;
    }
    cw_buffer_free(&chorus->records[0]);
    chorus->records[0] = chorus->records[1];
    chorus->records[1] = (cw_buffer){0};
    chorus->recorded_since = now;
    for (uint32_t i = chorus->heard.count; !is_on_record(chorus) && i-- > 0;) {
        if (!cw_plan_peer(&chorus->cluster->plan, chorus->heard.items[i].origin)) {
            chorus->heard.items[i] = cw_array_pop(&chorus->heard);
        }
    }
}

cw_chorus *cw_chorus_create(cw_cluster *cluster, cw_cell *cell) {
    cw_chorus *chorus = cw_alloc(1, sizeof *chorus);
    chorus->cluster = cluster;
    chorus->cell = cell;
    cw_cluster_listen(cluster, CW_MESSAGE_BROADCAST, take_broadcast, chorus);
    return chorus;
}

void cw_chorus_destroy(cw_chorus *chorus) {
    cw_array_free(&chorus->heard);
    cw_buffer_free(&chorus->records[0]);
    cw_buffer_free(&chorus->records[1]);
    free(chorus);
}
