/* What is behind heapsql_printer, and what a form of rows is. To add one, define a struct hs_row_form and
 * list it in printer.c. */
#ifndef HS_RENDER_ROWS_PRINTER_H
#define HS_RENDER_ROWS_PRINTER_H

#include "heapsql.h"
#include "render/values.h"

struct heapsql_printer {
    struct hs_env env;
    struct hs_pool pool;
    const struct hs_row_form *form;
    struct heapsql_printer_options options;
    struct hs_buffer out; /* Not yet taken. Its status is the printer's. */
    bool was_taken;       /* Something has left `out` for good. */

    /* These last as long as a result. */
    struct hs_pool result_pool;
    size_t column_count; /* 0 between results. */
    uint64_t row_count;  /* Before the row being added. */
    void *state;         /* The form's own. */
};

/* Each function adds to printer->out. The last two may be NULL. */
struct hs_row_form {
    void (*begin_result)(heapsql_printer *printer, const char *const *names);
    void (*add_row)(heapsql_printer *printer, const struct heapsql_value *values);
    void (*end_result)(heapsql_printer *printer);
    void (*finish)(heapsql_printer *printer);
};

extern const struct hs_row_form hs_table_form, hs_csv_form, hs_json_form, hs_ndjson_form, hs_markdown_form;

static inline bool hs_printer_has_begun(const heapsql_printer *printer)
{
    return printer->was_taken || printer->out.bytes.count;
}

/* Adds an empty line if another result came before. */
void hs_printer_separate_results(heapsql_printer *printer);

/* Makes printer->state, all zeros. If it cannot, it fails the printer and returns NULL. */
void *hs_printer_make_state(heapsql_printer *printer, size_t size);

#endif
