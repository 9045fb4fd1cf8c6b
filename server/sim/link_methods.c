/* What a test can do to the link of one simulated client. */
#include "server/sim/binding.h"

int cw_read_link_quality(PyObject *tuple, void *out) {
    cw_link_quality *quality = out;
    return PyArg_ParseTuple(tuple, "dddddd", &quality->latency, &quality->jitter, &quality->loss,
                            &quality->reorder, &quality->duplicate, &quality->bandwidth);
}

static PyObject *set_link(PyObject *world, PyObject *arguments) {
    cw_link_quality quality;
    unsigned short port = 0;
    int is_holding = 0;
    int is_tapped = 0;
    cw_sim_client *client = cw_parse_client(world, arguments, "O&Hpp", cw_read_link_quality,
                                            &quality, &port, &is_holding, &is_tapped);
    if (!client) {
        return NULL;
    }
    client->route.quality = quality;
    client->port = port;
    client->is_holding = is_holding;
    client->is_tapped = is_tapped;
    Py_RETURN_NONE;
}

static PyObject *take_held(PyObject *world, PyObject *arguments) {
    cw_sim_client *client = cw_parse_client(world, arguments, "");
    if (!client) {
        return NULL;
    }
    PyObject *list = PyList_New(0);
    for (uint32_t i = 0; i < client->held.count; i++) {
        cw_transit *datagram = &client->held.items[i];
        PyObject *bytes =
            PyBytes_FromStringAndSize((char *)datagram->bytes, (Py_ssize_t)datagram->size);
        if (list && (!bytes || PyList_Append(list, bytes) < 0)) {
            Py_CLEAR(list);
        }
        Py_XDECREF(bytes);
        free(datagram->bytes);
    }
    client->held.count = 0;
    return list;
}

static PyObject *deliver(PyObject *world, PyObject *arguments) {
    const uint8_t *bytes = NULL;
    Py_ssize_t size = 0;
    cw_sim_client *client = cw_parse_client(world, arguments, "y#", &bytes, &size);
    if (!client) {
        return NULL;
    }
    cw_world_set_busy(world, true);
    cw_sim_deliver(client, (cw_bytes){bytes, (size_t)size});
    cw_world_set_busy(world, false);
    Py_RETURN_NONE;
}

static PyObject *tapped(PyObject *world, PyObject *arguments) {
    const cw_sim_client *client = cw_parse_client(world, arguments, "");
    if (!client) {
        return NULL;
    }
    return PyBytes_FromStringAndSize((char *)client->tapped.data, (Py_ssize_t)client->tapped.size);
}

const PyMethodDef cw_sim_link_methods[] = {
    {"set_link", set_link, METH_VARARGS, NULL},
    {"take_held", take_held, METH_VARARGS, NULL},
    {"deliver", deliver, METH_VARARGS, NULL},
    {"tapped", tapped, METH_VARARGS, NULL},
    {0},
};
