/* Reads requests from bytes. Only parser.c knows the library that does it. */
#pragma once

#include "server/http/request.h"

typedef struct cw_http_parser cw_http_parser;

typedef struct cw_http_parsed {
    size_t used;              /* the rest belongs to the next request, or to a WebSocket */
    cw_http_request *request; /* once it is whole; it lasts as long as the parser */
    int refusal;              /* the status for a bad request, or 0 */
} cw_http_parsed;

/* A parser reads one request. */
cw_http_parser *cw_http_parser_create(size_t max_body_size);
cw_http_parsed cw_http_parser_feed(cw_http_parser *parser, cw_bytes input);
/* Accepts NULL. */
void cw_http_parser_free(cw_http_parser *parser);
