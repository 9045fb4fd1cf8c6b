/* The parts of a server's tick, in order. The cell runs those from REQUESTS to REPLICATION. */
#pragma once

typedef enum cw_phase {
    CW_PHASE_RECEIVE,
    CW_PHASE_REQUESTS,
    CW_PHASE_SCRIPTS,
    CW_PHASE_MOVEMENT,
    CW_PHASE_INTEREST,
    CW_PHASE_REPLICATION,
    CW_PHASE_SEND,
    CW_PHASE_COUNT,
} cw_phase;

/* Is told as each phase begins, so that the owner of a clock can time them. */
typedef struct cw_phase_watcher {
    void (*begin)(void *context, cw_phase phase);
    void *context;
} cw_phase_watcher;
