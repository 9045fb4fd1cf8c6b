#include "server/http/parser.h"

#include <ctype.h>
#include <http_parser.h>
#include <strings.h>

struct cw_http_parser {
    http_parser library;
    size_t max_body_size, head_size;
    cw_buffer text; /* the target, then each header's name and value, with a NUL after each */
    cw_buffer body;
    bool is_in_name, has_head, is_whole;
    int refusal;
    cw_http_request request;
};

const char *cw_http_header(const cw_http_request *request, const char *name) {
    for (uint32_t i = request->header_count; i--;) {
        if (strcasecmp(request->headers[i].name, name) == 0) {
            return request->headers[i].value;
        }
    }
    return NULL;
}

bool cw_http_is_read(const cw_http_request *request) {
    return strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0;
}

/* To the library, 1 and 2 are not always errors. */
static int refuse(cw_http_parser *parser, int status) {
    parser->refusal = status;
    return -1;
}

static int take_text(cw_http_parser *parser, const char *text, size_t size) {
    if (memchr(text, 0, size)) {
        return refuse(parser, 400);
    }
    cw_write_bytes(&parser->text, text, size);
    return 0;
}

static int on_target(http_parser *library, const char *text, size_t size) {
    return take_text(library->data, text, size);
}

static int on_name(http_parser *library, const char *text, size_t size) {
    cw_http_parser *parser = library->data;
    if (parser->has_head) {
        return 0; /* a trailer */
    }
    if (!parser->is_in_name) {
        if (parser->request.header_count == CW_HTTP_MAX_HEADERS) {
            return refuse(parser, 431);
        }
        parser->request.header_count++;
        parser->is_in_name = true;
        cw_write_u8(&parser->text, 0);
    }
    return take_text(parser, text, size);
}

static int on_value(http_parser *library, const char *text, size_t size) {
    cw_http_parser *parser = library->data;
    if (parser->has_head) {
        return 0;
    }
    if (parser->is_in_name) {
        parser->is_in_name = false;
        cw_write_u8(&parser->text, 0);
    }
    return take_text(parser, text, size);
}

static int on_head(http_parser *library) {
    cw_http_parser *parser = library->data;
    parser->has_head = true;
    /* Two, in case the last name had no value. */
    cw_write_fixed(&parser->text, 0, 2);
    bool has_length = library->flags & F_CONTENTLENGTH;
    return has_length && library->content_length > parser->max_body_size ? refuse(parser, 413) : 0;
}

static int on_body(http_parser *library, const char *bytes, size_t size) {
    cw_http_parser *parser = library->data;
    if (size > parser->max_body_size - parser->body.size) {
        return refuse(parser, 413);
    }
    cw_write_bytes(&parser->body, bytes, size);
    return 0;
}

static int on_whole(http_parser *library) {
    cw_http_parser *parser = library->data;
    parser->is_whole = true;
    parser->request.keeps_alive = http_should_keep_alive(library);
    http_parser_pause(library, 1);
    return 0;
}

static bool decode_path(char *path) {
    char *out = path;
    for (const char *in = path; *in; in++, out++) {
        if (*in != '%') {
            *out = *in;
            continue;
        }
        if (!isxdigit((unsigned char)in[1]) || !isxdigit((unsigned char)in[2])) {
            return false;
        }
        *out = (char)strtol((char[]){in[1], in[2], 0}, NULL, 16);
        if (!*out) {
            return false;
        }
        in += 2;
    }
    *out = 0;
    return path[0] == '/';
}

static char *next_text(char **cursor) {
    char *text = *cursor;
    size_t size = strlen(text);
    *cursor += size + 1;
    while (size && (text[size - 1] == ' ' || text[size - 1] == '\t')) {
        text[--size] = 0;
    }
    return text;
}

static bool complete_request(cw_http_parser *parser) {
    cw_http_request *request = &parser->request;
    char *cursor = (char *)parser->text.data;
    char *target = next_text(&cursor);
    for (uint32_t i = 0; i < request->header_count; i++) {
        request->headers[i].name = next_text(&cursor);
        request->headers[i].value = next_text(&cursor);
    }
    char *mark = strchr(target, '?');
    if (mark) {
        *mark = 0;
    }
    request->query = mark ? mark + 1 : "";
    request->path = target;
    request->method = http_method_str(parser->library.method);
    request->body = cw_buffer_bytes(&parser->body);
    request->wants_upgrade = parser->library.upgrade;
    return decode_path(target);
}

cw_http_parser *cw_http_parser_create(size_t max_body_size) {
    cw_http_parser *parser = cw_alloc(1, sizeof *parser);
    http_parser_init(&parser->library, HTTP_REQUEST);
    parser->library.data = parser;
    parser->max_body_size = max_body_size;
    return parser;
}

cw_http_parsed cw_http_parser_feed(cw_http_parser *parser, cw_bytes input) {
    static const http_parser_settings settings = {.on_url = on_target,
                                                  .on_header_field = on_name,
                                                  .on_header_value = on_value,
                                                  .on_headers_complete = on_head,
                                                  .on_body = on_body,
                                                  .on_message_complete = on_whole};
    size_t used = 0;
    while (used < input.size && !parser->is_whole) {
        /* The library's own limit on the head is one for the whole process. */
        size_t room = parser->has_head ? SIZE_MAX : CW_HTTP_MAX_HEAD_SIZE - parser->head_size;
        if (room == 0) {
            return (cw_http_parsed){.refusal = 431};
        }
        size_t size = input.size - used < room ? input.size - used : room;
        size =
            http_parser_execute(&parser->library, &settings, (const char *)input.data + used, size);
        if (!parser->is_whole && HTTP_PARSER_ERRNO(&parser->library) != HPE_OK) {
            return (cw_http_parsed){.refusal = parser->refusal ? parser->refusal : 400};
        }
        parser->head_size += size;
        used += size;
    }
    if (parser->is_whole && !complete_request(parser)) {
        return (cw_http_parsed){.refusal = 400};
    }
    return (cw_http_parsed){.used = used, .request = parser->is_whole ? &parser->request : NULL};
}

void cw_http_parser_free(cw_http_parser *parser) {
    if (parser) {
        cw_buffer_free(&parser->text);
        cw_buffer_free(&parser->body);
        free(parser);
    }
}
