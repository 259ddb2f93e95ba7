#include "explorer/answer.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

/* Most answers are one piece, so that a failure can still change their status. */
enum { PIECE_SIZE = 4 << 20 };

#define LARGEST_EXACT_INTEGER ((INT64_C(1) << 53) - 1)

static void add_string(struct hs_buffer *out, struct hs_bytes text)
{
    hs_buffer_add_char(out, '"');
    hs_text_add_json(out, text);
    hs_buffer_add_char(out, '"');
}

static void add_value(struct hs_buffer *out, struct heapsql_value value)
{
    if (value.type == HEAPSQL_NULL) {
        hs_buffer_add_text(out, "null");
    } else if (value.type == HEAPSQL_TEXT) {
        add_string(out, hs_bytes_at(value.text, value.size));
    } else if (value.type == HEAPSQL_BLOB) {
        hs_buffer_add_text(out, "{\"literal\":\"x'");
        hs_buffer_add_hex(out, hs_bytes_at(value.text, value.size));
        hs_buffer_add_text(out, "'\"}");
    } else if (value.type == HEAPSQL_REAL && isinf(value.real)) {
        hs_buffer_format(out, "{\"literal\":\"%sInf\"}", value.real < 0 ? "-" : "");
    } else if (value.type == HEAPSQL_REAL) {
        hs_buffer_format(out, "%.17g", value.real);
    } else if (value.integer < -LARGEST_EXACT_INTEGER || value.integer > LARGEST_EXACT_INTEGER) {
        hs_buffer_format(out, "{\"literal\":\"%" PRId64 "\"}", value.integer);
    } else {
        hs_buffer_add_integer(out, value.integer);
    }
}

static void add_json_rows(struct answer *answer)
{
    struct hs_buffer *out = &answer->piece;
    while (answer->status == HEAPSQL_ROW && answer->row_count < answer->most_rows) {
        if (out->bytes.count >= PIECE_SIZE || out->status != HS_OK)
            return;
        hs_buffer_add_text(out, answer->row_count++ ? ",[" : "[");
        for (int column = 0; column < heapsql_column_count(answer->cursor); column++) {
            hs_buffer_add_text(out, column ? "," : "");
            add_value(out, heapsql_column_value(answer->cursor, column));
        }
        hs_buffer_add_char(out, ']');
        answer->status = heapsql_step(answer->cursor);
    }
    hs_buffer_format(out, "],\"has_more\":%s}", answer->status == HEAPSQL_ROW ? "true" : "false");
    if (answer->status == HEAPSQL_ROW)
        answer->status = HEAPSQL_DONE;
}

static void add_csv_rows(struct answer *answer)
{
    const int count = heapsql_column_count(answer->cursor);
    heapsql_status printed = HEAPSQL_OK;
    const char *text = NULL;
    size_t size = 0;
    while (answer->status == HEAPSQL_ROW && printed == HEAPSQL_OK && !size) {
        for (int column = 0; column < count; column++)
            answer->values[column] = heapsql_column_value(answer->cursor, column);
        printed = heapsql_printer_add_row(answer->printer, answer->values);
        answer->status = heapsql_step(answer->cursor);
        if (answer->status == HEAPSQL_ROW)
            text = heapsql_printer_take(answer->printer, PIECE_SIZE, &size);
    }
    if (answer->status == HEAPSQL_DONE) {
        (void)heapsql_printer_end_result(answer->printer);
        printed = heapsql_printer_finish(answer->printer); /* It repeats an earlier failure. */
        text = heapsql_printer_take(answer->printer, 0, &size);
    }
    hs_buffer_add(&answer->piece, hs_bytes_at(text, size));
    if (printed != HEAPSQL_OK)
        answer->status = printed;
}

static void add_rows(struct answer *answer)
{
    (answer->is_csv ? add_csv_rows : add_json_rows)(answer);
    if (answer->piece.status != HS_OK)
        answer->status = HEAPSQL_NOMEM;
}

static void begin_json(struct answer *answer, size_t start)
{
    hs_buffer_format(&answer->piece, "{\"start\":%zu,\"columns\":[", start);
    for (int column = 0; column < heapsql_column_count(answer->cursor); column++) {
        hs_buffer_add_text(&answer->piece, column ? "," : "");
        add_string(&answer->piece, hs_text(heapsql_column_name(answer->cursor, column)));
    }
    hs_buffer_add_text(&answer->piece, "],\"rows\":[");
    add_rows(answer);
}

static void begin_csv(struct answer *answer)
{
    const size_t count = (size_t)heapsql_column_count(answer->cursor);
    if (!count) {
        answer->status = HEAPSQL_DONE;
        return;
    }
    const struct heapsql_printer_options options = {sizeof options, .guard_formulas = 1};
    const char **names = hs_alloc(answer->piece.pool, count, sizeof *names);
    answer->values = hs_alloc(answer->piece.pool, count, sizeof *answer->values);
    for (size_t column = 0; names && column < count; column++)
        names[column] = heapsql_column_name(answer->cursor, (int)column);
    if (names && answer->values &&
        heapsql_printer_new(HEAPSQL_FORM_CSV, &options, &answer->printer) == HEAPSQL_OK &&
        heapsql_printer_begin_result(answer->printer, names, count) == HEAPSQL_OK)
        add_rows(answer);
    else
        answer->status = HEAPSQL_NOMEM;
}

void answer_start(struct answer *answer, heapsql *session, const char *sql)
{
    size_t start = 0;
    answer->session = session;
    answer->status = heapsql_query_named(session, "query", sql, &answer->cursor);
    while (answer->status == HEAPSQL_OK && !heapsql_is_last_statement(answer->cursor)) {
        start = heapsql_statement_end(answer->cursor) + 1;
        answer->status = heapsql_next_statement(answer->cursor);
    }
    if (answer->status == HEAPSQL_OK)
        answer->status = heapsql_step(answer->cursor);
    if (answer_failure(answer))
        return;
    if (answer->is_csv)
        begin_csv(answer);
    else
        begin_json(answer, start);
}

void answer_go_on(struct answer *answer)
{
    hs_buffer_reset(&answer->piece);
    add_rows(answer);
}

const char *answer_failure(const struct answer *answer)
{
    if (answer->status == HEAPSQL_ROW || answer->status == HEAPSQL_DONE)
        return NULL;
    return answer->status == HEAPSQL_NOMEM ? "out of memory, or past --memory-limit"
                                           : heapsql_message(answer->session);
}

void answer_close(struct answer *answer)
{
    heapsql_cursor_close(answer->cursor);
    heapsql_printer_free(answer->printer);
    answer->cursor = NULL;
    answer->printer = NULL;
}
