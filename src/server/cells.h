/* Values as the RPC carries them: in batches, with a list for each type. */
#ifndef SERVER_CELLS_H
#define SERVER_CELLS_H

#include "host/rows.h"
#include "protos/rpc.pb-c.h"

/* All zeros is an empty batch. */
struct cell_writer {
    bool keeps_nuls; /* Perfetto's clients cannot read text that is not cut at its first NUL. */
    hs_u8_array types, texts, blob_bytes;
    hs_i64_array integers;
    HS_ARRAY(double) reals;
    HS_ARRAY(ProtobufCBinaryData) blobs; /* Only their sizes, until the batch is finished. */
};

void cells_add(struct cell_writer *writer, struct heapsql_value value);
bool cells_are_enough(const struct cell_writer *writer);

/* Starts the next batch. The result borrows the cells until another is added. */
Hs__CellBatch cells_finish(struct cell_writer *writer, bool is_last);

void cells_free(struct cell_writer *writer);

struct cell_reader {
    const Hs__CellBatch *batch;
    size_t cell, integer, real, blob, text_offset; /* How far each list has been read. */
};

/* Returns HEAPSQL_ROW, HEAPSQL_DONE after the last row, or HEAPSQL_FORMAT if the batch is malformed. */
heapsql_status cells_read_row(struct cell_reader *reader, struct heapsql_value *values, int count);

/* Takes a copy of the result's column names for `rows`, after `own_columns` that the caller fills. The text
 * of the names goes in `storage`. */
void cells_name_columns(struct rows *rows, int own_columns, const Hs__QueryResult *result,
                        struct hs_buffer *storage);

#endif
