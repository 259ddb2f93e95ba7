/* The class Handle: loading, and who may use the trace when. */
#include "native.h"

#include "interrupt.h"

struct orphan {
    heapsql_cursor *cursor;
    struct orphan *next;
};

bool handle_is_ready(const struct handle *handle)
{
    if (!handle->trace || handle->is_busy)
        raise_failure(HEAPSQL_MISUSE, handle->trace ? "the trace is in use" : "the trace is closed");
    return handle->trace && !handle->is_busy;
}

bool handle_enter(struct handle *handle)
{
    if (!handle_is_ready(handle))
        return false;
    handle->is_busy = true;
    interrupt_watch(handle->trace);
    handle->suspended = PyEval_SaveThread();
    return true;
}

bool handle_leave(struct handle *handle, heapsql_status status)
{
    interrupt_unwatch(handle->trace);
    PyEval_RestoreThread(handle->suspended);
    bool has_failed = status != HEAPSQL_OK && status != HEAPSQL_ROW && status != HEAPSQL_DONE;
    /* KeyboardInterrupt takes the place of the cancellation that it caused. */
    if (has_failed && PyErr_CheckSignals() == 0)
        raise_failure(status, heapsql_message(handle->trace));
    while (handle->orphans) {
        struct orphan *orphan = handle->orphans;
        handle->orphans = orphan->next;
        heapsql_cursor_close(orphan->cursor);
        free(orphan);
    }
    handle->is_busy = false;
    return !has_failed;
}

void handle_drop_cursor(struct handle *handle, heapsql_cursor *cursor)
{
    if (!handle->is_busy) {
        heapsql_cursor_close(handle->trace ? cursor : NULL);
        return;
    }
    struct orphan *orphan = malloc(sizeof *orphan);
    if (orphan) { /* Otherwise it is closed with the trace. */
        *orphan = (struct orphan){cursor, handle->orphans};
        handle->orphans = orphan;
    }
}

/* Makes `call`, which gives a status, between handle_enter and handle_leave. Gives None or NULL. */
#define RUN(handle, call) (handle_enter(handle) && handle_leave(handle, call) ? Py_NewRef(Py_None) : NULL)

static PyObject *new_handle(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords))
{
    struct heapsql_options options = {.size = sizeof options};
    long long memory_limit;
    int references;
    if (!PyArg_ParseTuple(arguments, "LipzI", &memory_limit, &references, &options.forbid_files,
                          &options.cache, &options.threads))
        return NULL;
    options.memory_limit = (uint64_t)memory_limit;
    options.jvm_references = (heapsql_jvm_references)references;
    struct handle *handle = (struct handle *)PyType_GenericAlloc(type, 0);
    if (handle && heapsql_open(&options, &handle->trace) != HEAPSQL_OK) {
        Py_DECREF(handle);
        return raise_failure(HEAPSQL_NOMEM, "out of memory");
    }
    return (PyObject *)handle;
}

static void free_handle(PyObject *self)
{
    heapsql_close(((struct handle *)self)->trace);
    free_instance(self);
}

static PyObject *close_handle(struct handle *handle, PyObject *Py_UNUSED(nothing))
{
    if (handle->trace && !handle_is_ready(handle))
        return NULL;
    heapsql_close(handle->trace);
    handle->trace = NULL;
    Py_RETURN_NONE;
}

static PyObject *cancel(struct handle *handle, PyObject *Py_UNUSED(nothing))
{
    heapsql_cancel(handle->trace);
    Py_RETURN_NONE;
}

static PyObject *feed(struct handle *handle, PyObject *bytes)
{
    char *data;
    Py_ssize_t size;
    return PyBytes_AsStringAndSize(bytes, &data, &size) == 0
               ? RUN(handle, heapsql_feed(handle->trace, data, (size_t)size))
               : NULL;
}

