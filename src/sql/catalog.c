/* The tables about the tables. */
#include "analysis/analysis_tables.h"
#include "sql/built_in_tables.h"

struct table_row {
    hs_string name, kind, description;
};

struct column_row {
    hs_string table_name, name, type, description;
    uint32_t position;
    bool is_argument;
};

struct catalog {
    HS_ARRAY(struct table_row) tables;
    HS_ARRAY(struct column_row) columns;
};

static hs_status describe(struct hs_derivation derivation, struct catalog *catalog,
                          struct hs_built_in built_in)
{
    struct hs_store *store = derivation.store;
    const struct hs_table *table = built_in.table;
    unsigned argument_count = built_in.function ? built_in.function->argument_count : 0;
    struct table_row entry;
    HS_TRY(hs_intern_text(store, table->name, &entry.name));
    HS_TRY(hs_intern_text(store, argument_count ? "function" : "table", &entry.kind));
    HS_TRY(hs_intern_text(store, table->doc, &entry.description));
    HS_TRY(HS_PUSH(derivation.kept, &catalog->tables, entry));

    for (unsigned i = 0; i < table->column_count; i++) {
        struct column_row column = {
            .table_name = entry.name,
            .position = i,
            .is_argument = i + argument_count >= table->column_count,
        };
        HS_TRY(hs_intern_text(store, table->columns[i].name, &column.name));
        HS_TRY(hs_intern_text(store, hs_type_name(table->columns[i].type), &column.type));
        HS_TRY(hs_intern_text(store, table->columns[i].doc, &column.description));
        HS_TRY(HS_PUSH(derivation.kept, &catalog->columns, column));
    }
    return HS_OK;
}

static hs_status list_tables(struct hs_derivation derivation, void *catalog)
{
    for (size_t i = 0; hs_built_in_at(i).table; i++)
        if (hs_built_in_at(i).table->doc)
            HS_TRY(describe(derivation, catalog, hs_built_in_at(i)));
    return HS_OK;
}

static const struct hs_derived_kind kind = {sizeof(struct catalog), list_tables, "catalog"};

static const struct hs_column table_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Its place in the table reference."},
    {"name", HS_TEXT(struct table_row, name), .doc = "The name to query."},
    {"kind", HS_TEXT(struct table_row, kind), .doc = "table, or function if it takes arguments."},
    {"description", HS_TEXT(struct table_row, description), .doc = "What it holds."},
};

const struct hs_table hs_catalog_table = {
    "heapsql_table",
    "The built-in tables and table functions. They are not listed in sqlite_master.",
    HS_ROWS(struct catalog, tables),
    HS_COLUMNS(table_columns),
    .derived = &kind,
    .sized_like = &hs_stats_table,
};

static const struct hs_column column_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the row."},
    {"table_name", HS_TEXT(struct column_row, table_name), .doc = "A name in heapsql_table."},
    {"position", HS_INTEGER(struct column_row, position), .doc = "Its place in the table, from 0."},
    {"name", HS_TEXT(struct column_row, name), .doc = "The column's name."},
    {"type", HS_TEXT(struct column_row, type), .doc = "INTEGER, REAL or TEXT."},
    {"is_argument", HS_INTEGER(struct column_row, is_argument),
     .doc = "1 for an argument of a table function, which `*` leaves out."},
    {"description", HS_TEXT(struct column_row, description), .doc = "What it means."},
};

const struct hs_table hs_catalog_column_table = {
    "heapsql_column",
    "The columns of the built-in tables and table functions.",
    HS_ROWS(struct catalog, columns),
    HS_COLUMNS(column_columns),
    .derived = &kind,
    .sized_like = &hs_stats_table,
};
