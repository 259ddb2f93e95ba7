#include "batch.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { ENOUGH_BYTES = 8 << 20 };

bool batch_open(struct batch *batch, size_t width, size_t capacity)
{
    *batch = (struct batch){.pool = hs_pool_new(&batch->env), .width = width, .capacity = capacity};
    batch->bytes = hs_buffer_new(&batch->pool);
    batch->types = hs_alloc(&batch->pool, capacity, width + 1);
    batch->cells = hs_alloc(&batch->pool, capacity, (width + 1) * sizeof *batch->cells);
    return batch->types && batch->cells;
}

void batch_close(struct batch *batch)
{
    for (size_t i = 0; i < RECENT_TEXTS; i++)
        Py_XDECREF(batch->recent[i].object);
    hs_pool_clear(&batch->pool);
}

bool batch_is_full(const struct batch *batch)
{
    return batch->height == batch->capacity || batch->bytes.bytes.count >= ENOUGH_BYTES ||
           batch->bytes.status != HS_OK;
}

void batch_add_row(struct batch *batch, const heapsql_cursor *cursor)
{
    size_t at = batch->height++;
    for (int column = 0; column < (int)batch->width; column++, at += batch->capacity) {
        union cell *cell = &batch->cells[at];
        heapsql_type type = heapsql_column_type(cursor, column);
        batch->types[at] = (uint8_t)type;
        if (type == HEAPSQL_INTEGER) {
            cell->integer = heapsql_column_integer(cursor, column);
        } else if (type == HEAPSQL_REAL) {
            cell->real = heapsql_column_real(cursor, column);
        } else if (type != HEAPSQL_NULL) {
            size_t size;
            const void *data = heapsql_column_blob(cursor, column, &size);
            *cell = (union cell){.span = {batch->bytes.bytes.count, (uint32_t)size}};
            hs_buffer_add(&batch->bytes, hs_bytes_at(data, size));
        }
    }
}

static const char *bytes_of(const struct batch *batch, union cell cell)
{
    return (const char *)hs_buffer_bytes(&batch->bytes).data + cell.span.start;
}

static PyObject *text_of(struct batch *batch, union cell cell)
{
    const char *text = bytes_of(batch, cell);
    __auto_type recent = &batch->recent[XXH3_64bits(text, cell.span.size) % RECENT_TEXTS];
    if (!recent->object || recent->cell.span.size != cell.span.size ||
        memcmp(bytes_of(batch, recent->cell), text, cell.span.size) != 0) {
        Py_XDECREF(recent->object);
        recent->object = decode_text(text, cell.span.size);
        recent->cell = cell;
    }
    Py_XINCREF(recent->object);
    return recent->object;
}

static PyObject *value_of(struct batch *batch, size_t at)
{
    union cell cell = batch->cells[at];
    switch (batch->types[at]) {
    case HEAPSQL_INTEGER:
        return PyLong_FromLongLong(cell.integer);
    case HEAPSQL_REAL:
        return PyFloat_FromDouble(cell.real);
    case HEAPSQL_TEXT:
        return text_of(batch, cell);
    case HEAPSQL_BLOB:
        return PyBytes_FromStringAndSize(bytes_of(batch, cell), cell.span.size);
    default:
        Py_RETURN_NONE;
    }
}

typedef PyObject *item_maker(struct batch *batch, size_t at);

/* The items made at `first`, `first + stride` and so on. */
static PyObject *tuple_of(struct batch *batch, item_maker *make, size_t count, size_t first, size_t stride)
{
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; tuple && i < count; i++) {
        PyObject *item = make(batch, first + i * stride);
        if (!item || PyTuple_SetItem(tuple, (Py_ssize_t)i, item) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *row_of(struct batch *batch, size_t row)
{
    return tuple_of(batch, value_of, batch->width, row, batch->capacity);
}

PyObject *batch_rows(struct batch *batch)
{
    return tuple_of(batch, row_of, batch->height, 0, 1);
}

static PyObject *chunk_of(struct batch *batch, size_t first)
{
    const uint8_t *types = &batch->types[first];
    bool has_objects =
        memchr(types, HEAPSQL_TEXT, batch->height) || memchr(types, HEAPSQL_BLOB, batch->height);
    PyObject *values = has_objects
                           ? tuple_of(batch, value_of, batch->height, first, 1)
                           : PyBytes_FromStringAndSize((const char *)&batch->cells[first],
                                                       (Py_ssize_t)(batch->height * sizeof(union cell)));
    return Py_BuildValue("NN", PyBytes_FromStringAndSize((const char *)types, (Py_ssize_t)batch->height),
                         values);
}

PyObject *batch_columns(struct batch *batch)
{
    return tuple_of(batch, chunk_of, batch->height ? batch->width : 0, 0, batch->capacity);
}
