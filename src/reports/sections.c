/* Turns the rows of a query into a section of the report. */
#include <math.h>

#include "reports/draft.h"

enum { PAGE_TABLE_ROWS = 100 };

static double number_of(struct heapsql_value value)
{
    return value.type == HEAPSQL_REAL ? value.real : (double)value.integer;
}

/* The SQL of a list gives the whole of it in _all_rows, and in _all_size if its rows add up. Only the top
 * level of a tree counts. */
static void find_rest(struct hs_section *section)
{
    const struct heapsql_section *rows = &section->rows;
    int64_t count = hs_integer_at(rows, 0, "_all_rows");
    struct heapsql_value whole = hs_value_at(rows, 0, "_all_size");
    const char *column = whole.type == HEAPSQL_NULL         ? NULL
                         : strstr(section->shown, "growth") ? "growth"
                                                            : "size";
    double amount = number_of(whole);
    for (size_t row = 0; row < rows->row_count; row++) {
        if (hs_integer_at(rows, row, "level"))
            continue;
        count--;
        amount -= column ? number_of(hs_value_at(rows, row, column)) : 0;
    }
    if (count <= 0)
        return;
    section->rows.rows_not_shown = count;
    section->rest_column = column;
    section->rest_amount = llround(fmax(fmin(amount, 0x1p62), -0x1p62));
}

static bool is_path_column(const char *column)
{
    return strcmp(column, "path") == 0 || strcmp(column, "short_path") == 0;
}

/* The value of an object's or callsite's id in a column of paths or stacks. */
static struct heapsql_value look_up_steps(struct hs_draft *draft, const char *column, int64_t id)
{
    const bool is_path = is_path_column(column);
    const char *path_file = strcmp(column, "path") == 0 ? "path_steps" : "short_path_steps";
    hs_draft_set_integer(draft, "step_of", id);
    struct heapsql_section rows = hs_draft_look_up(draft, is_path ? path_file : "stack_steps");
    struct heapsql_path_step *steps = hs_alloc(&draft->report->pool, rows.row_count, sizeof *steps);
    if (!hs_draft_check(draft, steps ? HS_OK : HS_NOMEM) || !rows.row_count)
        return hs_text_value(NULL);
    struct hs_buffer joined = hs_buffer_new(&draft->report->pool);
    for (size_t row = 0; row < rows.row_count; row++) {
        struct heapsql_value step_id = hs_value_at(&rows, row, "id");
        struct heapsql_value text = hs_value_at(&rows, row, "text");
        steps[row] =
            (struct heapsql_path_step){step_id.type == HEAPSQL_NULL ? -1 : step_id.integer,
                                       hs_text_at(&rows, row, "text"), hs_text_at(&rows, row, "name")};
        hs_buffer_add_text(&joined, !row ? "" : is_path ? " -> " : " <- ");
        hs_buffer_add(&joined, hs_bytes_at(steps[row].text, text.size));
    }
    size_t size = joined.bytes.count;
    return (struct heapsql_value){HEAPSQL_TEXT, .text = hs_draft_keep(draft, &joined), .size = size,
                                  .steps = steps, .step_count = rows.row_count};
}

static bool is_kept(const struct hs_draft *draft, const char *column)
{
    return *column != '_' &&
           !(draft->heap && strcmp(is_path_column(column) ? "path" : column, draft->unused_steps) == 0);
}

/* Drops the columns that only served the SQL, and puts steps in place of ids. */
static void settle_columns(struct hs_draft *draft, struct heapsql_section *rows)
{
    struct hs_pool *pool = &draft->report->pool;
    hs_text_array names = {0};
    HS_ARRAY(struct heapsql_value) values = {0};
    for (size_t column = 0; column < rows->column_count; column++)
        if (is_kept(draft, rows->column_names[column]))
            hs_draft_check(draft, HS_PUSH(pool, &names, rows->column_names[column]));
    for (size_t i = 0; draft->status == HEAPSQL_OK && i < rows->row_count * rows->column_count; i++) {
        const char *name = rows->column_names[i % rows->column_count];
        struct heapsql_value value = rows->values[i];
        if (!is_kept(draft, name))
            continue;
        if (value.type == HEAPSQL_INTEGER && (is_path_column(name) || hs_ends_with(hs_text(name), "stack")))
            value = look_up_steps(draft, name, value.integer);
        hs_draft_check(draft, HS_PUSH(pool, &values, value));
    }
    hs_free(pool, (void *)rows->values);
    rows->column_count = names.count;
    rows->column_names = names.at;
    rows->values = values.at;
}

const struct heapsql_section *hs_draft_show_as(struct hs_draft *draft, const struct hs_section_kind *kind,
                                               const char *heading)
{
    static const struct heapsql_section nothing = {0};
    const heapsql_request *request = draft->request;
    int64_t limit =
        request->wants_page && kind->layout == HS_SECTION_TABLE ? PAGE_TABLE_ROWS : kind->default_limit;
    hs_draft_set_integer(draft, "limit", request->limit ? request->limit : limit);
    struct hs_section *section = hs_alloc(&draft->report->pool, 1, sizeof *section);
    if (!hs_draft_check(draft, section ? HS_PUSH(&draft->report->pool, &draft->report->sections, section)
                                       : HS_NOMEM))
        return &nothing;
    *section = (struct hs_section){hs_draft_run(draft, kind->file), kind->layout, kind->shown, kind->is_main};
    section->rows.key = kind->key;
    section->rows.heading = heading ? heading : "";
    section->rows.heap = draft->heap;
    find_rest(section);
    settle_columns(draft, &section->rows);
    return draft->status == HEAPSQL_OK ? &section->rows : &nothing;
}

const struct heapsql_section *hs_draft_show(struct hs_draft *draft, const struct hs_section_kind *kind)
{
    return hs_draft_show_as(draft, kind, kind->heading);
}
