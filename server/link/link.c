#include "server/link/link.h"

void cw_link_send(cw_link *link, cw_link_message message) {
    cw_write_bytes(&link->queue, &message, sizeof message);
    cw_write_bytes(&link->queue, message.body.data, message.body.size);
}

bool cw_link_receive(cw_link *link, cw_link_message *message) {
    if (link->read == link->queue.size) {
        link->read = link->queue.size = 0;
        return false;
    }
    memcpy(message, link->queue.data + link->read, sizeof *message);
    message->body.data = link->queue.data + link->read + sizeof *message;
    link->read += sizeof *message + message->body.size;
    return true;
}

void cw_link_free(cw_link *link) {
    cw_buffer_free(&link->queue);
    link->read = 0;
}
