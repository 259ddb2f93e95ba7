/* A section's values as people read them, for the text, the Markdown and the page. All text that comes from
 * here has its controls spelled out. */
#ifndef HS_RENDER_REPORT_CELLS_H
#define HS_RENDER_REPORT_CELLS_H

#include "render/report/forms.h"

enum hs_cell_style {
    HS_CELL_AMOUNT, /* In the heap's unit. */
    HS_CELL_AMOUNT_CHANGE,
    HS_CELL_COUNT,
    HS_CELL_COUNT_CHANGE,
    HS_CELL_PERCENT,
    HS_CELL_ID,
    HS_CELL_NAME,     /* From here on they are not numbers. */
    HS_CELL_SENTENCE, /* From here on they have lines of their own. */
    HS_CELL_PATH,
    HS_CELL_STACK,
};

struct hs_column_look {
    const char *name, *label;
    enum hs_cell_style style;
    const char *before, *after; /* In an entry of a list. With no `after`, a count is of the heap's items. */
};

/* Whether a column of this name is a path or a stack. */
bool hs_column_has_steps(const char *name);

enum { HS_MOST_SHOWN_COLUMNS = 8 };

/* The columns of a section that are shown and not all NULL. */
struct hs_view {
    const struct hs_section *section;
    size_t row_count, column_count;
    const struct hs_column_look *columns[HS_MOST_SHOWN_COLUMNS];
    struct hs_buffer cell; /* A failure sticks to it. */
};

/* Close it with the same `out`, which then fails if the view has. */
struct hs_view hs_view_of(const struct hs_section *section, struct hs_buffer *out);
void hs_view_close(struct hs_view *view, struct hs_buffer *out);

struct heapsql_value hs_view_value(const struct hs_view *view, size_t row, size_t column);

/* Each of these is "" for NULL, and is borrowed until the next. */
const char *hs_view_cell(struct hs_view *view, size_t row, size_t column);
const char *hs_view_headline(struct hs_view *view,
                             size_t row);                   /* All of a list's entry that fits one line. */
const char *hs_view_note(struct hs_view *view, size_t row); /* The same, and then its sentence. */

/* A sentence on what the list leaves out; "" if it is whole. */
const char *hs_view_rest(struct hs_view *view);

/* A path's or stack's steps, each ending in a newline. Unless it is `whole`, a path has its short form, and
 * some steps of a long one are left out. */
const char *hs_view_steps(struct hs_view *view, size_t row, size_t column, bool whole);

/* A tree's name: for a path or stack, the steps nearest to its end. */
const char *hs_view_branch(struct hs_view *view, size_t row, bool whole);

#endif
