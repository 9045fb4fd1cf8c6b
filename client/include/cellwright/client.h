/* The Cellwright client library. docs/c-client.md is its manual.
 *
 * A client, and every client that shares its resource store, belongs to one thread. Text is UTF-8.
 * Times are microseconds on a steady clock with any origin. A function that returns false or 0
 * leaves its reason in cw_client_error. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef struct cw_definitions cw_definitions;
typedef struct cw_resources cw_resources;
typedef struct cw_resource cw_resource;
typedef struct cw_arguments cw_arguments;
typedef struct cw_client cw_client;

/* ---- Definitions: a world's entity types and levels. Clients on any thread may share them. ----
 */

/* NULL on failure, with the problems in `error`, one per line. For a world that extends stock, it
 * uses the world's own defs/stock if there is one, and else the one installed with this library. */
cw_definitions *cw_definitions_load(const char *world, char *error, size_t error_size);
void cw_definitions_free(cw_definitions *definitions);

/* ---- Values ---- */

/* A view of a value that the library owns. Pass it by value. It lasts until the callback returns,
 * or else until the client next receives, updates or polls. */
typedef struct cw_data {
    const struct cw_value *value; /* NULL if there is no such value */
    const struct cw_type *type;
} cw_data;

typedef enum cw_data_kind {
    CW_DATA_MISSING,
    CW_DATA_NONE,
    CW_DATA_BOOL,
    CW_DATA_INT,
    CW_DATA_UINT, /* above INT64_MAX */
    CW_DATA_FLOAT,
    CW_DATA_TEXT,
    CW_DATA_BYTES,
    CW_DATA_VECTOR,
    CW_DATA_LIST, /* or a tuple */
    CW_DATA_DICT, /* or a FIXED_DICT */
    CW_DATA_ENTITY,
} cw_data_kind;

/* On a value of another kind, each of these gives 0, "" or a missing value. */
cw_data_kind cw_data_kind_of(cw_data data);
int64_t cw_data_int(cw_data data); /* also of a bool, and an entity's id */
uint64_t cw_data_uint(cw_data data);
double cw_data_float(cw_data data);     /* also of an integer */
const char *cw_data_text(cw_data data); /* or bytes; a NUL follows them */
/* Of bytes, components, items or entries. */
uint32_t cw_data_count(cw_data data);
double cw_data_component(cw_data vector, uint32_t index);
/* A list's item, or the value of a dict's entry. */
cw_data cw_data_item(cw_data data, uint32_t index);
/* The key of a dict's entry. A FIXED_DICT has only cw_data_name. */
cw_data cw_data_key(cw_data dict, uint32_t index);
/* The key of a dict's entry as text, or NULL if it is something else. */
const char *cw_data_name(cw_data dict, uint32_t index);
cw_data cw_data_field(cw_data dict, const char *name);

/* Builds a list of values. They are checked against their declared types when they are used. */
cw_arguments *cw_arguments_create(void);
void cw_arguments_free(cw_arguments *arguments);
void cw_arguments_add_none(cw_arguments *arguments);
void cw_arguments_add_bool(cw_arguments *arguments, bool value);
void cw_arguments_add_int(cw_arguments *arguments, int64_t value);
void cw_arguments_add_uint(cw_arguments *arguments, uint64_t value);
void cw_arguments_add_float(cw_arguments *arguments, double value);
void cw_arguments_add_text(cw_arguments *arguments, const char *text);
void cw_arguments_add_bytes(cw_arguments *arguments, const void *bytes, size_t size);
void cw_arguments_add_vector(cw_arguments *arguments, const float *components, uint32_t count);
/* Adds a copy. `data.type` may be NULL. */
void cw_arguments_add_data(cw_arguments *arguments, cw_data data);
/* What is added up to the matching end goes inside. A dict takes key, value, key, value. */
void cw_arguments_begin_list(cw_arguments *arguments);
void cw_arguments_begin_dict(cw_arguments *arguments);
void cw_arguments_end(cw_arguments *arguments);

/* ---- Resources: reference-counted files from a world's assets. Clients may share them. ---- */

typedef struct cw_resources_config {
    const char *folder;
    size_t max_file_size; /* 0 for 256 MiB */
    bool is_manual;       /* no loading thread: files load during cw_client_update */
    /* Optional. Turns a file into the engine's own object, on the loading thread. It must lead to
     * one cw_resource_finish or cw_resource_fail, now or later, on any thread. `bytes` last until
     * then. */
    void (*load)(void *context, cw_resource *resource, const void *bytes, size_t size);
    /* Optional. Frees such an object, on the clients' thread. */
    void (*unload)(void *context, const char *name, void *object);
    void *context;
} cw_resources_config;

