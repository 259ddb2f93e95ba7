/* The library's text as str, and a text file's bytes as UTF-8. */
#include "native.h"

#include "base/encoding.h"

PyObject *decode_text(const char *text, size_t size)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)size, "backslashreplace");
}

PyObject *decode_string(const char *text)
{
    return decode_text(text, strlen(text));
}

static bool read_bytes(PyObject *object, struct hs_bytes *bytes)
{
    char *data;
    Py_ssize_t size;
    if (PyBytes_AsStringAndSize(object, &data, &size) != 0)
        return false;
    *bytes = hs_bytes_at(data, (size_t)size);
    return true;
}

static PyObject *is_binary(PyObject *Py_UNUSED(module), PyObject *object)
{
    struct hs_bytes start;
    return read_bytes(object, &start) ? PyBool_FromLong(hs_is_binary(start)) : NULL;
}

static PyObject *decode_file(PyObject *Py_UNUSED(module), PyObject *object)
{
    struct hs_bytes text;
    if (!read_bytes(object, &text))
        return NULL;
    struct hs_env env;
    hs_env_init(&env, 0);
    struct hs_pool pool = hs_pool_new(&env);
    hs_status status = hs_decode_file(&pool, &text);
    PyObject *decoded = status == HS_OK
                            ? PyBytes_FromStringAndSize((const char *)text.data, (Py_ssize_t)text.size)
                            : raise_failure((heapsql_status)status, hs_env_explain(&env, status));
    hs_pool_clear(&pool);
    return decoded;
}

PyMethodDef text_functions[] = {
    {"decode_file", decode_file, METH_O},
    {"is_binary", is_binary, METH_O},
    {NULL},
};
