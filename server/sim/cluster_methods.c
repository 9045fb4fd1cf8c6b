/* World's methods about the members of a cluster, which each names by its id. */
#include "server/sim/binding.h"

#define LONGEST_FAULT_SECONDS 1e6

static cw_sim_server *find_member(const cw_sim *sim, unsigned id) {
    for (uint32_t i = 0; id && i < sim->servers.all.count; i++) {
        if (sim->servers.all.items[i]->id == id) {
            return sim->servers.all.items[i];
        }
    }
    PyErr_Format(PyExc_ValueError, "this Sim has no member %u", id);
    return NULL;
}

static PyObject *members(PyObject *world, PyObject *unused) {
    (void)unused;
    const cw_sim *sim = cw_sim_of(world);
    PyObject *list = sim ? PyList_New(0) : NULL;
    for (uint32_t i = 0; list && i < sim->servers.all.count; i++) {
        const cw_sim_server *server = sim->servers.all.items[i];
        if (server->id && server->node) {
            PyObject *item = Py_BuildValue("II", server->id, server->duties);
            if (!item || PyList_Append(list, item) < 0) {
                Py_CLEAR(list);
            }
            Py_XDECREF(item);
        }
    }
    return list;
}

static PyObject *add_member(PyObject *world, PyObject *arguments) {
    cw_sim *sim = cw_sim_of(world);
    unsigned duty = 0;
    if (!sim || !PyArg_ParseTuple(arguments, "I", &duty)) {
        return NULL;
    }
    if (duty == CW_DUTY_BASE && !cw_has_base_scripts(sim->config.schema)) {
        return PyErr_Format(PyExc_RuntimeError, "this world has no base scripts");
    }
    cw_problems problems = {0};
    cw_world_set_busy(world, true);
    const cw_sim_server *server = cw_servers_add(sim, duty, &problems);
    cw_world_set_busy(world, false);
    if (!server) {
        return cw_raise_problems(world, &problems);
    }
    cw_problems_free(&problems);
    return PyLong_FromUnsignedLong(server->id);
}

static PyObject *trouble_member(PyObject *world, PyObject *arguments) {
    cw_sim *sim = cw_sim_of(world);
    unsigned id = 0;
    const char *trouble = NULL;
    double seconds = 0;
    cw_sim_server *server = NULL;
    if (!sim || !PyArg_ParseTuple(arguments, "Isd", &id, &trouble, &seconds) ||
        !(server = find_member(sim, id))) {
        return NULL;
    }
    if (!(seconds >= 0 && seconds <= LONGEST_FAULT_SECONDS)) {
        return PyErr_Format(PyExc_ValueError, "a fault lasts from 0 to 1,000,000 seconds");
    }
    /* To just after the last tick in that time. */
    cw_time until = sim->now + cw_time_from_seconds(seconds) + (seconds > 0);
    cw_world_set_busy(world, true);
    if (!strcmp(trouble, "kill")) {
        cw_server_kill(server);
    } else if (!strcmp(trouble, "pause")) {
        server->paused_until = until;
        server->is_acting = false;
    } else if (!strcmp(trouble, "cut")) {
        server->cut_until = until;
    } else if (server->node) {
        server->is_draining = true;
        cw_registry_drain(server->node->member.registry);
    }
    cw_world_set_busy(world, false);
    Py_RETURN_NONE;
}

static PyObject *describe_member(PyObject *world, PyObject *arguments) {
    const cw_sim *sim = cw_sim_of(world);
    unsigned id = 0;
    const cw_sim_server *server = NULL;
    if (!sim || !PyArg_ParseTuple(arguments, "I", &id) || !(server = find_member(sim, id))) {
        return NULL;
    }
    const cw_node *node = server->node;
    cw_area region =
        node ? cw_partition_region(&node->member.cluster->plan.partition, id) : CW_NO_AREA;
    return Py_BuildValue(
        "(dddd)N", region.low[CW_AXIS_X], region.low[CW_AXIS_Z], region.high[CW_AXIS_X],
        region.high[CW_AXIS_Z],
        cw_counters_to_python(node ? cw_node_counters(node) : server->last_counters));
}

static PyObject *owner_of(PyObject *world, PyObject *arguments) {
    const cw_sim *sim = cw_sim_of(world);
    unsigned id = 0;
    if (!sim || !PyArg_ParseTuple(arguments, "I", &id)) {
        return NULL;
    }
    const cw_sim_server *owner = id ? cw_servers_owner_of(sim, id) : NULL;
    return PyLong_FromUnsignedLong(owner ? owner->id : 0);
}

static PyObject *set_cluster_link(PyObject *world, PyObject *arguments) {
    cw_sim *sim = cw_sim_of(world);
    cw_link_quality quality = {0};
    if (!sim || !PyArg_ParseTuple(arguments, "ddddd", &quality.latency, &quality.jitter,
                                  &quality.loss, &quality.reorder, &quality.duplicate)) {
        return NULL;
    }
    sim->servers.route.quality = quality;
    Py_RETURN_NONE;
}

static PyObject *check_owners(PyObject *world, PyObject *settles) {
    cw_sim *sim = cw_sim_of(world);
    if (!sim) {
        return NULL;
    }
    if (settles != Py_True) {
        return Py_BuildValue("z", sim->servers.violation);
    }
    cw_error error;
    cw_world_set_busy(world, true);
    bool is_ok = cw_servers_check_owners(sim, &error);
    cw_world_set_busy(world, false);
    return Py_BuildValue("z", is_ok ? NULL : error.message);
}

const PyMethodDef cw_sim_cluster_methods[] = {
    {"members", members, METH_NOARGS, NULL},
    {"add_member", add_member, METH_VARARGS, NULL},
    {"trouble_member", trouble_member, METH_VARARGS, NULL},
    {"describe_member", describe_member, METH_VARARGS, NULL},
    {"owner_of", owner_of, METH_VARARGS, NULL},
    {"set_cluster_link", set_cluster_link, METH_VARARGS, NULL},
    {"check_owners", check_owners, METH_O, NULL},
    {0},
};