/* NULL if the thread cannot start. */
cw_resources *cw_resources_create(const cw_resources_config *config);
/* Call it after destroying its clients. It does not wait for the engine's unfinished loads. */
void cw_resources_destroy(cw_resources *resources);
/* While a store with no thread is paused, nothing loads. */
void cw_resources_pause(cw_resources *resources, bool is_paused);
/* How many are loading, loaded or failed. */
uint32_t cw_resources_count(const cw_resources *resources);

/* False if the store has been destroyed: `object` is then still the caller's to free. */
bool cw_resource_finish(cw_resource *resource, void *object);
void cw_resource_fail(cw_resource *resource, const char *reason);
const char *cw_resource_name(const cw_resource *resource);
void *cw_resource_object(const cw_resource *resource);
/* The file's contents, if the store has no `load` callback. */
const void *cw_resource_bytes(const cw_resource *resource, size_t *size);

/* ---- Events ---- */

typedef enum cw_event_kind {
    CW_EVENT_CONNECTED,
    CW_EVENT_DISCONNECTED, /* text, is_error. Every entity has left and is forgotten by now */
    CW_EVENT_PREPARE,      /* it is pending: name its prerequisites with cw_client_require */
    CW_EVENT_ENTER,        /* is_from_cache, bytes */
    CW_EVENT_LEAVE,        /* bytes; enters and leaves strictly alternate */
    CW_EVENT_FORGET,       /* is_destroyed. It is about to go from every list */
    CW_EVENT_SET,          /* name, value, old */
    CW_EVENT_SET_NESTED,   /* name, value, path, old: the item before; missing for a new key */
    CW_EVENT_SET_SLICE,    /* name, value, path, start, end, old: a list of the replaced items */
    CW_EVENT_CALL,         /* name, arguments */
    CW_EVENT_SPACE,        /* old_space: the active player is now in another space */
    CW_EVENT_LOG,          /* text, is_error */
    CW_EVENT_LEVEL,        /* text: the player is now in this level, or with NULL in none */
    CW_EVENT_UPDATE,       /* seconds: since this visual entity's last update */
} cw_event_kind;

/* One step into a container. */
typedef struct cw_path_step {
    uint32_t index;   /* for cw_data_item */
    const char *name; /* in a FIXED_DICT, or NULL */
    cw_data key;      /* in any other dict, or missing */
} cw_path_step;

/* All that it points to lasts until the listener returns. */
typedef struct cw_event {
    cw_event_kind kind;
    uint32_t tick;    /* of the packet that caused it, or else the newest */
    int32_t id;       /* 0 unless it is about an entity */
    const char *type; /* the entity's */
    const char *name; /* of the property or method */
    uint32_t member;  /* its number among the type's client properties or client methods */
    cw_data value;    /* the property's whole new value */
    cw_data old;
    const cw_path_step *path; /* to the item, or to the container of a slice */
    uint32_t path_length;
    uint32_t start, end; /* where a slice's new items are */
    const cw_data *arguments;
    uint32_t argument_count;
    uint32_t bytes; /* of the record that brought it into view or took it out; 0 without one */
    uint32_t old_space;
    double seconds;
    const char *text;
    bool is_from_cache, is_destroyed, is_error;
} cw_event;

/* It may call anything here. cw_client_disconnect and cw_client_destroy take effect once every
 * listener has returned; receiving, updating and polling do nothing. */
typedef void cw_listener(void *context, cw_client *client, const cw_event *event);

/* ---- The client ---- */

enum {
    CW_CLIENT_KEY_SIZE = 32
};

/* Zero is the default of all but `definitions`. Both handles must outlive the client. */
typedef struct cw_client_config {
    const cw_definitions *definitions;
    cw_resources *resources; /* without it, every resource is missing */
    const char *name;
    const void *login_data;
    size_t login_data_size;
    const uint8_t *server_key; /* CW_CLIENT_KEY_SIZE bytes; NULL trusts whoever answers */
    double timeout_seconds;    /* for each step of connecting; 0 for 10 */

    /* For repeatable simulations only: it replaces the system's secure source. The server chooses
     * where both sides' sequence numbers start. */
    void (*random)(void *context, void *bytes, size_t size);
    void *random_context;
} cw_client_config;

typedef enum cw_client_state {
    CW_CLIENT_DISCONNECTED,
    CW_CLIENT_CONNECTING,
    CW_CLIENT_CONNECTED,
    CW_CLIENT_CLOSING, /* it has logged out, and the server has yet to answer */
} cw_client_state;

/* Reads a key as `cellwright key` prints it. */
bool cw_client_parse_key(const char *text, uint8_t key[CW_CLIENT_KEY_SIZE]);

cw_client *cw_client_create(const cw_client_config *config);
/* Disconnects first. Accepts NULL. */
void cw_client_destroy(cw_client *client);
const char *cw_client_error(const cw_client *client);
cw_client_state cw_client_get_state(const cw_client *client);

