/* The inspector's page, which is installed under share/cellwright. */
#include "server/admin/internal.h"

#include "common/source/files.h"

char *cw_admin_find_pages(void) {
    char *share = cw_find_share_folder(NULL);
    char *page = cw_format("%s/pages" CW_INSPECTOR_PATH, share ? share : "");
    char *pages = share && cw_path_is_folder(page) ? cw_format("%s/pages", share) : NULL;
    free(page);
    free(share);
    return pages;
}

const char *cw_admin_inspector_absence(const cw_admin *admin) {
    if (!admin->config.node->cell) {
        return "this process has no cell; open a cell's inspector";
    }
    return admin->pages ? NULL : "it was built without Node (./run demo builds it)";
}

char *cw_admin_inspector_address(const cw_admin *admin) {
    cw_address address = cw_admin_address(admin);
    return cw_format("http://%s" CW_TOKEN_PREFIX "%s" CW_INSPECTOR_PATH "/",
                     cw_address_format(&address).text, admin->token.text);
}

bool cw_admin_is_page(const char *path) {
    size_t length = strlen(CW_INSPECTOR_PATH);
    return strncmp(path, CW_INSPECTOR_PATH, length) == 0 && (!path[length] || path[length] == '/');
}

void cw_admin_send_page(cw_admin *admin, const cw_http_request *request, const char *path) {
    const char *absence = cw_admin_inspector_absence(admin);
    if (absence) {
        char *text = cw_format("No inspector: %s.", absence);
        cw_http_say(admin->http, request->id, 404, text);
        free(text);
    } else {
        cw_http_send_file(admin->http, request, admin->pages, path);
    }
}
