#include "common/wire/address.h"

#include <stdio.h>
#include <uv.h>

#include "common/core/text.h"

typedef struct endpoint {
    char host[256];
    bool is_bracketed;
    uint16_t port;
} endpoint;

static bool refuse(const char *text, const char *cause, cw_error *error) {
    char *shown = cw_printable(text, strnlen(text, 300));
    cw_fail(error, "bad address '%s': %s", shown, cause);
    free(shown);
    return false;
}

static bool split(const char *text, endpoint *out, cw_error *error) {
    const char *colon = strrchr(text, ':');
    if (!colon || colon == text || strchr(colon, ']')) {
        return refuse(text, "expected HOST:PORT, such as 127.0.0.1:4000 or [::1]:4000", error);
    }
    size_t digits = strspn(colon + 1, "0123456789");
    unsigned long port = strtoul(colon + 1, NULL, 10);
    if (digits == 0 || colon[1 + digits] || port > UINT16_MAX) {
        return refuse(text, "the port must be a number from 0 to 65535", error);
    }
    *out = (endpoint){.is_bracketed = text[0] == '[' && colon[-1] == ']', .port = (uint16_t)port};
    size_t size = (size_t)(colon - text) - (out->is_bracketed ? 2 : 0);
    if (size >= sizeof out->host) {
        return refuse(text, "the host is too long", error);
    }
    memcpy(out->host, text + out->is_bracketed, size);
    if (!out->is_bracketed && strchr(out->host, ':')) {
        return refuse(text, "an IPv6 host goes in brackets, as in [::1]:4000", error);
    }
    return true;
}

static bool read_literal(const endpoint *in, cw_address *address) {
    *address = (cw_address){.port = in->port, .version = in->is_bracketed ? 6 : 4};
    /* Only the system can name the interface after a '%'. */
    const char *host = strcmp(in->host, "localhost") == 0 ? "127.0.0.1" : in->host;
    return !strchr(host, '%') &&
           uv_inet_pton(in->is_bracketed ? AF_INET6 : AF_INET, host, address->host) == 0;
}

bool cw_address_parse(const char *text, cw_address *address, cw_error *error) {
    endpoint parts;
    return split(text, &parts, error) &&
           (read_literal(&parts, address) ||
            refuse(text, "the host is not an IPv4 or IPv6 address", error));
}

bool cw_address_resolve(const char *text, cw_address *address, cw_error *error) {
    endpoint parts;
    if (!split(text, &parts, error)) {
        return false;
    }
    if (read_literal(&parts, address)) {
        return true;
    }
    struct addrinfo hints = {.ai_socktype = SOCK_DGRAM, .ai_flags = AI_ADDRCONFIG};
    struct addrinfo *found = NULL;
    int status = getaddrinfo(parts.host, NULL, &hints, &found);
    if (status != 0) {
        return refuse(text, gai_strerror(status), error);
    }
    *address = cw_address_from_socket(found->ai_addr);
    address->port = parts.port;
    freeaddrinfo(found);
    return true;
}

cw_address_text cw_address_format(const cw_address *address) {
    cw_address_text out;
    char host[46] = "";
    uv_inet_ntop(address->version == 6 ? AF_INET6 : AF_INET, address->host, host, sizeof host);
    if (address->version != 6) {
        snprintf(out.text, sizeof out.text, "%s:%u", host, address->port);
    } else if (address->scope && !(address->scope & CW_SCOPE_CONNECTION)) {
        snprintf(out.text, sizeof out.text, "[%s%%%u]:%u", host, address->scope, address->port);
    } else {
        snprintf(out.text, sizeof out.text, "[%s]:%u", host, address->port);
    }
    return out;
}

bool cw_address_is_loopback(const cw_address *address) {
    static const uint8_t loopback[16] = {[15] = 1};
    static const uint8_t mapped_loopback[13] = {[10] = 0xff, 0xff, 127};
    if (address->version != 6) {
        return address->host[0] == 127;
    }
    return memcmp(address->host, loopback, sizeof loopback) == 0 ||
           memcmp(address->host, mapped_loopback, sizeof mapped_loopback) == 0;
}

unsigned cw_address_to_socket(const cw_address *address, struct sockaddr_storage *socket_address) {
    if (address->version == 6) {
        struct sockaddr_in6 six = {.sin6_family = AF_INET6,
                                   .sin6_port = htons(address->port),
                                   .sin6_scope_id = address->scope};
        memcpy(&six.sin6_addr, address->host, sizeof six.sin6_addr);
        memcpy(socket_address, &six, sizeof six);
        return sizeof six;
    }
    struct sockaddr_in four = {.sin_family = AF_INET, .sin_port = htons(address->port)};
    memcpy(&four.sin_addr, address->host, sizeof four.sin_addr);
    memcpy(socket_address, &four, sizeof four);
    return sizeof four;
}

cw_address cw_address_from_socket(const struct sockaddr *socket_address) {
    if (socket_address->sa_family == AF_INET6) {
        struct sockaddr_in6 six;
        memcpy(&six, socket_address, sizeof six);
        cw_address address = {
            .scope = six.sin6_scope_id, .port = ntohs(six.sin6_port), .version = 6};
        memcpy(address.host, &six.sin6_addr, sizeof six.sin6_addr);
        return address;
    }
    struct sockaddr_in four;
    memcpy(&four, socket_address, sizeof four);
    cw_address address = {.port = ntohs(four.sin_port), .version = 4};
    memcpy(address.host, &four.sin_addr, sizeof four.sin_addr);
    return address;
}

bool cw_address_resolve_list(const char *text, cw_address_list *list, cw_error *error) {
    list->count = 0;
    for (const char *next = text;; next++) {
        if (list->count == CW_MAX_LISTED_ADDRESSES) {
            return cw_fail(error, "a list may have at most %d addresses", CW_MAX_LISTED_ADDRESSES);
        }
        next += strspn(next, " ");
        size_t size = strcspn(next, ",");
        size_t trimmed = size;
        while (trimmed && next[trimmed - 1] == ' ') {
            trimmed--;
        }
        char *one = cw_copy_bytes(next, trimmed);
        bool is_ok = cw_address_resolve(one, &list->items[list->count++], error);
        free(one);
        next += size;
        if (!is_ok || !*next) {
            return is_ok;
        }
    }
}

const cw_address *cw_address_list_remote(const cw_address_list *list) {
    for (uint32_t i = 0; i < list->count; i++) {
        if (!cw_address_is_loopback(&list->items[i])) {
            return &list->items[i];
        }
    }
    return NULL;
}
