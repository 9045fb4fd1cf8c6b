#include "server/link/link.h"

void cw_link_send(cw_link *link, cw_link_message message) {
    cw_write_bytes(&link->queue, &message, sizeof message);
    cw_write_bytes(&link->queue, message.body.data, message.body.size);
}

bool cw_link_peek(const cw_link *link, size_t *place, cw_link_message *message) {
    if (*place >= link->queue.size) {
        return false;
    }
    memcpy(message, link->queue.data + *place, sizeof *message);
    message->body.data = link->queue.data + *place + sizeof *message;
    *place += sizeof *message + message->body.size;
    return true;
}

bool cw_link_receive(cw_link *link, cw_link_message *message) {
    if (!cw_link_peek(link, &link->read, message)) {
        link->read = link->queue.size = 0;
        return false;
    }
    return true;
}

void cw_link_free(cw_link *link) {
    cw_buffer_free(&link->queue);
    link->read = 0;
}
