#include "server/store/roster.h"

#include "server/store/waiting.h"

#define LEAVING_PATIENCE (3 * CW_SECOND)

enum {
    LARGEST_DRAW = 1 << 20
};

typedef struct id_range {
    int64_t next, end;
} id_range;

/* The spare is fetched while the other is used up. */
typedef struct id_stock {
    id_range in_use, spare;
    int64_t draw; /* doubles each time that both run out */
} id_stock;

struct cw_roster {
    cw_roster_config config;
    cw_time simulated_now;
    bool is_out_of_ids, has_thread;
    pthread_t thread;

    pthread_mutex_t mutex; /* guards all below */
    pthread_cond_t changed;
    cw_roll_request request;
    cw_roll answer;
    bool has_request, has_answer, wants_ids, is_stopping;
    cw_time requested_at, called_at, renewed_at;
    id_stock stocks[CW_ID_KIND_COUNT];
};

static cw_time read_clock(void *context) {
    const cw_roster *roster = context;
    return roster->config.is_reachable ? roster->simulated_now : cw_steady_time();
}

static bool is_cut_off(const cw_roster *roster) {
    return roster->config.is_reachable && !roster->config.is_reachable(roster->config.context);
}

/* These two are called with the mutex, and free it while they wait for the database. */

static void draw_ids(cw_roster *roster) {
    roster->wants_ids = false;
    for (cw_id_kind kind = 0; kind < CW_ID_KIND_COUNT && !is_cut_off(roster); kind++) {
        id_stock *stock = &roster->stocks[kind];
        if (stock->spare.end) {
            continue;
        }
        int64_t count = stock->draw;
        pthread_mutex_unlock(&roster->mutex);
        int64_t first = cw_roll_draw_ids(roster->config.sql, kind, count);
        pthread_mutex_lock(&roster->mutex);
        if (first < 0) {
            return;
        }
        stock->spare = (id_range){first, first + count};
        pthread_cond_broadcast(&roster->changed);
    }
}

static void call_roll(cw_roster *roster) {
    cw_roll_request request = roster->request;
    bool was_asked = roster->has_request;
    roster->request = (cw_roll_request){0};
    roster->has_request = false;
    roster->called_at = read_clock(roster);
    pthread_mutex_unlock(&roster->mutex);
    cw_roll roll = {.cause = {"the database is out of reach"}};
    if (!is_cut_off(roster)) {
        cw_roll_call(roster->config.sql, roster->config.member, was_asked ? &request : NULL,
                     (cw_roll_clock){read_clock, roster}, &roll);
    }
    cw_roll_request_free(&request);
    pthread_mutex_lock(&roster->mutex);
    if (roll.outcome == CW_ROLL_PRESENT) {
        roster->renewed_at = roll.asked_at;
        roster->wants_ids = true;
    }
    if (!was_asked) {
        cw_roll_free(&roll);
        return;
    }
    cw_roll_free(&roster->answer);
    roster->answer = roll;
    roster->has_answer = true;
    pthread_cond_broadcast(&roster->changed);
    if (roster->config.wake) {
        roster->config.wake(roster->config.context);
    }
}

static void *work(void *context) {
    cw_roster *roster = context;
    cw_time interval = cw_renewal_interval(roster->config.membership.lease) * 3 / 2;
    pthread_mutex_lock(&roster->mutex);
    while (!roster->is_stopping) {
        cw_time now = cw_steady_time();
        bool stands_in = now - roster->requested_at < CW_LONGEST_ABSENCE;
        if (roster->has_request || (stands_in && now >= roster->called_at + interval)) {
            call_roll(roster);
        }
        if (roster->wants_ids) {
            draw_ids(roster);
        } else if (!roster->has_request && !roster->is_stopping) {
            cw_condition_wait(&roster->changed, &roster->mutex,
                              (stands_in ? roster->called_at : now) + interval);
        }
    }
    pthread_mutex_unlock(&roster->mutex);
    return NULL;
}

cw_roster *cw_roster_open(const cw_roster_config *config, cw_error *error) {
    cw_roster *roster = cw_alloc(1, sizeof *roster);
    roster->config = *config;
    roster->requested_at = read_clock(roster);
    roster->renewed_at = INT64_MIN / 2;
    for (cw_id_kind kind = 0; kind < CW_ID_KIND_COUNT; kind++) {
        roster->stocks[kind].draw = kind == CW_IDS_ENTITY ? 8 * CW_ID_DRAW : CW_ID_DRAW;
    }
    pthread_mutex_init(&roster->mutex, NULL);
    cw_condition_init(&roster->changed);
    if (config->is_reachable) {
        return roster;
    }
    int status = pthread_create(&roster->thread, NULL, work, roster);
    roster->has_thread = status == 0;
    if (status != 0) {
        cw_fail(error, "cannot start the lease's thread: %s", strerror(status));
        cw_roster_close(roster);
        return NULL;
    }
    return roster;
}

