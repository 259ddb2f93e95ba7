/* Runs a report's SQL and keeps its rows. */
#include "reports/draft.h"

#include "api/handle.h"
#include "base/text.h"

void hs_draft_fail(struct hs_draft *draft, heapsql_status status, const char *format, ...)
{
    if (draft->status != HEAPSQL_OK)
        return;
    draft->status = status;
    va_list values;
    va_start(values, format);
    hs_buffer_vformat(&draft->message, format, values);
    va_end(values);
}

void hs_draft_suggest(struct hs_draft *draft, const char *text)
{
    hs_buffer_add_text(&draft->message, "\n  ");
    hs_text_add_visible(&draft->message, hs_text(text));
}

static const char *keep_bytes(struct hs_draft *draft, struct hs_bytes bytes)
{
    const char *copy = hs_arena_copy(&draft->report->pool, &draft->report->texts, bytes);
    return hs_draft_check(draft, copy ? HS_OK : HS_NOMEM) ? copy : "";
}

const char *hs_draft_keep(struct hs_draft *draft, struct hs_buffer *text)
{
    const char *copy = hs_draft_check(draft, text->status) ? keep_bytes(draft, hs_buffer_bytes(text)) : "";
    hs_free(text->pool, text->bytes.at);
    *text = hs_buffer_new(text->pool);
    return copy;
}

const char *hs_draft_format(struct hs_draft *draft, const char *format, ...)
{
    struct hs_buffer text = hs_buffer_new(&draft->report->pool);
    va_list values;
    va_start(values, format);
    hs_buffer_vformat(&text, format, values);
    va_end(values);
    return hs_draft_keep(draft, &text);
}

void hs_draft_set(struct hs_draft *draft, const char *name, struct heapsql_value value)
{
    hs_draft_check(draft, hs_set_parameter(&draft->report->pool, &draft->parameters, name, value));
}

static void set_array(struct hs_draft *draft, const char *name, struct hs_buffer *opened)
{
    bool is_empty = !opened->bytes.count;
    hs_buffer_add_char(opened, ']');
    const char *text = hs_draft_keep(draft, opened);
    hs_draft_set_text(draft, name, is_empty ? NULL : text);
}

void hs_draft_set_integers(struct hs_draft *draft, const char *name, const hs_i64_array *integers)
{
    struct hs_buffer json = hs_buffer_new(&draft->report->pool);
    for (uint32_t i = 0; i < integers->count; i++) {
        hs_buffer_add_char(&json, i ? ',' : '[');
        hs_buffer_add_integer(&json, integers->at[i]);
    }
    set_array(draft, name, &json);
}

void hs_draft_set_texts(struct hs_draft *draft, const char *name, const hs_text_array *texts)
{
    struct hs_buffer json = hs_buffer_new(&draft->report->pool);
    for (uint32_t i = 0; i < texts->count; i++) {
        hs_buffer_add_char(&json, i ? ',' : '[');
        hs_add_json_text(&json, texts->at[i]);
    }
    set_array(draft, name, &json);
}

static struct heapsql_value read_value(struct hs_draft *draft, const heapsql_cursor *cursor, int column)
{
    struct heapsql_value value = {heapsql_column_type(cursor, column)};
    if (value.type == HEAPSQL_INTEGER) {
        value.integer = heapsql_column_integer(cursor, column);
    } else if (value.type == HEAPSQL_REAL) {
        value.real = heapsql_column_real(cursor, column);
    } else if (value.type != HEAPSQL_NULL) {
        const char *text = heapsql_column_text(cursor, column, &value.size);
        value.text = hs_draft_check(draft, text ? HS_OK : HS_NOMEM)
                         ? keep_bytes(draft, hs_bytes_at(text, value.size))
                         : "";
    }
    return value;
}

static bool succeeded(struct hs_draft *draft, heapsql_status status)
{
    if (status != HEAPSQL_OK && status != HEAPSQL_ROW && status != HEAPSQL_DONE)
        hs_draft_fail(draft, status, "%s", heapsql_message(draft->session));
    return draft->status == HEAPSQL_OK;
}

/* Leaves *rows alone if the statement has no columns. */
static void run_statement(struct hs_draft *draft, heapsql_cursor *cursor, struct heapsql_section *rows)
{
    struct hs_pool *pool = &draft->report->pool;
    const char *missing;
    heapsql_status status = hs_bind_parameters(cursor, &draft->parameters, &missing);
    if (missing)
        hs_draft_fail(draft, status, "a report's SQL reads %s, which has no value", missing);
    HS_ARRAY(struct heapsql_value) values = {0};
    hs_text_array names = {0};
    for (int column = 0; succeeded(draft, status) && column < heapsql_column_count(cursor); column++) {
        const char *name = heapsql_column_name(cursor, column);
        hs_draft_check(draft, name ? HS_PUSH(pool, &names, keep_bytes(draft, hs_text(name))) : HS_NOMEM);
    }
    while (succeeded(draft, status) && (status = heapsql_step(cursor)) == HEAPSQL_ROW)
        for (uint32_t column = 0; column < names.count; column++)
            hs_draft_check(draft, HS_PUSH(pool, &values, read_value(draft, cursor, (int)column)));
    if (succeeded(draft, status) && names.count)
        *rows = (struct heapsql_section){.column_count = names.count,
                                         .row_count = values.count / names.count,
                                         .column_names = names.at,
                                         .values = values.at};
}

static const char *text_of(struct hs_draft *draft, const char *file)
{
    const struct hs_sql_file *known = hs_report_files;
    while (known->name && strcmp(known->name, file) != 0)
        known++;
    if (!known->name)
        hs_draft_fail(draft, HEAPSQL_MISUSE, "the reports have no SQL called %s", file);
    return known->name ? known->text : "";
}

struct heapsql_section hs_draft_look_up(struct hs_draft *draft, const char *file)
{
    struct heapsql_section rows = {0};
    const char *sql = text_of(draft, file);
    /* The session forgets a cancel that comes between two of its queries. */
    if (!hs_draft_check(draft, hs_check_cancelled(&draft->owner->env)))
        return rows;
    heapsql_cursor *cursor;
    heapsql_status status = heapsql_query_named(draft->session, file, sql, &cursor);
    while (succeeded(draft, status) && status != HEAPSQL_DONE) {
        run_statement(draft, cursor, &rows);
        status = draft->status == HEAPSQL_OK ? heapsql_next_statement(cursor) : HEAPSQL_DONE;
    }
    heapsql_cursor_close(cursor);
    return draft->status == HEAPSQL_OK ? rows : (struct heapsql_section){0};
}

struct heapsql_section hs_draft_run(struct hs_draft *draft, const char *file)
{
    struct hs_buffer *log = &draft->report->sql;
    hs_spell_parameters(log, text_of(draft, file), &draft->parameters);
    hs_buffer_add_char(log, '\n');
    hs_draft_check(draft, log->status);
    return hs_draft_look_up(draft, file);
}
