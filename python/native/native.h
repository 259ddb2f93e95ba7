/* heapsql._native: heapsql.h as Python classes, on the stable ABI of Python 3.10. The package's Python
 * files add the conveniences; heapsql/_native.pyi describes what is here. */
#ifndef NATIVE_H
#define NATIVE_H

#define Py_LIMITED_API 0x030A0000
#include <Python.h>

#include <heapsql.h>
#include <stdbool.h>

/* The fields are guarded by the GIL. */
struct handle {
    PyObject base;
    heapsql *trace; /* NULL once it is closed. */
    bool is_busy;
    PyThreadState *suspended;
    struct orphan *orphans; /* Cursors that were dropped while it was busy. */
};

extern PyType_Spec handle_spec, cursor_spec, names_spec, report_spec;
extern PyTypeObject *handle_type, *cursor_type;
extern PyMethodDef text_functions[];

/* Raises the package's exception for the status, and returns NULL. */
PyObject *raise_failure(heapsql_status status, const char *message);

/* Bytes that are not UTF-8 become \xNN. */
PyObject *decode_text(const char *text, size_t size);
PyObject *decode_string(const char *text);

/* Takes over `item`. If that is NULL or cannot be added, drops *list and leaves NULL there. */
void append_or_clear(PyObject **list, PyObject *item);

/* Whether the trace may be used now. False with an exception set. */
bool handle_is_ready(const struct handle *handle);

/* Around a call that can take long. In between, the GIL is released and Ctrl-C cancels the call. Both return
 * false with an exception set; handle_leave does so if `status` is a failure or a signal's handler raised. */
bool handle_enter(struct handle *handle);
bool handle_leave(struct handle *handle, heapsql_status status);

/* Closes a cursor now or, if the handle is busy, when it no longer is. */
void handle_drop_cursor(struct handle *handle, heapsql_cursor *cursor);

/* Takes over `cursor`. */
PyObject *cursor_new(struct handle *handle, heapsql_cursor *cursor);

/* The last step of a tp_dealloc. */
void free_instance(PyObject *self);

#endif
