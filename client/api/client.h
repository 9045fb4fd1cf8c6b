/* The inside of a cw_client, for the rest of the library and for its tests. */
#pragma once

#include "client/api/definitions.h"
#include "client/connection/connection.h"
#include "client/manager/manager.h"
#include "common/wire/address.h"

typedef struct cw_listening {
    cw_listener *listener; /* NULL once it has been removed */
    void *context;
} cw_listening;

struct cw_client {
    cw_manager manager;
    cw_time now;
    CW_ARRAY(cw_listening) listeners;

    cw_connection_config login; /* the next connection's; it owns the name and the data */
    cw_key server_key;
    cw_connection *connection; /* the latest one, or NULL */
    cw_client_send *send;
    void *routes[CW_MAX_LISTED_ADDRESSES]; /* its contexts, of which `login` has the count */
    bool owns_sockets;                     /* which those then are */

    bool is_in_session; /* from connecting until CW_EVENT_DISCONNECTED */
    bool wants_to_disconnect, wants_to_be_destroyed;
    uint32_t depth; /* of calls that may run listeners */

    cw_error error;
};

/* These two go around anything that may run listeners. The outermost end does what listeners have
 * put off, and returns false if that destroyed the client. */
void cw_client_begin(cw_client *client);
bool cw_client_end(cw_client *client);

/* Applies an Update as if the connection had delivered it. Goes between begin and end. */
bool cw_client_take_update(cw_client *client, uint64_t sequence, cw_bytes payload,
                           double tick_rate);

/* Hands the connection the inputs that the server has yet to run, if there is a new one. */
void cw_client_send_inputs(cw_client *client);
/* Has the next call say what this client was showing, and which input it follows. */
void cw_client_date_calls(cw_client *client);

/* The method that a client may call by this name, or NULL. */
const cw_method *cw_find_exposed_method(const cw_entity_type *type, const char *name);
/* Sends one checked value for each of the method's arguments. */
bool cw_client_send_call(cw_client *client, int32_t id, uint32_t wire_index,
                         const cw_method *method, const cw_value *values);
/* NULL, with the client's error set, unless a client may create entities of that type. */
const cw_entity_type *cw_client_only_type(cw_client *client, const char *name);
/* Takes one checked value for each slot, even if it fails and returns 0. `visual` is NULL, or
 * checked. */
int32_t cw_client_create_from_values(cw_client *client, const cw_entity_type *type,
                                     const cw_pose *pose, const cw_visual *visual,
                                     cw_value *values);
bool cw_visual_check(const cw_visual *visual, cw_error *error);
void cw_visual_apply(cw_manager *manager, cw_replica *replica, const cw_visual *visual);
cw_pose cw_pose_of_motion(const cw_motion *motion);
