/* Numbering the members that clients see. Scripts, defaults and server-only members have no say,
 * since a shipped client may lack them. */
#include "common/schema/load/loader.h"

/* The members are const only to the schema's users. */
static cw_property *properties_of(cw_entity_type *type) {
    return (cw_property *)type->properties;
}

static cw_method *methods_of(cw_entity_type *type, int role) {
    return (cw_method *)type->methods[role];
}

static void number_properties(cw_loader *loader, cw_entity_type *type) {
    const cw_property **visible =
        cw_arena_alloc(loader->arena, type->property_count * sizeof *visible);
    type->client_properties = visible;
    for (uint32_t i = 0; i < type->property_count; i++) {
        cw_property *property = &properties_of(type)[i];
        property->wire_index = CW_NOT_ON_WIRE;
        if (property->flags & CW_TO_ANY_CLIENT) {
            property->wire_index = type->client_property_count++;
            visible[property->wire_index] = property;
        }
    }
}

static void number_methods(cw_loader *loader, cw_entity_type *type) {
    size_t room = type->method_count[CW_ROLE_CELL] + type->method_count[CW_ROLE_BASE];
    const cw_method **exposed = cw_arena_alloc(loader->arena, room * sizeof *exposed);
    type->exposed_methods = exposed;
    for (int role = 0; role < CW_ROLE_COUNT; role++) {
        for (uint32_t i = 0; i < type->method_count[role]; i++) {
            cw_method *method = &methods_of(type, role)[i];
            method->wire_index = role == CW_ROLE_CLIENT ? i : CW_NOT_ON_WIRE;
            if (method->exposure != CW_NOT_EXPOSED) {
                method->wire_index = type->exposed_method_count++;
                exposed[method->wire_index] = method;
            }
        }
    }
}

void cw_number_client_members(cw_loader *loader, cw_entity_type *type) {
    type->client_type = type;
    number_properties(loader, type);
    number_methods(loader, type);
    cw_digest_entity_type(type);
}

static const cw_property *matching_property(const cw_entity_type *type, const cw_property *wanted) {
    const cw_property *own = cw_find_property(type, wanted->name);
    return own && own->flags & CW_TO_ANY_CLIENT && cw_same_type(own->type, wanted->type) ? own
                                                                                         : NULL;
}

static const cw_method *matching_method(const cw_entity_type *type, const cw_method *wanted) {
    const cw_method *own = cw_find_method(type, wanted->role, wanted->name);
    return own && own->wire_index != CW_NOT_ON_WIRE && cw_same_signature(own, wanted) ? own : NULL;
}

/* The name of a member that clients expect of `seen` and `type` does not offer, or NULL. */
static const char *find_lack(const cw_entity_type *type, const cw_entity_type *seen) {
    for (uint32_t i = 0; i < seen->client_property_count; i++) {
        if (!matching_property(type, seen->client_properties[i])) {
            return seen->client_properties[i]->name;
        }
    }
    for (int role = 0; role < CW_ROLE_COUNT; role++) {
        for (uint32_t i = 0; i < seen->method_count[role]; i++) {
            const cw_method *method = &seen->methods[role][i];
            if (method->wire_index != CW_NOT_ON_WIRE && !matching_method(type, method)) {
                return method->name;
            }
        }
    }
    return NULL;
}

static void renumber(cw_loader *loader, const cw_entity_type *type, const char *name,
                     cw_source source, uint32_t *wire_index, uint32_t seen_index) {
    if (*wire_index != CW_NOT_ON_WIRE && seen_index == CW_NOT_ON_WIRE) {
        cw_load_warning(loader, source, "clients see %s as %s, so they know nothing of %s",
                        type->name, type->client_type->name, name);
    }
    *wire_index = seen_index;
}

static void take_numbers(cw_loader *loader, cw_entity_type *type, const cw_entity_type *seen) {
    type->client_type = seen;
    type->client_property_count = seen->client_property_count;
    type->exposed_method_count = seen->exposed_method_count;
    for (uint32_t i = 0; i < type->property_count; i++) {
        cw_property *own = &properties_of(type)[i];
        const cw_property *twin = cw_find_property(seen, own->name);
        renumber(loader, type, own->name, own->source, &own->wire_index,
                 twin ? twin->wire_index : CW_NOT_ON_WIRE);
        if (own->wire_index != CW_NOT_ON_WIRE) {
            ((const cw_property **)type->client_properties)[own->wire_index] = own;
        }
    }
    for (int role = 0; role < CW_ROLE_COUNT; role++) {
        for (uint32_t i = 0; i < type->method_count[role]; i++) {
            cw_method *own = &methods_of(type, role)[i];
            const cw_method *twin = cw_find_method(seen, own->role, own->name);
            renumber(loader, type, own->name, own->source, &own->wire_index,
                     twin ? twin->wire_index : CW_NOT_ON_WIRE);
            if (own->wire_index != CW_NOT_ON_WIRE && role != CW_ROLE_CLIENT) {
                ((const cw_method **)type->exposed_methods)[own->wire_index] = own;
            }
        }
    }
    cw_digest_entity_type(type);
}

/* Its <ClientName>, if that names another type. */
static const cw_xml *client_name_of(const cw_loader *loader, const cw_entity_type *type) {
    const cw_definition *definition = loader->listed.items[type->index].definition;
    const cw_xml *name = definition ? definition->client_name : NULL;
    return name && strcmp(name->text, type->name) != 0 ? name : NULL;
}

static void apply_client_name(cw_loader *loader, cw_entity_type *type, const cw_xml *name) {
    const cw_entity_type *seen = cw_find_type(loader->schema, name->text);
    const char *lack = NULL;
    if (!seen) {
        cw_load_fault(loader, name->source, "<ClientName> %.200s is not in entities.xml",
                      name->text);
    } else if (client_name_of(loader, seen)) {
        cw_load_fault(loader, name->source, "%s has a <ClientName> of its own; name that type",
                      seen->name);
    } else if ((lack = find_lack(type, seen))) {
        cw_load_fault(loader, name->source, "to be seen as %s, %s must declare %s as %s does",
                      seen->name, type->name, lack, seen->name);
    } else {
        take_numbers(loader, type, seen);
    }
}

void cw_apply_client_names(cw_loader *loader) {
    for (uint32_t i = 0; i < loader->schema->type_count; i++) {
        const cw_xml *name = client_name_of(loader, &loader->types[i]);
        if (name) {
            apply_client_name(loader, &loader->types[i], name);
        }
    }
}
