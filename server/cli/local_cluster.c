#include "server/cli/local_cluster.h"

#include <glob.h>
#include <jansson.h>
#include <netinet/in.h>
#include <pwd.h>
#include <signal.h>
#include <sodium.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <uv.h>

#include "common/source/files.h"
#include "server/gateway/key_file.h"

#define SERVICE_PATIENCE (120 * CW_SECOND)
#define POLL_INTERVAL (10 * CW_MILLISECOND)

enum {
    LARGEST_FILE = 64 << 20,
    METRICS_SECONDS = 5,
};

static const char *path_in(const cw_local_cluster *self, cw_arena *arena, const char *name) {
    return cw_join_path(arena, self->nursery.folder, name);
}

/* Empty if it cannot be read. */
static const char *text_of(cw_arena *arena, const char *path) {
    cw_buffer bytes = {0};
    cw_error ignored;
    cw_read_regular_file(path, LARGEST_FILE, &bytes, &ignored);
    cw_write_u8(&bytes, 0);
    const char *text = cw_arena_copy_string(arena, (const char *)bytes.data);
    cw_buffer_free(&bytes);
    return text;
}

/* ---- The services ---- */

/* Debian keeps both servers off a user's PATH. */
static const char *find_program(cw_arena *arena, const char *name, const char *pattern) {
    const char *found = NULL;
    glob_t matches;
    if (glob(cw_join_path(arena, pattern, name), 0, NULL, &matches) == 0) {
        found = cw_arena_copy_string(arena, matches.gl_pathv[matches.gl_pathc - 1]);
        globfree(&matches);
    }
    char *folders = cw_copy_string(cw_environment_or("PATH", "")), *rest = NULL;
    for (char *folder = strtok_r(folders, ":", &rest); folder && !found;
         folder = strtok_r(NULL, ":", &rest)) {
        const char *path = cw_join_path(arena, folder, name);
        found = *path == '/' && access(path, X_OK) == 0 ? path : NULL;
    }
    free(folders);
    return found;
}

static bool fail_with_log(cw_error *error, cw_arena *arena, const char *what, const char *log) {
    const char *text = text_of(arena, log);
    size_t length = strlen(text), shown = 300;
    return cw_fail(error, "%s did not start: %s", what,
                   text + (length > shown ? length - shown : 0));
}

/* The log of the service, once that has `mark`; NULL if the service ends first. */
static const char *await_log(pid_t *service, cw_arena *arena, const char *log, const char *mark) {
    for (cw_time waited = 0; waited < SERVICE_PATIENCE; waited += POLL_INTERVAL) {
        const char *text = text_of(arena, log);
        if (strstr(text, mark)) {
            return text;
        }
        if (cw_child_wait(service, POLL_INTERVAL, NULL)) {
            break;
        }
    }
    return NULL;
}

static bool start_nats(cw_local_cluster *self, cw_arena *arena, cw_error *error) {
    static const char listening[] = "client connections on 127.0.0.1:";
    const char *program = find_program(arena, "nats-server", "/usr/sbin");
    if (!program) {
        return cw_fail(error, "nats-server is not installed; Debian's package has that name");
    }
    uint8_t secret[16];
    char token[2 * sizeof secret + 1];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(token, sizeof token, secret, sizeof secret);
    const char *settings = path_in(self, arena, "own/nats.conf");
    const char *log = path_in(self, arena, "own/nats.log");
    FILE *file = fopen(settings, "w");
    if (file) {
        fprintf(file, "host: 127.0.0.1\nport: -1\nauthorization { token: \"%s\" }\n", token);
        fclose(file);
    }
    cw_child_config child = {.arguments = (const char *[]){program, "-c", settings, NULL},
                             .output = log,
                             .errors = log,
                             .last_signal = SIGKILL};
    self->nats = cw_child_start(&self->nursery, &child, error);
    const char *text = self->nats ? await_log(&self->nats, arena, log, "Server is ready") : NULL;
    const char *port = text ? strstr(text, listening) : NULL;
    if (!port) {
        return fail_with_log(error, arena, "NATS", log);
    }
    self->nats_url =
        cw_format("nats://%s@127.0.0.1:%ld", token, strtol(port + strlen(listening), NULL, 10));
    return true;
}

static char *url_of_socket(const char *folder) {
    cw_buffer host = {0};
    for (const char *next = folder; *next; next++) {
        char escape[4];
        snprintf(escape, sizeof escape, "%%%02X", (unsigned char)*next);
        cw_write_bytes(&host, escape, strlen(escape));
    }
    char *url = cw_format("postgresql:///postgres?user=cellwright&port=5432&host=%.*s",
                          (int)host.size, (const char *)host.data);
    cw_buffer_free(&host);
    return url;
}

