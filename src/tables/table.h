/* The one declaration of a table. Its SQL schema, its look-ups, `.schema` and its reference come from it.
 *
 * A table reads from a source: the store, or the result of a table function. A column is a member of the
 * table's row struct, or a function of the source for the tables that are stored column by column. */
#ifndef HS_TABLES_TABLE_H
#define HS_TABLES_TABLE_H

#include "tables/cell.h"

enum hs_type { HS_TYPE_INTEGER, HS_TYPE_REAL, HS_TYPE_TEXT };

enum hs_layout {
    HS_LAYOUT_ROW_NUMBER,
    HS_LAYOUT_NULL,
    HS_LAYOUT_BOOL,
    HS_LAYOUT_U32,
    HS_LAYOUT_ROW_OR_NULL,
    HS_LAYOUT_STRING,
    HS_LAYOUT_64_BITS,
    HS_LAYOUT_CELL,
    HS_LAYOUT_DERIVED,
};

struct hs_column {
    const char *name;
    enum hs_type type;
    enum hs_layout layout;
    size_t offset;
    struct hs_cell (*derive)(const void *source, uint32_t row);
    const char *doc;

    /* The table whose row numbers the values are. It bounds how many distinct values there can be. */
    const struct hs_table *refers_to;
    /* Gives the rows that hold `value` without an index, or returns false if it cannot. */
    bool (*find)(const void *source, int64_t value, struct hs_range *rows);
    /* For text that is not interned: gives it, until the next call. The cell is its hs_fetched_text_key. */
    struct hs_bytes (*fetch)(const void *source, uint32_t row);

    /* Never NULL and never decreasing, so the column is its own index. */
    bool sorted;
    /* Some cells may be element names (element_names.h). */
    bool has_element_names;
    /* Its strings were interned by a session, and not by the load or a part of the trace. */
    bool has_session_strings;
    /* It can be read only once graph.path_lengths is filled. */
    bool needs_reach;
};

/* Equal texts have equal keys, which is all that a look-up needs. */
static inline struct hs_cell hs_fetched_text_key(struct hs_bytes text)
{
    return hs_integer_if(text.data, (int64_t)hs_fnv(HS_FNV_START, text));
}

struct hs_table {
    const char *name;
    const char *doc;              /* NULL for an internal table. */
    size_t rows_offset, row_size; /* Of an array in the source that has an item per row. */
    const struct hs_column *columns;
    unsigned column_count;

    /* For a table that is computed on first use: what its source is, and a table of about its length. */
    const struct hs_derived_kind *derived;
    const struct hs_table *sized_like;
    /* Its columns read HPROF files, which can fail (dump_files.h). */
    bool reads_files;
};

#define HS_ROWS(source_type, array)                                                                          \
    .rows_offset = offsetof(source_type, array), .row_size = sizeof *((source_type *)0)->array.at
#define HS_COLUMNS(list) .columns = (list), .column_count = HS_COUNT(list)

#define HS_ROW_NUMBER .layout = HS_LAYOUT_ROW_NUMBER, .sorted = true
#define HS_ALWAYS_NULL(column_type) .type = (column_type), .layout = HS_LAYOUT_NULL
#define HS_DERIVED(column_type, function)                                                                    \
    .type = (column_type), .layout = HS_LAYOUT_DERIVED, .derive = (function)

/* Each compiles only for members of a type that it can read. */
/* clang-format off */
#define HS_MEMBER(row_type, member, ...) \
    .offset = offsetof(row_type, member), .layout = _Generic(((row_type *)0)->member, __VA_ARGS__)
#define HS_INTEGER(row_type, member) \
    HS_MEMBER(row_type, member, bool: HS_LAYOUT_BOOL, uint32_t: HS_LAYOUT_U32, int64_t: HS_LAYOUT_64_BITS, \
              struct hs_cell: HS_LAYOUT_CELL)
#define HS_ROW_OR_NULL(row_type, member) HS_MEMBER(row_type, member, uint32_t: HS_LAYOUT_ROW_OR_NULL)
#define HS_TEXT(row_type, member) .type = HS_TYPE_TEXT, HS_MEMBER(row_type, member, hs_string: HS_LAYOUT_STRING)
#define HS_REAL(row_type, member) .type = HS_TYPE_REAL, HS_MEMBER(row_type, member, double: HS_LAYOUT_64_BITS)
/* clang-format on */

static inline uint32_t hs_row_count(const struct hs_table *table, const void *source)
{
    return hs_array_untyped((const char *)source + table->rows_offset).count;
}

const char *hs_type_name(enum hs_type type);

/* A column of one source, ready to be read. Valid while the source gains no rows. */
struct hs_reader {
    struct hs_cell (*read)(const void *from, uint32_t row);
    const void *source; /* NULL if `read` takes the reader itself. */
    const char *first;
    size_t stride;
};

struct hs_reader hs_reader_open(const struct hs_table *table, unsigned column, const void *source);

static inline struct hs_cell hs_read(const struct hs_reader *reader, uint32_t row)
{
    return reader->read(reader->source ? reader->source : reader, row);
}

/* Values that stay the same over many rows are stored once per run. Each run starts with its first row
 * number, a uint32_t. Gives the run that holds `row`. */
#define HS_RUN_OF(runs, row) (&(runs)->at[hs_run_index((runs)->at, (runs)->count, sizeof *(runs)->at, row)])

static inline uint32_t hs_run_index(const void *runs, uint32_t count, size_t run_size, uint32_t row)
{
    uint32_t low = 0;
    for (uint32_t high = count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        if (*(const uint32_t *)((const char *)runs + middle * run_size) <= row)
            low = middle;
        else
            high = middle;
    }
    return low;
}

#endif
