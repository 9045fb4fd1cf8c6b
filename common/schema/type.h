/* The data types of properties and arguments. A schema owns them, and they never change. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum cw_type_kind {
    CW_TYPE_INT,        /* `size` bytes */
    CW_TYPE_UINT,       /* `size` bytes */
    CW_TYPE_FLOAT,      /* `size` bytes */
    CW_TYPE_STRING,     /* STRING: text, or bytes that are not UTF-8 */
    CW_TYPE_UNICODE,    /* UNICODE, UNICODE_STRING */
    CW_TYPE_BLOB,       /* BLOB */
    CW_TYPE_VECTOR,     /* `size` floats */
    CW_TYPE_PYTHON,     /* any plain data */
    CW_TYPE_PY_DICT,    /* PYTHON, held to a dict */
    CW_TYPE_PY_LIST,    /* PYTHON, held to a list */
    CW_TYPE_PY_TUPLE,   /* PYTHON, held to a tuple */
    CW_TYPE_MAILBOX,    /* MAILBOX, ENTITYCALL */
    CW_TYPE_ARRAY,      /* of `element`; `size` fixes the length unless it is 0 */
    CW_TYPE_TUPLE,      /* an immutable ARRAY */
    CW_TYPE_FIXED_DICT, /* FIXED_DICT, CLASS */
    CW_TYPE_USER,       /* USER_TYPE: the bytes that `implemented_by` streams */
    CW_TYPE_UDO_REF,    /* the bytes that identify a user data object */
} cw_type_kind;

typedef struct cw_field {
    const char *name;
    const struct cw_type *type;
    const char *former_names; /* the words of its <RenamedFrom>, or NULL */
    bool is_persistent;
} cw_field;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): types are few */
typedef struct cw_type {
    cw_type_kind kind;
    const char *name; /* for messages: "INT8", "ARRAY of INT8", or a FIXED_DICT's alias */
    uint32_t size;
    const struct cw_type *element;
    const cw_field *fields;
    uint32_t field_count;
    bool allows_none;
    const char *implemented_by;           /* "module.object", or NULL */
    const struct cw_value *default_value; /* a <Default> inside the type, or NULL */
} cw_type;

/* PYTHON, for plain data that no definition declares. */
extern const cw_type cw_any_python;

static inline bool cw_is_python(const cw_type *type) {
    return type->kind >= CW_TYPE_PYTHON && type->kind <= CW_TYPE_PY_TUPLE;
}

static inline bool cw_is_sequence(const cw_type *type) {
    return type->kind == CW_TYPE_ARRAY || type->kind == CW_TYPE_TUPLE;
}
