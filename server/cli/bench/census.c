#include "common/script/python.h"

#include "server/cli/bench/census.h"

#include "server/cell/bodies.h"

void cw_census_add(cw_census *census, const cw_cell *cell, const cw_schema *schema) {
    const cw_entity_type *rocket = cw_find_type(schema, "EndlessRocket");
    const cw_entity_type *soldier = cw_find_type(schema, "EndlessSoldier");
    const cw_entity_type *tank = cw_find_type(schema, "EndlessTank");
    const cw_entity *entity = NULL;
    for (uint32_t slot = 0; (entity = cw_cell_next(cell, &slot));) {
        const cw_entity_type *type = entity->replica->type;
        const cw_body *body = cw_entity_body(entity);
        if (!body || !entity->is_running) {
            continue;
        }
        if (type == rocket) {
            census->rockets += !cw_vec3_is_zero(entity->pose.velocity);
        } else if (type == soldier || type == tank) {
            census->monsters += body->traits.contents == CW_CONTENTS_BODY;
        }
    }
}

uint64_t cw_census_explosions(void) {
    PyObject *module = PyImport_ImportModule("supply");
    PyObject *number = module ? PyObject_GetAttrString(module, "explosions") : NULL;
    long long count = number ? PyLong_AsLongLong(number) : 0;
    Py_XDECREF(number);
    Py_XDECREF(module);
    PyErr_Clear(); /* a run without explosions is void */
    return count > 0 ? (uint64_t)count : 0;
}
