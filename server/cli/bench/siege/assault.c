#include "server/cli/bench/siege/assault.h"

#include <assert.h>
#include <errno.h>
#include <unistd.h>

static void run(void *context) {
    cw_assault *assault = context;
    assault->run(assault);
    assault->needs_time = false;
    assault->has_ended = true;
}

bool cw_assault_start(cw_assault *assault, cw_error *error) {
    assert(cw_address_is_loopback(&assault->server));
    assault->started_at = cw_udp_now();
    int status = uv_thread_create(&assault->thread, run, assault);
    return status == 0 || cw_fail(error, "cannot start a thread: %s", uv_strerror(status));
}

void cw_assault_join(cw_assault *assault) {
    assault->is_called_off = true;
    uv_thread_join(&assault->thread);
}

int cw_assault_open_socket(cw_assault *assault) {
    struct sockaddr_storage from, to;
    unsigned size =
        cw_address_to_socket(&(cw_address){.host = {127, 0, 0, 2}, .version = 4}, &from);
    cw_address_to_socket(&assault->server, &to);
    int opened = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (opened >= 0 && bind(opened, (struct sockaddr *)&from, size) == 0 &&
        connect(opened, (struct sockaddr *)&to, size) == 0) {
        return opened;
    }
    cw_fail(&assault->error, "cannot open a socket on 127.0.0.2: %s", strerror(errno));
    if (opened >= 0) {
        close(opened);
    }
    return -1;
}
