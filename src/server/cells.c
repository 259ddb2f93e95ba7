#include "server/cells.h"

/* The last is our own: text that holds a NUL, sent among the blobs with another NUL after it. */
enum { CELL_NULL = 1, CELL_INTEGER, CELL_REAL, CELL_TEXT, CELL_BLOB, CELL_TEXT_WITH_NULS };

enum { BATCH_BYTES = 128 << 10 };

static void add_type(struct cell_writer *writer, uint8_t type)
{
    must(HS_PUSH(program_pool(), &writer->types, type));
}

static void add_blob(struct cell_writer *writer, uint8_t type, const char *bytes, size_t size)
{
    add_type(writer, type);
    must(HS_PUSH(program_pool(), &writer->blobs, (ProtobufCBinaryData){.len = size}));
    must(HS_APPEND(program_pool(), &writer->blob_bytes, bytes, size));
}

void cells_add(struct cell_writer *writer, struct heapsql_value value)
{
    if (value.type == HEAPSQL_NULL) {
        add_type(writer, CELL_NULL);
    } else if (value.type == HEAPSQL_INTEGER) {
        add_type(writer, CELL_INTEGER);
        must(HS_PUSH(program_pool(), &writer->integers, value.integer));
    } else if (value.type == HEAPSQL_REAL) {
        add_type(writer, CELL_REAL);
        must(HS_PUSH(program_pool(), &writer->reals, value.real));
    } else if (value.type == HEAPSQL_BLOB) {
        add_blob(writer, CELL_BLOB, value.text, value.size);
    } else if (writer->keeps_nuls && strlen(value.text) < value.size) {
        add_blob(writer, CELL_TEXT_WITH_NULS, value.text, value.size + 1);
    } else {
        add_type(writer, CELL_TEXT);
        must(HS_APPEND(program_pool(), &writer->texts, value.text, strlen(value.text) + 1));
    }
}

bool cells_are_enough(const struct cell_writer *writer)
{
    size_t fixed_size =
        writer->types.count + writer->integers.count * sizeof(int64_t) + writer->reals.count * sizeof(double);
    return fixed_size + writer->texts.count + writer->blob_bytes.count >= BATCH_BYTES;
}

Hs__CellBatch cells_finish(struct cell_writer *writer, bool is_last)
{
    Hs__CellBatch batch = HS__CELL_BATCH__INIT;
    batch.has_types = writer->types.count > 0;
    batch.types = (ProtobufCBinaryData){writer->types.count, writer->types.at};
    batch.n_integers = writer->integers.count;
    batch.integers = writer->integers.at;
    batch.n_reals = writer->reals.count;
    batch.reals = writer->reals.at;
    batch.has_texts = writer->texts.count > 0;
    batch.texts = (ProtobufCBinaryData){writer->texts.count, writer->texts.at};
    batch.n_blobs = writer->blobs.count;
    batch.blobs = writer->blobs.at;
    must(HS_RESERVE(program_pool(), &writer->blob_bytes, 1)); /* So that empty blobs point somewhere. */
    uint8_t *bytes = writer->blob_bytes.at;
    for (size_t i = 0; i < batch.n_blobs; bytes += batch.blobs[i++].len)
        batch.blobs[i].data = bytes;
    batch.has_is_last = batch.is_last = is_last;
    writer->types.count = writer->integers.count = writer->reals.count = writer->texts.count = 0;
    writer->blobs.count = writer->blob_bytes.count = 0;
    return batch;
}

void cells_free(struct cell_writer *writer)
{
    void *blocks[] = {writer->types.at, writer->integers.at, writer->reals.at,
                      writer->texts.at, writer->blobs.at,    writer->blob_bytes.at};
    for (size_t i = 0; i < HS_COUNT(blocks); i++)
        hs_free(program_pool(), blocks[i]);
}

static bool read_text(struct cell_reader *reader, struct heapsql_value *value)
{
    size_t left = reader->batch->texts.len - reader->text_offset;
    if (left == 0)
        return false;
    const char *text = (const char *)reader->batch->texts.data + reader->text_offset;
    *value = (struct heapsql_value){HEAPSQL_TEXT, .text = text, .size = strnlen(text, left)};
    reader->text_offset += value->size + 1;
    return value->size < left;
}

static bool read_cell(struct cell_reader *reader, struct heapsql_value *value)
{
    const Hs__CellBatch *batch = reader->batch;
    uint8_t type = batch->types.data[reader->cell++];
    if (type == CELL_NULL) {
        *value = (struct heapsql_value){HEAPSQL_NULL};
    } else if (type == CELL_INTEGER && reader->integer < batch->n_integers) {
        *value = (struct heapsql_value){HEAPSQL_INTEGER, .integer = batch->integers[reader->integer++]};
    } else if (type == CELL_REAL && reader->real < batch->n_reals) {
        *value = (struct heapsql_value){HEAPSQL_REAL, .real = batch->reals[reader->real++]};
    } else if ((type == CELL_BLOB || type == CELL_TEXT_WITH_NULS) && reader->blob < batch->n_blobs) {
        ProtobufCBinaryData blob = batch->blobs[reader->blob++];
        *value = (struct heapsql_value){type == CELL_BLOB ? HEAPSQL_BLOB : HEAPSQL_TEXT,
                                        .text = blob.len ? (const char *)blob.data : "", .size = blob.len};
        return type == CELL_BLOB || (value->size && value->text[--value->size] == '\0');
    } else {
        return type == CELL_TEXT && read_text(reader, value);
    }
    return true;
}

heapsql_status cells_read_row(struct cell_reader *reader, struct heapsql_value *values, int count)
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
                        struct hs_buffer *storage)
{
    hs_buffer_reset(storage);
    for (size_t i = 0; i < result->n_column_names; i++)
        hs_buffer_add(storage, hs_bytes_at(result->column_names[i], strlen(result->column_names[i]) + 1));
    rows_resize(rows, own_columns + (int)result->n_column_names);
    const char *name = hs_buffer_string(storage);
    for (int column = own_columns; column < rows->column_count; column++, name += strlen(name) + 1)
        rows->names[column] = name;
}
