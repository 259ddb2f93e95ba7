/* The entry point of heapsql._native, and what its types share. */
#include "native.h"

PyTypeObject *handle_type, *cursor_type;

void append_or_clear(PyObject **list, PyObject *item)
{
    if (!item || PyList_Append(*list, item) < 0)
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

PyObject *raise_failure(heapsql_status status, const char *message)
{
    PyObject *text = decode_string(message);
    PyObject *errors = text ? PyImport_ImportModule("heapsql._errors") : NULL;
    PyObject *type = errors ? PyObject_CallMethod(errors, "class_of_status", "i", status) : NULL;
    if (type)
        PyErr_SetObject(type, text);
    Py_XDECREF(type);
    Py_XDECREF(errors);
    Py_XDECREF(text);
    return NULL;
}

void free_instance(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    PyObject_Free(self);
    Py_DECREF(type);
}

/* The type lasts as long as the process. NULL with an exception set. */
static PyTypeObject *add_type(PyObject *module, PyType_Spec *spec)
{
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(spec);
    if (type && PyModule_AddType(module, type) < 0)
        Py_CLEAR(type);
    return type;
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "heapsql._native", .m_size = -1,
                                            .m_methods = text_functions};
    PyObject *module = PyModule_Create(&definition);
    handle_type = module ? add_type(module, &handle_spec) : NULL;
    cursor_type = handle_type ? add_type(module, &cursor_spec) : NULL;
    if (!cursor_type || !add_type(module, &names_spec) || !add_type(module, &report_spec) ||
        PyModule_AddStringConstant(module, "version", heapsql_version()) < 0)
        Py_CLEAR(module);
    return module;
}
