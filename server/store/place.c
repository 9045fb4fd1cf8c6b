#include "server/store/place.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/source/files.h"

/* The folder itself is locked, so there is no lock file for anyone to delete. */
int cw_lock_data_folder(const char *folder, cw_error *error) {
    if (!cw_make_private_folders(folder, error)) {
        return -1;
    }
    int file = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (file >= 0 && flock(file, LOCK_EX | LOCK_NB) == 0) {
        return file;
    }
    if (errno == EWOULDBLOCK) {
        cw_fail(error,
                "%s: the data folder is in use by another server; stop it, or use another "
                "--data",
                folder);
    } else {
        cw_fail(error, "%s: cannot lock the data folder: %s", folder, strerror(errno));
    }
    if (file >= 0) {
        close(file);
    }
    return -1;
}

cw_sql *cw_place_connect(cw_store_place place, cw_sql_access access, cw_error *error) {
    if (place.url && *place.url) {
        return cw_postgres_open(place.url, access, error);
    }
    char *path = cw_format("%s/store.sqlite", place.folder);
    cw_sql *sql = cw_sqlite_open(path, access, error);
    free(path);
    return sql;
}
