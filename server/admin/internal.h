/* What this folder's files share. */
#pragma once

#include "server/admin/admin.h"

#include "server/admin/data_files.h"
#include "server/admin/timing.h"

struct cw_admin {
    cw_admin_config config;
    cw_http *http;
    cw_admin_token token;
    char *hosts;
    cw_tick_times times;
    bool is_draining;
    uint64_t refusals;

    PyObject *capsule; /* NULL until a request needs Python */
    bool wants_ticks;
    cw_time ticked_at; /* when Python last heard of a tick, or asked to */
};

/* routes.c: for cw_http_config.on_request. */
void cw_admin_route(void *context, cw_http *http, const cw_http_request *request);

/* metrics.c */
void cw_admin_write_metrics(const cw_admin *admin, FILE *out);

/* bridge.c */
/* Takes the GIL, and gives the request to _cellwright_host.admin. */
void cw_admin_pass_to_python(cw_admin *admin, const cw_http_request *request, const char *path);
void cw_admin_tell_python_of_tick(cw_admin *admin);
void cw_admin_leave_python(cw_admin *admin);
