/* What the files of this folder share. */
#pragma once

#include "common/core/arena.h"
#include "common/core/id_map.h"
#include "server/cell/bodies.h"
#include "server/cell/driver.h"
#include "server/cell/ghost.h"
#include "server/cell/herald.h"
#include "server/cell/player.h"
#include "server/cell/rewind.h"
#include "server/cell/ties.h"
#include "server/interest/interest.h"

#define CW_NOWHERE UINT32_MAX

enum {
    CW_WHEEL_SIZE = 1024
};

typedef CW_ARRAY(cw_entity *) cw_entity_array;
typedef CW_ARRAY(cw_handle) cw_handle_array;

typedef struct cw_extras {
    cw_entity *vehicle;
    cw_motion ride; /* relative to it */
    cw_entity_array riders;
    float top_speed, top_speed_y;
    bool has_top_speed;      /* other than the setting's */
    cw_u32_array rider_ids;  /* beside `riders`, for its replica */
    uint32_t rider_place;    /* in its vehicle's `riders` */
    cw_u32_array traps;      /* its own, by id */
    cw_u32_array trapped_by; /* by id */
    double appeal_radius;
    bool is_afar_body;       /* it is in the cell's `afar` */
    uint32_t landmark_place; /* in the cell's `landmarks`, or CW_NOWHERE */
    cw_body *body;
    uint64_t reached_tick; /* when `reaches_player` was last found true */
    uint32_t quarry;       /* the id of the entity that its goal follows */
    cw_vec3 quarry_offset;
} cw_extras;

typedef struct cw_pool {
    cw_entity *entities; /* all the slots; the system commits their memory as they are used */
    uint32_t used;       /* slots that have ever held an entity */
    uint32_t count, ghost_count; /* the first includes the second */
    uint32_t player_count;       /* of the reals */
    cw_u32_array free_slots;
    cw_id_map slot_of_id;
    uint32_t last_id;
} cw_pool;

typedef struct cw_timer {
    double due, repeat;
    uint64_t due_tick;
    cw_value user_data;
    cw_entity *entity;       /* NULL while this one is free */
    uint32_t id;             /* 0 for a think */
    uint32_t stamp;          /* changes whenever it is taken off the wheel */
    uint32_t earlier, later; /* in its spoke, or `later` in the list of free timers */
    uint32_t previous_sibling, next_sibling;
    uint32_t turn; /* the wheel's count of those, when it was put on */
    bool is_on_wheel;
    bool is_unlisted; /* it was unpacked, and another entity's has its id in `timer_of_id` */
} cw_timer;

typedef struct cw_due_timer {
    double due;
    uint32_t order, timer, stamp;
} cw_due_timer;

typedef struct cw_wheel {
    CW_ARRAY(cw_timer) timers;
    uint32_t first_free;
    uint32_t turns, unlisted_count;
    struct {
        uint32_t first, last;
    } spokes[CW_WHEEL_SIZE];
    cw_id_map timer_of_id;
    CW_ARRAY(cw_due_timer) due;
} cw_wheel;

typedef struct cw_told_level {
    const cw_level *level;
    bool has_client_only;
} cw_told_level;

typedef struct cw_space_data {
    uint32_t space;
    cw_buffer pairs;
} cw_space_data;

/* A login that the base has yet to answer. */
typedef struct cw_arrival {
    uint32_t session;
    char *name;
    uint32_t *wire_types;
    cw_buffer login; /* the body of its CW_MAIL_LOGIN */
    bool is_modern;
} cw_arrival;

typedef struct cw_made_space {
    uint32_t space, maker; /* the id of the cell part that it was made for */
} cw_made_space;

typedef struct cw_ties {
    CW_ARRAY(cw_arrival) arrivals;
    cw_id_map arrival_of_session, session_of_proxy;
    CW_ARRAY(cw_made_space) made_spaces;
    cw_id_map is_made_space;
    uint32_t next_swept;
    void *channels; /* a tsearch tree, by name */
} cw_ties;

typedef struct cw_waiter {
    char *name;
    cw_client_identity client; /* its session is 0 once it has left */
} cw_waiter;

