#include "sql/dialect/stored_tables.h"

#include "base/bits.h"
#include "base/ints.h"
#include "sql/dialect/fields.h"
#include "sql/dialect/names.h"
#include "sql/dialect/objects.h"

#define MODULE "perfetto_table"
#define ROW_NUMBER_NAME "_auto_id"

struct stored_column {
    int storage;           /* HS_ANY_STORAGE while it is undeclared and all NULL. */
    struct hs_ints values; /* As in a cell. */
    struct hs_bits nulls;
};

struct stored_table {
    hs_array rows; /* Only their count. */
    struct hs_relation relation;
    struct stored_column columns[];
};

struct builder {
    struct hs_statement *statement;
    sqlite3_stmt *select;
    struct hs_object *object;
    struct stored_table *table;
    unsigned column_count;
};

static struct hs_cell read_cell(const void *source, uint32_t row)
{
    const struct stored_column *column = source;
    return (struct hs_cell){hs_ints_get(&column->values, row), !hs_bits_has(&column->nulls, row)};
}

static hs_status fail_column(struct builder *builder, unsigned column, const char *problem, int storage)
{
    return hs_statement_fail(builder->statement, builder->statement->name_at, "column '%s' of %s %s %s",
                             builder->object->columns[column].name, builder->statement->name, problem,
                             hs_storage_name(storage));
}

static hs_status to_real(struct builder *builder, unsigned column, int64_t *value)
{
    double real = (double)*value;
    if (real >= 0x1p63 || (int64_t)real != *value)
        return fail_column(builder, column, "mixes reals with an integer that has no exact", SQLITE_FLOAT);
    *value = hs_real(real).value;
    return HS_OK;
}

static hs_status turn_real(struct builder *builder, unsigned index)
{
    struct stored_column *column = &builder->table->columns[index];
    for (uint32_t row = 0; row < column->values.cells.count; row++) {
        int64_t value = hs_ints_get(&column->values, row);
        HS_TRY(hs_check_cancelled_at(builder->object->pool.env, row));
        HS_TRY(to_real(builder, index, &value));
        HS_TRY(hs_ints_set(&builder->object->pool, &column->values, row, value));
    }
    column->storage = SQLITE_FLOAT;
    return HS_OK;
}

/* For a value of another storage class than the column has. */
static hs_status admit(struct builder *builder, unsigned index, int storage)
{
    struct stored_column *column = &builder->table->columns[index];
    if (column->storage == HS_ANY_STORAGE)
        column->storage = storage;
    else if (column->storage == SQLITE_INTEGER && storage == SQLITE_FLOAT)
        return turn_real(builder, index);
    else if (column->storage != SQLITE_FLOAT || storage != SQLITE_INTEGER)
        return hs_statement_fail(builder->statement, builder->statement->name_at,
                                 "column '%s' of %s is %s, but row %u has a %s; a column has one type",
                                 builder->object->columns[index].name, builder->statement->name,
                                 hs_storage_name(column->storage), builder->table->rows.count + 1,
                                 hs_storage_name(storage));
    return HS_OK;
}

static hs_status add_value(struct builder *builder, unsigned index)
{
    struct stored_column *column = &builder->table->columns[index];
    struct hs_pool *pool = &builder->object->pool;
    sqlite3_value *value = sqlite3_column_value(builder->select, (int)index);
    int storage = sqlite3_value_type(value);
    if (storage == SQLITE_BLOB)
        return fail_column(builder, index, "needs hex(), or a plain CREATE TABLE, to hold", SQLITE_BLOB);
    if (storage != SQLITE_NULL && storage != column->storage)
        HS_TRY(admit(builder, index, storage));

    int64_t bits = 0;
    if (storage == SQLITE_INTEGER) {
        bits = sqlite3_value_int64(value);
        if (column->storage == SQLITE_FLOAT)
            HS_TRY(to_real(builder, index, &bits));
    } else if (storage == SQLITE_FLOAT) {
        bits = hs_real(sqlite3_value_double(value)).value;
    } else if (storage == SQLITE_TEXT) {
        const unsigned char *text = sqlite3_value_text(value);
        hs_string string;
        if (!text)
            return HS_NOMEM;
        HS_TRY(hs_intern(builder->object->dialect->database->store,
                         hs_bytes_at(text, (size_t)sqlite3_value_bytes(value)), &string));
        bits = string;
    } else {
        HS_TRY(hs_bits_add(pool, &column->nulls, builder->table->rows.count));
    }
    return hs_ints_push(pool, &column->values, bits);
}

