#include "server/cli/crowd.h"

#include "server/cli/bench/siege/assault.h"

enum {
    LOOK_MILLISECONDS = 20,
    AT_ONCE = 1000 * CW_RUSH_SIZE, /* logins a second */
};

typedef struct rush {
    cw_assault *assault;
    cw_crowd *crowd;
    uv_loop_t loop;
    uv_timer_t timer;
} rush;

static void count_logins(rush *self) {
    cw_assault *assault = self->assault;
    uint32_t logins = 0, waiting = 0;
    for (uint32_t i = 0; i < CW_RUSH_SIZE; i++) {
        const cw_client *client = cw_crowd_client(self->crowd, i);
        logins += cw_client_player(client) != 0;
        waiting +=
            !cw_client_player(client) && cw_client_get_state(client) != CW_CLIENT_DISCONNECTED;
    }
    if (logins > assault->logins) {
        assault->login_seconds = cw_time_to_seconds(cw_udp_now() - assault->started_at);
    }
    assault->logins = logins;
    assault->needs_time = waiting > 0;
}

static void look(uv_timer_t *timer) {
    rush *self = timer->data;
    count_logins(self);
    if (self->assault->is_called_off) {
        uv_timer_stop(timer);
        cw_crowd_stop(self->crowd);
    }
}

static void on_finished(void *context) {
    uv_stop(&((rush *)context)->loop);
}

void cw_rush(cw_assault *assault) {
    rush self = {.assault = assault, .timer.data = &self};
    if (uv_loop_init(&self.loop) != 0) {
        cw_fail(&assault->error, "cannot start an event loop");
        return;
    }
    uv_timer_init(&self.loop, &self.timer);
    self.crowd = cw_crowd_start(&(cw_crowd_config){.loop = &self.loop,
                                                   .schema = assault->schema,
                                                   .assets = assault->schema->root,
                                                   .server = assault->server,
                                                   .count = CW_RUSH_SIZE,
                                                   .name = "rush",
                                                   .is_numbered = true,
                                                   .logins_per_second = AT_ONCE,
                                                   .on_finished = on_finished,
                                                   .context = &self},
                                &assault->error);
    if (self.crowd) {
        uv_update_time(&self.loop);
        uv_timer_start(&self.timer, look, LOOK_MILLISECONDS, LOOK_MILLISECONDS);
        uv_run(&self.loop, UV_RUN_DEFAULT);
        for (uint32_t i = 0; i < CW_RUSH_SIZE; i++) {
            cw_client_stats stats;
            cw_client_get_stats(cw_crowd_client(self.crowd, i), &stats);
            assault->datagrams += stats.datagrams_sent;
        }
    }
    cw_crowd_free(self.crowd);
    uv_close((uv_handle_t *)&self.timer, NULL);
    uv_run(&self.loop, UV_RUN_DEFAULT);
    uv_loop_close(&self.loop);
}
