/* `Entity.drive`. */
#include "client/script/internal.h"

#include "common/script/core.h"
#include "common/script/vector.h"

PyObject *cw_client_entity_drive(PyObject *object, PyObject *arguments, PyObject *keywords) {
    const cw_client_entity *self = (cw_client_entity *)object;
    const cw_interpreter *interpreter = self->module->interpreter;
    char *names[] = {"wishVelocity", "yaw", "pitch", "jump", NULL};
    PyObject *wish_object = NULL;
    cw_vec3 wish;
    double yaw = 0;
    double pitch = 0;
    int jumps = 0;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "Od|dp:drive", names, &wish_object, &yaw,
                                     &pitch, &jumps) ||
        !cw_vec3_from_python(interpreter, wish_object, "wishVelocity", &wish) ||
        !cw_client_entity_replica(self)) {
        return NULL;
    }
    cw_client *client = self->owner->client;
    if (self->id != cw_client_player(client)) {
        return PyErr_Format(PyExc_RuntimeError, "only the player can be driven");
    }
    if (!cw_client_drive(client, &(cw_drive){{wish.x, wish.y, wish.z}, yaw, pitch, jumps})) {
        return PyErr_Format(interpreter->core->range_error, "%s", cw_client_error(client));
    }
    Py_RETURN_NONE;
}
