/* Whether a world extends stock, and where the stock files are. A client may have no Python, and so
 * no TOML parser: this looks for single keys, and the settings' reader checks the answers. */
#define _GNU_SOURCE /* NOLINT: for dladdr */
#include <dlfcn.h>

#include "common/schema/load/loader.h"

enum {
    MAX_SETTINGS_SIZE = 1 << 20,
    MAX_FOLDERS_UP = 4, /* from lib/TRIPLET, or from a test in the build tree */
};

/* Leaves the ASCII of any Unicode encoding, without blanks or quotes, and with \n ending lines. */
static void strip(cw_buffer *text) {
    size_t size = 0;
    uint8_t previous = 0;
    for (size_t i = 0; i < text->size; i++) {
        uint8_t byte = text->data[i];
        if (byte && byte < 0x80 && !strchr(" \t\"'", byte) && (byte != '\n' || previous != '\r')) {
            text->data[size++] = byte == '\r' ? '\n' : byte;
        }
        previous = byte ? byte : previous;
    }
    text->size = size;
    cw_write_u8(text, 0);
}

const char *cw_read_setting(cw_loader *loader, const char *key, cw_source *source) {
    *source = (cw_source){cw_join_path(&loader->scratch, loader->schema->root, "world.toml"), 0};
    cw_buffer text = {0};
    cw_read_regular_file(source->file, MAX_SETTINGS_SIZE, &text, NULL);
    strip(&text);
    const char *value = "";
    char *line = (char *)text.data;
    for (uint32_t number = 1; line && *line != '[' && !source->line; number++) {
        char *end = strchr(line, '\n');
        if (!strncmp(line, key, strlen(key)) && line[strlen(key)] == '=') {
            line[strcspn(line, "#\n")] = '\0';
            value = cw_arena_copy_string(&loader->scratch, line + strlen(key) + 1);
            source->line = number;
        }
        line = end ? end + 1 : NULL;
    }
    cw_buffer_free(&text);
    return value;
}

static bool has_stock(cw_loader *loader, const char *folder) {
    return cw_path_is_file(cw_join_path(&loader->scratch, folder, "defs/stock/entities.xml"));
}

static const char *find_share_near(cw_loader *loader, const char *file) {
    char *folder = realpath(file, NULL);
    const char *found = NULL;
    char *slash;
    for (int up = 0; folder && !found && up < MAX_FOLDERS_UP && (slash = strrchr(folder, '/'));
         up++) {
        slash[1] = '\0';
        const char *share = cw_join_path(&loader->scratch, folder, "share/cellwright");
        found = has_stock(loader, share) ? share : NULL;
        *slash = '\0';
    }
    free(folder);
    return found;
}

/* A shipped client carries its own copy. Otherwise they are installed with this code, which is in
 * the shared library or in the program. */
static const char *find_stock(cw_loader *loader) {
    static const char anchor = 0;
    if (has_stock(loader, loader->schema->root)) {
        return loader->schema->root;
    }
    Dl_info library;
    const char *found = dladdr(&anchor, &library) && strstr(library.dli_fname, ".so")
                            ? find_share_near(loader, library.dli_fname)
                            : NULL;
    return found ? found : find_share_near(loader, "/proc/self/exe");
}

bool cw_read_extends(cw_loader *loader, const char *override) {
    cw_source source = {"--set", 0};
    const char *extends = override ? override : cw_read_setting(loader, "extends", &source);
    if (!*extends) {
        return true;
    }
    if (strcmp(extends, "stock") != 0) {
        cw_load_error(loader, source, "extends must be \"stock\" or \"\", not '%.100s'", extends);
        return false;
    }
    const char *folder = find_stock(loader);
    if (!folder) {
        cw_load_error(loader, source,
                      "the stock classes are missing: there is no share/cellwright/defs/stock "
                      "installed with this program, and no defs/stock in the world");
        return false;
    }
    loader->stock_defs = cw_join_path(&loader->scratch, folder, "defs/stock");
    loader->schema->stock_scripts = cw_join_path(loader->arena, folder, "entities/stock");
    return true;
}
