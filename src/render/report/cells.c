#include "render/report/cells.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { STACK_STEPS = 8, PATH_FIRST_STEPS = 4, PATH_LAST_STEPS = 8, BRANCH_STEPS = 3 };

static const struct hs_column_look looks[] = {
    {"size", "Size", HS_CELL_AMOUNT, "", ""},
    {"before_size", "Before", HS_CELL_AMOUNT},
    {"peak_size", "Peak", HS_CELL_AMOUNT},
    {"average_size", "Average", HS_CELL_AMOUNT},
    {"retained_size", "Retained", HS_CELL_AMOUNT},
    {"cumulative_size", "Cumulative", HS_CELL_AMOUNT},
    {"rss_size", "RSS", HS_CELL_AMOUNT},
    {"peak_rss_size", "Peak", HS_CELL_AMOUNT},
    {"growth", "Growth", HS_CELL_AMOUNT_CHANGE, "", ""},
    {"rss_growth", "Growth", HS_CELL_AMOUNT_CHANGE},
    {"added_retained_size", "Retained", HS_CELL_AMOUNT_CHANGE},
    {"percent", "Share", HS_CELL_PERCENT, " (", ")"},
    {"count", "Count", HS_CELL_COUNT, " in "},
    {"count_growth", "Count", HS_CELL_COUNT_CHANGE, ", "},
    {"instance_count", "Instances", HS_CELL_COUNT, " in ", " instances"},
    {"sample_count", "Samples", HS_CELL_COUNT, "", " samples"},
    {"survivor_count", "Survived", HS_CELL_COUNT},
    {"occurrences", "Count", HS_CELL_COUNT, ", ", " times"},
    {"dump_count", "Dumps", HS_CELL_COUNT},
    {"class_count", "Classes", HS_CELL_COUNT},
    {"loader_count", "Loaders", HS_CELL_COUNT},
    {"frame_count", "Frames", HS_CELL_COUNT},
    {"line", "Line", HS_CELL_ID},
    {"object_id", "Example", HS_CELL_ID, ", such as object ", ""},
    {"id", "Object", HS_CELL_ID},
    {"position", "Index", HS_CELL_ID},
    {"key_id", "Key object", HS_CELL_ID},
    {"key_text", "Key", HS_CELL_NAME},
    {"text", "Value", HS_CELL_NAME},
    {"name", "Name", HS_CELL_NAME},
    {"process", "Process", HS_CELL_NAME},
    {"heap", "Heap", HS_CELL_NAME},
    {"library", "Library", HS_CELL_NAME},
    {"build_id", "Build id", HS_CELL_NAME},
    {"kind", "Kind", HS_CELL_NAME, "", ""},
    {"status", "Status", HS_CELL_NAME, ", ", ""},
    {"check", "Check", HS_CELL_NAME, " ", ":"},
    {"fingerprint", "Fingerprint", HS_CELL_NAME, "  [", "]"},
    {"title", "", HS_CELL_SENTENCE},
    {"summary", "", HS_CELL_SENTENCE},
    {"trend", "", HS_CELL_SENTENCE},
    {"answer", "", HS_CELL_SENTENCE},
    {"held", "", HS_CELL_SENTENCE},
    {"problem", "", HS_CELL_SENTENCE},
    {"path", "", HS_CELL_PATH},
    {"short_path", "", HS_CELL_PATH},
    {"stack", "", HS_CELL_STACK},
    {"allocation_stack", "Allocated in", HS_CELL_STACK},
    {"free_stack", "Freed in", HS_CELL_STACK},
    {"found_stack", "Found in", HS_CELL_STACK},
};

static const struct hs_column_look *look_of(struct hs_bytes name)
{
    for (size_t i = 0; i < HS_COUNT(looks); i++) {
        if (hs_equal(hs_text(looks[i].name), name))
            return &looks[i];
    }
    return NULL;
}

bool hs_column_has_steps(const char *name)
{
    const struct hs_column_look *look = look_of(hs_text(name));
    return look && look->style >= HS_CELL_PATH;
}

static bool has_values(const struct heapsql_section *rows, const char *column)
{
    for (size_t row = 0; row < rows->row_count; row++) {
        if (hs_value_at(rows, row, column).type != HEAPSQL_NULL)
            return true;
    }
    return false;
}