struct cw_cell {
    cw_cell_config config;
    const cw_settings *settings;
    const cw_entity_type *player_type; /* or NULL */
    cw_motion start;                   /* where players appear */
    uint64_t tick;
    uint64_t skipped_ticks; /* by which a save, or a cluster, has put the clock on */
    bool is_ticking;
    double seconds_per_tick;
    cw_cell_stats stats;
    cw_phase_watcher phase_watcher;

    cw_pool pool;
    CW_ARRAY(cw_replica *) graves; /* destroyed, with their scripts still to release */
    cw_id_map spaces;
    uint32_t last_space;
    uint32_t last_controller; /* timers, goals and traps draw their ids from one counter */

    cw_entity_array movers, tickers; /* only those that are running */
    cw_handle_array unplaced, witnessed;
    cw_wheel wheel;
    CW_ARRAY(struct cw_trap *) traps;
    cw_id_map trap_of_id;

    cw_physics *physics;        /* NULL until something needs it */
    cw_handle_array reaching;   /* those with `reaches_player` */
    cw_u32_array bare_missiles; /* a bit for each slot: it is a missile, and not solid */

    cw_rewind rewind;
    bool has_drivers; /* a client has sent inputs, at some time */

    cw_interest *interest;
    /* The same geometry with the roles swapped: entities with an appeal radius watch for players.
     * NULL until there is one. */
    cw_interest *afar;
    cw_entity_array landmarks;              /* always relevant */
    CW_ARRAY(cw_new_temporary) temporaries; /* of this tick */
    CW_ARRAY(cw_told_level) told_levels;
    CW_ARRAY(cw_space_data) space_data;
    cw_id_map data_of_space;
    cw_replicator *replicator;

    CW_ARRAY(cw_seat *) seats;
    cw_u32_array seat_name_hashes; /* beside `seats` */
    cw_id_map seat_of_session;
    CW_ARRAY(cw_waiter) lobby;
    cw_ties ties;
    cw_border border;
    cw_space_herald space_herald;
    cw_seat_herald seat_herald;
    bool has_arrivals;       /* some seat `has_arrived` */
    uint32_t next_temporary; /* to pass on */

    /* Scratch space for the steps of a tick, which do not nest. */
    cw_arena messages;
    cw_handle_array handles;
    cw_u32_array trap_ids, nearby, crossing;
};

static inline bool cw_handles(const cw_cell *cell, const cw_entity *entity, cw_hook hook) {
    return cell->config.hooks.handled[entity->replica->type->index] >> hook & 1;
}

static inline void cw_run_hook(cw_cell *cell, cw_entity *entity, cw_hook_call call) {
    if (entity->script && !entity->is_ghost && cw_handles(cell, entity, call.hook)) {
        cw_replica_stir(entity->replica);
        cell->config.hooks.run(cell->config.hooks.context, entity, &call);
    }
}

static inline void cw_herald_space(const cw_cell *cell, cw_space_change change) {
    if (cell->space_herald.on_change) {
        cell->space_herald.on_change(cell->space_herald.context, &change);
    }
}

static inline void cw_herald_seat(const cw_cell *cell, const cw_seat *seat, cw_seat_news news) {
    if (cell->seat_herald.on_change) {
        cell->seat_herald.on_change(cell->seat_herald.context, seat, news);
    }
}

/* pool.c */
void cw_pool_init(cw_cell *cell);
void cw_pool_free(cw_cell *cell);
uint32_t cw_pool_next_id(cw_cell *cell);
/* With an `id` of 0 it takes the next. */
cw_entity *cw_pool_take(cw_cell *cell, uint32_t id, bool is_player, cw_error *error);
/* NULL if no slot at all is left. */
cw_entity *cw_pool_take_for_ghost(cw_cell *cell, uint32_t id);
void cw_pool_set_ghost(cw_cell *cell, cw_entity *entity, bool is_ghost);
void cw_pool_give_back(cw_cell *cell, cw_entity *entity);
/* The next id from 1 to INT32_MAX that neither map holds. */
uint32_t cw_next_id(uint32_t *last, const cw_id_map *a, const cw_id_map *b);
uint32_t cw_next_controller_id(cw_cell *cell);

/* entity.c */
cw_entity *cw_entity_create(cw_cell *cell, const cw_entity_type *type, uint32_t space,
                            const cw_motion *pose, bool is_player, cw_error *error);
/* The same with an id that is free. */
cw_entity *cw_entity_create_as(cw_cell *cell, uint32_t id, const cw_entity_type *type,
                               uint32_t space, const cw_motion *pose, bool is_player,
                               cw_error *error);
