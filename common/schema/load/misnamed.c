/* A world may lack most files, so one whose name is nearly right would be ignored in silence. Such
 * names come from systems that ignore case, and from editors that add ".txt" and hide it. */
#include "common/schema/load/loader.h"

static void check_name(cw_loader *loader, const char *folder, const char *name) {
    const char *path = cw_join_path(&loader->scratch, folder, name);
    const char *hint =
        cw_path_is_folder(folder) && !cw_path_exists(path) ? cw_name_hint(loader, path) : "";
    if (*hint) {
        cw_load_warning(loader, (cw_source){path, 0}, "nothing has this name%s", hint);
    }
}

static void check_suffixes(cw_loader *loader, const char *folder) {
    cw_file_names names = cw_list_folder(&loader->scratch, folder);
    for (uint32_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *suffix = strchr(name, '.');
        if (*name != '.' && suffix && cw_same_letters(suffix, ".py.txt")) {
            cw_source source = {cw_join_path(&loader->scratch, folder, name), 0};
            cw_load_warning(loader, source, "this is not a script, since its name ends in .txt");
        }
    }
    cw_array_free(&names);
}

static void check_scripts(cw_loader *loader, const char *name) {
    const char *folder = cw_join_path(&loader->scratch, loader->schema->scripts, name);
    check_name(loader, loader->schema->scripts, name);
    check_suffixes(loader, folder);
    if (strcmp(name, "common") != 0) {
        check_name(loader, folder, "components");
        check_suffixes(loader, cw_join_path(&loader->scratch, folder, "components"));
        if (!cw_path_exists(cw_join_path(&loader->scratch, folder, "main.py.txt")) &&
            cw_name_map_get(&loader->schema->type_names, "Main") == CW_NOT_FOUND) {
            check_name(loader, folder, "main.py");
        }
    }
}

void cw_warn_of_misnamed_files(cw_loader *loader) {
    static const char *const folders[] = {"cell", "base", "client", "common"};
    check_name(loader, loader->schema->root, "world.toml");
    if (loader->schema->scripts && cw_is_own_dialect(loader)) {
        check_name(loader, loader->schema->root, "entities");
        for (size_t i = 0; i < CW_COUNT_OF(folders); i++) {
            check_scripts(loader, folders[i]);
        }
    }
}
