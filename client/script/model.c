/* `Model`: a script's hold on a resource. */
#include "client/script/internal.h"

#include "client/resource/asset.h"
#include "client/resource/resources.h"

struct cw_model_object {
    PyObject_HEAD
    PyObject *name;
    bool is_lent, is_reported;

    /* While it holds its resource. The owner releases all of its models when it is detached. */
    cw_resource *resource;
    cw_model_object *next, **link;
};

static void acquire(cw_model_object *model, cw_scripted_client *owner) {
    cw_resources *store = owner->client->manager.resources;
    if (model->resource || !store) {
        return;
    }
    const char *name = PyUnicode_AsUTF8(model->name); /* made already, to check it */
    model->resource = cw_resources_acquire(store, name, strlen(name));
    model->next = owner->models;
    model->link = &owner->models;
    if (model->next) {
        model->next->link = &model->next;
    }
    owner->models = model;
    model->is_reported = model->is_lent;
    owner->has_loading_models |= !model->is_lent;
}

void cw_model_hold(cw_model_object *model, cw_scripted_client *owner) {
    if (owner && !model->is_lent) {
        acquire(model, owner);
    }
}

void cw_model_release(cw_model_object *model) {
    if (!model->resource) {
        return;
    }
    *model->link = model->next;
    if (model->next) {
        model->next->link = model->link;
    }
    cw_resource *resource = model->resource;
    model->resource = NULL;
    cw_resource_release(resource);
}

bool cw_model_is_spent(const cw_model_object *model) {
    return model->is_lent && !model->resource;
}

void cw_models_report_failures(cw_scripted_client *scripted) {
    if (!scripted->has_loading_models) {
        return;
    }
    scripted->has_loading_models = false;
    CW_ARRAY(char *) reports = {0}; /* a listener may release models, so it runs afterwards */
    for (cw_model_object *model = scripted->models; model; model = model->next) {
        if (cw_resource_is_loading(model->resource)) {
            scripted->has_loading_models = true;
        } else if (!model->is_reported && cw_resource_failure(model->resource)) {
            model->is_reported = true;
            cw_array_push(&reports, cw_format("cannot load Model(\"%s\"): %s",
                                              cw_resource_name(model->resource),
                                              cw_resource_failure(model->resource)));
        }
    }
    for (uint32_t i = 0; i < reports.count; i++) {
        cw_manager_report(&scripted->client->manager, NULL, "%s", reports.items[i]);
        free(reports.items[i]);
    }
    cw_array_free(&reports);
}

static cw_model_object *allocate(PyTypeObject *type, PyObject *name) {
    Py_ssize_t size;
    const char *text = PyUnicode_AsUTF8AndSize(name, &size);
    cw_error error;
    if (text && !cw_asset_name_check(text, (size_t)size, &error)) {
        PyErr_Format(PyExc_ValueError, "cannot load %.200R: %s", name, error.message);
        return NULL;
    }
    cw_model_object *model = text ? (cw_model_object *)type->tp_alloc(type, 0) : NULL;
    if (model && !(model->name = PyUnicode_FromObject(name))) {
        Py_CLEAR(model);
    }
    return model;
}

PyObject *cw_model_lent(cw_scripted_client *owner, const cw_resource *resource) {
    PyObject *name = PyUnicode_FromString(cw_resource_name(resource));
    cw_model_object *model = name ? allocate(owner->scripts->module->model_type, name) : NULL;
    Py_XDECREF(name);
    if (model) {
        model->is_lent = true;
        acquire(model, owner);
    }
    return (PyObject *)model;
}

/* Its resource, or NULL. One that was made while importing starts to load on its first use. */
static const cw_resource *use(PyObject *self) {
    const cw_client_module *module = cw_client_module_of(Py_TYPE(self));
    if (PyThreadState_Get() == module->interpreter->thread) {
        cw_model_hold((cw_model_object *)self, module->current);
    }
    return ((cw_model_object *)self)->resource;
}

static PyObject *new_model(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"name", NULL};
    PyObject *name;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "U:Model", names, &name)) {
        return NULL;
    }
    PyObject *model = (PyObject *)allocate(type, name);
    if (model) {
        use(model);
    }
    return model;
}

static void deallocate(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    cw_model_release((cw_model_object *)self);
    Py_XDECREF(((cw_model_object *)self)->name);
    type->tp_free(self);
    Py_DECREF(type);
}

static PyObject *represent(PyObject *self) {
    return PyUnicode_FromFormat("Model(%R)", ((cw_model_object *)self)->name);
}

static PyObject *get_name(PyObject *self, void *unused) {
    (void)unused;
    return Py_NewRef(((cw_model_object *)self)->name);
}

static PyObject *get_is_loaded(PyObject *self, void *unused) {
    (void)unused;
    const cw_resource *resource = use(self);
    return PyBool_FromLong(resource && cw_resource_is_loaded(resource));
}

static PyObject *get_error(PyObject *self, void *unused) {
    (void)unused;
    const cw_resource *resource = use(self);
    const char *failure = resource ? cw_resource_failure(resource) : NULL;
    return failure ? PyUnicode_DecodeFSDefault(failure) : Py_NewRef(Py_None);
}

static PyObject *get_data(PyObject *self, void *unused) {
    (void)unused;
    const cw_resource *resource = use(self);
    size_t size;
    const char *bytes =
        resource && cw_resource_is_loaded(resource) ? cw_resource_bytes(resource, &size) : NULL;
    return bytes ? PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size) : Py_NewRef(Py_None);
}

static PyObject *get_handle(PyObject *self, void *unused) {
    (void)unused;
    const cw_resource *resource = use(self);
    bool is_loaded = resource && cw_resource_is_loaded(resource);
    return PyLong_FromVoidPtr(is_loaded ? cw_resource_object(resource) : NULL);
}

static const PyGetSetDef attributes[] = {
    {"name", get_name, NULL, "Its path under the assets folder.", NULL},
    {"isLoaded", get_is_loaded, NULL, NULL, NULL},
    {"error", get_error, NULL, "Why it could not be loaded, or None.", NULL},
    {"data", get_data, NULL, "The file's bytes, or None if an engine took them.", NULL},
    {"handle", get_handle, NULL, "The address of the engine's own object, or 0.", NULL},
    {0},
};

static const PyType_Slot slots[] = {
    {Py_tp_doc, "Model(name): a file from the assets folder, loaded while this object lives."},
    {Py_tp_new, (void *)new_model},
    {Py_tp_dealloc, (void *)deallocate},
    {Py_tp_repr, (void *)represent},
    {Py_tp_getset, (void *)attributes},
    {0},
};

const PyType_Spec cw_model_spec = {
    .name = "cellwright.Model",
    .basicsize = sizeof(cw_model_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE,
    .slots = (PyType_Slot *)slots,
};
