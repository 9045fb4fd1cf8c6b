/* What this folder's files share. */
#pragma once

#include "server/admin/admin.h"

#include "server/admin/data_files.h"
#include "server/admin/timing.h"
#include "server/witness/traffic.h"

/* For pages, whose links cannot carry a header. A cookie would go to every port of the host. */
#define CW_TOKEN_PREFIX "/token/"
#define CW_INSPECTOR_PATH "/inspector"

typedef struct cw_farewell {
    uint32_t request;
    char *json;
} cw_farewell;

struct cw_admin {
    cw_admin_config config;
    cw_http *http;
    cw_admin_token token;
    char *hosts;
    cw_tick_times times;
    bool is_draining;
    cw_time stop_at; /* 0 unless the plain console is draining it */
    CW_ARRAY(cw_farewell) farewells;
    uint64_t refusals;
    char *pages;         /* the folder, or NULL if the inspector's page is not in it */
    cw_traffic *traffic; /* NULL unless an inspector shows it */

    PyObject *capsule; /* NULL until a request needs Python */
    bool wants_ticks;
    cw_time ticked_at; /* when Python last heard of a tick, or asked to */
};

static inline cw_counters cw_admin_counters(const cw_admin *admin) {
    return admin->config.count(admin->config.context);
}

static inline uint32_t cw_admin_count_clients(const cw_admin *admin) {
    const cw_gateway *gateway = admin->config.node->gateway;
    return gateway ? cw_gateway_get_stats(gateway)->clients : 0;
}

/* farewell.c */
/* `json` is the answer if the server ends cleanly. */
void cw_admin_answer_at_exit(cw_admin *admin, uint32_t request, const char *json);
void cw_admin_say_farewell(cw_admin *admin, bool is_clean);

/* plain_console.c */
void cw_admin_route_plainly(cw_admin *admin, const cw_http_request *request, const char *path);
void cw_admin_tend_drain(cw_admin *admin);

/* routes.c: for cw_http_config.on_request. */
void cw_admin_route(void *context, cw_http *http, const cw_http_request *request);

/* metrics.c */
void cw_admin_write_metrics(const cw_admin *admin, FILE *out);

/* pages.c */
char *cw_admin_find_pages(void);
bool cw_admin_is_page(const char *path);
void cw_admin_send_page(cw_admin *admin, const cw_http_request *request, const char *path);

/* inspector.c */
/* For bridge.c to give to Python. A zeroed one ends them. */
extern const PyMethodDef cw_inspector_functions[];
void cw_admin_stop_counting(cw_admin *admin);

/* bridge.c */
/* From the `self` of a function that Python was given. NULL, with an exception, once closed. */
cw_admin *cw_admin_of(PyObject *capsule);
/* Takes the GIL, and gives the request to _cellwright_host.admin. */
void cw_admin_pass_to_python(cw_admin *admin, const cw_http_request *request, const char *path);
void cw_admin_tell_python_of_tick(cw_admin *admin);
void cw_admin_leave_python(cw_admin *admin);
