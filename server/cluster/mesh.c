/* A link is a stream of bytes in each direction. A frame holds its sender, how much of the other
 * stream has arrived, whether a gap has shown since, and a piece of its own stream with the offset.
 * The carrier rarely loses anything, so a loss simply resends all that follows it. */
#include "server/cluster/mesh.h"

#include <assert.h>

#include "common/core/array.h"
#include "common/core/id_map.h"

/* An acknowledgement waits this long for a frame that it can ride in. */
#define ACK_DELAY (120 * CW_MILLISECOND)
#define RESEND_DELAY (300 * CW_MILLISECOND)
#define STALL_DELAY CW_SECOND

enum {
    HEADER_ROOM = 3 * CW_MAX_VARINT_SIZE + 1,
    /* Unacknowledged bytes on one link. Well below what NATS holds for a slow reader. */
    WINDOW = 8 << 20,
    /* What is sent into a link that has stopped answering, to find out when it is back. */
    PROBE_SIZE = 1 << 10,
    KEPT_BUFFER_SIZE = 4 << 20,
};

typedef struct link {
    uint32_t peer;
    bool is_closed;

    cw_buffer out; /* from the offset `out_start` on */
    uint64_t out_start, acked, sent, furthest_sent;
    uint64_t mark;
    cw_time waiting_since, resend_at;

    cw_buffer in;
    size_t in_read;
    uint64_t received, told_received;
    cw_time ack_at;
    bool owes_ack, has_gap;
} link;

struct cw_mesh {
    cw_mesh_config config;
    CW_ARRAY(link) links;
    cw_id_map place_of_peer, gone;
    cw_buffer frame;
    cw_mesh_stats stats;
};

cw_mesh *cw_mesh_create(const cw_mesh_config *config) {
    assert(config->frame_size >= CW_MIN_MESH_FRAME_SIZE);
    cw_mesh *mesh = cw_alloc(1, sizeof *mesh);
    mesh->config = *config;
    return mesh;
}

static void free_link(link *each) {
    cw_buffer_free(&each->out);
    cw_buffer_free(&each->in);
}

void cw_mesh_destroy(cw_mesh *mesh) {
    for (uint32_t i = 0; i < mesh->links.count; i++) {
        free_link(&mesh->links.items[i]);
    }
    cw_array_free(&mesh->links);
    cw_id_map_free(&mesh->place_of_peer);
    cw_id_map_free(&mesh->gone);
    cw_buffer_free(&mesh->frame);
    free(mesh);
}

/* NULL for a member that is gone. */
static link *link_to(cw_mesh *mesh, uint32_t peer) {
    uint32_t place = cw_id_map_get(&mesh->place_of_peer, peer);
    if (place == CW_NOT_FOUND) {
        if (!peer || cw_id_map_get(&mesh->gone, peer) != CW_NOT_FOUND) {
            return NULL;
        }
        place = mesh->links.count;
        cw_id_map_set(&mesh->place_of_peer, peer, place);
        cw_array_push(&mesh->links, (link){.peer = peer});
    }
    return &mesh->links.items[place];
}

/* The link itself goes at the next flush, since a message from it may be in use. */
void cw_mesh_close(cw_mesh *mesh, uint32_t peer) {
    uint32_t place = cw_id_map_get(&mesh->place_of_peer, peer);
    if (place != CW_NOT_FOUND) {
        mesh->links.items[place].is_closed = true;
        cw_id_map_remove(&mesh->place_of_peer, peer);
    }
    cw_id_map_set(&mesh->gone, peer, 0);
}

void cw_mesh_send(cw_mesh *mesh, uint32_t to, uint8_t kind, cw_bytes body) {
    assert(body.size <= CW_MAX_MESH_MESSAGE_SIZE);
    link *each = link_to(mesh, to);
    if (each) {
        cw_write_u8(&each->out, kind);
        cw_write_sized(&each->out, body);
    }
}

static uint64_t end_of(const link *each) {
    return each->out_start + each->out.size;
}

/* Only once half of it can go, so that moving the rest costs a constant for each byte. */
static size_t drop_front(cw_buffer *buffer, size_t size) {
    if (size < buffer->size - size) {
        return 0;
    }
    buffer->size -= size;
    if (buffer->size) {
        memmove(buffer->data, buffer->data + size, buffer->size);
    } else if (buffer->capacity > KEPT_BUFFER_SIZE) {
        cw_buffer_free(buffer);
    }
    return size;
}

static void transmit(cw_mesh *mesh, link *each, size_t size) {
    cw_buffer *frame = &mesh->frame;
    frame->size = 0;
    cw_write_varint(frame, mesh->config.self);
    cw_write_varint(frame, each->received);
    cw_write_u8(frame, each->has_gap);
    cw_write_varint(frame, each->sent);
    if (size) {
        cw_write_bytes(frame, each->out.data + (each->sent - each->out_start), size);
    }
    mesh->stats.frames_sent++;
    mesh->stats.bytes_sent += frame->size;
    mesh->stats.bytes_resent += each->sent < each->furthest_sent ? size : 0;
    each->sent += size;
    each->furthest_sent = each->sent > each->furthest_sent ? each->sent : each->furthest_sent;
    each->told_received = each->received;
    each->owes_ack = each->has_gap = false;
    mesh->config.transmit(mesh->config.context, each->peer, cw_buffer_bytes(frame));
}

static bool is_stalled(const link *each, cw_time now) {
    return each->acked < each->furthest_sent && now - each->waiting_since >= STALL_DELAY;
}

