/* The inside of convert.h, which mirrors use too. */
#pragma once

#include "common/script/convert.h"

/* One step into a container: to a field, to a key's value, or else to an index. */
typedef struct cw_step {
    const char *field;
    PyObject *key; /* Py_Ellipsis where it is not known */
    uint32_t index;
} cw_step;

/* A Python object on its way to becoming a cw_value. */
typedef struct cw_conversion {
    const cw_converter *converter;
    const char *what;
    size_t size; /* of the text and bytes so far */
    size_t item_count;
    uint32_t depth; /* the containers around the current part; one step each */
    cw_step steps[CW_MAX_VALUE_DEPTH];
} cw_conversion;

/* Leaves `steps` alone, which would cost a scalar more than its conversion does. */
static inline void cw_conversion_start(cw_conversion *conversion, const cw_converter *converter,
                                       const char *what) {
    conversion->converter = converter;
    conversion->what = what;
    conversion->size = 0;
    conversion->item_count = 0;
    conversion->depth = 0;
}

/* `out` starts as None. The caller frees it, even after a failure. */
bool cw_convert(cw_conversion *conversion, const cw_type *type, PyObject *object, cw_value *out);
/* The same for a dict's key, as an item of a container of `type`. */
bool cw_convert_key(cw_conversion *conversion, const cw_type *type, PyObject *key, cw_value *out);
bool cw_convert_scalar(cw_conversion *conversion, const cw_type *type, PyObject *object,
                       cw_value *out);
/* Counts bytes towards CW_MAX_VALUE_SIZE, and raises beyond it. */
bool cw_conversion_charge(cw_conversion *conversion, size_t size);

/* Each raises with the current part's name in front of PyUnicode_FromFormat's text, and returns
 * false. */
bool cw_raise_type_error(const cw_conversion *conversion, const char *format, ...);
bool cw_raise_range_error(const cw_conversion *conversion, const char *format, ...);
bool cw_raise_wrong_type(const cw_conversion *conversion, const cw_type *type, const char *expected,
                         PyObject *object);

/* Like cw_value_to_python, for a value that no script can reach meanwhile. */
PyObject *cw_private_value_to_python(const cw_converter *converter, const cw_type *type,
                                     const cw_value *value);

static inline bool cw_uses_converter(const cw_converter *converter, const cw_type *type) {
    return type->implemented_by && !converter->skips_converters;
}

/* Between the script's own object and the dict or bytes that is stored for it. */
PyObject *cw_user_object_to_plain(const cw_converter *converter, const cw_type *type,
                                  PyObject *object);
PyObject *cw_user_object_from_plain(const cw_converter *converter, const cw_type *type,
                                    PyObject *plain);