struct hs_view hs_view_of(const struct hs_section *section, struct hs_buffer *out)
{
    struct hs_view view = {
        .section = section, .row_count = section->rows.row_count, .cell = hs_buffer_new(out->pool)};
    for (struct hs_bytes names = hs_text(section->shown); names.size; names = hs_after(names, " ")) {
        const struct hs_column_look *look = look_of(hs_before(names, " "));
        if (look && has_values(&section->rows, look->name) && view.column_count < HS_MOST_SHOWN_COLUMNS)
            view.columns[view.column_count++] = look;
    }
    return view;
}

void hs_view_close(struct hs_view *view, struct hs_buffer *out)
{
    hs_pass_on_failure(out, &view->cell);
    hs_free(out->pool, view->cell.bytes.at);
}

struct heapsql_value hs_view_value(const struct hs_view *view, size_t row, size_t column)
{
    return hs_value_at(&view->section->rows, row, view->columns[column]->name);
}

static const char *heap_fact(const struct hs_view *view, const char *name)
{
    return view->section->rows.heap ? hs_text_at(view->section->rows.heap, 0, name) : "";
}

static void add_count(struct hs_buffer *out, int64_t count)
{
    char digits[24];
    int size = snprintf(digits, sizeof digits, "%" PRId64, count);
    for (int at = 0; at < size; at++) {
        if (at > (count < 0) && (size - at) % 3 == 0)
            hs_buffer_add_char(out, ',');
        hs_buffer_add_char(out, digits[at]);
    }
}

/* As the reports' sentences give it. */
static void add_amount(struct hs_buffer *out, int64_t amount, const char *unit)
{
    int power = amount ? ilogb((double)amount) / 10 : 0;
    if (strcmp(unit, "nanoseconds") == 0)
        hs_buffer_format(out, "%.2f s", (double)amount / 1e9);
    else if (*unit && strcmp(unit, "bytes") != 0)
        add_count(out, amount);
    else if (power)
        hs_buffer_format(out, "%.1f %ciB", round(ldexp((double)amount, -10 * power) * 10) / 10,
                         "KMGTPE"[power - 1]);
    else
        hs_buffer_format(out, "%" PRId64 " B", amount);
}

static void add_cell(struct hs_view *view, size_t row, size_t column)
{
    struct hs_buffer *out = &view->cell;
    struct heapsql_value value = hs_view_value(view, row, column);
    enum hs_cell_style style = view->columns[column]->style;
    if (value.type == HEAPSQL_TEXT)
        hs_text_add_visible(out, hs_value_bytes(&value));
    else if (value.type == HEAPSQL_REAL)
        hs_buffer_format(out, "%.1f%%", value.real);
    if (value.type != HEAPSQL_INTEGER)
        return;
    if ((style == HS_CELL_AMOUNT_CHANGE || style == HS_CELL_COUNT_CHANGE) && value.integer > 0)
        hs_buffer_add_char(out, '+');
    const char *own_unit = hs_text_at(&view->section->rows, row, "unit");
    if (style == HS_CELL_AMOUNT || style == HS_CELL_AMOUNT_CHANGE)
        add_amount(out, value.integer, *own_unit ? own_unit : heap_fact(view, "unit"));
    else if (style == HS_CELL_ID)
        hs_buffer_add_integer(out, value.integer);
    else
        add_count(out, value.integer);
}

const char *hs_view_cell(struct hs_view *view, size_t row, size_t column)
{
    view->cell.bytes.count = 0;
    add_cell(view, row, column);
    return hs_buffer_string(&view->cell);
}

const char *hs_view_headline(struct hs_view *view, size_t row)
{
    const char *items = strcmp(heap_fact(view, "kind"), "graph") == 0 ? " objects" : " allocations";
    view->cell.bytes.count = 0;
    for (size_t column = 0; column < view->column_count; column++) {
        const struct hs_column_look *look = view->columns[column];
        struct heapsql_value value = hs_view_value(view, row, column);
        if (look->style >= HS_CELL_SENTENCE || value.type == HEAPSQL_NULL)
            continue;
        hs_buffer_add_text(&view->cell, view->cell.bytes.count ? look->before : "");
        add_cell(view, row, column);
        hs_buffer_add_text(&view->cell, look->after ? look->after : items);
        bool is_count = look->style == HS_CELL_COUNT || look->style == HS_CELL_COUNT_CHANGE;
        if (is_count && (value.integer == 1 || value.integer == -1) && view->cell.status == HS_OK)
            view->cell.bytes.count--; /* The plural's s. */
    }
    return hs_buffer_string(&view->cell);
}