void cw_roster_close(cw_roster *roster) {
    if (!roster) {
        return;
    }
    if (roster->has_thread) {
        pthread_mutex_lock(&roster->mutex);
        roster->is_stopping = true;
        roster->config.sql->is_abandoned = true;
        pthread_cond_broadcast(&roster->changed);
        pthread_mutex_unlock(&roster->mutex);
        pthread_join(roster->thread, NULL);
    }
    if (!roster->config.is_reachable) {
        cw_sql_close(roster->config.sql);
    }
    cw_roll_request_free(&roster->request);
    cw_roll_free(&roster->answer);
    pthread_cond_destroy(&roster->changed);
    pthread_mutex_destroy(&roster->mutex);
    free(roster);
}

const cw_membership *cw_roster_membership(const cw_roster *roster) {
    return &roster->config.membership;
}

void cw_roster_ask(cw_roster *roster, cw_roll_request *request, cw_time now) {
    pthread_mutex_lock(&roster->mutex);
    cw_roll_request_free(&roster->request);
    roster->request = *request;
    *request = (cw_roll_request){0};
    roster->has_request = true;
    roster->simulated_now = now;
    roster->requested_at = read_clock(roster);
    if (!roster->has_thread) {
        call_roll(roster);
    }
    if (!roster->has_thread && roster->wants_ids) {
        draw_ids(roster);
    }
    pthread_mutex_unlock(&roster->mutex);
    pthread_cond_broadcast(&roster->changed);
}

bool cw_roster_take_answer(cw_roster *roster, cw_roll *roll, cw_time patience) {
    pthread_mutex_lock(&roster->mutex);
    if (roster->has_thread && patience) {
        cw_time end = cw_steady_time() + patience;
        while (!roster->has_answer && cw_condition_wait(&roster->changed, &roster->mutex, end)) {
        }
    }
    bool has_answer = roster->has_answer;
    if (has_answer) {
        cw_roll_free(roll);
        *roll = roster->answer;
        roster->answer = (cw_roll){0};
        roster->has_answer = false;
    }
    pthread_mutex_unlock(&roster->mutex);
    return has_answer;
}

bool cw_roster_leave(cw_roster *roster, bool ends_world) {
    cw_roll answer = {0};
    /* An earlier call may be answered first, and a connection may have broken while it was idle. */
    for (int i = 0; i < 3 && answer.outcome != CW_ROLL_DEPARTED; i++) {
        cw_roster_ask(roster, &(cw_roll_request){.leaves = true, .ends_world = ends_world},
                      roster->simulated_now);
        cw_roster_take_answer(roster, &answer, LEAVING_PATIENCE);
    }
    bool has_left = answer.outcome == CW_ROLL_DEPARTED;
    cw_roll_free(&answer);
    return has_left;
}

cw_time cw_roster_renewed_at(cw_roster *roster) {
    pthread_mutex_lock(&roster->mutex);
    cw_time time = roster->renewed_at;
    pthread_mutex_unlock(&roster->mutex);
    return time;
}

static void await_spare(cw_roster *roster, id_stock *stock) {
    if (stock->in_use.end && stock->draw < LARGEST_DRAW) {
        stock->draw *= 2;
    }
    if (!roster->has_thread) {
        draw_ids(roster);
        return;
    }
    cw_time end = cw_steady_time() + CW_LONGEST_ABSENCE;
    while (!stock->spare.end && cw_condition_wait(&roster->changed, &roster->mutex, end)) {
    }
}

int64_t cw_roster_take_ids(cw_roster *roster, cw_id_kind kind, int64_t count) {
    id_stock *stock = &roster->stocks[kind];
    int64_t first = (stock->in_use.next + count - 1) / count * count;
    if (first + count > stock->in_use.end) {
        pthread_mutex_lock(&roster->mutex);
        if (!stock->spare.end && !roster->is_out_of_ids) {
            roster->wants_ids = true;
            pthread_cond_broadcast(&roster->changed);
            await_spare(roster, stock);
        }
        stock->in_use = stock->spare;
        stock->spare = (id_range){0};
        roster->wants_ids = true;
        pthread_mutex_unlock(&roster->mutex);
        pthread_cond_broadcast(&roster->changed);
        first = stock->in_use.next;
    }
    if (!stock->in_use.end) {
        roster->is_out_of_ids = true;
        return -1;
    }
    stock->in_use.next = first + count;
    return first;
}

bool cw_roster_is_out_of_ids(const cw_roster *roster) {
    return roster->is_out_of_ids;
}
