/* Base entities' timers, on a heap. They ring on the same ticks as a cell's would. */
#include "server/base/internal.h"

#include "server/witness/tape.h"

/* In ticks. Keeps 0.1 + 0.2 from being a tick later than 0.3. */
#define ROUNDING_SLACK 1e-6

static bool is_before(const cw_base_timer *a, const cw_base_timer *b) {
    return a->due < b->due || (a->due == b->due && a->order < b->order);
}

static void put(cw_base_timers *timers, uint32_t place, cw_base_timer timer) {
    timers->heap.items[place] = timer;
    cw_id_map_set(&timers->place_of_key, timer.key, place);
}

/* Fills the hole at `at`, moving the timer up or down to where it belongs. */
static void settle(cw_base_timers *timers, uint32_t at, cw_base_timer timer) {
    const cw_base_timer *items = timers->heap.items;
    for (; at && is_before(&timer, &items[(at - 1) / 2]); at = (at - 1) / 2) {
        put(timers, at, items[(at - 1) / 2]);
    }
    for (uint32_t child = 2 * at + 1; child < timers->heap.count; child = 2 * at + 1) {
        child += child + 1 < timers->heap.count && is_before(&items[child + 1], &items[child]);
        if (!is_before(&items[child], &timer)) {
            break;
        }
        put(timers, at, items[child]);
        at = child;
    }
    put(timers, at, timer);
}

/* A time that would ring on this tick is put off, so that no timer can keep a tick going. */
static double not_before_next_tick(const cw_base *base, double due) {
    return fmax(due, ((double)base->tick + 2 * ROUNDING_SLACK) / base->config.settings->tick_rate);
}

/* One with no id gets its key for that. */
static uint32_t add(cw_base_entity *entity, cw_base_timer timer) {
    cw_base_timers *timers = &entity->base->timers;
    do {
        timers->last_key = timers->last_key % INT32_MAX + 1;
    } while (cw_id_map_get(&timers->place_of_key, timers->last_key) != CW_NOT_FOUND ||
             cw_id_map_get(&entity->timers, timers->last_key) != CW_NOT_FOUND);
    timer.key = timers->last_key;
    timer.id = timer.id ? timer.id : timer.key;
    timer.order = timers->next_order++;
    timer.entity = entity;
    cw_array_push(&timers->heap, timer);
    settle(timers, timers->heap.count - 1, timer);
    cw_id_map_set(&entity->timers, timer.id, timer.key);
    cw_base_stir(entity, false);
    return timer.id;
}

uint32_t cw_base_add_timer(cw_base_entity *entity, double start, double repeat,
                           cw_value user_data) {
    if (entity->timers.count == CW_MAX_BASE_TIMERS) {
        cw_value_free(&user_data);
        return 0;
    }
    double due = cw_base_time(entity->base) + start;
    return add(entity, (cw_base_timer){.due = not_before_next_tick(entity->base, due),
                                       .next_due = due + repeat,
                                       .repeat = repeat,
                                       .user_data = user_data});
}

static void take_off_heap(cw_base_timers *timers, uint32_t key) {
    uint32_t place = cw_id_map_get(&timers->place_of_key, key);
    cw_id_map_remove(&timers->place_of_key, key);
    cw_value_free(&timers->heap.items[place].user_data);
    cw_base_timer last = cw_array_pop(&timers->heap);
    if (place < timers->heap.count) {
        settle(timers, place, last);
    }
}

bool cw_base_remove_timer(cw_base_entity *entity, uint32_t id) {
    if (!id || cw_id_map_get(&entity->timers, id) == CW_NOT_FOUND) {
        return false;
    }
    take_off_heap(&entity->base->timers, cw_id_map_get(&entity->timers, id));
    cw_id_map_remove(&entity->timers, id);
    cw_base_stir(entity, false);
    return true;
}

void cw_base_remove_timers(cw_base_entity *entity) {
    for (uint32_t i = 0; i < entity->timers.capacity; i++) {
        if (entity->timers.entries[i].id) {
            take_off_heap(&entity->base->timers, entity->timers.entries[i].value);
        }
    }
    cw_id_map_free(&entity->timers);
}

void cw_base_run_timers(cw_base *base) {
    cw_base_timers *timers = &base->timers;
    double now = ((double)base->tick + ROUNDING_SLACK) / base->config.settings->tick_rate;
    while (timers->heap.count && timers->heap.items[0].due <= now) {
        cw_base_timer timer = timers->heap.items[0];
        cw_value user_data = cw_value_copy(&timer.user_data);
        if (timer.repeat > 0) {
            /* From when it was due, so that it does not drift; but it rings once a tick at most. */
            double due = fmax(timer.next_due, cw_base_time(base));
            timer.due = not_before_next_tick(base, due);
            timer.next_due = due + timer.repeat;
            timer.order = timers->next_order++;
            settle(timers, 0, timer);
        } else {
            cw_base_remove_timer(timer.entity, timer.id);
        }
        cw_base_run(timer.entity, (cw_base_hook_call){.hook = CW_BASE_HOOK_TIMER,
                                                      .timer = timer.id,
                                                      .user_data = &user_data});
        cw_value_free(&user_data);
    }
}

/* ---- Checkpoints ---- */

static void tape_times(cw_tape tape, cw_base_timer *timer) {
    cw_tape_double(tape, &timer->due);
    cw_tape_double(tape, &timer->next_due);
    cw_tape_double(tape, &timer->repeat);
}

static int compare_timers(const void *a, const void *b) {
    return is_before(b, a) - is_before(a, b);
}

void cw_base_write_timers(const cw_base_entity *entity, cw_buffer *out) {
    const cw_base_timers *timers = &entity->base->timers;
    CW_ARRAY(cw_base_timer) own = {0};
    for (uint32_t i = 0; i < entity->timers.capacity; i++) {
        struct cw_id_map_entry each = entity->timers.entries[i];
        if (each.id) {
            cw_array_push(&own,
                          timers->heap.items[cw_id_map_get(&timers->place_of_key, each.value)]);
        }
    }
    if (own.count) {
        qsort(own.items, own.count, sizeof *own.items, compare_timers);
    }
    for (uint32_t i = 0; i < own.count; i++) {
        cw_write_varint(out, own.items[i].id);
        tape_times((cw_tape){.out = out}, &own.items[i]);
        cw_write_carried(out, &cw_any_python, &own.items[i].user_data);
    }
    cw_write_varint(out, 0);
    cw_array_free(&own);
}

void cw_base_read_timers(cw_base_entity *entity, cw_reader *reader) {
    for (cw_base_timer timer = {0}; (timer.id = cw_read_bounded(reader, INT32_MAX));) {
        tape_times((cw_tape){.in = reader}, &timer);
        timer.user_data = cw_read_carried(reader, &cw_any_python);
        if (reader->failed || cw_id_map_get(&entity->timers, timer.id) != CW_NOT_FOUND) {
            cw_value_free(&timer.user_data);
        } else {
            add(entity, timer);
        }
    }
}
