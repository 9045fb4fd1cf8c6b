/* Merging a file with its parents, interfaces and components into one entity type. */
#include <math.h>

#include "common/schema/load/loader.h"

typedef struct merger {
    cw_loader *loader;
    cw_entity_type *type;
    CW_ARRAY(cw_declared_property) properties;
    CW_ARRAY(cw_method) methods[CW_ROLE_COUNT];
    CW_ARRAY(cw_component_slot) components;
    cw_name_map component_names;
} merger;

static void build(cw_loader *loader, cw_entity_type *type, cw_definition *definition,
                  bool is_component);

/* What is nearer to the type itself wins, whichever way the files are walked. */
static bool later_wins(const merger *self, cw_source earlier, cw_source later) {
    return !self->loader->puts_own_members_first || earlier.file == later.file;
}

static void merge_property(merger *self, const cw_declared_property *declared) {
    const cw_property *property = &declared->property;
    uint32_t index = cw_name_map_add(&self->type->property_names, self->loader->arena,
                                     property->name, self->properties.count);
    if (index >= self->properties.count) {
        cw_array_push(&self->properties, *declared);
        return;
    }
    cw_source earlier = self->properties.items[index].property.source;
    if (earlier.file == property->source.file) {
        cw_load_warning(self->loader, property->source, "this %s replaces the one on line %u",
                        property->name, earlier.line);
    } else if (cw_is_kbengine(self->loader) &&
               (self->properties.items[index].property.flags ^ property->flags) & CW_ON_BASE) {
        cw_load_warning(self->loader, property->source,
                        "%s is also declared at %s:%u, for the other of cell and base; a type "
                        "keeps only one property of a name",
                        property->name, earlier.file, earlier.line);
    }
    if (later_wins(self, earlier, property->source)) {
        self->properties.items[index] = *declared;
    }
}

static void merge_method(merger *self, const cw_method *method) {
    cw_role role = method->role;
    uint32_t index = cw_name_map_add(&self->type->method_names[role], self->loader->arena,
                                     method->name, self->methods[role].count);
    if (index >= self->methods[role].count) {
        cw_array_push(&self->methods[role], *method);
        return;
    }
    cw_method *kept = &self->methods[role].items[index];
    if (!cw_same_signature(kept, method)) {
        bool is_allowed = self->loader->schema->dialect == CW_DIALECT_BIGWORLD;
        cw_report(self->loader, is_allowed ? CW_SEVERITY_WARNING : CW_SEVERITY_ERROR,
                  method->source, "%s is also declared at %s:%u, with other arguments",
                  method->name, kept->source.file, kept->source.line);
    }
    cw_method loser = *method;
    if (later_wins(self, kept->source, method->source)) {
        loser = *kept;
        *kept = *method;
    }
    if (kept->exposure == CW_NOT_EXPOSED && cw_same_signature(kept, &loser)) {
        kept->exposure = loser.exposure;
    }
}

static void merge_component(merger *self, const cw_component_slot *slot) {
    uint32_t index = cw_name_map_add(&self->component_names, &self->loader->scratch, slot->name,
                                     self->components.count);
    if (index >= self->components.count) {
        cw_array_push(&self->components, *slot);
    } else if (!self->loader->puts_own_members_first) {
        self->components.items[index] = *slot;
    }
}

static uint8_t find_level(const cw_entity_type *type, const char *label) {
    uint8_t index = 0;
    while (index < type->detail_level_count &&
           (!*label || strcmp(type->detail_levels[index].label, label) != 0)) {
        index++;
    }
    return index;
}

static void merge_level(merger *self, const cw_detail_level *level) {
    cw_entity_type *type = self->type;
    uint8_t index = find_level(type, level->label);
    if (index == CW_MAX_DETAIL_LEVELS) {
        cw_load_error(self->loader, type->source, "%s inherits more than %d detail levels",
                      type->name, CW_MAX_DETAIL_LEVELS);
    } else if (index == type->detail_level_count) {
        type->detail_levels[type->detail_level_count++] = *level;
    } else if (!self->loader->puts_own_members_first) {
        type->detail_levels[index] = *level;
    }
}

static void merge_own(merger *self, const cw_definition *definition) {
    for (uint32_t i = 0; i < definition->properties.count; i++) {
        merge_property(self, &definition->properties.items[i]);
    }
    for (uint32_t i = 0; i < definition->methods.count; i++) {
        merge_method(self, &definition->methods.items[i]);
    }
    for (uint32_t i = 0; i < definition->components.count; i++) {
        merge_component(self, &definition->components.items[i]);
    }
    for (uint32_t i = 0; i < definition->level_count; i++) {
        merge_level(self, &definition->levels[i]);
    }
}

