/* CW_RETINUE_SCRIPT: entities' objects as they become ghosts, reals, and ghosts again. */
#include "server/script/troupe.h"

#include "server/cluster/frontier.h"

static void on_ghost(void *context, cw_entity *ghost) {
    cw_runtime *runtime = context;
    cw_entity_object *object = cw_troupe_need_object(runtime, ghost->id, ghost->replica->type);
    if (!object) {
        abort(); /* out of memory, as in cw_alloc */
    }
    ghost->script = object;
    if (!runtime->troupe->is_shared) {
        cw_troupe_set_ended(runtime->troupe, ghost->id, false);
    }
    if (!runtime->troupe->is_shared || !object->runtime) {
        object->runtime = runtime;
        object->handle = cw_handle_of(ghost);
    }
}

static void read_real(void *context, cw_entity *real, cw_bytes bytes, bool is_restored) {
    (void)bytes;
    (void)is_restored;
    cw_runtime *runtime = context;
    cw_entity_object *object = real->script;
    object->runtime = runtime;
    object->handle = cw_handle_of(real);
    cw_troupe_set_ended(runtime->troupe, real->id, false);
}

static void on_removing(void *context, cw_entity *real) {
    cw_troupe_set_ended(((cw_runtime *)context)->troupe, real->id, true);
}

/* Cells that share an interpreter have heard already. */
static void on_ended(void *context, uint32_t id) {
    cw_troupe *troupe = ((cw_runtime *)context)->troupe;
    if (!troupe->is_shared) {
        cw_troupe_set_ended(troupe, id, true);
    }
}

void cw_runtime_join(cw_runtime *runtime, cw_frontier *frontier) {
    runtime->frontier = frontier;
    runtime->member = cw_frontier_owner_of(frontier, &(cw_entity){0}); /* that of any real */
    cw_frontier_set_retinue(frontier, CW_RETINUE_SCRIPT,
                            (cw_retinue){
                                .context = runtime,
                                .on_ghost = on_ghost,
                                .read_real = read_real,
                                .on_removing = on_removing,
                                .on_ended = on_ended,
                            });
}
