/* Timers and thinks, on a wheel: a tick looks only at the spoke that it is due on. */
#include "server/cell/packing.h"

#include <assert.h>

#include "common/core/prefetch.h"

/* Each link from a timer to what its script will touch is fetched this many turns ahead. */
#define LOOK_AHEAD 2U
#define COLLECTING_LOOK_AHEAD 12U

/* In ticks. Keeps 0.1 + 0.2 from being a tick later than 0.3. */
#define ROUNDING_SLACK 1e-6
#define LAST_TICK 1e18

void cw_wheel_init(cw_wheel *wheel) {
    wheel->first_free = CW_NOWHERE;
    for (size_t i = 0; i < CW_WHEEL_SIZE; i++) {
        wheel->spokes[i].first = wheel->spokes[i].last = CW_NOWHERE;
    }
}

void cw_wheel_free(cw_wheel *wheel) {
    cw_array_free(&wheel->timers);
    cw_array_free(&wheel->due);
    cw_id_map_free(&wheel->timer_of_id);
}

static void take_off_wheel(cw_wheel *wheel, uint32_t index) {
    cw_timer *timers = wheel->timers.items;
    cw_timer *timer = &timers[index];
    timer->stamp++;
    if (timer->is_on_wheel) {
        size_t spoke = timer->due_tick % CW_WHEEL_SIZE;
        *(timer->earlier == CW_NOWHERE ? &wheel->spokes[spoke].first
                                       : &timers[timer->earlier].later) = timer->later;
        *(timer->later == CW_NOWHERE ? &wheel->spokes[spoke].last : &timers[timer->later].earlier) =
            timer->earlier;
        timer->is_on_wheel = false;
    }
}

static void schedule(cw_cell *cell, uint32_t index, double due) {
    cw_wheel *wheel = &cell->wheel;
    take_off_wheel(wheel, index);
    cw_timer *timers = wheel->timers.items;
    cw_timer *timer = &timers[index];
    double tick = due * cell->settings->tick_rate - ROUNDING_SLACK;
    tick = tick < LAST_TICK ? ceil(tick) : LAST_TICK;
    timer->due = due;
    timer->due_tick = tick > (double)cell->tick ? (uint64_t)tick : cell->tick + 1;

    size_t spoke = timer->due_tick % CW_WHEEL_SIZE;
    uint32_t last = wheel->spokes[spoke].last;
    timer->earlier = last;
    timer->later = CW_NOWHERE;
    timer->is_on_wheel = true;
    timer->turn = ++wheel->turns;
    *(last == CW_NOWHERE ? &wheel->spokes[spoke].first : &timers[last].later) = index;
    wheel->spokes[spoke].last = index;
}

static uint32_t create_timer(cw_wheel *wheel, cw_entity *entity) {
    uint32_t index = wheel->first_free;
    if (index == CW_NOWHERE) {
        index = wheel->timers.count;
        cw_array_push(&wheel->timers, (cw_timer){0});
    } else {
        wheel->first_free = wheel->timers.items[index].later;
    }
    cw_timer *timers = wheel->timers.items;
    timers[index] = (cw_timer){.entity = entity,
                               .stamp = timers[index].stamp,
                               .previous_sibling = CW_NOWHERE,
                               .next_sibling = entity->first_timer};
    if (entity->first_timer != CW_NOWHERE) {
        timers[entity->first_timer].previous_sibling = index;
    }
    entity->first_timer = index;
    return index;
}

static void free_timer(cw_wheel *wheel, uint32_t index) {
    take_off_wheel(wheel, index);
    cw_timer *timers = wheel->timers.items;
    cw_timer *timer = &timers[index];
    assert(timer->entity);
    *(timer->previous_sibling == CW_NOWHERE ? &timer->entity->first_timer
                                            : &timers[timer->previous_sibling].next_sibling) =
        timer->next_sibling;
    if (timer->next_sibling != CW_NOWHERE) {
        timers[timer->next_sibling].previous_sibling = timer->previous_sibling;
    }
    if (timer->is_unlisted) {
        wheel->unlisted_count--;
    } else if (timer->id) {
        cw_id_map_remove(&wheel->timer_of_id, timer->id);
    }
    timer->entity->timer_count -= timer->id != 0;
    cw_value_free(&timer->user_data);
    timer->entity = NULL;
    timer->later = wheel->first_free;
    wheel->first_free = index;
}

