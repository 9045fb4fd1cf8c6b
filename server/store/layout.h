/* Stored values that outlive their definitions. A layout describes an entity type's properties, and
 * is written once beside any number of values in the wire's encoding. To read them later: read the
 * layout, match it to the present type, decode each value with its stored type, and convert it. */
#pragma once

#include "common/schema/codec.h"
#include "common/schema/schema.h"

typedef struct cw_stored_property {
    const char *name;
    const cw_type *type;
    cw_role role;
    bool is_indexed, is_unique;
} cw_stored_property;

typedef struct cw_layout {
    const cw_stored_property *properties; /* in their entity type's order */
    uint32_t count;
} cw_layout;

typedef bool cw_property_filter(const cw_property *property);

/* Describes the properties that pass `filter`, or all of them if it is NULL. */
void cw_layout_write(const cw_entity_type *type, cw_property_filter *filter, cw_buffer *out);
/* Safe on damaged bytes, for which it fails the reader. The arena holds the result. */
cw_layout cw_layout_read(cw_reader *reader, cw_arena *arena);
/* Fills `heirs`, one for each stored property: what it is called now, going by <RenamedFrom> and by
 * its name, or NULL if it was removed. */
void cw_layout_match(const cw_layout *layout, const cw_entity_type *type,
                     cw_property_filter *filter, const cw_property **heirs);

/* Whether `name` is one of the words of a <RenamedFrom>, which may be NULL. */
bool cw_was_called(const char *former_names, const char *name);

/* One data type's description, as a layout holds it. */
void cw_type_write(const cw_type *type, cw_buffer *out);
const cw_type *cw_type_read(cw_reader *reader, cw_arena *arena);

typedef struct cw_typed_value {
    const cw_type *type;
    const cw_value *value;
} cw_typed_value;

typedef struct cw_conversion_notes {
    /* Optional: earlier values of the same property, newest first. A FIXED_DICT field that has
     * returned takes its value from them, instead of its default. */
    const cw_typed_value *earlier;
    uint32_t earlier_count;
    bool has_dropped_field; /* set if the result lacks a field that `from` has */
} cw_conversion_notes;

/* Makes the same value in another type, for the caller to free. Fields go by name and
 * <RenamedFrom>, and new ones get their defaults. Fails, with the place ("[2].count: 300 does not
 * fit INT8"), unless the value survives exactly. `notes` may be NULL. */
bool cw_value_migrate(cw_typed_value from, const cw_type *to, cw_conversion_notes *notes,
                      cw_value *result, cw_error *error);
