/* An HTTP request that has been read whole. */
#pragma once

#include "common/core/buffer.h"
#include "common/wire/address.h"

enum {
    CW_HTTP_MAX_HEAD_SIZE = 16 * 1024,
    CW_HTTP_MAX_HEADERS = 100,
};

typedef struct cw_http_field {
    const char *name, *value;
} cw_http_field;

/* It lasts until the handler returns. An answer may come later, and needs only the id. */
typedef struct cw_http_request {
    uint32_t id;
    const char *method;
    const char *path;  /* decoded; it starts with a slash */
    const char *query; /* as it came, without the question mark */
    cw_http_field headers[CW_HTTP_MAX_HEADERS];
    uint32_t header_count;
    cw_bytes body;
    bool keeps_alive, wants_upgrade;

    cw_address peer; /* behind a trusted proxy, the host that the proxy names */
    bool is_proxied;
} cw_http_request;

/* The value of the last header with this name, in any case, or NULL. */
const char *cw_http_header(const cw_http_request *request, const char *name);
/* Whether the method is GET or HEAD. */
bool cw_http_is_read(const cw_http_request *request);
