#include "tables/table.h"

const char *hs_type_name(enum hs_type type)
{
    return type == HS_TYPE_INTEGER ? "INTEGER" : type == HS_TYPE_REAL ? "REAL" : "TEXT";
}

static const void *member_of(const struct hs_reader *reader, uint32_t row)
{
    return reader->first + row * reader->stride;
}

static struct hs_cell read_row_number(const void *reader, uint32_t row)
{
    (void)reader;
    return hs_integer(row);
}

static struct hs_cell read_null(const void *reader, uint32_t row)
{
    (void)reader;
    (void)row;
    return HS_NULL;
}

static struct hs_cell read_bool(const void *reader, uint32_t row)
{
    return hs_integer(*(const bool *)member_of(reader, row));
}

static struct hs_cell read_u32(const void *reader, uint32_t row)
{
    return hs_integer(*(const uint32_t *)member_of(reader, row));
}

static struct hs_cell read_row_or_null(const void *reader, uint32_t row)
{
    return hs_row_or_null(*(const uint32_t *)member_of(reader, row));
}

static struct hs_cell read_string(const void *reader, uint32_t row)
{
    return hs_string_cell(*(const hs_string *)member_of(reader, row));
}

static struct hs_cell read_64_bits(const void *reader, uint32_t row)
{
    int64_t bits;
    memcpy(&bits, member_of(reader, row), sizeof bits);
    return hs_integer(bits);
}

static struct hs_cell read_cell(const void *reader, uint32_t row)
{
    return *(const struct hs_cell *)member_of(reader, row);
}

static struct hs_cell (*const readers[])(const void *, uint32_t) = {
    [HS_LAYOUT_ROW_NUMBER] = read_row_number,
    [HS_LAYOUT_NULL] = read_null,
    [HS_LAYOUT_BOOL] = read_bool,
    [HS_LAYOUT_U32] = read_u32,
    [HS_LAYOUT_ROW_OR_NULL] = read_row_or_null,
    [HS_LAYOUT_STRING] = read_string,
    [HS_LAYOUT_64_BITS] = read_64_bits,
    [HS_LAYOUT_CELL] = read_cell,
};

struct hs_reader hs_reader_open(const struct hs_table *table, unsigned column, const void *source)
{
    const struct hs_column *declared = &table->columns[column];
    if (declared->layout == HS_LAYOUT_DERIVED)
        return (struct hs_reader){.read = declared->derive, .source = source};
    const char *rows = hs_array_untyped((const char *)source + table->rows_offset).at;
    return (struct hs_reader){
        .read = readers[declared->layout],
        .first = rows ? rows + declared->offset : NULL,
        .stride = table->row_size,
    };
}
