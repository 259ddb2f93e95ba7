/* The class Names: symbols and mappings. */
#include "native.h"

struct names {
    PyObject base;
    heapsql_names *set;
    bool is_busy; /* Guarded by the GIL. */
};

static PyObject *new_names(PyTypeObject *type, PyObject *Py_UNUSED(arguments), PyObject *Py_UNUSED(keywords))
{
    struct names *self = (struct names *)PyType_GenericAlloc(type, 0);
    if (self && heapsql_names_new(&self->set) != HEAPSQL_OK) {
        Py_DECREF(self);
        return raise_failure(HEAPSQL_NOMEM, "out of memory");
    }
    return (PyObject *)self;
}

static void free_names(struct names *self)
{
    heapsql_names_free(self->set);
    free_instance((PyObject *)self);
}

static bool claim(struct names *self)
{
    if (self->is_busy) {
        raise_failure(HEAPSQL_MISUSE, "the set of names is in use");
        return false;
    }
    self->is_busy = true;
    return true;
}

static PyObject *release(struct names *self, heapsql_status status)
{
    self->is_busy = false;
    return status == HEAPSQL_OK ? Py_NewRef(Py_None)
                                : raise_failure(status, heapsql_names_message(self->set));
}

static PyObject *add_place(struct names *self, PyObject *arguments)
{
    const char *path;
    if (!PyArg_ParseTuple(arguments, "y", &path) || !claim(self))
        return NULL;
    return release(self, heapsql_names_add_place(self->set, HEAPSQL_PLACE_TREE, path));
}

static PyObject *add_mapping(struct names *self, PyObject *arguments)
{
    const char *package;
    int fd;
    if (!PyArg_ParseTuple(arguments, "si", &package, &fd) || !claim(self))
        return NULL;
    PyThreadState *suspended = PyEval_SaveThread();
    heapsql_status status = heapsql_names_add_mapping_fd(self->set, package, fd);
    PyEval_RestoreThread(suspended);
    return release(self, status);
}

static PyObject *apply(struct names *self, PyObject *arguments)
{
    struct handle *handle;
    if (!PyArg_ParseTuple(arguments, "O!", handle_type, &handle) || !claim(self))
        return NULL;
    bool is_applied =
        handle_enter(handle) &&
        handle_leave(handle, heapsql_apply_names(handle->trace, self->set, HEAPSQL_TELL_DOUBTS));
    PyObject *remarks = is_applied ? PyList_New(0) : NULL;
    const struct heapsql_remark *remark;
    for (size_t i = 0; remarks && (remark = heapsql_names_remark(self->set, i)); i++)
        append_or_clear(&remarks, decode_string(remark->text));
    self->is_busy = false;
    return remarks;
}

static PyMethodDef methods[] = {
    {"add_mapping", (PyCFunction)add_mapping, METH_VARARGS},
    {"add_place", (PyCFunction)add_place, METH_VARARGS},
    {"apply", (PyCFunction)apply, METH_VARARGS},
    {NULL},
};

static PyType_Slot slots[] = {
    {Py_tp_new, new_names}, {Py_tp_dealloc, free_names}, {Py_tp_methods, methods}, {0}};

PyType_Spec names_spec = {"heapsql._native.Names", sizeof(struct names), 0, Py_TPFLAGS_DEFAULT, slots};
