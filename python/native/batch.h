/* Rows copied out of a cursor while the GIL is released, to become Python objects afterwards. */
#ifndef NATIVE_BATCH_H
#define NATIVE_BATCH_H

#include "native.h"

#include "base/buffer.h"

enum { RECENT_TEXTS = 1024 };

union cell {
    int64_t integer;
    double real;
    struct {
        uint32_t start, size;
    } span; /* In the batch's `bytes`. */
};

struct batch {
    struct hs_env env;
    struct hs_pool pool;
    size_t width, height, capacity;
    uint8_t *types;    /* Column after column, each `capacity` long. */
    union cell *cells; /* Likewise. */
    struct hs_buffer bytes;
    /* Names repeat from row to row, and a repeat shares the object. */
    struct {
        union cell cell;
        PyObject *object;
    } recent[RECENT_TEXTS];
};

/* False if there is no memory. Either way the batch is to be closed, and must not move. */
bool batch_open(struct batch *batch, size_t width, size_t capacity);
void batch_close(struct batch *batch);

bool batch_is_full(const struct batch *batch);

/* Copies the cursor's row, and needs no GIL. A failure is left in bytes.status. */
void batch_add_row(struct batch *batch, const heapsql_cursor *cursor);

/* A tuple of tuples. */
PyObject *batch_rows(struct batch *batch);

/* A tuple with a Chunk of _native.pyi for each column, or an empty one if there are no rows. */
PyObject *batch_columns(struct batch *batch);

#endif
