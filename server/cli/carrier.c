#include "server/cli/carrier.h"

#include <errno.h>
#include <inttypes.h>
#include <nats/nats.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "common/core/array.h"
#include "common/core/text.h"
#include "server/cluster/mesh.h"

enum {
    /* In milliseconds. A tick waits for a write, so a server that takes none is soon given up. */
    CONNECT_TIMEOUT = 5000,
    WRITE_DEADLINE = 1000,
    RECONNECT_WAIT = 100,
    PING_INTERVAL = 2000,
    CLOSING_PATIENCE = 5000,

    UNANSWERED_PINGS = 3,
    LARGEST_FRAME = 1 << 20,
    /* Beyond this, frames that the loop has yet to take are dropped. The mesh sends them again. */
    MOST_WAITING_BYTES = 256 << 20,
    SUBJECT_SIZE = 160,
};

typedef CW_ARRAY(natsMsg *) message_list;

struct cw_carrier {
    cw_carrier_config config;
    natsConnection *connection;
    natsSubscription *subscription;
    char prefix[SUBJECT_SIZE - 16];
    size_t frame_size;
    message_list taken;
    uint64_t frames_unsent, disconnections_logged;
    bool has_logged_absence, has_logged_size;
    cw_error last_complaint;

    /* The library's threads write the rest. */
    atomic_bool is_connected, is_closed;
    atomic_uint_fast64_t disconnections;
    pthread_mutex_t mutex;
    message_list waiting;
    size_t waiting_bytes;
    cw_error complaint;
};

/* The library's own account may quote the URL, and so a password, unless it is about TLS or comes
 * from the server. */
static bool explain(cw_error *error, const char *what, natsStatus status, const char *account) {
    bool is_safe =
        account && *account && (status == NATS_SSL_ERROR || status == NATS_NOT_PERMITTED);
    char *shown = cw_printable(is_safe ? account : "", is_safe ? strlen(account) : 0);
    cw_fail(error, "%s: %s%s%s", what, natsStatus_GetText(status), is_safe ? ": " : "", shown);
    free(shown);
    return false;
}

static bool check(natsStatus status, const char *what, cw_error *error) {
    return status == NATS_OK || explain(error, what, status, nats_GetLastError(NULL));
}

static void on_message(natsConnection *connection, natsSubscription *subscription, natsMsg *message,
                       void *context) {
    (void)connection;
    (void)subscription;
    cw_carrier *self = context;
    pthread_mutex_lock(&self->mutex);
    bool has_room = self->waiting_bytes < MOST_WAITING_BYTES;
    if (has_room) {
        cw_array_push(&self->waiting, message);
        self->waiting_bytes += (size_t)natsMsg_GetDataLength(message) + SUBJECT_SIZE;
    }
    pthread_mutex_unlock(&self->mutex);
    if (!has_room) {
        natsMsg_Destroy(message);
    }
    self->config.wake(self->config.context);
}

static void on_disconnected(natsConnection *connection, void *context) {
    (void)connection;
    cw_carrier *self = context;
    self->is_connected = false;
    self->disconnections++;
}

static void on_reconnected(natsConnection *connection, void *context) {
    (void)connection;
    cw_carrier *self = context;
    self->is_connected = true;
}

static void on_closed(natsConnection *connection, void *context) {
    (void)connection;
    cw_carrier *self = context;
    self->is_closed = true;
}

static void on_error(natsConnection *connection, natsSubscription *subscription, natsStatus status,
                     void *context) {
    (void)subscription;
    cw_carrier *self = context;
    const char *account = NULL;
    natsConnection_GetLastError(connection, &account);
    pthread_mutex_lock(&self->mutex);
    explain(&self->complaint, "NATS reports", status, account);
    pthread_mutex_unlock(&self->mutex);
}

/* The library reads the file only if a server asks, and anew for each connection. */
static bool set_credentials(natsOptions *options, const char *path, cw_error *error) {
    return access(path, R_OK) == 0
               ? check(natsOptions_SetUserCredentialsFromFiles(options, path, NULL),
                       "cluster.nats_credentials", error)
               : cw_fail(error, "cluster.nats_credentials: cannot read %s: %s", path,
                         strerror(errno));
}

