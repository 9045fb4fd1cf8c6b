/* The names by which levels know the types. */
#include "common/schema/load/loader.h"

#define BLANKS " \t\r\n,"

void cw_read_classnames(cw_loader *loader, cw_definition *definition) {
    const cw_xml *element = cw_xml_child(definition->root, "Classnames");
    if (!element) {
        return;
    }
    if (element->children) {
        cw_load_error(loader, element->source,
                      "write <Classnames> as names with blanks between, not as tags");
    }
    char *rest = NULL;
    char *text = cw_arena_copy_string(loader->arena, element->text);
    for (char *name = strtok_r(text, BLANKS, &rest); name; name = strtok_r(NULL, BLANKS, &rest)) {
        if (strlen(name) > CW_MAX_NAME_SIZE) {
            cw_load_error(loader, element->source, "a classname has at most %d bytes",
                          CW_MAX_NAME_SIZE);
        } else if (cw_spend(loader, CW_MEMBER_WEIGHT, element->source)) {
            cw_array_push(&definition->classnames, name);
        }
    }
}

void cw_note_stock_class(cw_loader *loader, const char *name, cw_definition *definition) {
    uint32_t next = loader->stock_classes.count;
    if (cw_name_map_add(&loader->stock_class_names, &loader->scratch, name, next) == next) {
        cw_array_push(&loader->stock_classes, definition);
    }
}

cw_definition *cw_find_stock_class(const cw_loader *loader, const char *name) {
    uint32_t index = cw_name_map_get(&loader->stock_class_names, name);
    return index == CW_NOT_FOUND ? NULL : loader->stock_classes.items[index];
}

/* Returns the index of the type that has the name: the first to claim it. */
static uint32_t claim(cw_loader *loader, const char *name, const cw_entity_type *type) {
    char *folded = cw_fold_case(cw_arena_copy_string(loader->arena, name));
    return cw_name_map_add(&loader->schema->classnames, loader->arena, folded, type->index);
}

static void claim_declared(cw_loader *loader, const cw_entity_type *type,
                           const cw_definition *definition, cw_file_names *claimed) {
    for (uint32_t i = 0; definition && i < definition->classnames.count; i++) {
        const char *name = definition->classnames.items[i];
        const cw_entity_type *owner = &loader->types[claim(loader, name, type)];
        if (owner == type) {
            cw_array_push(claimed, name);
        } else if (!definition->is_stock) {
            cw_load_error(loader, cw_xml_child(definition->root, "Classnames")->source,
                          "the classname %s already means the type %s", name, owner->name);
        }
    }
}

static void store(cw_loader *loader, cw_entity_type *type, cw_file_names *claimed) {
    const char **names = cw_arena_alloc(loader->arena, claimed->count * sizeof *names);
    for (uint32_t i = 0; i < claimed->count; i++) {
        names[i] = claimed->items[i];
    }
    type->classnames = names;
    type->classname_count = claimed->count;
    cw_array_free(claimed);
}

void cw_assign_classnames(cw_loader *loader) {
    uint32_t count = loader->schema->type_count;
    cw_file_names *claimed = cw_alloc(count + 1, sizeof *claimed);
    for (uint32_t i = 0; i < count && !loader->types[i].is_stock; i++) {
        claim(loader, loader->types[i].name, &loader->types[i]);
    }
    for (uint32_t i = 0; i < count && !loader->types[i].is_stock; i++) {
        claim_declared(loader, &loader->types[i], loader->listed.items[i].definition, &claimed[i]);
    }
    /* What is left goes to the stock type, or to the world's type that took its name. */
    for (uint32_t i = 0; i < count; i++) {
        cw_entity_type *type = &loader->types[i];
        const cw_definition *stock = cw_find_stock_class(loader, type->name);
        if (stock && !strcmp(stock->name, type->name)) {
            claim_declared(loader, type, stock, &claimed[i]);
        }
        store(loader, type, &claimed[i]);
    }
    free(claimed);
}
