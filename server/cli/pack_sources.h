/* The definition files of a world as its loader understood them, for _cellwright_host/pack. */
#pragma once

#include "common/script/python.h"

#include "common/schema/schema.h"

/* The fields of pack/sources.py's Sources, or NULL with an exception set. */
PyObject *cw_describe_sources(const cw_schema *schema);
