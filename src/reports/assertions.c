#include "reports/assertions.h"

enum { QUOTED_ROWS = 3 };

static void quote_row(struct hs_buffer *out, const heapsql_cursor *cursor)
{
    for (int column = 0; column < heapsql_column_count(cursor); column++) {
        const char *separator = column ? ", " : out->bytes.count ? "; " : "";
        hs_buffer_format(out, "%s%s = ", separator, heapsql_column_name(cursor, column));
        heapsql_type type = heapsql_column_type(cursor, column);
        size_t size;
        const char *text = heapsql_column_text(cursor, column, &size);
        if (type == HEAPSQL_BLOB) {
            hs_buffer_add_text(out, "x'");
            hs_buffer_add_hex(out, hs_bytes_at(text, size));
            hs_buffer_add_char(out, '\'');
        } else {
            hs_buffer_add(out, text ? hs_bytes_at(text, size) : hs_text("NULL"));
        }
    }
}

void hs_check_assertion(struct hs_draft *draft, const struct hs_assertion *assertion)
{
    if (draft->status != HEAPSQL_OK)
        return;
    struct hs_buffer quoted = hs_buffer_new(&draft->report->pool);
    bool has_query = false;
    int64_t row_count = 0;
    heapsql_cursor *cursor;
    heapsql_status status = heapsql_query_named(draft->owner, assertion->name, assertion->sql, &cursor);
    while (status == HEAPSQL_OK) {
        has_query |= heapsql_column_count(cursor) > 0;
        while ((status = heapsql_step(cursor)) == HEAPSQL_ROW)
            if (++row_count <= QUOTED_ROWS)
                quote_row(&quoted, cursor);
        status = status == HEAPSQL_DONE ? heapsql_next_statement(cursor) : status;
    }
    if (status != HEAPSQL_DONE)
        hs_draft_fail(draft, status, "%s", heapsql_message(draft->owner));
    heapsql_cursor_close(cursor);
    if (!has_query)
        hs_draft_fail(draft, HEAPSQL_SQL, "%s has no SELECT, so it could never fail", assertion->name);
    hs_draft_set_text(draft, "file", assertion->name);
    hs_draft_set_integer(draft, "row_count", row_count);
    hs_draft_set_text(draft, "first_rows", hs_draft_keep(draft, &quoted));
    hs_draft_run(draft, "check_assertion");
}