const char *hs_view_rest(struct hs_view *view)
{
    const struct hs_section *section = view->section;
    view->cell.bytes.count = 0;
    if (!section->rows.rows_not_shown)
        return "";
    hs_buffer_add_text(&view->cell, HS_ELLIPSIS " and ");
    add_count(&view->cell, section->rows.rows_not_shown);
    hs_buffer_add_text(&view->cell, " more");
    if (section->rest_column) {
        hs_buffer_add_text(&view->cell,
                           strcmp(section->rest_column, "growth") == 0 && section->rest_amount > 0 ? ", +"
                                                                                                   : ", ");
        add_amount(&view->cell, section->rest_amount, heap_fact(view, "unit"));
        hs_buffer_add_text(&view->cell, section->rows.rows_not_shown > 1 ? " in all" : "");
    }
    return hs_buffer_string(&view->cell);
}

static struct heapsql_value steps_at(const struct hs_view *view, size_t row, size_t column, bool is_short)
{
    const struct hs_column_look *look = view->columns[column];
    const struct heapsql_value short_path = hs_value_at(&view->section->rows, row, "short_path");
    return is_short && look->style == HS_CELL_PATH && short_path.step_count
               ? short_path
               : hs_view_value(view, row, column);
}

const char *hs_view_steps(struct hs_view *view, size_t row, size_t column, bool whole)
{
    const struct hs_column_look *look = view->columns[column];
    struct heapsql_value value = steps_at(view, row, column, !whole);
    size_t count = value.step_count;
    size_t first = look->style == HS_CELL_PATH ? PATH_FIRST_STEPS : STACK_STEPS;
    size_t last = look->style == HS_CELL_PATH ? PATH_LAST_STEPS : 0;
    size_t left_out = whole || count <= first + last + 1 ? 0 : count - first - last;
    view->cell.bytes.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (left_out && i == first) {
            hs_buffer_format(&view->cell, "   " HS_ELLIPSIS " %zu more\n", left_out);
            i += left_out - 1;
            continue;
        }
        hs_buffer_add_text(&view->cell, !i ? "" : look->style == HS_CELL_PATH ? "-> " : "<- ");
        hs_text_add_visible(&view->cell, hs_text(value.steps[i].text));
        hs_buffer_add_char(&view->cell, '\n');
    }
    return hs_buffer_string(&view->cell);
}

const char *hs_view_branch(struct hs_view *view, size_t row, bool whole)
{
    const struct heapsql_section *rows = &view->section->rows;
    const struct hs_column_look *look = view->columns[view->column_count - 1];
    struct heapsql_value value = steps_at(view, row, view->column_count - 1, !whole);
    size_t count = value.step_count;
    view->cell.bytes.count = 0;
    if (!count)
        hs_text_add_visible(&view->cell, hs_text(hs_text_at(rows, row, "name")));
    else if (count == 1)
        hs_buffer_add_text(&view->cell, "(no caller)");
    /* The step at the end is the name one level up. */
    for (size_t i = 1; i < count; i++) {
        hs_buffer_add_text(&view->cell, i > 1 ? " <- " : "<- ");
        if (i > BRANCH_STEPS && !whole) {
            hs_buffer_add_text(&view->cell, HS_ELLIPSIS);
            break;
        }
        const struct heapsql_path_step *step = &value.steps[look->style == HS_CELL_PATH ? count - 1 - i : i];
        hs_text_add_visible(&view->cell, hs_text(whole ? step->text : step->name));
    }
    return hs_buffer_string(&view->cell);
}

const char *hs_view_note(struct hs_view *view, size_t row)
{
    if (*hs_view_headline(view, row))
        hs_buffer_add_char(&view->cell, ' ');
    add_cell(view, row, view->column_count - 1);
    return hs_buffer_string(&view->cell);
}