uint32_t cw_entity_add_timer(cw_cell *cell, cw_entity *entity, double start, double repeat,
                             cw_value user_data) {
    if (entity->timer_count == CW_MAX_TIMERS) {
        cw_value_free(&user_data);
        return 0;
    }
    entity->timer_count++;
    uint32_t index = create_timer(&cell->wheel, entity);
    cw_timer *timer = &cell->wheel.timers.items[index];
    timer->id = cw_next_controller_id(cell);
    timer->repeat = repeat;
    timer->user_data = user_data;
    cw_id_map_set(&cell->wheel.timer_of_id, timer->id, index);
    schedule(cell, index, cw_cell_time(cell) + start);
    return timer->id;
}

static uint32_t find_timer(const cw_wheel *wheel, const cw_entity *entity, uint32_t id) {
    uint32_t index = cw_id_map_get(&wheel->timer_of_id, id);
    if (index != CW_NOT_FOUND && wheel->timers.items[index].entity == entity) {
        return index;
    }
    index = id && wheel->unlisted_count ? entity->first_timer : CW_NOWHERE;
    while (index != CW_NOWHERE && wheel->timers.items[index].id != id) {
        index = wheel->timers.items[index].next_sibling;
    }
    return index;
}

bool cw_entity_remove_timer(cw_cell *cell, cw_entity *entity, uint32_t id) {
    uint32_t index = find_timer(&cell->wheel, entity, id);
    if (index == CW_NOWHERE) {
        return false;
    }
    free_timer(&cell->wheel, index);
    return true;
}

void cw_timers_remove(cw_cell *cell, cw_entity *entity) {
    while (entity->first_timer != CW_NOWHERE) {
        free_timer(&cell->wheel, entity->first_timer);
    }
    entity->think_timer = CW_NOWHERE; /* a ghost may become real again */
}

void cw_entity_set_next_think(cw_cell *cell, cw_entity *entity, double time) {
    if (entity->think_timer == CW_NOWHERE) {
        entity->think_timer = create_timer(&cell->wheel, entity);
    }
    entity->next_think = time;
    entity->owes_think = false;
    if (isnan(time)) {
        take_off_wheel(&cell->wheel, entity->think_timer);
    } else {
        schedule(cell, entity->think_timer, time);
    }
    if (entity->is_unplaced) {
        cw_activity_refresh(cell, entity);
    }
}

void cw_timers_resume_think(cw_cell *cell, cw_entity *entity) {
    entity->owes_think = false;
    schedule(cell, entity->think_timer, entity->next_think);
}

void cw_timers_describe(const cw_cell *cell, const cw_entity *entity, cw_packed_entity *packed) {
    const cw_wheel *wheel = &cell->wheel;
    for (uint32_t i = entity->first_timer; i != CW_NOWHERE;
         i = wheel->timers.items[i].next_sibling) {
        const cw_timer *timer = &wheel->timers.items[i];
        if (timer->id || !isnan(entity->next_think)) {
            cw_array_push(&packed->timers,
                          (cw_packed_timer){timer->id, wheel->turns - timer->turn, timer->due,
                                            timer->repeat, timer->user_data});
        }
    }
}

void cw_timers_restore(cw_cell *cell, cw_entity *entity, cw_packed_timer packed, bool owes_think) {
    cw_wheel *wheel = &cell->wheel;
    if (!packed.id) {
        cw_entity_set_next_think(cell, entity, packed.due);
        if (owes_think) {
            take_off_wheel(wheel, entity->think_timer);
            entity->owes_think = true;
        }
        return;
    }
    entity->timer_count++;
    uint32_t index = create_timer(wheel, entity);
    cw_timer *timer = &wheel->timers.items[index];
    timer->id = packed.id;
    timer->repeat = packed.repeat;
    timer->user_data = packed.user_data;
    timer->is_unlisted = cw_id_map_get(&wheel->timer_of_id, packed.id) != CW_NOT_FOUND;
    wheel->unlisted_count += timer->is_unlisted;
    if (!timer->is_unlisted) {
        cw_id_map_set(&wheel->timer_of_id, packed.id, index);
    }
    schedule(cell, index, packed.due);
}

void cw_timers_catch_up(cw_cell *cell) {
    for (uint32_t i = 0; i < cell->wheel.timers.count; i++) {
        const cw_timer *timer = &cell->wheel.timers.items[i];
        if (timer->is_on_wheel && timer->due_tick <= cell->tick) {
            schedule(cell, i, timer->due);
        }
    }
}

