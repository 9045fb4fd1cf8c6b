/* The byte that starts a PYTHON value, as in docs/value-encoding.md. */
#pragma once

typedef enum cw_python_tag {
    CW_PY_TAG_NONE,
    CW_PY_TAG_FALSE,
    CW_PY_TAG_TRUE,
    CW_PY_TAG_INT,
    CW_PY_TAG_UINT,
    CW_PY_TAG_FLOAT,
    CW_PY_TAG_TEXT,
    CW_PY_TAG_BYTES,
    CW_PY_TAG_VECTOR2,
    CW_PY_TAG_VECTOR3,
    CW_PY_TAG_VECTOR4,
    CW_PY_TAG_LIST,
    CW_PY_TAG_TUPLE,
    CW_PY_TAG_DICT,
    CW_PY_TAG_ENTITY,
    CW_PY_TAG_SMALL_INT = 128, /* plus an integer from 0 to 127 */
} cw_python_tag;
