/* The names and data types of a generated C header, for c_header.c. */
#pragma once

#include <stdio.h>

#include "common/core/array.h"
#include "common/schema/schema.h"

/* How values of a data type appear in the header. */
typedef struct cw_c_type {
    const char *stem;         /* for the names of types that hold it */
    const char *view, *input; /* the C types of one that is read, and of one that is sent */
    const char *read;         /* what makes a view of a cw_data, when that follows in brackets */
    const char *add;          /* a function of a cw_arguments and an input */
} cw_c_type;

typedef struct cw_c_writer {
    FILE *out;
    cw_arena arena;
    cw_name_map taken; /* the names at file scope */
    cw_name_map shapes;
    CW_ARRAY(cw_c_type) types; /* by the values of `shapes` */
} cw_c_writer;

/* Each result lasts as long as the writer. */
const char *cw_c_format(cw_c_writer *self, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* An identifier like `wanted` that is not yet in `scope`, to which it is added. */
const char *cw_c_name(cw_c_writer *self, cw_name_map *scope, const char *wanted);
/* A string literal. */
const char *cw_c_text(cw_c_writer *self, const char *text);

/* Writes what every world's header has, and takes those names. */
void cw_c_write_preamble(cw_c_writer *self);
/* Writes its declarations, the first time that it is asked for a type of that shape. */
cw_c_type cw_c_declare(cw_c_writer *self, const cw_type *type);
