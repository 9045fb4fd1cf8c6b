/* Who may ask the admin listener for what. A route that needs C's speed goes in `routes`; any other
 * is better in _cellwright_host/admin, which gets whatever is not here. */
#include "server/admin/internal.h"

#include <sodium.h>
#include <strings.h>

#include "server/http/origin.h"

#define BEARER "Bearer "

static void get_health(cw_admin *admin, const cw_http_request *request) {
    cw_http_say(admin->http, request->id, 200, "ok");
}

static void get_readiness(cw_admin *admin, const cw_http_request *request) {
    const char *obstacle = *admin->config.is_stopping ? "shutting down"
                           : admin->is_draining
                               ? "draining"
                               : admin->config.find_obstacle(admin->config.context);
    cw_http_say(admin->http, request->id, obstacle ? 503 : 200, obstacle ? obstacle : "ready");
}

static void get_metrics(cw_admin *admin, const cw_http_request *request) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) {
        cw_http_say(admin->http, request->id, 500, "out of memory");
        return;
    }
    cw_admin_write_metrics(admin, out);
    fclose(out);
    cw_http_respond(
        admin->http, request->id,
        (cw_http_response){
            200, "text/plain; version=0.0.4; charset=utf-8", {(const uint8_t *)text, size}, NULL});
    free(text);
}

/* Each is for GET and HEAD. */
static const struct route {
    const char *path;
    void (*get)(cw_admin *admin, const cw_http_request *request);
    bool is_public;
} routes[] = {
    {"/healthz", get_health, true},
    {"/readyz", get_readiness, true},
    {"/metrics", get_metrics, true},
};

static const struct route *find_route(const char *path) {
    for (size_t i = 0; i < CW_COUNT_OF(routes); i++) {
        if (strcmp(routes[i].path, path) == 0) {
            return &routes[i];
        }
    }
    return NULL;
}

static bool is_token(const cw_admin *admin, const char *text, size_t length) {
    cw_admin_token given = {0};
    memcpy(given.text, text, length < sizeof given.text ? length : 0);
    return sodium_memcmp(&given, &admin->token, sizeof given) == 0;
}

/* Takes a token that is in the path out of it. */
static bool has_token(const cw_admin *admin, const cw_http_request *request, const char **path) {
    if (strncmp(*path, CW_TOKEN_PREFIX, strlen(CW_TOKEN_PREFIX)) == 0) {
        const char *token = *path + strlen(CW_TOKEN_PREFIX);
        *path = token + strcspn(token, "/");
        return is_token(admin, token, (size_t)(*path - token));
    }
    const char *header = cw_http_header(request, "Authorization");
    if (!header || strncasecmp(header, BEARER, strlen(BEARER)) != 0) {
        return false;
    }
    const char *token = header + strlen(BEARER);
    token += strspn(token, " ");
    return is_token(admin, token, strlen(token));
}

/* Browsers leave Origin off a plain GET, such as an image's, but say where it is from in another
 * way. */
static bool is_from_another_site(const cw_http_request *request) {
    const char *site = cw_http_header(request, "Sec-Fetch-Site");
    return !cw_http_is_same_origin(request) ||
           (site && strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0);
}

static void refuse(cw_admin *admin, const cw_http_request *request, int status, const char *why) {
    admin->refusals++;
    cw_http_respond(admin->http, request->id,
                    (cw_http_response){status, CW_HTTP_TEXT, cw_bytes_of_text(why),
                                       status == 401 ? "WWW-Authenticate: Bearer\r\n" : NULL});
}

void cw_admin_route(void *context, cw_http *http, const cw_http_request *request) {
    cw_admin *admin = context;
    const char *path = request->path;
    bool is_trusted = has_token(admin, request, &path);
    const struct route *route = find_route(path);
    bool is_page = cw_admin_is_page(path);
    if (!cw_http_has_literal_host(request) && !cw_http_is_listed_host(request, admin->hosts)) {
        refuse(admin, request, 403, "this host name is not in admin.hosts\n");
    } else if (is_from_another_site(request)) {
        refuse(admin, request, 403, "another site's page may not ask this\n");
    } else if (!is_trusted && !(route && route->is_public)) {
        refuse(admin, request, 401,
               is_page ? "this needs the token: `cellwright console inspector` prints the address\n"
                       : "this needs the admin.token of this server's data folder\n");
    } else if (is_page && cw_http_is_read(request)) {
        cw_admin_send_page(admin, request, path);
    } else if (!route && !admin->config.node->cell) {
        cw_admin_route_plainly(admin, request, path);
    } else if (!route) {
        cw_admin_pass_to_python(admin, request, path);
    } else if (cw_http_is_read(request)) {
        route->get(admin, request);
    } else {
        cw_http_respond(http, request->id,
                        (cw_http_response){405, CW_HTTP_TEXT, {0}, "Allow: GET, HEAD\r\n"});
    }
}