static PyObject *load_fd(struct handle *handle, PyObject *arguments)
{
    int fd;
    return PyArg_ParseTuple(arguments, "i", &fd) ? RUN(handle, heapsql_load_fd(handle->trace, fd)) : NULL;
}

/* The tuple of bytes keeps the paths alive while other threads run. */
static PyObject *load_paths(struct handle *handle, PyObject *arguments)
{
    Py_ssize_t count = PyTuple_Size(arguments);
    const char **paths = PyMem_Calloc((size_t)count, sizeof *paths);
    if (!paths)
        return PyErr_NoMemory();
    bool is_read = true;
    for (Py_ssize_t i = 0; i < count && is_read; i++)
        is_read = PyArg_Parse(PyTuple_GetItem(arguments, i), "y", &paths[i]);
    PyObject *result = is_read ? RUN(handle, heapsql_load_paths(handle->trace, paths, (size_t)count)) : NULL;
    PyMem_Free(paths);
    return result;
}

static PyObject *finish(struct handle *handle, PyObject *Py_UNUSED(nothing))
{
    return RUN(handle, heapsql_finish(handle->trace));
}

static PyObject *add_sql_package(struct handle *handle, PyObject *arguments)
{
    const char *package;
    PyObject *modules;
    int replace;
    if (!PyArg_ParseTuple(arguments, "sO!p", &package, &PyTuple_Type, &modules, &replace))
        return NULL;
    Py_ssize_t count = PyTuple_Size(modules);
    const char **names = PyMem_Calloc((size_t)count, 2 * sizeof *names);
    if (!names)
        return PyErr_NoMemory();
    const char **texts = names + count;
    bool is_read = true;
    for (Py_ssize_t i = 0; i < count && is_read; i++)
        is_read = PyArg_ParseTuple(PyTuple_GetItem(modules, i), "ss", &names[i], &texts[i]);
    PyObject *result = is_read ? RUN(handle, heapsql_add_sql_package(handle->trace, package, names, texts,
                                                                     (size_t)count, replace))
                               : NULL;
    PyMem_Free(names);
    return result;
}

static PyObject *query(struct handle *handle, PyObject *arguments)
{
    const char *sql;
    heapsql_cursor *cursor;
    if (!PyArg_ParseTuple(arguments, "s:query", &sql) || !handle_enter(handle) ||
        !handle_leave(handle, heapsql_query_named(handle->trace, "<sql>", sql, &cursor)))
        return NULL;
    return cursor_new(handle, cursor);
}

static PyObject *open_session(struct handle *handle, PyObject *Py_UNUSED(nothing))
{
    struct handle *session = (struct handle *)PyType_GenericAlloc(handle_type, 0);
    if (session &&
        !(handle_enter(handle) && handle_leave(handle, heapsql_open_session(handle->trace, &session->trace))))
        Py_CLEAR(session);
    return (PyObject *)session;
}

static PyMethodDef methods[] = {
    {"add_sql_package", (PyCFunction)add_sql_package, METH_VARARGS},
    {"cancel", (PyCFunction)cancel, METH_NOARGS},
    {"close", (PyCFunction)close_handle, METH_NOARGS},
    {"feed", (PyCFunction)feed, METH_O},
    {"finish", (PyCFunction)finish, METH_NOARGS},
    {"load_fd", (PyCFunction)load_fd, METH_VARARGS},
    {"load_paths", (PyCFunction)load_paths, METH_VARARGS},
    {"open_session", (PyCFunction)open_session, METH_NOARGS},
    {"query", (PyCFunction)query, METH_VARARGS},
    {NULL},
};

static PyType_Slot slots[] = {
    {Py_tp_new, new_handle}, {Py_tp_dealloc, free_handle}, {Py_tp_methods, methods}, {0}};

PyType_Spec handle_spec = {"heapsql._native.Handle", sizeof(struct handle), 0, Py_TPFLAGS_DEFAULT, slots};
