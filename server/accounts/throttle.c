#include "server/accounts/throttle.h"

/* Debts are kept in these parts of one, and all are paid down together as each part passes. */
enum {
    PARTS = 8
};

static uint32_t count_of(const cw_id_map *map, uint32_t key) {
    uint32_t count = cw_id_map_get(map, key);
    return count == CW_NOT_FOUND ? 0 : count;
}

void cw_throttle_update(cw_throttle *throttle, cw_time now) {
    if (!throttle->debts.count) {
        throttle->refilled_at = now;
        return;
    }
    cw_time step = throttle->refill / PARTS;
    cw_time parts = (now - throttle->refilled_at) / step;
    if (parts <= 0) {
        return;
    }
    throttle->refilled_at += parts * step;
    cw_id_map left = {0};
    for (uint32_t i = 0; i < throttle->debts.capacity; i++) {
        struct cw_id_map_entry debt = throttle->debts.entries[i];
        if (debt.id && debt.value > parts) {
            cw_id_map_set(&left, debt.id, debt.value - (uint32_t)parts);
        }
    }
    cw_id_map_free(&throttle->debts);
    throttle->debts = left;
}

static uint32_t lacking(const cw_throttle *throttle, uint32_t key) {
    return (count_of(&throttle->debts, key) + PARTS - 1) / PARTS;
}

bool cw_throttle_is_spent(const cw_throttle *throttle, uint32_t key) {
    return lacking(throttle, key) >= throttle->burst;
}

bool cw_throttle_has_room(const cw_throttle *throttle, uint32_t key) {
    return lacking(throttle, key) + count_of(&throttle->holds, key) < throttle->burst;
}

void cw_throttle_hold(cw_throttle *throttle, uint32_t key) {
    cw_id_map_set(&throttle->holds, key, count_of(&throttle->holds, key) + 1);
}

void cw_throttle_release(cw_throttle *throttle, uint32_t key, bool is_charged) {
    uint32_t holds = count_of(&throttle->holds, key);
    if (holds > 1) {
        cw_id_map_set(&throttle->holds, key, holds - 1);
    } else {
        cw_id_map_remove(&throttle->holds, key);
    }
    if (is_charged) {
        uint32_t debt = count_of(&throttle->debts, key) + PARTS;
        uint32_t most = throttle->burst * PARTS;
        cw_id_map_set(&throttle->debts, key, debt < most ? debt : most);
    }
}

void cw_throttle_forgive(cw_throttle *throttle, uint32_t key) {
    cw_id_map_remove(&throttle->debts, key);
}

void cw_throttle_free(cw_throttle *throttle) {
    cw_id_map_free(&throttle->debts);
    cw_id_map_free(&throttle->holds);
}
