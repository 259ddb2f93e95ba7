/* The class Report. */
#include "native.h"

struct report {
    PyObject base;
    heapsql_report *report;
};

static bool add_options(heapsql_request *request, PyObject *options)
{
    heapsql_status status = HEAPSQL_OK;
    for (Py_ssize_t i = 0; i < PyTuple_Size(options) && status == HEAPSQL_OK; i++) {
        const char *option;
        const char *value;
        const char *file_name = NULL;
        if (!PyArg_ParseTuple(PyTuple_GetItem(options, i), "sy|y", &option, &value, &file_name))
            return false;
        status = file_name ? heapsql_request_add(request, option, file_name, value)
                           : heapsql_request_set(request, option, value);
    }
    if (status == HEAPSQL_OK)
        status = heapsql_request_check(request);
    if (status != HEAPSQL_OK)
        raise_failure(status, heapsql_request_message(request));
    return status == HEAPSQL_OK;
}

/* `before` may be NULL. */
static heapsql_report *make(struct handle *handle, struct handle *before, const heapsql_request *request)
{
    if (before && !handle_is_ready(before))
        return NULL;
    /* Another thread must not close it while the GIL is released. */
    if (before)
        before->is_busy = true;
    heapsql_report *report = NULL;
    if (handle_enter(handle))
        handle_leave(handle,
                     heapsql_make_report(handle->trace, before ? before->trace : NULL, request, &report));
    if (before)
        before->is_busy = false;
    return report;
}

static PyObject *new_report(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords))
{
    struct handle *handle;
    const char *command;
    PyObject *options;
    struct handle *before = NULL;
    if (!PyArg_ParseTuple(arguments, "O!sO!|O!", handle_type, &handle, &command, &PyTuple_Type, &options,
                          handle_type, &before))
        return NULL;
    heapsql_request *request;
    heapsql_status status = heapsql_request_new(command, &request);
    if (status != HEAPSQL_OK)
        return raise_failure(status, status == HEAPSQL_NOMEM ? "out of memory" : "there is no such report");
    struct report *self = (struct report *)PyType_GenericAlloc(type, 0);
    if (self && !(add_options(request, options) && (self->report = make(handle, before, request))))
        Py_CLEAR(self);
    heapsql_request_free(request);
    return (PyObject *)self;
}

static void free_report(struct report *self)
{
    heapsql_report_free(self->report);
    free_instance((PyObject *)self);
}

static PyObject *exit_code(struct report *self, PyObject *Py_UNUSED(nothing))
{
    return PyLong_FromLong(heapsql_report_exit_code(self->report));
}

/* It keeps the GIL, which is what guards the report's one buffer. */
static PyObject *render(struct report *self, PyObject *arguments)
{
    struct heapsql_render_options options = {.size = sizeof options};
    int form;
    Py_ssize_t width;
    if (!PyArg_ParseTuple(arguments, "iynp", &form, &options.trace, &width, &options.wide))
        return NULL;
    options.width = (size_t)width;
    const char *text;
    size_t size;
    heapsql_status status = heapsql_render(self->report, (heapsql_form)form, &options, &text, &size);
    if (status != HEAPSQL_OK)
        return raise_failure(status, status == HEAPSQL_MISUSE ? "the report has no such form"
                                                              : "the report does not fit in memory");
    return decode_text(text, size);
}

typedef PyObject *item_maker(const struct heapsql_section *section, size_t index);

static PyObject *list_of(const struct heapsql_section *section, item_maker *make_item, size_t count)
{
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++)
        append_or_clear(&list, make_item(section, i));
    return list;
}

static PyObject *column_name_of(const struct heapsql_section *section, size_t index)
{
    return decode_string(section->column_names[index]);
}

static PyObject *value_of(const struct heapsql_section *section, size_t index)
{
    const struct heapsql_value *value = &section->values[index];
    switch (value->type) {
    case HEAPSQL_NULL:
        Py_RETURN_NONE;
    case HEAPSQL_INTEGER:
        return PyLong_FromLongLong(value->integer);
    case HEAPSQL_REAL:
        return PyFloat_FromDouble(value->real);
    default:
        return decode_text(value->text, value->size);
    }
}

static PyObject *sections(struct report *self, PyObject *Py_UNUSED(nothing))
{
    PyObject *list = PyList_New(0);
    Py_ssize_t heap_count = 0;
    const struct heapsql_section *section;
    for (size_t i = 0; list && (section = heapsql_report_section(self->report, i)); i++) {
        heap_count += section->heap == section;
        PyObject *names = list_of(section, column_name_of, section->column_count);
        PyObject *values =
            names ? list_of(section, value_of, section->row_count * section->column_count) : NULL;
        PyObject *heading = values ? decode_string(section->heading) : NULL;
        append_or_clear(&list,
                        Py_BuildValue("zNnNNL", section->key, heading, section->heap ? heap_count - 1 : -1,
                                      names, values, (long long)section->rows_not_shown));
    }
    return list;
}

static PyMethodDef methods[] = {
    {"exit_code", (PyCFunction)exit_code, METH_NOARGS},
    {"render", (PyCFunction)render, METH_VARARGS},
    {"sections", (PyCFunction)sections, METH_NOARGS},
    {NULL},
};

static PyType_Slot slots[] = {
    {Py_tp_new, new_report}, {Py_tp_dealloc, free_report}, {Py_tp_methods, methods}, {0}};

PyType_Spec report_spec = {"heapsql._native.Report", sizeof(struct report), 0, Py_TPFLAGS_DEFAULT, slots};
