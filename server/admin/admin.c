#include "server/admin/internal.h"

#include <sodium.h>

enum {
    MAX_CONNECTIONS = 128,
    MAX_CONNECTIONS_PER_ADDRESS = 32,
    MAX_BODY_SIZE = 256 * 1024,
    REQUEST_SECONDS = 10,
    /* The longest command is a drain of an hour. */
    ANSWER_SECONDS = 3900,
};

#define GUARD_HEADERS                                                                              \
    "Cache-Control: no-store\r\nReferrer-Policy: no-referrer\r\n"                                  \
    "Cross-Origin-Resource-Policy: same-origin\r\n"                                                \
    "Content-Security-Policy: default-src 'self'; base-uri 'none'; frame-ancestors 'none'\r\n"

static void begin_phase(void *context, cw_phase phase) {
    cw_admin *admin = context;
    cw_tick_times_begin_phase(&admin->times, phase, cw_udp_now());
}

cw_admin *cw_admin_open(uv_loop_t *loop, const cw_admin_config *config, cw_error *error) {
    cw_admin *admin = cw_alloc(1, sizeof *admin);
    admin->config = *config;
    cw_http_config http = {.address = config->address,
                           .headers = GUARD_HEADERS,
                           .max_connections = MAX_CONNECTIONS,
                           .max_per_address = MAX_CONNECTIONS_PER_ADDRESS,
                           .max_body_size = MAX_BODY_SIZE,
                           .request_seconds = REQUEST_SECONDS,
                           .answer_seconds = ANSWER_SECONDS,
                           .on_request = cw_admin_route,
                           .context = admin};
    if (!config->data) {
        admin->token = cw_admin_token_generate();
    }
    if (!config->data || cw_admin_token_load_or_create(config->data, &admin->token, error)) {
        admin->http = cw_http_open(loop, &http, NULL, error);
    }
    if (!admin->http ||
        (config->data && !cw_admin_note_address(config->data, cw_admin_address(admin), error))) {
        cw_http_close(admin->http);
        free(admin);
        return NULL;
    }
    admin->pages = cw_admin_find_pages();
    admin->hosts = cw_copy_string(config->hosts);
    if (config->node->cell) {
        cw_cell_watch_phases(config->node->cell, (cw_phase_watcher){begin_phase, admin});
    }
    return admin;
}

void cw_admin_detach(cw_admin *admin) {
    if (admin) {
        if (admin->config.node->cell) {
            cw_cell_watch_phases(admin->config.node->cell, (cw_phase_watcher){0});
        }
        cw_admin_leave_python(admin);
        cw_admin_stop_counting(admin);
        if (admin->config.data) {
            cw_admin_forget_address(admin->config.data);
        }
    }
}

void cw_admin_close(cw_admin *admin, bool is_clean) {
    if (admin) {
        cw_admin_say_farewell(admin, is_clean);
        cw_http_close(admin->http);
        sodium_memzero(&admin->token, sizeof admin->token);
        free(admin->hosts);
        free(admin->pages);
        free(admin);
    }
}

cw_address cw_admin_address(const cw_admin *admin) {
    return cw_http_address(admin->http);
}

void cw_admin_begin_tick(cw_admin *admin) {
    if (admin) {
        cw_tick_times_begin(&admin->times, cw_udp_now());
    }
}

void cw_admin_discount(cw_admin *admin, cw_time span) {
    if (admin) {
        admin->times.tick_start += span;
        admin->times.phase_start += span;
    }
}

void cw_admin_end_tick(cw_admin *admin) {
    if (admin) {
        cw_tick_times_end(&admin->times, cw_udp_now());
        cw_admin_tend_drain(admin);
        if (admin->wants_ticks) {
            cw_admin_tell_python_of_tick(admin);
        }
    }
}
