/* The entry point of heapsql._native, and what its two types share. */
#include "native.h"

PyTypeObject *cursor_type;

PyObject *decode_text(const char *text, size_t size)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)size, "backslashreplace");
}

PyObject *raise_failure(heapsql_status status, const char *message)
{
    PyObject *text = decode_text(message, strlen(message));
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

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "heapsql._native", .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    PyTypeObject *handle_type = module ? (PyTypeObject *)PyType_FromSpec(&handle_spec) : NULL;
    cursor_type = handle_type ? (PyTypeObject *)PyType_FromSpec(&cursor_spec) : NULL;
    if (!cursor_type || PyModule_AddType(module, handle_type) < 0 ||
        PyModule_AddType(module, cursor_type) < 0 ||
        PyModule_AddStringConstant(module, "version", heapsql_version()) < 0)
        Py_CLEAR(module);
    Py_XDECREF((PyObject *)handle_type);
    return module;
}
