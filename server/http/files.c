/* Static files. A slow disk must not hold up a tick, so the loop's pool of threads reads them. */
#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/http/internal.h"

enum {
    PIECE_SIZE = 64 * 1024
};

struct cw_http_file {
    uv_work_t work;
    cw_http *http;
    cw_http_connection *connection; /* NULL once that has gone */
    char *folder, *path;
    char *known_tag; /* the version that the browser has */
    bool is_with_pool, is_opened, is_folder;

    int descriptor;
    char tag[64];
    uint64_t left;
    ssize_t piece_size;
    uint8_t piece[PIECE_SIZE];
};

static const char *type_of(const char *path) {
    static const cw_http_field types[] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".mjs", "text/javascript; charset=utf-8"},
        {".json", CW_HTTP_JSON},
        {".txt", CW_HTTP_TEXT},
        {".wasm", "application/wasm"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
        {".jpg", "image/jpeg"},
        {".jpeg", "image/jpeg"},
        {".gif", "image/gif"},
        {".webp", "image/webp"},
        {".ico", "image/x-icon"},
        {".glb", "model/gltf-binary"},
        {".gltf", "model/gltf+json"},
        {".ogg", "audio/ogg"},
        {".mp3", "audio/mpeg"},
        {".wav", "audio/wav"},
        {".woff2", "font/woff2"},
    };
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < CW_COUNT_OF(types); i++) {
        if (strcasecmp(ending, types[i].name) == 0) {
            return types[i].value;
        }
    }
    return "application/octet-stream";
}

static int open_inside(const char *folder, const char *path) {
    char *joined = cw_format("%s/%s", folder, path);
    char *root = realpath(folder, NULL), *real = realpath(joined, NULL);
    size_t size = root ? strlen(root) : 0;
    bool is_inside = root && real && strncmp(real, root, size) == 0 && real[size] == '/';
    /* Opening a pipe would otherwise wait for a writer. */
    int descriptor = is_inside ? open(real, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    free(real);
    free(root);
    free(joined);
    return descriptor;
}

static void open_file(cw_http_file *file) {
    file->descriptor = open_inside(file->folder, file->path);
    struct stat status;
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0) {
        return;
    }
    file->is_folder = S_ISDIR(status.st_mode);
    if (S_ISREG(status.st_mode)) {
        file->left = (uint64_t)status.st_size;
        snprintf(file->tag, sizeof file->tag, "\"%llx-%lx-%llx\"",
                 (unsigned long long)status.st_mtim.tv_sec, (unsigned long)status.st_mtim.tv_nsec,
                 (unsigned long long)file->left);
    }
}

static void read_piece(uv_work_t *work) {
    cw_http_file *file = work->data;
    if (!file->is_opened) {
        open_file(file);
    }
    size_t size = file->left < PIECE_SIZE ? (size_t)file->left : PIECE_SIZE;
    file->piece_size = size ? read(file->descriptor, file->piece, size) : 0;
}

void cw_http_file_abandon(cw_http_file *file) {
    if (file->connection) {
        file->connection->file = NULL;
        file->connection = NULL;
    }
    if (file->is_with_pool) {
        return;
    }
    if (file->descriptor >= 0) {
        close(file->descriptor);
    }
    cw_http_release(file->http);
    free(file->folder);
    free(file->path);
    free(file->known_tag);
    free(file);
}

/* A folder's page needs the slash, or its relative links would miss. */
static char *location_of_folder(const char *path) {
    const char *name = strrchr(path, '/') + 1;
    cw_buffer escaped = {0};
    for (; *name; name++) {
        snprintf((char *)cw_buffer_extend(&escaped, 4), 4, "%%%02X", (unsigned char)*name);
        escaped.size--;
    }
    char *header = cw_format("Location: %.*s/\r\n", (int)escaped.size, (const char *)escaped.data);
    cw_buffer_free(&escaped);
    return header;
}

/* Returns whether a body follows. */
static bool write_head(cw_http_file *file) {
    cw_http_response response = {404, CW_HTTP_TEXT, {0}, NULL};
    char *headers = NULL;
    if (file->is_folder) {
        response.status = 301;
        headers = location_of_folder(file->path);
    } else if (file->tag[0]) {
        response.status = strstr(file->known_tag, file->tag) ? 304 : 200;
        response.type = type_of(file->path);
        headers = cw_format("ETag: %s\r\nCache-Control: no-cache\r\n", file->tag);
    }
    response.headers = headers;
    cw_http_write_head(file->connection, &response, file->left);
    free(headers);
    return response.status == 200 && file->left && !file->connection->omits_body;
}

static void send_piece(uv_work_t *work, int status) {
    (void)status;
    cw_http_file *file = work->data;
    cw_http_connection *connection = file->connection;
    file->is_with_pool = false;
    if (!connection) {
        cw_http_file_abandon(file);
        return;
    }
    if (!file->is_opened && !write_head(file)) {
        file->left = 0;
    } else if (file->piece_size > 0) {
        cw_write_bytes(&connection->queued, file->piece, (size_t)file->piece_size);
        file->left -= (uint64_t)file->piece_size;
    } else {
        cw_http_drop(connection); /* the file has shrunk, and its length was promised */
        return;
    }
    file->is_opened = true;
    if (file->left == 0) {
        cw_http_file_abandon(file);
    }
    cw_http_write_queued(connection);
}

void cw_http_file_continue(cw_http_file *file) {
    file->is_with_pool = true;
    uv_queue_work(file->http->tcp.loop, &file->work, read_piece, send_piece);
}

void cw_http_send_file(cw_http *http, const cw_http_request *request, const char *folder,
                       const char *path) {
    cw_http_connection *connection = cw_http_find(http, request->id, CW_HTTP_ANSWERING);
    if (!connection || path[0] != '/' || strstr(path, "/.")) {
        cw_http_say(http, request->id, 404, "not found");
        return;
    }
    const char *known_tag = cw_http_header(request, "If-None-Match");
    cw_http_file *file = cw_alloc(1, sizeof *file);
    file->work.data = connection->file = file;
    file->http = http;
    file->connection = connection;
    file->folder = cw_copy_string(folder);
    file->path = cw_format("%s%s", path, path[strlen(path) - 1] == '/' ? "index.html" : "");
    file->known_tag = cw_copy_string(known_tag ? known_tag : "");
    file->descriptor = -1;
    http->holders++;
    cw_http_file_continue(file);
}
