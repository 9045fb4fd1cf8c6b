/* A player that is driven by inputs: it makes them on the client's clock, runs them at once, and
 * runs them again from each state that the server sends. It does no I/O. */
#pragma once

#include "client/prediction/forecast.h"
#include "common/core/clock.h"
#include "common/driving/state.h"
#include "common/wire/motion.h"

enum {
    CW_INPUT_HISTORY = 128
};

/* What the rest of the client knows at the time of a call. */
typedef struct cw_outlook {
    cw_time now;
    double tick_seconds, shown_tick;
    uint32_t space;
    cw_vec3 player_shown;
    bool knows_level;              /* false while it lacks the level that the space has */
    const cw_collision *collision; /* or NULL */
    uint32_t model_count;
    /* Where an entity is drawn. False if the client does not hold it. */
    bool (*shown_motion)(void *context, uint32_t id, cw_motion *motion);
    void *context;
} cw_outlook;

/* An error is how far a state from the server moved the predicted position, in metres. */
typedef struct cw_prediction_stats {
    uint64_t states, misses;
    double last_error, worst_error;
} cw_prediction_stats;

/* A zeroed one is not driving. */
typedef struct cw_predictor {
    bool is_driving;
    cw_input wanted;
    bool has_news; /* `wanted` is not what the newest input says */
    cw_time next_at;

    cw_input history[CW_INPUT_HISTORY]; /* by number */
    uint32_t newest, settled;           /* the server has finished with those up to `settled` */
    uint32_t newest_shown;
    bool has_unsent;

    uint64_t sequence; /* of the packet that brought the newest state */
    cw_vicinity vicinity;
    uint8_t teleports;

    bool is_predicting;
    uint32_t space;
    cw_forecast forecast;
    cw_vec3 ways[2];   /* of the newest input, and of the one before: not all is shown yet */
    cw_vec3 lag;       /* from the forecast's ground to where that is drawn */
    cw_vec3 smoothing; /* what is left of earlier errors */
    cw_time smoothed_at;
    cw_prediction_stats stats;
} cw_predictor;

/* The wish and the direction hold until the next call. A jump is tried once. */
void cw_predictor_drive(cw_predictor *predictor, cw_input wanted, uint8_t teleports, cw_time now);
void cw_predictor_stop(cw_predictor *predictor);
/* A motion has told of a teleport. Unless a state has too, it predicts no more until one does. */
void cw_predictor_notice_teleport(cw_predictor *predictor, uint8_t teleports);

/* Makes the inputs that are due. */
void cw_predictor_update(cw_predictor *predictor, const cw_outlook *outlook);
/* Makes the next input early if it has news, so that a call can follow it. */
void cw_predictor_commit(cw_predictor *predictor, const cw_outlook *outlook);
/* Writes a batch, unless the last one said it all. */
bool cw_predictor_write(cw_predictor *predictor, cw_buffer *out);
/* Takes an Update.walk. False if it is malformed. */
bool cw_predictor_take(cw_predictor *predictor, const cw_outlook *outlook, cw_bytes walk,
                       uint64_t sequence, uint32_t tick);

/* These two are for while it `is_predicting`. */
cw_motion cw_predictor_shown(const cw_predictor *predictor);
/* After the newest input, with no smoothing. */
cw_motion cw_predictor_latest(const cw_predictor *predictor);
