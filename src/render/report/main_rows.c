/* Feeds the main sections to the forms that know only rows. */
#include "heapsql.h"
#include "render/report/forms.h"

enum { LABEL_COLUMNS = 2 };

struct feed {
    heapsql_printer *printer;
    struct hs_pool *pool;
    const char *label;
};

static hs_status feed_section(const struct feed *feed, const struct heapsql_section *rows)
{
    const char **names = hs_alloc(feed->pool, LABEL_COLUMNS + rows->column_count, sizeof *names);
    struct heapsql_value *values = hs_alloc(feed->pool, LABEL_COLUMNS + rows->column_count, sizeof *values);
    if (!names || !values)
        return HS_NOMEM;
    size_t labels = 0;
    if (feed->label) {
        names[labels] = "trace";
        values[labels++] = hs_text_value(feed->label);
    }
    if (feed->label && rows->heap) {
        names[labels] = "dump";
        values[labels++] = hs_text_value(hs_text_at(rows->heap, 0, "title"));
    }
    size_t count = labels + rows->column_count;
    memcpy(names + labels, rows->column_names, rows->column_count * sizeof *names);
    heapsql_printer_begin_result(feed->printer, names, count);
    for (size_t row = 0; row < rows->row_count; row++) {
        memcpy(values + labels, rows->values + row * rows->column_count, rows->column_count * sizeof *values);
        heapsql_printer_add_row(feed->printer, values);
    }
    return (hs_status)heapsql_printer_end_result(feed->printer);
}

size_t hs_add_main_rows(struct hs_buffer *out, const heapsql_report *report, heapsql_form form, size_t width,
                        struct hs_range wanted, const char *label)
{
    struct feed feed = {.pool = out->pool, .label = label};
    struct heapsql_printer_options options = {sizeof options, .width = width, .guard_formulas = 1};
    hs_status status = (hs_status)heapsql_printer_new(form, &options, &feed.printer);
    size_t added = 0;
    for (uint32_t i = 0, number = 0; status == HS_OK && i < report->sections.count && number < wanted.end;
         i++) {
        if (report->sections.at[i]->is_main && number++ >= wanted.begin) {
            status = feed_section(&feed, &report->sections.at[i]->rows);
            added++;
        }
    }
    if (status == HS_OK) {
        size_t size;
        const char *text = heapsql_printer_take(feed.printer, 0, &size);
        hs_buffer_add(out, hs_bytes_at(text, size));
    } else {
        out->status = status;
    }
    heapsql_printer_free(feed.printer);
    return added;
}