typedef enum cw_credential {
    CW_CREDENTIAL_NONE, /* a guest, which is how a client starts */
    CW_CREDENTIAL_PASSWORD,
    CW_CREDENTIAL_NEW_PASSWORD, /* the same, but it registers the name if that has no account */
    CW_CREDENTIAL_TOKEN,        /* good for one login; the client needs no name */
} cw_credential;

/* Says how its later logins prove the name. It keeps a copy of `secret`. */
void cw_client_set_credential(cw_client *client, cw_credential kind, const char *secret);

/* Listeners hear each event in the order in which they were added. */
void cw_client_listen(cw_client *client, cw_listener *listener, void *context);
void cw_client_unlisten(cw_client *client, cw_listener *listener, void *context);

/* Either the library owns a UDP socket and the clock. `address` is HOST:PORT, and needs a
 * `server_key` unless it is loopback. Polling never blocks; looking up a host's name does. For a
 * cluster, list up to 16 gateways with commas: if one is lost, the client resumes on the next. */
bool cw_client_connect(cw_client *client, const char *address);
void cw_client_poll(cw_client *client);

/* Or the caller supplies both. `send` must not call the client. */
typedef void cw_client_send(void *context, const void *datagram, size_t size);
bool cw_client_connect_with(cw_client *client, cw_client_send *send, void *context, int64_t now);
/* The same with one context for each of 1 to 16 gateways. It copies the list. */
bool cw_client_connect_with_any(cw_client *client, cw_client_send *send, void *const *contexts,
                                uint32_t count, int64_t now);
void cw_client_receive(cw_client *client, const void *datagram, size_t size, int64_t now);
/* Sends what is due, finishes loads, and moves the clock that poses are shown for. */
void cw_client_update(cw_client *client, int64_t now);

/* Logs out. For the server to hear of it, go on polling or updating while the state is CLOSING.
 * The client may connect again. */
void cw_client_disconnect(cw_client *client);
/* Whether nothing is loading, and every call, request and move has had time to arrive even if it
 * was lost once. That is an estimate: repeated loss can make it true too early. */
bool cw_client_is_idle(const cw_client *client);

/* When an update next has something to send or a time-out to notice. Other calls may move it. */
int64_t cw_client_deadline(const cw_client *client);
/* The time last given or polled. */
int64_t cw_client_now(const cw_client *client);
/* The newest tick received. */
uint32_t cw_client_tick(const cw_client *client);
/* The server's time in seconds, as its packets show it. It never runs backwards in a session. */
double cw_client_server_time(const cw_client *client);

/* The name of the level that the player is in, or NULL. It lasts until CW_EVENT_LEVEL. */
const char *cw_client_level(const cw_client *client);
/* The radius of the player's area of interest, in metres. 0 until the server has sent it. */
double cw_client_view_radius(const cw_client *client);

/* A key and a value that the cell's `setSpaceData` gave. Both are UTF-8, with no NUL after them. */
typedef struct cw_space_datum {
    const char *key, *value;
    size_t key_size, value_size;
} cw_space_datum;

/* The data of the player's space. Both return false if there is no such entry. The texts last until
 * the next cw_client_update. */
bool cw_client_space_data(const cw_client *client, const char *key, cw_space_datum *datum);
bool cw_client_space_data_at(const cw_client *client, uint32_t index, cw_space_datum *datum);

typedef struct cw_client_stats {
    uint64_t bytes_received, bytes_sent; /* of datagrams */
    uint64_t datagrams_received, datagrams_sent;
    uint64_t record_bytes;       /* of the bytes received, those in records and motions */
    uint64_t enters, cache_hits; /* a hit is an enter that came from the cache */
    uint64_t requests;           /* calls and refreshes made */
    uint64_t moves, moves_delivered;
    uint64_t refreshes; /* entities asked for whole */
    uint64_t checksum_failures;
    uint64_t bad_records;   /* that did not decode */
    uint64_t dropped_calls; /* beyond what a pending entity may hold */
    uint64_t corrections;   /* of the player's position, by the server */
    /* Of a driven player: the states that its prediction was checked against, those that moved it
     * by over 1 cm, and by how many metres. Teleports are not counted. */
    uint64_t predictions, mispredictions;
    double last_prediction_error, worst_prediction_error;
    double round_trip_seconds, interpolation_delay_seconds;
} cw_client_stats;

void cw_client_get_stats(const cw_client *client, cw_client_stats *stats);

/* ---- Entities. The server's have positive ids, and client-only ones negative. ---- */

typedef enum cw_entity_list {
    CW_LIST_PENDING, /* in view, and loading */
    CW_LIST_ACTIVE,
    CW_LIST_CACHED,
} cw_entity_list;