/* It listens only on a socket in a folder that nobody else can enter, and so needs no password. */
static bool start_postgres(cw_local_cluster *self, cw_arena *arena, cw_error *error) {
    const char *initdb = find_program(arena, "initdb", "/usr/lib/postgresql/*/bin");
    const char *postgres = find_program(arena, "postgres", "/usr/lib/postgresql/*/bin");
    if (!initdb || !postgres) {
        return cw_fail(error, "PostgreSQL is not installed; Debian's package is postgresql-15");
    }
    const char *log = path_in(self, arena, "own/postgres.log");
    cw_child_config child = {
        .arguments = (const char *[]){initdb, "--pgdata=data", "--username=cellwright", "--no-sync",
                                      "--auth=trust", "--encoding=UTF8", "--no-locale", NULL},
        .variables = (const char *[]){"LC_ALL=C", NULL},
        .output = log,
        .errors = log,
        .folder = path_in(self, arena, "postgres"),
        .last_signal = SIGQUIT};
    /* It refuses to run as root. */
    const struct passwd *user = geteuid() ? NULL : getpwnam("postgres");
    user = user || geteuid() ? user : getpwnam("nobody");
    child.user = user ? user->pw_uid : 0;
    child.group = user ? user->pw_gid : 0;
    if (mkdir(child.folder, 0700) != 0 ||
        (user && (chmod(self->nursery.folder, 0711) != 0 ||
                  chown(child.folder, child.user, child.group)))) {
        return cw_fail(error, "%s: cannot make it: %s", child.folder, strerror(errno));
    }
    int status = -1;
    self->postgres = cw_child_start(&self->nursery, &child, error);
    if (!cw_child_wait(&self->postgres, SERVICE_PATIENCE, &status) || status != 0) {
        return fail_with_log(error, arena, "initdb", log);
    }
    const char *arguments[] = {postgres, "-D", "data", "-h", "",           "-p",
                               "5432",   "-N", "300",  "-k", child.folder, NULL};
    child.arguments = arguments;
    self->postgres = cw_child_start(&self->nursery, &child, error);
    self->store_url = url_of_socket(child.folder);
    return await_log(&self->postgres, arena, log, "ready to accept connections") ||
           fail_with_log(error, arena, "PostgreSQL", log);
}

static cw_local_cluster *open_cluster(const char *world, const cw_words *assignments,
                                      bool has_services, cw_error *error) {
    cw_local_cluster *self = cw_alloc(1, sizeof *self);
    self->world = world;
    self->assignments = assignments;
    cw_arena arena = {0};
    cw_key_pair key;
    bool is_open =
        cw_nursery_open(&self->nursery, error) &&
        cw_key_file_load_or_create(path_in(self, &arena, "own"), &key, error) &&
        (!has_services || (start_nats(self, &arena, error) && start_postgres(self, &arena, error)));
    cw_arena_free(&arena);
    if (!is_open) {
        cw_local_cluster_close(self);
        return NULL;
    }
    return self;
}

cw_local_cluster *cw_local_cluster_open(const char *world, const cw_words *assignments,
                                        cw_error *error) {
    return open_cluster(world, assignments, true, error);
}

cw_local_cluster *cw_local_cluster_open_bare(const char *world, const cw_words *assignments,
                                             cw_error *error) {
    return open_cluster(world, assignments, false, error);
}

void cw_local_cluster_close(cw_local_cluster *self) {
    if (!self) {
        return;
    }
    for (uint32_t i = 0; i < self->members.count; i++) {
        cw_local_member *member = self->members.items[i];
        cw_child_end(&member->process, SIGKILL, SERVICE_PATIENCE);
        free(member->data);
        free(member);
    }
    cw_child_end(&self->nats, SIGKILL, SERVICE_PATIENCE);
    cw_child_end(&self->postgres, SIGQUIT, SERVICE_PATIENCE);
    cw_nursery_close(&self->nursery);
    cw_array_free(&self->members);
    free(self->nats_url);
    free(self->store_url);
    free(self);
}

/* ---- Members ---- */

