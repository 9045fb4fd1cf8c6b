/* Calls between roles whose results are awaited. _cellwright_host/replies.py is the other half. */
#pragma once

#include "server/binding/binding.h"

/* Posts a call. Returns a future if it is to a cell or base method that declares results, or is
 * given a `timeout`; otherwise None. */
PyObject *cw_post_call(const cw_binding *binding, cw_mail call, PyObject *timeout);
/* Replies, now or later, with what the method returned; or with `exception`, unless that is NULL.
 */
void cw_answer_call(const cw_binding *binding, const cw_mail *call, PyObject *entity,
                    PyObject *result, PyObject *exception);
void cw_binding_take_reply(cw_binding *binding, const cw_mail *reply);
/* `_sendReply(ticket, status, value)` */
PyObject *cw_py_send_reply(PyObject *module, PyObject *arguments);