static void flush_link(cw_mesh *mesh, link *each, cw_time now) {
    if (each->acked == each->furthest_sent) {
        each->waiting_since = now;
        each->resend_at = now + RESEND_DELAY;
    } else if (now >= each->resend_at) {
        each->sent = each->acked;
        each->resend_at = now + RESEND_DELAY;
    }
    uint64_t limit = each->acked + (is_stalled(each, now) ? PROBE_SIZE : WINDOW);
    limit = limit < end_of(each) ? limit : end_of(each);
    size_t room = mesh->config.frame_size - HEADER_ROOM;
    while (each->sent < limit) {
        transmit(mesh, each, limit - each->sent < room ? (size_t)(limit - each->sent) : room);
    }
    bool is_urgent = each->has_gap || each->received - each->told_received >= WINDOW / 4;
    if (is_urgent || (each->owes_ack && now >= each->ack_at)) {
        transmit(mesh, each, 0);
    }
}

static void append_received(link *each, cw_bytes bytes) {
    each->in_read -= drop_front(&each->in, each->in_read);
    cw_write_bytes(&each->in, bytes.data, bytes.size);
    each->received += bytes.size;
}

void cw_mesh_flush(cw_mesh *mesh, cw_time now) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < mesh->links.count; i++) {
        link *each = &mesh->links.items[i];
        if (each->is_closed) {
            free_link(each);
            continue;
        }
        if (each->peer == mesh->config.self) {
            append_received(each, cw_buffer_bytes(&each->out));
            each->out.size = 0;
        } else {
            flush_link(mesh, each, now);
        }
        if (kept != i) {
            mesh->links.items[kept] = *each;
            cw_id_map_set(&mesh->place_of_peer, each->peer, kept);
        }
        kept++;
    }
    mesh->links.count = kept;
}

static void take_ack(link *each, uint64_t acked, bool has_gap, cw_time now) {
    if (acked > each->acked) {
        each->acked = acked;
        each->sent = each->sent > acked ? each->sent : acked;
        each->out_start += drop_front(&each->out, (size_t)(acked - each->out_start));
        each->waiting_since = now;
        each->resend_at = now + RESEND_DELAY;
    }
    if (has_gap && acked == each->acked) {
        each->sent = acked;
    }
}

void cw_mesh_take(cw_mesh *mesh, cw_bytes frame, cw_time now) {
    cw_reader reader = cw_reader_of(frame);
    uint32_t from = cw_read_bounded(&reader, UINT32_MAX);
    uint64_t acked = cw_read_varint(&reader);
    bool has_gap = cw_read_u8(&reader);
    uint64_t offset = cw_read_varint(&reader);
    link *each = reader.failed || from == mesh->config.self ? NULL : link_to(mesh, from);
    if (!each || acked > each->furthest_sent) {
        mesh->stats.frames_refused++;
        return;
    }
    mesh->stats.frames_taken++;
    take_ack(each, acked, has_gap, now);
    if (offset > each->received) {
        each->has_gap = true;
        return;
    }
    if (reader.left && !each->owes_ack) {
        each->owes_ack = true;
        each->ack_at = now + ACK_DELAY;
    }
    uint64_t known = each->received - offset;
    if (known < reader.left) {
        cw_read_bytes(&reader, known);
        append_received(each, (cw_bytes){reader.next, reader.left});
        each->has_gap = false;
    } else if (reader.left) {
        each->ack_at = now; /* it is being repeated, so the last one was lost */
    }
}

bool cw_mesh_receive(cw_mesh *mesh, cw_mesh_message *message) {
    for (uint32_t i = 0; i < mesh->links.count; i++) {
        link *each = &mesh->links.items[i];
        if (each->is_closed || each->in_read == each->in.size) {
            continue;
        }
        cw_reader reader =
            cw_reader_of((cw_bytes){each->in.data + each->in_read, each->in.size - each->in_read});
        message->from = each->peer;
        message->kind = cw_read_u8(&reader);
        message->body = cw_read_sized(&reader);
        if (!reader.failed) {
            each->in_read = each->in.size - reader.left;
            return true;
        }
    }
    return false;
}

bool cw_mesh_is_stalled(const cw_mesh *mesh, cw_time now) {
    for (uint32_t i = 0; i < mesh->links.count; i++) {
        if (!mesh->links.items[i].is_closed && is_stalled(&mesh->links.items[i], now)) {
            return true;
        }
    }
    return false;
}

void cw_mesh_mark(cw_mesh *mesh) {
    for (uint32_t i = 0; i < mesh->links.count; i++) {
        link *each = &mesh->links.items[i];
        each->mark = each->peer == mesh->config.self ? 0 : end_of(each);
    }
}

bool cw_mesh_has_delivered_marked(const cw_mesh *mesh) {
    for (uint32_t i = 0; i < mesh->links.count; i++) {
        const link *each = &mesh->links.items[i];
        if (!each->is_closed && each->acked < each->mark) {
            return false;
        }
    }
    return true;
}

cw_mesh_progress cw_mesh_progress_with(const cw_mesh *mesh, uint32_t peer) {
    uint32_t place = cw_id_map_get(&mesh->place_of_peer, peer);
    if (place == CW_NOT_FOUND) {
        return (cw_mesh_progress){0};
    }
    const link *each = &mesh->links.items[place];
    return (cw_mesh_progress){end_of(each), each->received - (each->in.size - each->in_read)};
}

cw_mesh_stats cw_mesh_get_stats(const cw_mesh *mesh) {
    cw_mesh_stats stats = mesh->stats;
    for (uint32_t i = 0; i < mesh->links.count; i++) {
        const link *each = &mesh->links.items[i];
        stats.backlog += each->is_closed ? 0 : end_of(each) - each->acked;
    }
    return stats;
}