/* For a slot that has just been taken. */
void cw_entity_set_up(cw_cell *cell, cw_entity *entity, const cw_entity_type *type, uint32_t space,
                      const cw_motion *pose);
cw_extras *cw_extras_of(cw_entity *entity);
/* Takes it out of the world without running any hook. */
void cw_entity_remove(cw_cell *cell, cw_entity *entity);
/* Releases the oldest `count` graves. */
void cw_release_graves(cw_cell *cell, uint32_t count);

/* activity.c */
/* Puts it on the lists of movers and tickers that it now belongs on, and off the others. */
void cw_activity_refresh(cw_cell *cell, cw_entity *entity);
/* It is somewhere new, and the interest update has yet to say whether that is near a player. */
void cw_activity_arrive(cw_cell *cell, cw_entity *entity);
void cw_activity_follow(cw_cell *cell, const cw_interest_changes *changes);
void cw_activity_remove(cw_cell *cell, cw_entity *entity);
void cw_run_tickers(cw_cell *cell);

/* movement.c */
cw_motion *cw_own_pose(cw_entity *entity);
bool cw_is_propelled(const cw_entity *entity);
/* Its own pose has changed: tells interest and replication, and carries its riders. */
void cw_entity_moved(cw_cell *cell, cw_entity *entity);
/* The server has moved it, so its client must follow. */
void cw_overrule_client(cw_entity *entity);
void cw_place_in_world(cw_entity *entity, cw_vec3 position);
void cw_face_in_world(cw_entity *entity, cw_direction direction);
/* Puts the clock on, through ticks in which nothing moves. */
void cw_jump_to_tick(cw_cell *cell, uint64_t tick);
void cw_move_entities(cw_cell *cell);

/* bodies.c */
void cw_bodies_close_space(cw_cell *cell, uint32_t space);
void cw_wake_large_bodies(cw_cell *cell);
void cw_mark_bare_missile(cw_cell *cell, uint32_t slot, bool is_bare_missile);

/* contacts.c */
/* Adds the entities that reach their goals to `handles`. */
void cw_step_bodies(cw_cell *cell);
void cw_announce_contacts(cw_cell *cell);

/* pilots.c: each entity here is simulated. */
void cw_pursue_goal(const cw_cell *cell, cw_entity *entity);
void cw_end_pursuit(cw_entity *entity);
/* Stops it if it has arrived. */
bool cw_finish_pursuit(cw_entity *entity);
bool cw_pilot_take_move(cw_cell *cell, cw_entity *player, cw_vec3 position);
/* Simulates the players whose clients have been overruled, or have fallen silent. */
void cw_review_pilots(cw_cell *cell);
/* Physics has moved it, which its client may have to be told. */
void cw_pilot_moved(cw_cell *cell, cw_entity *player);

/* vehicles.c */
void cw_vehicles_remove(cw_cell *cell, cw_entity *entity);

/* temporaries.c */
void cw_show_temporaries(cw_cell *cell);

/* timers.c */
void cw_wheel_init(cw_wheel *wheel);
void cw_wheel_free(cw_wheel *wheel);
void cw_timers_remove(cw_cell *cell, cw_entity *entity);
/* It has woken, and missed a think while it slept. */
void cw_timers_resume_think(cw_cell *cell, cw_entity *entity);
/* The clock has jumped past some. */
void cw_timers_catch_up(cw_cell *cell);
void cw_run_timers(cw_cell *cell);

/* traps.c */
/* Runs CW_HOOK_LEAVE_TRAP for each trap that holds it. */
void cw_traps_release(cw_cell *cell, cw_entity *entity);
void cw_traps_remove(cw_cell *cell, cw_entity *entity);
void cw_run_traps(cw_cell *cell);
double cw_traps_longest_range(const cw_cell *cell, uint32_t space);

/* visibility.c */
void cw_visibility_seat(cw_cell *cell, cw_entity *player);
/* For a seat that has come from another cell, and sees what it saw there. */
void cw_visibility_resume(cw_cell *cell, cw_entity *player);
void cw_visibility_unseat(cw_cell *cell, cw_entity *player);
void cw_visibility_change_space(cw_cell *cell, cw_entity *entity, uint32_t space);
void cw_visibility_remove(cw_cell *cell, cw_entity *entity);
void cw_visibility_on_witnessed(void *context, cw_replica *replica, bool is_witnessed);
void cw_update_interest(cw_cell *cell);
void cw_announce_sightings(cw_cell *cell);

