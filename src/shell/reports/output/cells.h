/* A section's values as people read them, for the text, the Markdown and the page. All text that comes from
 * here has its controls spelled out. */
#ifndef SHELL_REPORTS_OUTPUT_CELLS_H
#define SHELL_REPORTS_OUTPUT_CELLS_H

#include "shell/reports/document.h"

enum cell_style {
    CELL_AMOUNT, /* In the heap's unit. */
    CELL_AMOUNT_CHANGE,
    CELL_COUNT,
    CELL_COUNT_CHANGE,
    CELL_PERCENT,
    CELL_ID,
    CELL_NAME,     /* From here on they are not numbers. */
    CELL_SENTENCE, /* From here on they have lines of their own. */
    CELL_PATH,
    CELL_STACK,
};

struct column_look {
    const char *name, *label;
    enum cell_style style;
    const char *before, *after; /* In an entry of a list. With no `after`, a count is of the heap's items. */
};

enum { MOST_SHOWN_COLUMNS = 8 };

/* The columns of a section that are shown and not all NULL. */
struct view {
    const struct section *section;
    size_t row_count, column_count;
    const struct column_look *columns[MOST_SHOWN_COLUMNS];
    struct buffer cell;
};

/* The caller frees view.cell. */
struct view view_of(const struct section *section);

struct value view_value(const struct view *view, size_t row, size_t column);

/* Each of these is "" for NULL, and is borrowed until the next. */
const char *view_cell(struct view *view, size_t row, size_t column);
const char *view_headline(struct view *view, size_t row); /* All of a list's entry that fits one line. */
const char *view_note(struct view *view, size_t row);     /* The same, and then its sentence. */

/* A sentence on what the list leaves out; "" if it is whole. */
const char *view_rest(struct view *view);

/* A path's or stack's steps, each ending in a newline. Unless it is `whole`, some of a long one are left out.
 */
const char *view_steps(struct view *view, size_t row, size_t column, bool whole);

/* A tree's name: for a path or stack, the steps nearest to its end. */
const char *view_branch(struct view *view, size_t row, bool whole);

#endif
