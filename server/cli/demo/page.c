/* The demo's page, and what it needs to know of the world. */
#include "server/cli/demo/demo.h"

#include "common/source/files.h"
#include "server/cli/generate_ts.h"
#include "server/output/definitions_json.h"

static cw_web_document document_of(const char *path, const char *json) {
    return (cw_web_document){path, "application/json", cw_bytes_of_text(json)};
}

void cw_demo_page_open(cw_demo_page *page, const cw_world *world, cw_server_config *config) {
    *page = (cw_demo_page){0};
    if (!world->settings.net.websocket) {
        page->absence = "net.websocket is false";
        return;
    }
    char *share = cw_find_share_folder(NULL);
    page->folder = world->settings.net.page[0] ? cw_copy_string(world->settings.net.page)
                                               : cw_format("%s/pages/demo", share ? share : "");
    free(share);
    if (!world->settings.net.page[0] && !cw_path_is_folder(page->folder)) {
        page->absence = "it was built without Node (./run demo builds it)";
        return;
    }
    cw_problems problems = {0}; /* the server reads the level too, and reports them */
    page->definitions = cw_definitions_json(world->schema);
    page->level = cw_world_level_json(world, &problems);
    cw_problems_free(&problems);
    page->documents[0] = document_of("/definitions.json", page->definitions);
    page->documents[1] = document_of("/level.json", page->level ? page->level : "null");
    config->page = page->folder;
    config->documents = page->documents;
    config->document_count = CW_COUNT_OF(page->documents);
}

char *cw_demo_page_invitation(const cw_demo_page *page, const cw_server *server) {
    cw_address address = cw_udp_address(server->udp);
    return page->absence
               ? cw_format("No page for browsers: %s.", page->absence)
               : cw_format("Play it in a browser: http://%s/", cw_address_format(&address).text);
}

char *cw_demo_inspection(const cw_server *server) {
    const char *absence = cw_admin_inspector_absence(server->admin);
    if (absence) {
        return cw_format("No inspector: %s.", absence);
    }
    char *address = cw_admin_inspector_address(server->admin);
    char *line = cw_format("Inspect: %s", address);
    free(address);
    return line;
}

void cw_demo_page_free(cw_demo_page *page) {
    free(page->folder);
    free(page->definitions);
    free(page->level);
}
