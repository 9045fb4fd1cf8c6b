/* Logins that have been admitted, and wait for their stored players. */
#include "server/cell/internal.h"

static void free_waiter(cw_waiter waiter) {
    free(waiter.name);
    free((void *)waiter.client.wire_types);
}

void cw_lobby_enter(cw_cell *cell, const char *name, cw_client_identity client) {
    uint32_t *wire_types = cw_alloc(client.type_count, sizeof *wire_types);
    memcpy(wire_types, client.wire_types, client.type_count * sizeof *wire_types);
    client.wire_types = wire_types;
    cw_array_push(&cell->lobby, (cw_waiter){cw_copy_string(name), client});
}

void cw_lobby_leave(cw_cell *cell, uint32_t session) {
    for (uint32_t i = 0; i < cell->lobby.count; i++) {
        if (cell->lobby.items[i].client.session == session) {
            cell->lobby.items[i].client.session = 0;
        }
    }
}

static bool keeps_waiting(cw_cell *cell, const cw_waiter *waiter) {
    cw_error refusal;
    cw_seating seating = cw_seat_login(cell, waiter->name, waiter->client, &refusal);
    if (seating == CW_SEATING_REFUSED) {
        cw_refuse_login(cell, waiter->client.session, waiter->name, refusal.message);
    }
    return seating == CW_SEATING_WAITS;
}

void cw_lobby_retry(cw_cell *cell) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < cell->lobby.count; i++) {
        cw_waiter waiter = cell->lobby.items[i];
        if (waiter.client.session && keeps_waiting(cell, &waiter)) {
            cell->lobby.items[kept++] = waiter;
        } else {
            free_waiter(waiter);
        }
    }
    cell->lobby.count = kept;
}

void cw_lobby_free(cw_cell *cell) {
    while (cell->lobby.count) {
        free_waiter(cw_array_pop(&cell->lobby));
    }
    cw_array_free(&cell->lobby);
}