static hs_status add_rows(struct builder *builder)
{
    int result;
    for (; (result = sqlite3_step(builder->select)) == SQLITE_ROW; builder->table->rows.count++)
        for (unsigned i = 0; i < builder->column_count; i++)
            HS_TRY(add_value(builder, i));
    return hs_statement_check(builder->statement, result);
}

/* Says what the rows turned out to be. A sorted column needs no index, and row numbers no storage. */
static void describe(struct hs_pool *pool, struct stored_column *stored, struct hs_column *column)
{
    column->type = hs_type_of_storage(stored->storage);
    column->sorted = column->type == HS_TYPE_INTEGER && stored->nulls.words.count == 0;
    bool is_row_number = column->sorted;
    for (uint32_t row = 0; column->sorted && row < stored->values.cells.count; row++) {
        int64_t value = hs_ints_get(&stored->values, row);
        column->sorted = row == 0 || hs_ints_get(&stored->values, row - 1) <= value;
        is_row_number &= value == row;
    }
    column->layout = is_row_number ? HS_LAYOUT_ROW_NUMBER : HS_LAYOUT_DERIVED;
    column->derive = read_cell;
    column->has_session_strings = true;
    if (is_row_number)
        hs_free(pool, stored->values.cells.at);
}

static hs_status open_relation(struct builder *builder)
{
    struct hs_object *object = builder->object;
    struct stored_table *table = builder->table;
    for (unsigned i = 0; i < object->table.column_count; i++)
        describe(&object->pool, &table->columns[i], &object->columns[i]);
    table->relation = (struct hs_relation){.database = object->dialect->database,
                                           .table = &object->table,
                                           .source = table,
                                           .pool = &object->pool};
    object->relation = &table->relation;
    HS_TRY(hs_relation_open(object->relation));
    /* The columns share one function, so each is its own source. */
    for (unsigned i = 0; i < builder->column_count; i++) {
        struct hs_column_state *state = &object->relation->columns[i];
        if (object->columns[i].layout == HS_LAYOUT_DERIVED)
            state->reader.source = state->index.column.source = &table->columns[i];
    }
    return HS_OK;
}

static hs_status build(struct builder *builder, const struct hs_sql_fields *declared)
{
    struct hs_object *object = builder->object;
    builder->table =
        hs_alloc(&object->pool, 1,
                 sizeof *builder->table + (builder->column_count + 1) * sizeof(struct stored_column));
    if (!builder->table)
        return HS_NOMEM;
    HS_TRY(hs_check_columns(builder->statement, builder->select, declared));
    object->hidden_count = 1;
    for (unsigned i = 0; i < builder->column_count; i++) {
        const char *name = sqlite3_column_name(builder->select, (int)i);
        const struct hs_sql_field *field = hs_find_sql_field(declared, hs_text(name));
        builder->table->columns[i].storage = field ? field->storage : HS_ANY_STORAGE;
        HS_TRY(hs_object_add_column(object, "", name, HS_TYPE_INTEGER));
        if (sqlite3_stricmp(name, ROW_NUMBER_NAME) == 0)
            object->hidden_count = 0;
    }
    if (object->hidden_count)
        HS_TRY(hs_object_add_column(object, "", ROW_NUMBER_NAME, HS_TYPE_INTEGER));
    HS_TRY(add_rows(builder));
    return open_relation(builder);
}

hs_status hs_create_table(struct hs_statement *statement)
{
    struct builder builder = {.statement = statement};
    struct hs_sql_fields declared;
    HS_TRY(hs_expect_new_name(statement));
    HS_TRY(hs_check_name_is_free(statement));
    if (hs_lexer_take(&statement->lexer, "USING"))
        HS_TRY(hs_expect(statement, "DATAFRAME"));
    HS_TRY(hs_expect_query(statement, &declared, &builder.select));
    builder.column_count = (unsigned)sqlite3_column_count(builder.select);
    builder.object = hs_object_new(statement, MODULE, builder.column_count + 1);
    hs_status status = builder.object ? build(&builder, &declared) : HS_NOMEM;
    sqlite3_finalize(builder.select);
    return builder.object ? hs_object_publish(statement, builder.object, status) : status;
}

hs_status hs_register_stored_tables(struct hs_dialect *dialect)
{
    return hs_register_object_module(dialect, MODULE, &hs_table_module);
}
