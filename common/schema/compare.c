#include "common/schema/compare.h"

#include <string.h>

static bool same_text(const char *a, const char *b) {
    return a == b || (a && b && !strcmp(a, b));
}

static bool same_texts(const char *const *a, const char *const *b, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (!same_text(a[i], b[i])) {
            return false;
        }
    }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): the loader limits how deep types nest */
static bool same_type(const cw_type *a, const cw_type *b) {
    if (!a || !b) {
        return a == b;
    }
    bool has_same_default = a->default_value && b->default_value
                                ? cw_value_equals(a->default_value, b->default_value)
                                : a->default_value == b->default_value;
    bool is_same = a->kind == b->kind && a->size == b->size && a->field_count == b->field_count &&
                   a->allows_none == b->allows_none && has_same_default &&
                   same_text(a->implemented_by, b->implemented_by) &&
                   same_type(a->element, b->element);
    for (uint32_t i = 0; is_same && i < a->field_count; i++) {
        is_same = same_text(a->fields[i].name, b->fields[i].name) &&
                  a->fields[i].is_persistent == b->fields[i].is_persistent &&
                  same_type(a->fields[i].type, b->fields[i].type);
    }
    return is_same;
}

static bool same_property(const cw_property *a, const cw_property *b) {
    return same_text(a->name, b->name) && same_type(a->type, b->type) && a->flags == b->flags &&
           cw_value_equals(&a->default_value, &b->default_value) &&
           a->detail_level == b->detail_level && a->is_persistent == b->is_persistent &&
           a->is_identifier == b->is_identifier && a->is_indexed == b->is_indexed &&
           a->is_unique == b->is_unique && a->sends_latest_only == b->sends_latest_only &&
           a->is_reliable == b->is_reliable && a->database_length == b->database_length;
}

static bool same_arguments(const cw_argument *a, const cw_argument *b, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (!same_text(a[i].name, b[i].name) || !same_type(a[i].type, b[i].type)) {
            return false;
        }
    }
    return true;
}

static bool same_method(const cw_method *a, const cw_method *b) {
    return same_text(a->name, b->name) && a->exposure == b->exposure &&
           a->argument_count == b->argument_count && a->result_count == b->result_count &&
           same_arguments(a->arguments, b->arguments, a->argument_count) &&
           same_arguments(a->results, b->results, a->result_count) &&
           a->detail_distance == b->detail_distance &&
           a->sends_latest_only == b->sends_latest_only && a->is_reliable == b->is_reliable;
}

static bool same_streaming(const cw_entity_type *a, const cw_entity_type *b) {
    const cw_volatile *left = &a->volatile_info;
    const cw_volatile *right = &b->volatile_info;
    bool is_same = left->position == right->position && left->yaw == right->yaw &&
                   left->pitch == right->pitch && left->roll == right->roll &&
                   a->detail_level_count == b->detail_level_count;
    for (uint32_t i = 0; is_same && i < a->detail_level_count; i++) {
        is_same = a->detail_levels[i].distance == b->detail_levels[i].distance &&
                  a->detail_levels[i].hysteresis == b->detail_levels[i].hysteresis;
    }
    return is_same;
}

static bool same_outline(const cw_entity_type *a, const cw_entity_type *b) {
    bool is_same =
        a->ancestor_count == b->ancestor_count && a->classname_count == b->classname_count &&
        a->component_count == b->component_count && a->property_count == b->property_count &&
        !memcmp(a->method_count, b->method_count, sizeof a->method_count) &&
        !memcmp(a->digest, b->digest, sizeof a->digest) &&
        same_texts(a->ancestors, b->ancestors, a->ancestor_count) &&
        same_texts(a->classnames, b->classnames, a->classname_count);
    for (uint32_t i = 0; is_same && i < a->component_count; i++) {
        is_same = same_text(a->components[i].name, b->components[i].name) &&
                  same_text(a->components[i].type->name, b->components[i].type->name);
    }
    return is_same && same_streaming(a, b);
}

typedef struct comparison {
    const char *advice;
    cw_problems *problems;
} comparison;

static bool differ(comparison self, cw_source source, const char *what, const char *name) {
    cw_problems_add(self.problems, CW_SEVERITY_ERROR, source.file, source.line,
                    "the %s %s has changed, %s", what, name, self.advice);
    return false;
}

static bool compare_types(comparison self, const cw_entity_type *old, const cw_entity_type *fresh) {
    if (!same_text(old->name, fresh->name)) {
        return differ(self, fresh->source, "list of types at", fresh->name);
    }
    for (uint32_t i = 0; i < fresh->property_count; i++) {
        const cw_property *property = &fresh->properties[i];
        if (i >= old->property_count || !same_property(&old->properties[i], property)) {
            return differ(self, property->source, "definition of the property", property->name);
        }
    }
    for (cw_role role = 0; role < CW_ROLE_COUNT; role++) {
        for (uint32_t i = 0; i < fresh->method_count[role]; i++) {
            const cw_method *method = &fresh->methods[role][i];
            if (i >= old->method_count[role] || !same_method(&old->methods[role][i], method)) {
                return differ(self, method->source, "definition of the method", method->name);
            }
        }
    }
    if (!same_outline(old, fresh)) {
        return differ(self, fresh->source, "definition of", fresh->name);
    }
    return !memcmp(old->has_part, fresh->has_part, sizeof old->has_part) ||
           differ(self, fresh->source, "set of roles that have a part of", fresh->name);
}

bool cw_schemas_agree(const cw_schema *running, const cw_schema *fresh, const char *advice,
                      cw_problems *problems) {
    comparison self = {advice, problems};
    for (uint32_t i = 0; i < fresh->type_count && i < running->type_count; i++) {
        if (!compare_types(self, &running->types[i], &fresh->types[i])) {
            return false;
        }
    }
    const cw_schema *longer = fresh->type_count > running->type_count ? fresh : running;
    const cw_entity_type *last = longer->type_count ? &longer->types[longer->type_count - 1] : NULL;
    return running->type_count == fresh->type_count || !last ||
           differ(self, last->source, "list of types at", last->name);
}
