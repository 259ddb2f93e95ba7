/* heap_graph_entries and heap_graph_entry_page: a collection or an array as rows, made as they are read. */
#include "analysis/analysis_tables.h"
#include "analysis/objects/collection_walk.h"
#include "analysis/objects/display.h"

enum { POSITION, KEY_ID, KEY, VALUE_ID, VALUE };

/* The one row that there is at a time. */
struct row {
    int64_t position, left;
    struct hs_entry entry;
    uint32_t object;
    struct hs_collection_reader reader;
    struct hs_walk *walk;
};

typedef HS_ARRAY(struct row) row_array;

static hs_status take_entry(struct hs_derivation call, void *rows)
{
    (void)call;
    struct row *row = ((row_array *)rows)->at;
    row->position++;
    row->entry.exists = false;
    hs_status status = row->left-- ? hs_next_entry(row->walk, &row->entry) : HS_OK;
    ((row_array *)rows)->count = status == HS_OK && row->entry.exists;
    return hs_explain_walk(&row->reader, row->object, status);
}

static hs_status start_page(struct hs_derivation call, const struct hs_argument *id, int64_t first,
                            int64_t count, row_array *rows)
{
    uint32_t object;
    HS_TRY(hs_object_argument(call.store, id, &object));
    if (object == HS_NONE)
        return HS_OK;
    HS_TRY(
        HS_PUSH(call.kept, rows, (struct row){first - 1, count < 0 ? INT64_MAX : count, .object = object}));
    struct row *row = rows->at;
    HS_TRY(hs_open_collection_reader(call.store, call.kept, &row->reader));
    HS_TRY(hs_explain_walk(&row->reader, object, hs_start_page(&row->reader, object, first, &row->walk)));
    return take_entry(call, rows);
}

static hs_status start_all(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    return start_page(call, arguments, 0, -1, rows);
}

static hs_status start_some(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    struct hs_cell first = arguments[1].integer;
    struct hs_cell count = arguments[2].integer;
    if (!first.present || first.value < 0 || !count.present)
        return hs_fail(call.kept->env, HS_SQL,
                       "heap_graph_entry_page() takes a position from 0 up, and a count");
    return start_page(call, arguments, first.value, count.value, rows);
}

static const struct hs_entry *entry_of(const void *rows, uint32_t row)
{
    return &((const row_array *)rows)->at[row].entry;
}

static struct hs_cell key_id(const void *rows, uint32_t row)
{
    return hs_row_or_null(hs_object_in(entry_of(rows, row)->key));
}

static struct hs_cell has_key(const void *rows, uint32_t row)
{
    return hs_integer_if(hs_is_something(entry_of(rows, row)->key), 0);
}

static struct hs_cell value_id(const void *rows, uint32_t row)
{
    return hs_row_or_null(hs_object_in(entry_of(rows, row)->value));
}

static struct hs_cell has_value(const void *rows, uint32_t row)
{
    return hs_integer_if(hs_is_something(entry_of(rows, row)->value), 0);
}

static hs_status write_text(struct hs_store *store, const void *rows, uint32_t row, unsigned column,
                            struct hs_buffer *text)
{
    const struct hs_entry *entry = entry_of(rows, row);
    return hs_display(store, column == KEY ? entry->key : entry->value, HS_USUAL_DISPLAY_LENGTH, text);
}

static const struct hs_column columns[] = {
    [POSITION] = {"position", HS_INTEGER(struct row, position),
                  .doc = "From 0, in the order in which they are kept: a list's or an array's index."},
    [KEY_ID] = {"key_id", HS_DERIVED(HS_TYPE_INTEGER, key_id),
                .doc = "A map's key, as a heap_graph_object. NULL if it is null or a primitive."},
    [KEY] = {"key", HS_DERIVED(HS_TYPE_TEXT, has_key),
             .doc = "The key as heap_graph_display() gives it. NULL if it is null, or this is no map."},
    [VALUE_ID] = {"value_id", HS_DERIVED(HS_TYPE_INTEGER, value_id),
                  .doc = "A map's value, or an element. NULL if it is null or a primitive."},
    [VALUE] = {"value", HS_DERIVED(HS_TYPE_TEXT, has_value),
               .doc = "It as heap_graph_display() gives it. NULL if it is null."},
    {"in_object_id", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The collection or array."},
    {"in_first", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The first position to give."},
    {"in_count", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The most rows to give, or -1 for all."},
};

const struct hs_table_function hs_entries_function = {
    .table = {"heap_graph_entries",
              "The entries of a collection, or the elements of an array. Anything else is an error, as is a "
              "damaged collection.",
              HS_RESULT_ROWS(struct row), .columns = columns, .column_count = HS_COUNT(columns) - 2},
    .argument_count = 1,
    .run = start_all,
    .resume = take_entry,
    .write_text = write_text,
};

const struct hs_table_function hs_entry_page_function = {
    .table =
        {"heap_graph_entry_page",
         "Some rows of heap_graph_entries. In an array or an array's list, the earlier ones cost nothing.",
         HS_RESULT_ROWS(struct row), HS_COLUMNS(columns)},
    .argument_count = 3,
    .run = start_some,
    .resume = take_entry,
    .write_text = write_text,
};