static bool secure(natsOptions *options, const cw_settings *settings, cw_error *error) {
    const char *ca = settings->cluster.nats_ca, *credentials = settings->cluster.nats_credentials;
    const char *certificate = settings->cluster.nats_certificate, *key = settings->cluster.nats_key;
    bool needs_tls = *ca || *certificate || strstr(settings->cluster.nats, "tls://");
    return check(natsOptions_SetSecure(options, needs_tls), "cluster.nats", error) &&
           (!*ca ||
            check(natsOptions_LoadCATrustedCertificates(options, ca), "cluster.nats_ca", error)) &&
           (!*certificate ||
            check(natsOptions_LoadCertificatesChain(options, certificate, *key ? key : certificate),
                  "cluster.nats_certificate", error)) &&
           (!*credentials || set_credentials(options, credentials, error));
}

static void configure(natsOptions *options, cw_carrier *self) {
    natsOptions_SetName(options, "cellwright");
    natsOptions_SetTimeout(options, CONNECT_TIMEOUT);
    natsOptions_SetWriteDeadline(options, WRITE_DEADLINE);
    natsOptions_SetSendAsap(options, true); /* the mesh has batched already */
    natsOptions_SetMaxReconnect(options, -1);
    natsOptions_SetReconnectWait(options, RECONNECT_WAIT);
    natsOptions_SetReconnectJitter(options, RECONNECT_WAIT, RECONNECT_WAIT);
    natsOptions_SetPingInterval(options, PING_INTERVAL);
    natsOptions_SetMaxPingsOut(options, UNANSWERED_PINGS);
    natsOptions_SetDisconnectedCB(options, on_disconnected, self);
    natsOptions_SetReconnectedCB(options, on_reconnected, self);
    natsOptions_SetClosedCB(options, on_closed, self);
    natsOptions_SetErrorHandler(options, on_error, self);
}

static bool set_servers(natsOptions *options, const char *list, cw_error *error) {
    char *copy = cw_copy_string(list), *rest = NULL;
    CW_ARRAY(const char *) urls = {0};
    for (char *url = strtok_r(copy, ", ", &rest); url; url = strtok_r(NULL, ", ", &rest)) {
        cw_array_push(&urls, url);
    }
    bool is_set = urls.count ? check(natsOptions_SetServers(options, urls.items, (int)urls.count),
                                     "cluster.nats", error)
                             : cw_fail(error, "cluster.nats names no server");
    cw_array_free(&urls);
    free(copy);
    return is_set;
}

static bool connect_to_server(cw_carrier *self, cw_error *error) {
    const cw_settings *settings = self->config.settings;
    natsOptions *options = NULL;
    if (!check(natsOptions_Create(&options), "cannot start the NATS library", error)) {
        return false;
    }
    configure(options, self);
    self->is_connected = true;
    bool is_connected = set_servers(options, settings->cluster.nats, error) &&
                        secure(options, settings, error) &&
                        check(natsConnection_Connect(&self->connection, options),
                              "cannot connect to NATS at cluster.nats", error);
    natsOptions_Destroy(options);
    if (!is_connected) {
        return false;
    }
    int64_t limit = natsConnection_GetMaxPayload(self->connection);
    self->frame_size = limit < LARGEST_FRAME ? (size_t)limit : LARGEST_FRAME;
    return limit >= CW_MIN_MESH_FRAME_SIZE ||
           cw_fail(error, "NATS's max_payload must be at least %d", CW_MIN_MESH_FRAME_SIZE);
}

cw_carrier *cw_carrier_open(const cw_carrier_config *config, cw_error *error) {
    cw_carrier *self = cw_alloc(1, sizeof *self);
    self->config = *config;
    pthread_mutex_init(&self->mutex, NULL);
    if (!connect_to_server(self, error)) {
        cw_carrier_close(self);
        return NULL;
    }
    return self;
}

static void destroy_messages(cw_carrier *self) {
    pthread_mutex_lock(&self->mutex);
    for (uint32_t i = 0; i < self->waiting.count; i++) {
        natsMsg_Destroy(self->waiting.items[i]);
    }
    self->waiting.count = 0;
    self->waiting_bytes = MOST_WAITING_BYTES;
    pthread_mutex_unlock(&self->mutex);
}

