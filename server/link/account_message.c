#include "server/link/account_message.h"

#include <sodium.h>

void cw_account_send(cw_link *link, cw_account_message message) {
    cw_buffer body = {0};
    cw_write_u8(&body, (uint8_t)message.kind);
    cw_write_u8(&body, (uint8_t)message.method);
    cw_write_varint(&body, message.seconds);
    cw_write_varint(&body, message.address.version);
    cw_write_varint(&body, message.address.port);
    cw_write_bytes(&body, message.address.host, sizeof message.address.host);
    cw_write_sized(&body, message.name);
    cw_write_sized(&body, message.text);
    cw_write_sized(&body, message.secret);
    cw_link_send(link, (cw_link_message){.kind = CW_LINK_ACCOUNT,
                                         .session = message.id,
                                         .body = cw_buffer_bytes(&body)});
    sodium_memzero(body.data, body.size);
    cw_buffer_free(&body);
}

bool cw_account_receive(cw_link *link, cw_account_message *message) {
    cw_link_message carrier;
    if (!cw_link_receive(link, &carrier)) {
        return false;
    }
    cw_reader reader = cw_reader_of(carrier.body);
    *message = (cw_account_message){.id = carrier.session};
    message->kind = cw_read_u8(&reader);
    message->method = cw_read_u8(&reader);
    message->seconds = cw_read_bounded(&reader, UINT32_MAX);
    message->address.version = (uint16_t)cw_read_bounded(&reader, UINT16_MAX);
    message->address.port = (uint16_t)cw_read_bounded(&reader, UINT16_MAX);
    cw_bytes host = cw_read_bytes(&reader, sizeof message->address.host);
    memcpy(message->address.host, host.data, host.size);
    message->name = cw_read_sized(&reader);
    message->text = cw_read_sized(&reader);
    message->secret = cw_read_sized(&reader);
    return true;
}

void cw_account_wipe(const cw_account_message *message) {
    sodium_memzero((uint8_t *)message->secret.data, message->secret.size);
}
