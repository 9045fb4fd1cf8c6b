#include "server/store/message.h"

#define FIXED_SIZE offsetof(cw_store_message, name)

void cw_store_message_write(cw_buffer *out, const cw_store_message *message) {
    cw_write_bytes(out, message, FIXED_SIZE);
    cw_write_sized(out, message->name);
    cw_write_sized(out, message->data);
    cw_write_sized(out, message->text);
    cw_write_sized(out, message->parts[CW_ROLE_CELL]);
    cw_write_sized(out, message->parts[CW_ROLE_BASE]);
}

bool cw_store_message_read(cw_reader *reader, cw_store_message *message) {
    if (reader->left < FIXED_SIZE) {
        return false;
    }
    memcpy(message, cw_read_bytes(reader, FIXED_SIZE).data, FIXED_SIZE);
    message->name = cw_read_sized(reader);
    message->data = cw_read_sized(reader);
    message->text = cw_read_sized(reader);
    message->parts[CW_ROLE_CLIENT] = (cw_bytes){0};
    message->parts[CW_ROLE_CELL] = cw_read_sized(reader);
    message->parts[CW_ROLE_BASE] = cw_read_sized(reader);
    return true;
}

void cw_store_answer(cw_buffer *out, const cw_store_message *request, cw_store_status status,
                     const char *text) {
    if (status == CW_STORE_OK && !request->ticket) {
        return;
    }
    cw_store_message reply = {.text = cw_bytes_of_text(text)};
    memcpy(&reply, request, FIXED_SIZE);
    reply.status = status;
    reply.is_patch = false;
    cw_store_message_write(out, &reply);
}

cw_bytes cw_store_read_run(cw_reader *reader, uint32_t *count) {
    cw_reader ahead = *reader;
    const cw_reader start = *reader;
    cw_store_message next;
    for (*count = 0; cw_store_message_read(&ahead, &next);) {
        bool can_join = cw_store_changes_entity(next.kind);
        if (*count && !(can_join && next.is_joined)) {
            break;
        }
        ++*count;
        *reader = ahead;
        if (!can_join) {
            break;
        }
    }
    return (cw_bytes){start.next, start.left - reader->left};
}
