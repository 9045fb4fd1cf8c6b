/* Which site a browser's request comes from. */
#pragma once

#include "server/http/request.h"

/* Takes the next item of a list that is separated by commas or spaces. False at its end. */
bool cw_http_next_item(const char **list, cw_bytes *item);

/* Whether the Origin header is absent, as outside a browser, or names the request's own Host. */
bool cw_http_is_same_origin(const cw_http_request *request);
/* Whether the Host is an address or `localhost`. Any other name may be a stranger's, whose DNS now
 * points here so that its pages pass for ours. */
bool cw_http_has_literal_host(const cw_http_request *request);

/* Ports, in the Host and in the list, are ignored. */
bool cw_http_is_listed_host(const cw_http_request *request, const char *list);

/* Checks a list of origins, such as "https://a.example, http://b.example:8080", or "*". */
bool cw_http_check_origins(const char *list, cw_error *error);
bool cw_http_is_listed_origin(const cw_http_request *request, const char *list);
