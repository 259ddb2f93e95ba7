#include "shell/reports/inquiry.h"

#include "host/console.h"
#include "shell/output_flags.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { PAGE_TABLE_ROWS = 100 };

void inquiry_free(struct inquiry *inquiry)
{
    while (inquiry->sections) {
        struct section *first = inquiry->sections;
        inquiry->sections = first->next;
        result_free(&first->rows);
        free(first->heading);
        free(first);
    }
    struct script *assertions = (struct script *)inquiry->assertions.data;
    for (size_t i = 0; i < inquiry->assertions.size / sizeof *assertions; i++)
        buffer_free(&assertions[i].sql);
    buffer_free(&inquiry->assertions);
    variables_free(&inquiry->variables);
    buffer_free(&inquiry->sql);
}

void inquiry_fail(struct inquiry *inquiry, const char *format, ...)
{
    struct buffer message = {0};
    va_list values;
    va_start(values, format);
    buffer_vprintf(&message, format, values);
    va_end(values);
    if (!inquiry->has_failed)
        console_report("%s", buffer_string(&message));
    inquiry->has_failed = true;
    buffer_free(&message);
}

void inquiry_open_file(struct inquiry *inquiry, const char *path)
{
    if (!path || inquiry->has_failed)
        return;
    inquiry->has_failed = !output_open(&inquiry->file, place_at(path, inquiry->arguments), FILE_TEXT);
    inquiry->file_is_printed = strcmp(path, "-") == 0;
}

struct result inquiry_query(struct inquiry *inquiry, const char *file)
{
    struct result rows = {0};
    if (inquiry->has_failed)
        return rows;
    struct script script = {.name = file};
    template_expand(&script.sql, template_text("sql", file), &inquiry->variables);
    buffer_printf(&inquiry->sql, "%s\n", buffer_string(&script.sql));
    inquiry->has_failed = !result_collect(&rows, inquiry->trace->handle, &script);
    if (inquiry->has_failed)
        result_free(&rows);
    buffer_free(&script.sql);
    return rows;
}

void inquiry_run(struct inquiry *inquiry, const char *file)
{
    struct result rows = inquiry_query(inquiry, file);
    result_free(&rows);
}

int64_t inquiry_number(struct inquiry *inquiry, const char *file)
{
    struct result rows = inquiry_query(inquiry, file);
    int64_t number = rows.row_count ? result_integer(&rows, 0, rows.names[0]) : 0;
    result_free(&rows);
    return number;
}

static double number_of(struct value value)
{
    return value.type == HEAPSQL_REAL      ? value.real
           : value.type == HEAPSQL_INTEGER ? (double)value.integer
                                           : 0;
}

/* Only the top level of a tree counts. */
static struct rest find_rest(const struct section *section)
{
    const struct result *rows = &section->rows;
    struct rest rest = {result_integer(rows, 0, "_all_rows")};
    struct value whole = result_value(rows, 0, "_all_size");
    if (whole.type != HEAPSQL_NULL)
        rest.column = strstr(section->kind->shown, "growth") ? "growth" : "size";
    double amount = number_of(whole);
    for (size_t row = 0; row < rows->row_count; row++) {
        if (result_integer(rows, row, "level"))
            continue;
        rest.count--;
        amount -= rest.column ? number_of(result_value(rows, row, rest.column)) : 0;
    }
    rest.amount = llround(fmax(fmin(amount, 0x1p62), -0x1p62));
    return rest.count > 0 ? rest : (struct rest){0};
}

static struct section *add_section(struct inquiry *inquiry, const struct section_kind *kind)
{
    int64_t limit =
        inquiry->wants_page && kind->layout == LAYOUT_TABLE ? PAGE_TABLE_ROWS : kind->default_limit;
    variable_set(&inquiry->variables, "limit", "%" PRId64, inquiry->limit ? inquiry->limit : limit);
    struct buffer heading = {0};
    template_expand(&heading, kind->heading ? kind->heading : "", &inquiry->variables);
    struct section **end = &inquiry->sections;
    while (*end)
        end = &(*end)->next;
    *end = allocated(malloc(sizeof **end));
    **end = (struct section){.kind = kind,
                             .heading = buffer_string(&heading),
                             .heap = inquiry->heap,
                             .rows = inquiry_query(inquiry, kind->file)};
    (*end)->rest = find_rest(*end);
    result_drop_hidden(&(*end)->rows);
    return *end;
}

const struct result *inquiry_show(struct inquiry *inquiry, const struct section_kind *kind)
{
    return &add_section(inquiry, kind)->rows;
}

void inquiry_show_heap(struct inquiry *inquiry, const struct section_kind *kind)
{
    struct section *section = add_section(inquiry, kind);
    inquiry->heap = section->heap = section;
}