void cw_local_cluster_configure(const cw_local_cluster *self, cw_settings *settings) {
    snprintf(settings->store.url, sizeof settings->store.url, "%s", self->store_url);
    snprintf(settings->cluster.nats, sizeof settings->cluster.nats, "%s", self->nats_url);
    *settings->cluster.nats_credentials = *settings->cluster.nats_ca = 0;
    *settings->cluster.nats_certificate = *settings->cluster.nats_key = 0;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

cw_local_member *cw_local_cluster_add(cw_local_cluster *self, cw_duty duty, cw_error *error) {
    char program[PATH_MAX] = "";
    uv_exepath(program, &(size_t){sizeof program});
    cw_local_member *member = cw_alloc(1, sizeof *member);
    cw_array_push(&self->members, member);
    member->duty = duty;
    member->data = cw_format("%s/own/member%u", self->nursery.folder, self->members.count);

    cw_arena arena = {0};
    const char *fixed[] = {program,      "serve",
                           self->world,  "--json",
                           "--role",     duty ? cw_duty_name(duty) : "all",
                           "--listen",   "127.0.0.1:0",
                           "--admin",    "127.0.0.1:0",
                           "--data",     member->data,
                           "--key-file", path_in(self, &arena, "own/server.key")};
    CW_ARRAY(const char *) arguments = {0};
    for (size_t i = 0; i < CW_COUNT_OF(fixed); i++) {
        cw_array_push(&arguments, fixed[i]);
    }
    for (size_t i = 0; self->assignments && i < self->assignments->count; i++) {
        const char *assignment = self->assignments->items[i];
        if (!starts_with(assignment, "cluster.nats") && !starts_with(assignment, "store.url")) {
            cw_array_push(&arguments, "--set");
            cw_array_push(&arguments, assignment);
        }
    }
    cw_array_push(&arguments, NULL);
    /* Other users can read a process's arguments, but not its environment. */
    char *nats = cw_format("CELLWRIGHT_CLUSTER_NATS=%s", duty ? self->nats_url : "");
    char *store = cw_format("CELLWRIGHT_STORE_URL=%s", duty ? self->store_url : "");
    cw_child_config child = {
        .arguments = arguments.items,
        .variables =
            (const char *[]){nats, store, "CELLWRIGHT_CLUSTER_NATS_CREDENTIALS=",
                             "CELLWRIGHT_CLUSTER_NATS_CA=", "CELLWRIGHT_CLUSTER_NATS_KEY=",
                             "CELLWRIGHT_CLUSTER_NATS_CERTIFICATE=", "CELLWRIGHT_LOG_LEVEL=warning",
                             "CELLWRIGHT_LOG_FORMAT=text", NULL},
        .output = cw_join_path(&arena, member->data, "output"),
        .errors = path_in(self, &arena, "own/members.log"),
        .last_signal = SIGKILL};
    if (cw_make_private_folders(member->data, error)) {
        member->process = cw_child_start(&self->nursery, &child, error);
    }
    free(nats);
    free(store);
    cw_array_free(&arguments);
    cw_arena_free(&arena);
    return member->process ? member : NULL;
}

static void read_announcement(cw_local_member *member) {
    cw_arena arena = {0};
    const char *line =
        strstr(text_of(&arena, cw_join_path(&arena, member->data, "output")), "{\"ready\": true");
    json_t *said = line ? json_loads(line, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    const char *admin = NULL, *game = NULL, *key = "";
    int id = 0;
    cw_error ignored;
    if (said && json_unpack(said, "{s?i ss s?s s?s}", "member", &id, "admin", &admin, "game", &game,
                            "key", &key) == 0) {
        member->id = (uint32_t)id;
        cw_address_resolve(admin, &member->admin, &ignored);
        cw_address_resolve(game ? game : "", &member->game, &ignored);
        snprintf(member->key, sizeof member->key, "%s", key);
    }
    json_decref(said);
    cw_arena_free(&arena);
}

bool cw_local_member_await(cw_local_member *member, cw_time patience) {
    for (; !member->admin.port; patience -= POLL_INTERVAL) {
        read_announcement(member);
        bool waits = !member->admin.port && patience > 0;
        if (cw_child_wait(&member->process, waits ? POLL_INTERVAL : 0, NULL) || !waits) {
            break;
        }
    }
    return member->admin.port && member->process;
}

void cw_local_cluster_read_log(cw_local_cluster *self, cw_buffer *out) {
    char *path = cw_format("%s/own/members.log", self->nursery.folder), *line = NULL;
    FILE *file = fopen(path, "r");
    size_t capacity = 0;
    bool is_there = file && fseek(file, (long)self->log_read, SEEK_SET) == 0;
    for (ssize_t size;
         is_there && (size = getline(&line, &capacity, file)) > 0 && line[size - 1] == '\n';) {
        cw_write_bytes(out, line, (size_t)size);
        self->log_read += (size_t)size;
    }
    if (file) {
        fclose(file);
    }
    free(line);
    free(path);
}

char *cw_fetch_metrics(const cw_address *admin) {
    static const char request[] =
        "GET /metrics HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n";
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(admin->port),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct timeval patience = {.tv_sec = METRICS_SECONDS};
    int link = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool is_asked = link >= 0 &&
                    !setsockopt(link, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) &&
                    !setsockopt(link, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) &&
                    !connect(link, (const struct sockaddr *)&address, sizeof address) &&
                    send(link, request, strlen(request), MSG_NOSIGNAL) > 0;
    cw_buffer text = {0};
    ssize_t size = -1;
    for (char piece[4096]; is_asked && (size = recv(link, piece, sizeof piece, 0)) > 0;) {
        cw_write_bytes(&text, piece, (size_t)size);
    }
    if (link >= 0) {
        close(link);
    }
    char *metrics =
        size == 0 && text.size ? cw_copy_bytes((const char *)text.data, text.size) : NULL;
    cw_buffer_free(&text);
    return metrics;
}

double cw_metric_value(const char *metrics, const char *name) {
    char *start = cw_format("\ncellwright_%s ", name);
    const char *line = metrics ? strstr(metrics, start) : NULL;
    double value = line ? strtod(line + strlen(start), NULL) : 0;
    free(start);
    return value;
}