typedef struct cw_entity_info {
    const char *type;
    const char *classname; /* NULL unless the client created it from the level */
    cw_entity_list list;
    uint32_t space;
    bool is_player, is_client_only;
} cw_entity_info;

typedef struct cw_pose {
    double position[3], velocity[3]; /* in the world, even for a rider */
    float roll, pitch, yaw;
    int32_t vehicle; /* or 0 */
} cw_pose;

/* A list's order changes whenever an entity joins or leaves it. */
uint32_t cw_client_count(const cw_client *client, cw_entity_list list);
int32_t cw_client_entity_at(const cw_client *client, cw_entity_list list, uint32_t index);
/* 0 until the server has sent it. */
int32_t cw_client_player(const cw_client *client);

/* These are false, NULL or missing for an entity on no list, and leave no error. */
bool cw_client_entity_info(const cw_client *client, int32_t id, cw_entity_info *info);
/* Where to draw it now. */
bool cw_client_pose(const cw_client *client, int32_t id, cw_pose *pose);
/* Where it is on the newest tick received, with no interpolation delay. */
bool cw_client_latest_pose(const cw_client *client, int32_t id, cw_pose *pose);
cw_data cw_client_property(const cw_client *client, int32_t id, const char *name);
/* NULL past the last one. */
const char *cw_client_property_name(const cw_client *client, int32_t id, uint32_t index);
/* The keys of an entity that the client created from the level, as the file has them. A name may
 * be in any case. */
const char *cw_client_key(const cw_client *client, int32_t id, const char *name);
const char *cw_client_key_name(const cw_client *client, int32_t id, uint32_t index);

/* Moves the player or a client-only entity. The pose's velocity and vehicle are not used. */
bool cw_client_move(cw_client *client, int32_t id, const cw_pose *pose);

typedef struct cw_drive {
    double wish_velocity[3]; /* in the world; Y counts only while swimming */
    double yaw, pitch;
    bool jump;
} cw_drive;

/* Moves the player by inputs, until it is next given to cw_client_move. The wish and the direction
 * hold until the next call, and a jump is tried once. See docs/prediction.md. */
bool cw_client_drive(cw_client *client, const cw_drive *drive);
/* Whether the player's pose is predicted from its inputs, rather than following the server's. */
bool cw_client_is_predicting(const cw_client *client);
/* False unless it is predicting. */
bool cw_client_is_on_ground(const cw_client *client);

/* Calls an exposed method of a pending or active entity. NULL is no arguments. */
bool cw_client_call(cw_client *client, int32_t id, const char *method,
                    const cw_arguments *arguments);
/* The same for any id, so that only the server decides. It also sends a method that the type has
 * but does not expose, under a number that the server refuses. */
bool cw_client_call_unchecked(cw_client *client, int32_t id, const char *type, const char *method,
                              const cw_arguments *arguments);

/* Makes a client-only entity, and returns its id. `properties` is name, value, name, value, or
 * NULL. With a `vehicle`, the pose is relative to that entity. */
int32_t cw_client_create_entity(cw_client *client, const char *type, const cw_pose *pose,
                                const cw_arguments *properties);
/* These two are for client-only entities alone. */
bool cw_client_set_properties(cw_client *client, int32_t id, const cw_arguments *properties);
bool cw_client_destroy_entity(cw_client *client, int32_t id);

enum {
    CW_VISUAL_UPDATES_PER_SECOND = 10
};

/* How a visual entity moves and ends. On a vehicle, it moves relative to that. */
typedef struct cw_visual {
    double velocity[3], acceleration[3];
    double angular_velocity[3]; /* of roll, pitch and yaw */
    double lifetime;            /* seconds from now, or from its entering if it has yet to */
    bool has_lifetime;
    bool wants_updates; /* CW_EVENT_UPDATE, CW_VISUAL_UPDATES_PER_SECOND times a second */
} cw_visual;

/* Makes a client-only entity a visual one, or changes how it goes on from where it is now. It is
 * destroyed when its lifetime ends, it is out of view, or the player changes space. */
bool cw_client_set_visual(cw_client *client, int32_t id, const cw_visual *visual);
/* Its velocity now, and the lifetime that is left. False, and all zero, unless it is visual. */
bool cw_client_get_visual(const cw_client *client, int32_t id, cw_visual *visual);

/* Keeps a resource for the client's life. No entity enters while a preload is loading. */
void cw_client_preload(cw_client *client, const char *name);
/* During an entity's CW_EVENT_PREPARE: it enters once this has loaded or failed, and holds it until
 * it has left. */
bool cw_client_require(cw_client *client, int32_t id, const char *name);
/* A resource that something holds and that has loaded, or NULL. */
const cw_resource *cw_client_resource(const cw_client *client, const char *name);

/* For testing repair: changes a held property behind the server's back. */
bool cw_client_corrupt(cw_client *client, int32_t id, const char *name);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