static void merge(merger *self, cw_definition *definition) {
    if (!definition || definition->merged_into == self->type) {
        return;
    }
    definition->merged_into = self->type;
    uint64_t size = 1 + definition->properties.count + definition->methods.count +
                    definition->interfaces.count + definition->components.count;
    if (!cw_spend(self->loader, size * CW_MEMBER_WEIGHT, self->type->source)) {
        return;
    }
    if (self->loader->puts_own_members_first) {
        merge_own(self, definition);
    } else {
        merge(self, definition->parent);
    }
    for (uint32_t i = 0; i < definition->interfaces.count; i++) {
        merge(self, definition->interfaces.items[i]);
    }
    if (self->loader->puts_own_members_first) {
        merge(self, definition->parent);
    } else {
        merge_own(self, definition);
    }
}

static void sort_levels(cw_entity_type *type) {
    cw_detail_level *levels = type->detail_levels;
    for (uint32_t i = 1; i < type->detail_level_count; i++) {
        for (uint32_t j = i; j && levels[j].distance < levels[j - 1].distance; j--) {
            cw_detail_level nearer = levels[j];
            levels[j] = levels[j - 1];
            levels[j - 1] = nearer;
        }
    }
}

static uint8_t resolve_level(merger *self, const cw_xml *label) {
    const cw_entity_type *type = self->type;
    uint8_t index = find_level(type, label ? label->text : "");
    if (index < type->detail_level_count) {
        return index;
    }
    if (cw_is_kbengine(self->loader)) {
        return find_level(type, "FAR");
    }
    const char *text = label ? label->text : "";
    /* KBEngine's labels need no declaration, and then reach any distance. */
    bool is_implicit = !type->detail_level_count &&
                       (!strcmp(text, "NEAR") || !strcmp(text, "MEDIUM") || !strcmp(text, "FAR"));
    if (*text && !is_implicit) {
        cw_nearest_name nearest = {.wanted = text};
        for (uint32_t i = 0; i < type->detail_level_count; i++) {
            cw_nearest_name_offer(&nearest, type->detail_levels[i].label);
        }
        cw_load_error(self->loader, label->source, "%s has no detail level %.200s%s", type->name,
                      text, cw_hint(self->loader, &nearest));
    }
    return index;
}

/* A script has one attribute of each name. */
static void check_clashes(merger *self, const cw_property *property) {
    static const unsigned present_with[CW_ROLE_COUNT] = {CW_TO_ANY_CLIENT, CW_ON_CELL, CW_ON_BASE};
    for (int role = 0; role < CW_ROLE_COUNT; role++) {
        uint32_t index = cw_name_map_get(&self->type->method_names[role], property->name);
        if (index != CW_NOT_FOUND && property->flags & present_with[role]) {
            cw_source other = self->methods[role].items[index].source;
            cw_load_fault(self->loader, property->source,
                          "the property %s has the name of the method at %s:%u", property->name,
                          other.file, other.line);
        }
    }
    if (cw_name_map_get(&self->component_names, property->name) != CW_NOT_FOUND) {
        cw_load_fault(self->loader, property->source, "the property %s has the name of a component",
                      property->name);
    }
}

static void check_count(merger *self, uint32_t count, const char *what) {
    if (count > CW_MAX_MEMBERS) {
        cw_load_error(self->loader, self->type->source, "%s has more than %d %s", self->type->name,
                      CW_MAX_MEMBERS, what);
    }
}

static void store_properties(merger *self) {
    uint32_t count = self->properties.count;
    check_count(self, count, "properties");
    cw_property *properties = cw_arena_alloc(self->loader->arena, count * sizeof *properties);
    for (uint32_t i = 0; i < count; i++) {
        properties[i] = self->properties.items[i].property;
        properties[i].index = i;
        properties[i].detail_level = resolve_level(self, self->properties.items[i].detail_level);
        check_clashes(self, &properties[i]);
    }
    self->type->properties = properties;
    self->type->property_count = count;
    cw_array_free(&self->properties);
}

static void store_methods(merger *self, int role) {
    uint32_t count = self->methods[role].count;
    check_count(self, count, "methods in one section");
    cw_method *methods = cw_arena_alloc(self->loader->arena, count * sizeof *methods);
    for (uint32_t i = 0; i < count; i++) {
        methods[i] = self->methods[role].items[i];
        methods[i].index = i;
    }
    self->type->methods[role] = methods;
    self->type->method_count[role] = count;
    cw_array_free(&self->methods[role]);
}