static int compare_due(const void *left, const void *right) {
    const cw_due_timer *a = left;
    const cw_due_timer *b = right;
    if (a->due != b->due) {
        return a->due < b->due ? -1 : 1;
    }
    return a->order < b->order ? -1 : 1;
}

static void collect_due(cw_cell *cell) {
    cw_wheel *wheel = &cell->wheel;
    bool is_sorted = true;
    uint32_t last_count = wheel->due.count;
    wheel->due.count = 0;
    uint32_t index = wheel->spokes[cell->tick % CW_WHEEL_SIZE].first;
    while (index != CW_NOWHERE) {
        const cw_timer *timer = &wheel->timers.items[index];
        uint32_t later = timer->later;
        /* What is due on every tick comes in the same order as on the last. */
        uint32_t soon = wheel->due.count + COLLECTING_LOOK_AHEAD;
        if (soon < last_count) {
            cw_prefetch(&wheel->timers.items[wheel->due.items[soon].timer], sizeof(cw_timer));
        }
        if (timer->due_tick == cell->tick) {
            take_off_wheel(wheel, index);
            uint32_t order = wheel->due.count;
            is_sorted = is_sorted && (!order || wheel->due.items[order - 1].due <= timer->due);
            cw_array_push(&wheel->due, (cw_due_timer){timer->due, order, index, timer->stamp});
        }
        index = later;
    }
    if (!is_sorted) {
        qsort(wheel->due.items, wheel->due.count, sizeof *wheel->due.items, compare_due);
    }
}

static void think(cw_cell *cell, cw_entity *entity) {
    entity->owes_think = !entity->is_running;
    if (entity->is_running) {
        entity->next_think = NAN;
        cw_run_hook(cell, entity, (cw_hook_call){.hook = CW_HOOK_THINK});
    }
}

static void ring(cw_cell *cell, uint32_t index) {
    cw_timer *timer = &cell->wheel.timers.items[index];
    cw_entity *entity = timer->entity;
    cw_value user_data = cw_value_copy(&timer->user_data);
    cw_hook_call call = {.hook = CW_HOOK_TIMER, .id = timer->id, .user_data = &user_data};
    if (timer->repeat > 0) {
        /* From when it was due, so that it does not drift; but it rings once a tick at most. */
        schedule(cell, index, fmax(timer->due + timer->repeat, cw_cell_time(cell)));
    } else {
        free_timer(&cell->wheel, index);
    }
    cw_run_hook(cell, entity, call);
    cw_value_free(&user_data);
}

/* NULL if there is none, or it has been changed. */
static const cw_entity *entity_due(const cw_wheel *wheel, uint32_t place) {
    if (place >= wheel->due.count) {
        return NULL;
    }
    const cw_timer *timer = &wheel->timers.items[wheel->due.items[place].timer];
    return timer->stamp == wheel->due.items[place].stamp ? timer->entity : NULL;
}

CW_PREFETCHER look_ahead(const cw_cell *cell, uint32_t place) {
    const cw_wheel *wheel = &cell->wheel;
    if (place + 3 * LOOK_AHEAD < wheel->due.count) {
        cw_prefetch(&wheel->timers.items[wheel->due.items[place + 3 * LOOK_AHEAD].timer],
                    sizeof(cw_timer));
    }
    const cw_entity *entity = entity_due(wheel, place + 2 * LOOK_AHEAD);
    if (entity) {
        cw_prefetch(entity, sizeof *entity);
    }
    entity = entity_due(wheel, place + LOOK_AHEAD);
    if (entity && entity->script) {
        cw_prefetch(entity->replica, sizeof(cw_replica));
        cw_prefetch((char *)entity->script - CW_CACHE_LINE / 2, 3 * CW_CACHE_LINE / 2 + 1);
    }
    entity = entity_due(wheel, place + 1);
    if (entity && entity->script && cell->config.hooks.expect_run) {
        cell->config.hooks.expect_run(entity->script);
    }
}

void cw_run_timers(cw_cell *cell) {
    cw_wheel *wheel = &cell->wheel;
    collect_due(cell);
    for (uint32_t i = 0; i < wheel->due.count; i++) {
        cw_due_timer due = wheel->due.items[i];
        look_ahead(cell, i);
        const cw_timer *timer = &wheel->timers.items[due.timer];
        if (timer->stamp != due.stamp) {
            continue;
        }
        if (timer->id) {
            ring(cell, due.timer);
        } else {
            think(cell, timer->entity);
        }
    }
}
