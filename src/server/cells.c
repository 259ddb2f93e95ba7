#include "server/cells.h"

/* The last is our own: text that holds a NUL, sent among the blobs with another NUL after it. */
enum { CELL_NULL = 1, CELL_INTEGER, CELL_REAL, CELL_TEXT, CELL_BLOB, CELL_TEXT_WITH_NULS };

enum { BATCH_BYTES = 128 << 10 };

static void add_blob(struct cell_writer *writer, char type, const char *bytes, size_t size)
{
    buffer_append_char(&writer->types, type);
    buffer_append(&writer->blobs, &(ProtobufCBinaryData){.len = size}, sizeof(ProtobufCBinaryData));
    buffer_append(&writer->blob_bytes, bytes, size);
}

void cells_add(struct cell_writer *writer, struct value value)
{
    if (value.type == HEAPSQL_NULL) {
        buffer_append_char(&writer->types, CELL_NULL);
    } else if (value.type == HEAPSQL_INTEGER) {
        buffer_append_char(&writer->types, CELL_INTEGER);
        buffer_append(&writer->integers, &value.integer, sizeof value.integer);
    } else if (value.type == HEAPSQL_REAL) {
        buffer_append_char(&writer->types, CELL_REAL);
        buffer_append(&writer->reals, &value.real, sizeof value.real);
    } else if (value.type == HEAPSQL_BLOB) {
        add_blob(writer, CELL_BLOB, value.bytes, value.size);
    } else if (writer->keeps_nuls && strlen(value.bytes) < value.size) {
        add_blob(writer, CELL_TEXT_WITH_NULS, value.bytes, value.size + 1);
    } else {
        buffer_append_char(&writer->types, CELL_TEXT);
        buffer_append(&writer->texts, value.bytes, strlen(value.bytes) + 1);
    }
}

bool cells_are_enough(const struct cell_writer *writer)
{
    size_t fixed_size = writer->types.size + writer->integers.size + writer->reals.size;
    return fixed_size + writer->texts.size + writer->blob_bytes.size >= BATCH_BYTES;
}

Hs__CellBatch cells_finish(struct cell_writer *writer, bool is_last)
{
    Hs__CellBatch batch = HS__CELL_BATCH__INIT;
    batch.has_types = writer->types.size > 0;
    batch.types = (ProtobufCBinaryData){writer->types.size, (uint8_t *)writer->types.data};
    batch.n_integers = writer->integers.size / sizeof *batch.integers;
    batch.integers = (int64_t *)writer->integers.data;
    batch.n_reals = writer->reals.size / sizeof *batch.reals;
    batch.reals = (double *)writer->reals.data;
    batch.has_texts = writer->texts.size > 0;
    batch.texts = (ProtobufCBinaryData){writer->texts.size, (uint8_t *)writer->texts.data};
    batch.n_blobs = writer->blobs.size / sizeof *batch.blobs;
    batch.blobs = (ProtobufCBinaryData *)writer->blobs.data;
    uint8_t *bytes = (uint8_t *)buffer_string(&writer->blob_bytes);
    for (size_t i = 0; i < batch.n_blobs; bytes += batch.blobs[i++].len)
        batch.blobs[i].data = bytes;
    batch.has_is_last = batch.is_last = is_last;
    writer->types.size = writer->integers.size = writer->reals.size = writer->texts.size = 0;
    writer->blobs.size = writer->blob_bytes.size = 0;
    return batch;
}

void cells_free(struct cell_writer *writer)
{
    buffer_free(&writer->types);
    buffer_free(&writer->integers);
    buffer_free(&writer->reals);
    buffer_free(&writer->texts);
    buffer_free(&writer->blobs);
    buffer_free(&writer->blob_bytes);
}

static bool read_text(struct cell_reader *reader, struct value *value)
{
    size_t left = reader->batch->texts.len - reader->text_offset;
    if (left == 0)
        return false;
    const char *text = (const char *)reader->batch->texts.data + reader->text_offset;
    *value = (struct value){HEAPSQL_TEXT, .bytes = text, .size = strnlen(text, left)};
    reader->text_offset += value->size + 1;
    return value->size < left;
}

static bool read_cell(struct cell_reader *reader, struct value *value)
{
    const Hs__CellBatch *batch = reader->batch;
    uint8_t type = batch->types.data[reader->cell++];
    if (type == CELL_NULL) {
        *value = (struct value){HEAPSQL_NULL};
    } else if (type == CELL_INTEGER && reader->integer < batch->n_integers) {
        *value = (struct value){HEAPSQL_INTEGER, .integer = batch->integers[reader->integer++]};
    } else if (type == CELL_REAL && reader->real < batch->n_reals) {
        *value = (struct value){HEAPSQL_REAL, .real = batch->reals[reader->real++]};
    } else if ((type == CELL_BLOB || type == CELL_TEXT_WITH_NULS) && reader->blob < batch->n_blobs) {
        ProtobufCBinaryData blob = batch->blobs[reader->blob++];
        *value = (struct value){type == CELL_BLOB ? HEAPSQL_BLOB : HEAPSQL_TEXT,
                                .bytes = blob.len ? (const char *)blob.data : "", .size = blob.len};
        return type == CELL_BLOB || (value->size && value->bytes[--value->size] == '\0');
    } else {
        return type == CELL_TEXT && read_text(reader, value);
    }
    return true;
}

heapsql_status cells_read_row(struct cell_reader *reader, struct value *values, int count)
{
    size_t left = reader->batch->types.len - reader->cell;
    if (left == 0)
        return HEAPSQL_DONE;
    if (count == 0 || left < (size_t)count)
        return HEAPSQL_FORMAT;
    for (int column = 0; column < count; column++) {
        if (!read_cell(reader, &values[column]))
            return HEAPSQL_FORMAT;
    }
    return HEAPSQL_ROW;
}

void cells_name_columns(struct rows *rows, int own_columns, const Hs__QueryResult *result,
                        struct buffer *storage)
{
    storage->size = 0;
    for (size_t i = 0; i < result->n_column_names; i++)
        buffer_append(storage, result->column_names[i], strlen(result->column_names[i]) + 1);
    rows_resize(rows, own_columns + (int)result->n_column_names);
    const char *name = storage->data;
    for (int column = own_columns; column < rows->column_count; column++, name += strlen(name) + 1)
        rows->names[column] = name;
}