/* space_data.c */
void cw_drop_space_data(cw_cell *cell, uint32_t space);
void cw_space_data_free(cw_cell *cell);

/* whereabouts.c */
/* Tells a player's client its area of interest and its level, if either has changed. */
void cw_tell_whereabouts(cw_cell *cell, const cw_entity *player);

/* lobby.c */
void cw_lobby_enter(cw_cell *cell, const char *name, cw_client_identity client);
void cw_lobby_leave(cw_cell *cell, uint32_t session);
void cw_lobby_retry(cw_cell *cell);
void cw_lobby_free(cw_cell *cell);

/* players.c */
/* Gives a login that has been admitted the player of its name. */
cw_seating cw_seat_login(cw_cell *cell, const char *name, cw_client_identity client,
                         cw_error *refusal);
void cw_receive_messages(cw_cell *cell);
/* The caller gives it its witness, and its player or shell. */
cw_seat *cw_seat_create(cw_cell *cell, const char *name, uint32_t session);
bool cw_announces_sightings(const cw_cell *cell, const cw_entity *player);
void cw_seat_take_over(cw_cell *cell, cw_seat *seat, cw_client_identity client);
/* Logs out, at once, one that is closing. */
void cw_seat_dismiss(cw_cell *cell, cw_seat *seat);
void cw_refuse_login(cw_cell *cell, uint32_t session, const char *name, const char *reason);
/* Its player is being destroyed. */
void cw_seat_vacate(cw_cell *cell, cw_seat *seat);
void cw_seat_close(cw_cell *cell, cw_seat *seat, const char *reason);
void cw_seat_free(cw_cell *cell, cw_seat *seat);
/* Runs delayed calls, and closes the sessions that are due to. */
void cw_tend_seats(cw_cell *cell);

/* mail.c */
void cw_tell_base(const cw_cell *cell, cw_mail mail);
cw_mailbox cw_mailbox_of_seat(const cw_seat *seat);
/* Reads the value of a base property that a client sees. */
void cw_set_base_value(const cw_cell *cell, cw_replica *replica, uint32_t index, cw_reader *reader);

/* proxies.c */
void cw_proxies_ask_base(cw_cell *cell, const char *name, cw_bytes data, cw_client_identity client);
/* A session with no seat has ended. */
void cw_proxies_lose_arrival(cw_cell *cell, uint32_t session);
void cw_proxies_attach(cw_cell *cell, const cw_mail *mail);
void cw_proxies_disconnect(cw_cell *cell, const cw_mail *mail);
/* Leaves a proxy's seat with neither player nor shell. */
void cw_proxies_release(cw_cell *cell, cw_seat *seat);
/* From a shell to a new cell part, and back as that part ends. */
void cw_seat_embody(cw_cell *cell, cw_seat *seat, cw_entity *entity);
void cw_seat_disembody(cw_cell *cell, cw_seat *seat);
void cw_ties_free(cw_ties *ties);

/* parts.c */
void cw_parts_create(cw_cell *cell, const cw_mail *mail);
void cw_parts_report_end(cw_cell *cell, const cw_entity *entity);
/* Ends the spaces that were made for cell parts, once no cell part or player is left in them. */
void cw_parts_sweep_spaces(cw_cell *cell);

/* channels.c */
void cw_channels_take(cw_cell *cell, const cw_mail *mail);
void cw_channels_leave_all(cw_cell *cell, cw_seat *seat);
void cw_channels_read(cw_cell *cell, cw_seat *seat, cw_reader *reader);

/* seat_moves.c */
/* Frees it, and tells neither its client nor the base. */
void cw_seat_send_away(cw_cell *cell, cw_seat *seat);

/* requests.c */
void cw_requests_forget_player(cw_cell *cell, cw_seat *seat);
void cw_requests_start(cw_cell *cell, cw_seat *seat);
void cw_receive_move(cw_cell *cell, cw_seat *seat, cw_bytes message);
void cw_receive_requests(cw_cell *cell, cw_seat *seat, cw_bytes message);
void cw_run_delayed_requests(cw_cell *cell, cw_seat *seat);