void cw_carrier_close(cw_carrier *self) {
    if (!self) {
        return;
    }
    destroy_messages(self);
    natsSubscription_Destroy(self->subscription);
    natsConnection_Destroy(self->connection);
    /* Only once the library's threads have ended can no callback come. */
    if (nats_CloseAndWait(CLOSING_PATIENCE) != NATS_TIMEOUT) {
        cw_array_free(&self->waiting);
        cw_array_free(&self->taken);
        pthread_mutex_destroy(&self->mutex);
        free(self);
    }
}

bool cw_carrier_listen(cw_carrier *self, int64_t cluster, uint32_t member, cw_error *error) {
    char subject[SUBJECT_SIZE];
    snprintf(self->prefix, sizeof self->prefix, "%s.%" PRIx64, self->config.settings->cluster.name,
             (uint64_t)cluster);
    snprintf(subject, sizeof subject, "%s.%u", self->prefix, member);
    const char *account = NULL;
    return check(natsConnection_Subscribe(&self->subscription, self->connection, subject,
                                          on_message, self),
                 "cannot subscribe in NATS", error) &&
           check(natsConnection_FlushTimeout(self->connection, CONNECT_TIMEOUT),
                 "cannot subscribe in NATS", error) &&
           (natsConnection_GetLastError(self->connection, &account) != NATS_NOT_PERMITTED ||
            explain(error, "cannot subscribe in NATS", NATS_NOT_PERMITTED, account));
}

size_t cw_carrier_frame_size(const cw_carrier *self) {
    return self->frame_size;
}

void cw_carrier_send(cw_carrier *self, uint32_t to, cw_bytes frame) {
    char subject[SUBJECT_SIZE];
    snprintf(subject, sizeof subject, "%s.%u", self->prefix, to);
    /* While it reconnects the library would keep stale frames, and may hold its lock for long. */
    natsStatus status = self->is_connected ? natsConnection_Publish(self->connection, subject,
                                                                    frame.data, (int)frame.size)
                                           : NATS_CONNECTION_DISCONNECTED;
    self->frames_unsent += status != NATS_OK;
    if (status == NATS_MAX_PAYLOAD && !self->has_logged_size) {
        self->has_logged_size = true;
        cw_log_write(self->config.log, CW_LOG_ERROR,
                     "NATS's max_payload is now below %zu bytes; raise it, or restart this member",
                     self->frame_size);
    }
}

static void log_news(cw_carrier *self, const cw_error *complaint) {
    const cw_log *log = self->config.log;
    if (*complaint->message && strcmp(complaint->message, self->last_complaint.message) != 0) {
        self->last_complaint = *complaint;
        cw_log_write(log, CW_LOG_ERROR, "%s", complaint->message);
    }
    if (self->disconnections != self->disconnections_logged) {
        self->disconnections_logged = self->disconnections;
        self->has_logged_absence = true;
        cw_log_write(log, CW_LOG_WARNING, "the connection to NATS broke, and is being made again");
    }
    if (self->has_logged_absence && self->is_connected) {
        self->has_logged_absence = false;
        cw_log_write(log, CW_LOG_INFO, "NATS is connected again");
    }
}

void cw_carrier_take(cw_carrier *self, void (*take)(void *context, cw_bytes frame), void *context) {
    pthread_mutex_lock(&self->mutex);
    message_list taken = self->waiting;
    self->waiting = self->taken;
    self->waiting_bytes = 0;
    cw_error complaint = self->complaint;
    pthread_mutex_unlock(&self->mutex);
    for (uint32_t i = 0; i < taken.count; i++) {
        natsMsg *message = taken.items[i];
        take(context, (cw_bytes){(const uint8_t *)natsMsg_GetData(message),
                                 (size_t)natsMsg_GetDataLength(message)});
        natsMsg_Destroy(message);
    }
    taken.count = 0;
    self->taken = taken;
    log_news(self, &complaint);
}

cw_carrier_stats cw_carrier_get_stats(const cw_carrier *self) {
    return (cw_carrier_stats){self->is_connected, self->is_closed, self->disconnections,
                              self->frames_unsent};
}
