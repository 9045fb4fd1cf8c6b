/* The three lists, and the life of the manager itself. */
#include <stdarg.h>
#include <stdio.h>

#include "client/manager/internal.h"
#include "client/resource/resources.h"
#include "common/core/text.h"

enum {
    LIST_BITS = 2,
    LIST_MASK = (1 << LIST_BITS) - 1,
    MAX_REPORT_SIZE = 4096,
};

cw_replica *cw_manager_find(const cw_manager *manager, int32_t id) {
    uint32_t place = id ? cw_id_map_get(&manager->places, (uint32_t)id) : CW_NOT_FOUND;
    return place == CW_NOT_FOUND ? NULL
                                 : manager->lists[place & LIST_MASK].items[place >> LIST_BITS];
}

static void set_place(cw_manager *manager, const cw_replica *replica, uint32_t index) {
    cw_id_map_set(&manager->places, (uint32_t)replica->id, index << LIST_BITS | replica->list);
}

static void join_list(cw_manager *manager, cw_replica *replica, cw_entity_list list) {
    replica->list = list;
    set_place(manager, replica, manager->lists[list].count);
    cw_array_push(&manager->lists[list], replica);
}

static void leave_list(cw_manager *manager, const cw_replica *replica) {
    uint32_t index = cw_id_map_get(&manager->places, (uint32_t)replica->id) >> LIST_BITS;
    cw_replica *last = cw_array_pop(&manager->lists[replica->list]);
    manager->lists[replica->list].items[index] = last;
    set_place(manager, last, index);
}

bool cw_manager_is_full(const cw_manager *manager) {
    return manager->places.count >= CW_MAX_REPLICAS;
}

cw_replica *cw_replica_add(cw_manager *manager, int32_t id, const cw_entity_type *type) {
    cw_replica *replica = cw_alloc(1, sizeof *replica + cw_slot_count(type) * sizeof(cw_slot));
    replica->id = id;
    replica->type = type;
    join_list(manager, replica, CW_LIST_CACHED);
    return replica;
}

void cw_replica_move(cw_manager *manager, cw_replica *replica, cw_entity_list list) {
    leave_list(manager, replica);
    join_list(manager, replica, list);
}

void cw_replica_remove(cw_manager *manager, cw_replica *replica) {
    leave_list(manager, replica);
    cw_id_map_remove(&manager->places, (uint32_t)replica->id);
    for (uint32_t i = 0; i < cw_slot_count(replica->type); i++) {
        cw_value_free(&replica->slots[i].value);
    }
    if (replica->visual) {
        cw_visual_remove(manager, replica);
    }
    cw_track_free(&replica->track);
    cw_id_map_free(&replica->riders);
    free(replica);
}

void cw_replica_store(cw_replica *replica, uint32_t slot, cw_value value) {
    cw_value_free(&replica->slots[slot].value);
    replica->slots[slot].value = value;
    replica->slots[slot].changes++;
}

cw_event cw_event_about(const cw_manager *manager, const cw_replica *replica, cw_event_kind kind) {
    return (cw_event){.kind = kind,
                      .tick = (uint32_t)manager->clock.newest_tick,
                      .id = replica ? replica->id : 0,
                      .type = replica ? replica->type->name : NULL};
}

void cw_manager_report(cw_manager *manager, const cw_replica *replica, const char *format, ...) {
    char message[MAX_REPORT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    char *line = replica ? cw_format("%s %d: %s", replica->type->name, replica->id, message)
                         : cw_copy_string(message);
    char *printable = cw_printable(line, strlen(line));
    cw_event event = cw_event_about(manager, replica, CW_EVENT_LOG);
    event.text = printable;
    event.is_error = true;
    cw_manager_emit(manager, &event);
    free(printable);
    free(line);
}

/* The player follows the others, whose callbacks may use it, and client-only entities follow
 * their owners, whose callbacks may create and destroy them. */
typedef enum leaving_turn {
    OTHERS_LEAVE,
    PLAYER_LEAVES,
    CLIENT_ONLY_LEAVE
} leaving_turn;

static leaving_turn turn_of(const cw_manager *manager, int32_t id) {
    return id < 0 ? CLIENT_ONLY_LEAVE : id == manager->player.id ? PLAYER_LEAVES : OTHERS_LEAVE;
}

static void take_out_of_world(cw_manager *manager, leaving_turn turn) {
    CW_ARRAY(int32_t) ids = {0};
    for (uint32_t i = 0; i < manager->lists[CW_LIST_ACTIVE].count; i++) {
        int32_t id = manager->lists[CW_LIST_ACTIVE].items[i]->id;
        if (turn_of(manager, id) == turn) {
            cw_array_push(&ids, id);
        }
    }
    while (ids.count) {
        cw_replica *replica = cw_manager_find(manager, cw_array_pop(&ids));
        if (replica) {
            replica->is_busy = true;
            cw_replica_depart(manager, replica, 0, manager->clock.newest_tick);
        }
    }
    cw_array_free(&ids);
}

static cw_replica *next_to_forget(const cw_manager *manager) {
    for (int list = 0; list < CW_LIST_COUNT; list++) {
        for (uint32_t index = manager->lists[list].count; index--;) {
            cw_replica *replica = manager->lists[list].items[index];
            if (replica->id != manager->player.id) {
                return replica;
            }
        }
    }
    return cw_manager_find(manager, manager->player.id);
}

/* Every entity leaves before any is forgotten, so that callbacks find the others intact. */
void cw_manager_clear(cw_manager *manager) {
    take_out_of_world(manager, OTHERS_LEAVE);
    take_out_of_world(manager, PLAYER_LEAVES);
    manager->is_clearing = true;
    take_out_of_world(manager, CLIENT_ONLY_LEAVE);
    for (cw_replica *replica; (replica = next_to_forget(manager));) {
        cw_replica_forget(manager, replica, replica->is_doomed, manager->clock.newest_tick);
    }
    for (int list = 0; list < CW_LIST_COUNT; list++) {
        cw_array_free(&manager->lists[list]);
    }
    cw_whereabouts_clear(manager);
    cw_array_free(&manager->visuals);
    cw_id_map_free(&manager->places);
    cw_manager_forget_stream(manager);
    manager->player = (cw_player){0};
    free(manager->predictor);
    manager->predictor = NULL;
    manager->is_clearing = manager->is_halted = false;
}

void cw_manager_free(cw_manager *manager) {
    while (manager->preloads.count) {
        cw_resource_release(cw_array_pop(&manager->preloads));
    }
    cw_array_free(&manager->preloads);
    cw_arena_free(&manager->arena);
}