static const cw_entity_type *component_type(cw_loader *loader, cw_definition *definition) {
    if (!definition->component_type) {
        cw_entity_type *type = cw_arena_alloc(loader->arena, sizeof *type);
        *type = (cw_entity_type){.name = definition->name, .index = CW_NOT_ON_WIRE};
        definition->component_type = type;
        build(loader, type, definition, true);
        cw_decide_component_parts(loader, type);
    }
    return definition->component_type;
}

static const char *qualify(cw_loader *loader, const cw_component *slot, const char *member) {
    char *name = cw_format("%s.%s", slot->name, member);
    const char *kept = cw_keep(loader, name);
    free(name);
    return kept;
}

/* The owner's detail level of that label, or else the component's own. */
static const cw_xml *adopt_level(merger *self, const cw_entity_type *component, uint8_t index) {
    if (index == component->detail_level_count) {
        return NULL;
    }
    const cw_detail_level *level = &component->detail_levels[index];
    if (find_level(self->type, level->label) == self->type->detail_level_count) {
        merge_level(self, level);
    }
    cw_xml *label = cw_arena_alloc(&self->loader->scratch, sizeof *label);
    *label = (cw_xml){.text = level->label, .source = component->source};
    return label;
}

/* As its owner's members, they are replicated, stored and called like any other. */
static void adopt_members(merger *self, const cw_component *slot) {
    const cw_entity_type *component = slot->type;
    uint64_t size = component->property_count;
    for (int role = 0; role < CW_ROLE_COUNT; role++) {
        size += component->method_count[role];
    }
    if (!cw_spend(self->loader, size * CW_MEMBER_WEIGHT, self->type->source)) {
        return;
    }
    for (uint32_t i = 0; i < component->property_count; i++) {
        cw_property property = component->properties[i];
        property.name = qualify(self->loader, slot, property.name);
        property.is_of_component = true;
        property.is_persistent &= slot->is_persistent;
        property.is_identifier = false;
        const cw_xml *level = adopt_level(self, component, property.detail_level);
        merge_property(self, &(cw_declared_property){property, level});
    }
    for (int role = 0; role < CW_ROLE_COUNT; role++) {
        for (uint32_t i = 0; i < component->method_count[role]; i++) {
            cw_method method = component->methods[role][i];
            method.name = qualify(self->loader, slot, method.name);
            method.is_of_component = true;
            merge_method(self, &method);
        }
    }
}

static void store_components(merger *self) {
    uint32_t count = self->components.count;
    cw_component *components = cw_arena_alloc(self->loader->arena, count * sizeof *components);
    for (uint32_t i = 0; i < count; i++) {
        const cw_component_slot *slot = &self->components.items[i];
        components[i] = (cw_component){slot->name, component_type(self->loader, slot->definition),
                                       slot->is_persistent};
        adopt_members(self, &components[i]);
    }
    self->type->components = components;
    self->type->component_count = count;
}

static void take_header(cw_loader *loader, cw_entity_type *type, const cw_definition *definition) {
    type->source = definition->root->source;
    type->volatile_info = definition->volatile_info;
    if (cw_is_kbengine(loader) && !type->volatile_info.is_declared) {
        type->volatile_info = (cw_volatile){false, INFINITY, INFINITY, INFINITY, INFINITY};
    }
    const char **names = cw_arena_alloc(loader->arena, definition->height * sizeof *names);
    for (const cw_definition *parent = definition->parent; parent; parent = parent->parent) {
        names[type->ancestor_count++] = parent->name;
        type->own_ancestor_count += !parent->is_stock;
    }
    type->ancestors = names;
}

static void build(cw_loader *loader, cw_entity_type *type, cw_definition *definition,
                  bool is_component) {
    if (definition) {
        take_header(loader, type, definition);
    }
    merger self = {.loader = loader, .type = type};
    merge(&self, definition);
    if (!is_component) {
        store_components(&self);
    } else if (self.components.count) {
        cw_load_fault(loader, type->source, "a component cannot have components");
    }
    sort_levels(type);
    store_properties(&self);
    for (int role = 0; role < CW_ROLE_COUNT; role++) {
        store_methods(&self, role);
    }
    cw_array_free(&self.components);
    cw_number_client_members(loader, type);
}

void cw_flatten(cw_loader *loader, cw_entity_type *type, cw_definition *definition) {
    build(loader, type, definition, false);
}
