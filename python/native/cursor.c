/* The class Cursor: parameters in, and batches of rows out. */
#include "batch.h"

struct cursor {
    PyObject base;
    struct handle *handle;
    heapsql_cursor *cursor; /* NULL once it is closed. */
    bool has_unread_row;
};

PyObject *cursor_new(struct handle *handle, heapsql_cursor *cursor)
{
    struct cursor *self = (struct cursor *)PyType_GenericAlloc(cursor_type, 0);
    if (!self) {
        handle_drop_cursor(handle, cursor);
        return NULL;
    }
    Py_INCREF(handle);
    self->handle = handle;
    self->cursor = cursor;
    return (PyObject *)self;
}

static PyObject *close_cursor(struct cursor *self, PyObject *Py_UNUSED(nothing))
{
    handle_drop_cursor(self->handle, self->cursor);
    self->cursor = NULL;
    Py_RETURN_NONE;
}

static void free_cursor(struct cursor *self)
{
    handle_drop_cursor(self->handle, self->cursor);
    Py_DECREF(self->handle);
    free_instance((PyObject *)self);
}

static bool is_ready(const struct cursor *self)
{
    if (!self->cursor)
        raise_failure(HEAPSQL_MISUSE, "the result is closed");
    return self->cursor && handle_is_ready(self->handle);
}

/* `get` may give NULL, which becomes None. */
static PyObject *names(struct cursor *self, int (*count_of)(const heapsql_cursor *),
                       const char *(*get)(const heapsql_cursor *, int), int first)
{
    PyObject *list = PyList_New(0);
    /* Making an object can run any Python code, which may close the cursor. */
    for (int i = 0; list && is_ready(self); i++) {
        if (i == count_of(self->cursor))
            return list;
        const char *name = get(self->cursor, first + i);
        append_or_clear(&list, name ? decode_string(name) : Py_NewRef(Py_None));
    }
    Py_XDECREF(list);
    return NULL;
}

static PyObject *columns(struct cursor *self, PyObject *Py_UNUSED(nothing))
{
    return names(self, heapsql_column_count, heapsql_column_name, 0);
}

static PyObject *parameters(struct cursor *self, PyObject *Py_UNUSED(nothing))
{
    return names(self, heapsql_parameter_count, heapsql_parameter_name, 1);
}

static PyObject *is_last(struct cursor *self, PyObject *Py_UNUSED(nothing))
{
    return is_ready(self) ? PyBool_FromLong(heapsql_is_last_statement(self->cursor)) : NULL;
}

/* A value that cannot be converted leaves an exception set. */
static heapsql_status bind_value(heapsql_cursor *cursor, int parameter, PyObject *value)
{
    Py_ssize_t size = 0;
    if (PyLong_Check(value))
        return heapsql_bind_integer(cursor, parameter, PyLong_AsLongLong(value));
    if (PyFloat_Check(value))
        return heapsql_bind_real(cursor, parameter, PyFloat_AsDouble(value));
    if (PyUnicode_Check(value)) {
        const char *text = PyUnicode_AsUTF8AndSize(value, &size);
        return text ? heapsql_bind_text(cursor, parameter, text, (size_t)size) : HEAPSQL_OK;
    }
    char *data;
    return PyBytes_AsStringAndSize(value, &data, &size) == 0
               ? heapsql_bind_blob(cursor, parameter, data, (size_t)size)
               : HEAPSQL_OK;
}

static PyObject *bind(struct cursor *self, PyObject *arguments)
{
    int parameter;
    PyObject *value;
    if (!PyArg_ParseTuple(arguments, "iO", &parameter, &value) || !is_ready(self))
        return NULL;
    heapsql_status status = bind_value(self->cursor, parameter, value);
    if (PyErr_Occurred())
        return NULL;
    return status == HEAPSQL_OK ? Py_NewRef(Py_None)
                                : raise_failure(status, heapsql_message(self->handle->trace));
}

static PyObject *move(struct cursor *self, heapsql_status (*how)(heapsql_cursor *))
{
    heapsql_cursor *cursor = self->cursor;
    if (!is_ready(self) || !handle_enter(self->handle))
        return NULL;
    heapsql_status status = how(cursor);
    self->has_unread_row = status == HEAPSQL_ROW;
    return handle_leave(self->handle, status) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *next_statement(struct cursor *self, PyObject *Py_UNUSED(nothing))
{
    return move(self, heapsql_next_statement);
}

static PyObject *start(struct cursor *self, PyObject *Py_UNUSED(nothing))
{
    return move(self, heapsql_step);
}

static bool fill(struct cursor *self, struct batch *batch)
{
    heapsql_cursor *cursor = self->cursor;
    if (!handle_enter(self->handle))
        return false;
    if (self->has_unread_row)
        batch_add_row(batch, cursor);
    self->has_unread_row = false;
    heapsql_status status = HEAPSQL_ROW;
    while (!batch_is_full(batch) && (status = heapsql_step(cursor)) == HEAPSQL_ROW)
        batch_add_row(batch, cursor);
    return handle_leave(self->handle, status);
}

static PyObject *fetch(struct cursor *self, PyObject *arguments, PyObject *(*convert)(struct batch *))
{
    unsigned most_rows;
    if (!PyArg_ParseTuple(arguments, "I", &most_rows) || !is_ready(self))
        return NULL;
    struct batch batch;
    PyObject *result = NULL;
    if (!batch_open(&batch, (size_t)heapsql_column_count(self->cursor), HS_MAX(most_rows, 1U)))
        PyErr_NoMemory();
    else if (fill(self, &batch))
        result = batch.bytes.status == HS_OK ? convert(&batch) : PyErr_NoMemory();
    batch_close(&batch);
    return result;
}

static PyObject *fetch_rows(struct cursor *self, PyObject *arguments)
{
    return fetch(self, arguments, batch_rows);
}

static PyObject *fetch_columns(struct cursor *self, PyObject *arguments)
{
    return fetch(self, arguments, batch_columns);
}

static PyMethodDef methods[] = {
    {"bind", (PyCFunction)bind, METH_VARARGS},
    {"close", (PyCFunction)close_cursor, METH_NOARGS},
    {"columns", (PyCFunction)columns, METH_NOARGS},
    {"fetch_columns", (PyCFunction)fetch_columns, METH_VARARGS},
    {"fetch_rows", (PyCFunction)fetch_rows, METH_VARARGS},
    {"is_last", (PyCFunction)is_last, METH_NOARGS},
    {"next_statement", (PyCFunction)next_statement, METH_NOARGS},
    {"parameters", (PyCFunction)parameters, METH_NOARGS},
    {"start", (PyCFunction)start, METH_NOARGS},
    {NULL},
};

static PyType_Slot slots[] = {{Py_tp_dealloc, free_cursor}, {Py_tp_methods, methods}, {0}};

PyType_Spec cursor_spec = {"heapsql._native.Cursor", sizeof(struct cursor), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
