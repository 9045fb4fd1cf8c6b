/* What the files of `_cellwright_sim` share. */
#pragma once

#include "server/sim/sim.h"

#include "server/node/counters_script.h"

typedef struct cw_world_object {
    PyObject_HEAD
    cw_sim *sim;        /* NULL once it is closed */
    PyObject *on_error; /* takes an exception or its description, and where it was raised */
    bool is_busy;       /* scripts are running, and must not drive the simulation themselves */
} cw_world_object;

static inline void cw_world_set_busy(PyObject *world, bool is_busy) {
    ((cw_world_object *)world)->is_busy = is_busy;
}

/* Raises RuntimeError if the world is closed or busy. */
cw_sim *cw_sim_of(PyObject *world);
/* Raises WorldError, which lists the problems, and frees them. Returns NULL. */
PyObject *cw_raise_problems(PyObject *world, cw_problems *problems);
/* Calls a function of _cellwright_host.crossing in the entered interpreter, and appends the bytes
 * that it returns. Those can pass between interpreters, as objects cannot. */
bool cw_cross(const char *function, PyObject *argument, cw_buffer *out);

/* client_methods.c: World's methods about one client, which each names by its number. */
extern const PyMethodDef cw_sim_client_methods[];
/* Reads the client's number, and then the rest of the arguments by `format`. Raises if it returns
 * NULL. */
cw_sim_client *cw_parse_client(PyObject *world, PyObject *arguments, const char *format, ...);

/* link_methods.c: the same about a client's link. */
extern const PyMethodDef cw_sim_link_methods[];
/* An `O&` converter to a cw_link_quality. */
int cw_read_link_quality(PyObject *tuple, void *out);

/* cluster_methods.c */
extern const PyMethodDef cw_sim_cluster_methods[];
