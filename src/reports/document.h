/* What is behind heapsql_report: a run of sections, and how people are shown each. src/render turns it into
 * text. */
#ifndef HS_REPORTS_DOCUMENT_H
#define HS_REPORTS_DOCUMENT_H

#include "base/arena.h"
#include "base/buffer.h"
#include "heapsql.h"

enum hs_section_layout {
    HS_SECTION_TABLE,
    HS_SECTION_TREE,  /* A table whose names are indented by the column `level`. */
    HS_SECTION_LIST,  /* Numbered entries: a line of figures, then sentences, paths and stacks. */
    HS_SECTION_NOTES, /* A sentence for each row. */
    HS_SECTION_FACTS, /* At most one row. In JSON its columns are keys of the heap, or of the document. */
    HS_SECTION_CHART, /* Drawn by the page, and otherwise only in JSON. */
    HS_SECTION_FLAME, /* Only on the page. */
};

struct hs_section {
    struct heapsql_section rows; /* First, so that `rows.heap` can be cast back. */
    enum hs_section_layout layout;
    const char *shown; /* The names of the columns that people see, with blanks between; or NULL. */
    bool is_main;      /* What CSV and NDJSON give. */
    /* The sum of the rows that are not shown, in this column: "size" or "growth". NULL if they do not add up.
     */
    const char *rest_column;
    int64_t rest_amount;
};

/* It must not move. */
struct heapsql_report {
    struct hs_env env;
    struct hs_pool pool;
    struct hs_arena texts;
    const char *command;
    HS_ARRAY(struct hs_section *) sections;
    struct hs_buffer sql;      /* All that has run, with the values of its parameters. */
    struct hs_buffer rendered; /* By the last call of heapsql_render. */
    int exit_code;
};

/* A missing row or column reads as NULL, which is 0 or "". */
static inline struct heapsql_value hs_value_at(const struct heapsql_section *rows, size_t row,
                                               const char *column)
{
    for (size_t i = 0; row < rows->row_count && i < rows->column_count; i++)
        if (strcmp(rows->column_names[i], column) == 0)
            return rows->values[row * rows->column_count + i];
    return (struct heapsql_value){HEAPSQL_NULL};
}

static inline int64_t hs_integer_at(const struct heapsql_section *rows, size_t row, const char *column)
{
    return hs_value_at(rows, row, column).integer;
}

static inline const char *hs_text_at(const struct heapsql_section *rows, size_t row, const char *column)
{
    const char *text = hs_value_at(rows, row, column).text;
    return text ? text : "";
}

#endif
