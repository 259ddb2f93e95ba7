#include "render/rows/printer.h"

#include <stdlib.h>

static const struct hs_row_form *const forms[] = {
    [HEAPSQL_FORM_TEXT] = &hs_table_form,    [HEAPSQL_FORM_MARKDOWN] = &hs_markdown_form,
    [HEAPSQL_FORM_JSON] = &hs_json_form,     [HEAPSQL_FORM_CSV] = &hs_csv_form,
    [HEAPSQL_FORM_NDJSON] = &hs_ndjson_form,
};

heapsql_status heapsql_printer_new(heapsql_form form, const struct heapsql_printer_options *options,
                                   heapsql_printer **out)
{
    *out = NULL;
    struct heapsql_printer_options known = {0};
    if ((size_t)form >= HS_COUNT(forms) || !hs_copy_options(&known, sizeof known, (const size_t *)options))
        return HEAPSQL_MISUSE;
    heapsql_printer *printer = calloc(1, sizeof *printer);
    if (!printer)
        return HEAPSQL_NOMEM;
    hs_env_init(&printer->env, 0);
    printer->pool = printer->result_pool = hs_pool_new(&printer->env);
    printer->out = hs_buffer_new(&printer->pool);
    printer->form = forms[form];
    printer->options = known;
    *out = printer;
    return HEAPSQL_OK;
}

void heapsql_printer_free(heapsql_printer *printer)
{
    if (!printer)
        return;
    hs_pool_clear(&printer->result_pool);
    hs_pool_clear(&printer->pool);
    free(printer);
}

void hs_printer_separate_results(heapsql_printer *printer)
{
    if (hs_printer_has_begun(printer))
        hs_buffer_add_char(&printer->out, '\n');
}

void *hs_printer_make_state(heapsql_printer *printer, size_t size)
{
    printer->state = hs_alloc(&printer->result_pool, 1, size);
    if (!printer->state)
        printer->out.status = HS_NOMEM;
    return printer->state;
}

static bool can_go_on(heapsql_printer *printer, bool is_in_order)
{
    if (printer->out.status == HS_OK && !is_in_order)
        printer->out.status = HS_MISUSE;
    return printer->out.status == HS_OK;
}

heapsql_status heapsql_printer_begin_result(heapsql_printer *printer, const char *const *names, size_t count)
{
    if (can_go_on(printer, count && !printer->column_count)) {
        printer->column_count = count;
        printer->form->begin_result(printer, names);
    }
    return (heapsql_status)printer->out.status;
}

heapsql_status heapsql_printer_add_row(heapsql_printer *printer, const struct heapsql_value *values)
{
    if (can_go_on(printer, printer->column_count)) {
        printer->form->add_row(printer, values);
        printer->row_count++;
    }
    return (heapsql_status)printer->out.status;
}

static void forget_result(heapsql_printer *printer)
{
    hs_pool_clear(&printer->result_pool);
    printer->row_count = printer->column_count = 0;
}

heapsql_status heapsql_printer_end_result(heapsql_printer *printer)
{
    if (can_go_on(printer, printer->column_count) && printer->form->end_result)
        printer->form->end_result(printer);
    forget_result(printer);
    return (heapsql_status)printer->out.status;
}

heapsql_status heapsql_printer_finish(heapsql_printer *printer)
{
    if (printer->column_count)
        printer->out.bytes.count = 0;
    forget_result(printer);
    if (printer->form->finish)
        printer->form->finish(printer);
    return (heapsql_status)printer->out.status;
}

const char *heapsql_printer_take(heapsql_printer *printer, size_t least, size_t *size)
{
    struct hs_buffer *out = &printer->out;
    *size = out->status == HS_OK && out->bytes.count >= least ? out->bytes.count : 0;
    if (*size == 0)
        return "";
    out->bytes.count = 0;
    printer->was_taken = true;
    return (const char *)out->bytes.at;
}
