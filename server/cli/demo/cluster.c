/* `demo --cells`: the cells and the base are processes of their own, and the demo is the gateway.
 */
#include "server/cli/demo/demo.h"

#include "server/admin/data_files.h"

#define START_PATIENCE (120 * CW_SECOND)

/* Each member's entries come as it wrote them, with their level in front. */
static void pass_on_log(cw_demo_cluster *self) {
    cw_buffer text = {0};
    cw_local_cluster_read_log(self->local, &text);
    if (text.size) {
        self->show_log(self->context, cw_buffer_bytes(&text));
    }
    cw_buffer_free(&text);
}

static cw_demo_figures fetch_figures(const cw_local_cluster *local) {
    cw_demo_figures figures = {0};
    for (uint32_t i = 0; i < local->members.count; i++) {
        const cw_local_member *member = local->members.items[i];
        if (member->duty != CW_DUTY_CELL) {
            continue;
        }
        char *metrics = cw_fetch_metrics(&member->admin);
        figures.entities[i] = (uint32_t)cw_metric_value(metrics, "entities");
        figures.all_entities += figures.entities[i];
        figures.ghosts += (uint32_t)cw_metric_value(metrics, "ghosts");
        figures.handovers += (uint64_t)cw_metric_value(metrics, "handovers_total");
        figures.busy_time += cw_time_from_seconds(cw_metric_value(metrics, "tick_seconds_sum"));
        free(metrics);
    }
    return figures;
}

bool cw_demo_cluster_start(cw_demo_cluster *self, cw_world *world, const char *path,
                           const cw_words *assignments, cw_error *error) {
    self->local = cw_local_cluster_open(path, assignments, error);
    if (!self->local) {
        return false;
    }
    cw_local_cluster_configure(self->local, &world->settings);
    uint32_t count = self->cells + cw_has_base_scripts(world->schema);
    for (uint32_t i = 0; i < count; i++) {
        if (!cw_local_cluster_add(self->local, i < self->cells ? CW_DUTY_CELL : CW_DUTY_BASE,
                                  error)) {
            return false;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        cw_local_member *member = self->local->members.items[i];
        if (!cw_local_member_await(member, START_PATIENCE)) {
            pass_on_log(self);
            return cw_fail(error, "a %s did not start", cw_duty_name(member->duty));
        }
    }
    self->figures = self->first = fetch_figures(self->local);
    return true;
}

static void fetch(uv_work_t *work) {
    cw_demo_cluster *self = work->data;
    self->fetched = fetch_figures(self->local);
}

static void on_fetched(uv_work_t *work, int status) {
    cw_demo_cluster *self = work->data;
    self->figures = status == 0 ? self->fetched : self->figures;
    work->data = NULL;
}

void cw_demo_cluster_sample(cw_demo_cluster *self, uv_loop_t *loop) {
    pass_on_log(self);
    if (!self->work.data) {
        self->work.data = self;
        uv_queue_work(loop, &self->work, fetch, on_fetched);
    }
}

char *cw_demo_cluster_inspection(const cw_demo_cluster *self) {
    const cw_local_member *cell = self->local->members.items[0];
    cw_admin_token token;
    cw_error error;
    return cw_admin_token_load_or_create(cell->data, &token, &error)
               ? cw_format("Inspect: http://%s/token/%s/inspector/",
                           cw_address_format(&cell->admin).text, token.text)
               : cw_format("No inspector: %s.", error.message);
}

void cw_demo_cluster_end(cw_demo_cluster *self) {
    if (self->local) {
        pass_on_log(self);
        cw_local_cluster_close(self->local);
    }
}
