/* The console of a cluster's gateway or base, which has no cell to run commands in. */
#include "server/admin/internal.h"

#include <jansson.h>

#define DEFAULT_DRAIN_SECONDS 10.0
#define MOST_DRAIN_SECONDS 3600.0
#define HELP                                                                                       \
    "drain [SECONDS]  Leaves the cluster. A gateway waits this long for its clients to go,\n"      \
    "                 and sends the rest to the other gateways.\n"                                 \
    "status           Shows the server's counters.\n"                                              \
    "A cell has the other commands."

static void respond(cw_admin *admin, const cw_http_request *request, int status, json_t *answer) {
    char *text = json_dumps(answer, 0);
    if (text && json_object_get(json_object_get(answer, "data"), "exits")) {
        cw_admin_answer_at_exit(admin, request->id, text);
    } else {
        cw_bytes body = cw_bytes_of_text(text ? text : "null");
        cw_http_respond(admin->http, request->id,
                        (cw_http_response){status, CW_HTTP_JSON, body, NULL});
    }
    free(text);
    json_decref(answer);
}

static json_t *success(const char *text, json_t *data) {
    return json_pack("{sbssso}", "ok", true, "text", text, "data", data);
}

static json_t *failure(const char *text) {
    return json_pack("{sbss}", "ok", false, "error", text);
}

static json_t *show_status(const cw_admin *admin) {
    cw_counters counters = cw_admin_counters(admin);
    json_t *data = json_object();
    cw_buffer text = {0};
    for (size_t i = 0; counters.items[i].name; i++) {
        json_int_t value = (json_int_t)counters.items[i].value;
        char *line = cw_format("%s%-25s %lld", i ? "\n" : "", counters.items[i].name, value);
        cw_write_bytes(&text, line, strlen(line));
        json_object_set_new(data, counters.items[i].name, json_integer(value));
        free(line);
    }
    cw_write_u8(&text, 0);
    json_t *answer = success((const char *)text.data, data);
    cw_buffer_free(&text);
    return answer;
}

static json_t *drain(cw_admin *admin, const char *word) {
    char *end = NULL;
    double seconds = word ? strtod(word, &end) : DEFAULT_DRAIN_SECONDS;
    if ((word && (*end || end == word)) || !(seconds >= 0 && seconds <= MOST_DRAIN_SECONDS)) {
        return failure("a drain may take from 0 to 3600 seconds");
    }
    cw_log_write(admin->config.log, CW_LOG_INFO, "console: drain");
    admin->is_draining = true;
    admin->stop_at = cw_udp_now() + cw_time_from_seconds(seconds);
    if (admin->config.node->gateway) {
        cw_gateway_refuse_logins(admin->config.node->gateway);
    }
    return success("left the cluster", json_pack("{sb}", "exits", true));
}

void cw_admin_tend_drain(cw_admin *admin) {
    if (admin->stop_at && !*admin->config.is_stopping &&
        (cw_udp_now() >= admin->stop_at || !cw_admin_count_clients(admin))) {
        admin->config.stop(admin->config.context);
    }
}

void cw_admin_route_plainly(cw_admin *admin, const cw_http_request *request, const char *path) {
    if (strcmp(path, "/console/complete") == 0) {
        respond(admin, request, 200, json_array());
        return;
    }
    if (strcmp(request->method, "POST") != 0 || strcmp(path, "/console") != 0) {
        cw_http_say(admin->http, request->id, 404,
                    "a gateway or a base has no such page; ask a cell");
        return;
    }
    json_t *body = json_loadb((const char *)request->body.data, request->body.size, 0, NULL);
    const json_t *words = json_object_get(body, "words");
    const char *name = json_string_value(json_array_get(words, 0));
    json_t *answer = !name                     ? failure("expected {\"words\": [\"COMMAND\", ...]}")
                     : !strcmp(name, "help")   ? success(HELP, json_null())
                     : !strcmp(name, "status") ? show_status(admin)
                     : !strcmp(name, "drain")
                         ? drain(admin, json_string_value(json_array_get(words, 1)))
                         : failure("a gateway or a base has only `status` and `drain`; ask a cell");
    respond(admin, request, json_is_true(json_object_get(answer, "ok")) ? 200 : 422, answer);
    json_decref(body);
}
