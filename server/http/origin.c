#include "server/http/origin.h"

#include <strings.h>
#include <uv.h>

#define SEPARATORS ", \t\r\n"

bool cw_http_next_item(const char **list, cw_bytes *item) {
    *list += strspn(*list, SEPARATORS);
    *item = (cw_bytes){(const uint8_t *)*list, strcspn(*list, SEPARATORS)};
    *list += item->size;
    return item->size != 0;
}

static bool ends_with(cw_bytes text, const char *ending) {
    size_t size = strlen(ending);
    return text.size >= size && memcmp(text.data + text.size - size, ending, size) == 0;
}

static bool is_same_text(cw_bytes a, cw_bytes b) {
    return a.size == b.size && strncasecmp((const char *)a.data, (const char *)b.data, a.size) == 0;
}

/* As a browser writes it: with no slash at the end, and no port if that is the scheme's own. */
static cw_bytes normalised(cw_bytes origin) {
    origin.size -= ends_with(origin, "/");
    const char *port = strncasecmp((const char *)origin.data, "https:", 6) == 0 ? ":443" : ":80";
    origin.size -= ends_with(origin, port) ? strlen(port) : 0;
    return origin;
}

bool cw_http_is_same_origin(const cw_http_request *request) {
    const char *origin = cw_http_header(request, "Origin");
    const char *host = cw_http_header(request, "Host");
    if (!origin || !host) {
        return !origin;
    }
    /* A proxy may have ended TLS, so the scheme cannot be checked. */
    char *own = cw_format("%s://%s", strncasecmp(origin, "https:", 6) ? "http" : "https", host);
    bool is_same =
        is_same_text(normalised(cw_bytes_of_text(own)), normalised(cw_bytes_of_text(origin)));
    free(own);
    return is_same;
}

bool cw_http_has_literal_host(const cw_http_request *request) {
    const char *host = cw_http_header(request, "Host");
    if (!host) {
        return true; /* browsers always send one */
    }
    bool is_bracketed = host[0] == '[';
    host += is_bracketed;
    char *name = cw_copy_bytes(host, strcspn(host, is_bracketed ? "]" : ":"));
    uint8_t address[16];
    bool is_literal = strcasecmp(name, "localhost") == 0 ||
                      uv_inet_pton(is_bracketed ? AF_INET6 : AF_INET, name, address) == 0;
    free(name);
    return is_literal;
}

static cw_bytes without_port(cw_bytes host) {
    const uint8_t *colon = memchr(host.data, ':', host.size);
    return (cw_bytes){host.data, colon ? (size_t)(colon - host.data) : host.size};
}

bool cw_http_is_listed_host(const cw_http_request *request, const char *list) {
    const char *host = cw_http_header(request, "Host");
    cw_bytes item;
    while (host && cw_http_next_item(&list, &item)) {
        if (is_same_text(without_port(item), without_port(cw_bytes_of_text(host)))) {
            return true;
        }
    }
    return false;
}

bool cw_http_check_origins(const char *list, cw_error *error) {
    cw_bytes item;
    while (cw_http_next_item(&list, &item)) {
        char *origin = cw_copy_bytes(item.data, normalised(item).size);
        const char *mark = strstr(origin, "://");
        bool is_valid = strcmp(origin, "*") == 0 ||
                        (mark && mark != origin && mark[3] && !strpbrk(mark + 3, "/*?#"));
        free(origin);
        if (!is_valid) {
            return cw_fail(error, "'%.*s' is not an origin, such as https://game.example, or *",
                           (int)item.size, (const char *)item.data);
        }
    }
    return true;
}

bool cw_http_is_listed_origin(const cw_http_request *request, const char *list) {
    const char *origin = cw_http_header(request, "Origin");
    cw_bytes item;
    while (origin && cw_http_next_item(&list, &item)) {
        if (is_same_text(item, cw_bytes_of_text("*")) ||
            is_same_text(normalised(item), cw_bytes_of_text(origin))) {
            return true;
        }
    }
    return false;
}
