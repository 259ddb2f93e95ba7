/* What a command has found: a run of sections, each the rows of one SQL file, and how people are shown them.
 * The files under output/ turn it into text. */
#ifndef SHELL_REPORTS_DOCUMENT_H
#define SHELL_REPORTS_DOCUMENT_H

#include "shell/reports/result.h"

enum layout {
    LAYOUT_TABLE,
    LAYOUT_TREE,  /* A table whose names are indented by the column `level`. */
    LAYOUT_LIST,  /* Numbered entries: a line of figures, then sentences, paths and stacks. */
    LAYOUT_NOTES, /* A sentence for each row. */
    LAYOUT_FACTS, /* At most one row. In JSON its columns are keys of the heap, or of the document. */
    LAYOUT_CHART, /* Drawn by the page, and otherwise only in JSON. */
    LAYOUT_FLAME, /* Only on the page. */
};

struct section_kind {
    const char *file; /* Under sql/. */
    enum layout layout;
    const char *key;     /* In JSON. */
    const char *heading; /* May have variables. */
    const char *shown;   /* The columns that people see, from those in output/cells.c. JSON has all. */
    int default_limit;   /* Of rows, in a text. */
    bool is_main;        /* What CSV and NDJSON give. */
};

/* What a list leaves out. Its SQL gives the whole in the last columns, _all_rows and maybe _all_size. */
struct rest {
    int64_t count;
    const char *column; /* "size" or "growth"; NULL if the rows do not add up. */
    int64_t amount;
};

struct section {
    struct section *next;
    const struct section_kind *kind;
    char *heading;
    const struct section *heap; /* The facts of the heap that it is about, maybe itself; or NULL. */
    struct result rows;
    struct rest rest;
};

#endif
