#include "client/level/scenery.h"

#define STRIP_WIDTH 16.0

static int32_t strip_of(double z) {
    return (int32_t)floor(fmin(fmax(z, -CW_MAX_COORDINATE), CW_MAX_COORDINATE) / STRIP_WIDTH);
}

static bool is_before(const cw_prop *prop, int32_t strip, double x) {
    return prop->strip < strip || (prop->strip == strip && prop->x < x);
}

static int compare_props(const void *left, const void *right) {
    const cw_prop *a = left;
    const cw_prop *b = right;
    int order = is_before(b, a->strip, a->x) - is_before(a, b->strip, b->x);
    return order ? order : (a->placed > b->placed) - (a->placed < b->placed);
}

static void add_problem(cw_scenery *scenery, const cw_level_entity *placed, const char *subject,
                        const char *cause) {
    if (!scenery->problem_count++) {
        char *where = placed->line ? cw_format(" on line %u", placed->line) : cw_copy_string("");
        scenery->first_problem =
            cw_format("%s of the %s%s is left out: %s", subject, placed->classname, where, cause);
        free(where);
    }
}

static void check_keys(cw_scenery *scenery, const cw_level *level, const cw_prop *prop) {
    for (uint32_t i = 0; i < prop->type->property_count; i++) {
        const cw_property *property = &prop->type->properties[i];
        if (!cw_is_client_only(prop->type) && property->wire_index == CW_NOT_ON_WIRE) {
            continue;
        }
        cw_value value;
        cw_error error;
        if (!cw_placed_property(level, prop->placed, property, &value, &error) && *error.message) {
            add_problem(scenery, prop->placed, property->name, error.message);
        }
        cw_value_free(&value);
    }
}

cw_scenery cw_scenery_of(const cw_level *level, const cw_schema *schema, cw_placement_rules rules) {
    cw_scenery scenery = {0};
    for (uint32_t i = 0; i < level->entity_count; i++) {
        const cw_level_entity *placed = &level->entities[i];
        const cw_entity_type *type = cw_find_class(schema, placed->classname);
        if (cw_placed_fate(level, placed, type, rules) != CW_FATE_CLIENT) {
            continue;
        }
        cw_vec3 origin = placed->origin;
        if (!type->has_part[CW_ROLE_CLIENT]) {
            add_problem(&scenery, placed, "all", "it is client_only, but its type is server-only");
        } else if (!cw_vec3_is_within(origin, CW_MAX_COORDINATE)) {
            add_problem(&scenery, placed, "all", "it is too far from the origin");
        } else {
            cw_prop prop = {origin.x, origin.z, strip_of(origin.z), placed, type->client_type};
            check_keys(&scenery, level, &prop);
            cw_array_push(&scenery.props, prop);
        }
    }
    if (scenery.props.count) {
        qsort(scenery.props.items, scenery.props.count, sizeof(cw_prop), compare_props);
    }
    return scenery;
}

void cw_scenery_free(cw_scenery *scenery) {
    cw_array_free(&scenery->props);
    free(scenery->first_problem);
}

static uint32_t first_from(const cw_scenery *scenery, int32_t strip, double x) {
    uint32_t low = 0;
    for (uint32_t high = scenery->props.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (is_before(&scenery->props.items[middle], strip, x)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void cw_scenery_query(const cw_scenery *scenery, cw_vec3 centre, double radius,
                      cw_u32_array *found) {
    int32_t last_strip = strip_of(centre.z + radius);
    double left = centre.x - radius;
    uint32_t at = first_from(scenery, strip_of(centre.z - radius), left);
    while (at < scenery->props.count && scenery->props.items[at].strip <= last_strip) {
        const cw_prop *prop = &scenery->props.items[at];
        if (prop->x < left || prop->x > centre.x + radius) {
            at = first_from(scenery, prop->strip + (prop->x >= left), left);
            continue;
        }
        if (cw_prop_is_within(prop, centre, radius)) {
            cw_array_push(found, at);
        }
        at++;
    }
}
