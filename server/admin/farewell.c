/* Answers that wait for the server's end, since only then is it known whether all was stored. */
#include "server/admin/internal.h"

#define FAILURE                                                                                    \
    "{\"ok\": false, \"error\": \"the server has exited, but not cleanly: its last changes may "   \
    "not be stored. Its log says why\"}\n"

void cw_admin_answer_at_exit(cw_admin *admin, uint32_t request, const char *json) {
    cw_array_push(&admin->farewells, ((cw_farewell){request, cw_copy_string(json)}));
}

void cw_admin_say_farewell(cw_admin *admin, bool is_clean) {
    for (uint32_t i = 0; i < admin->farewells.count; i++) {
        cw_farewell farewell = admin->farewells.items[i];
        cw_bytes body = cw_bytes_of_text(is_clean ? farewell.json : FAILURE);
        cw_http_respond(admin->http, farewell.request,
                        (cw_http_response){is_clean ? 200 : 500, CW_HTTP_JSON, body, NULL});
        free(farewell.json);
    }
    cw_array_free(&admin->farewells);
}
