#include "shell/reports/output/cells.h"

#include "host/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define ELLIPSIS "\xe2\x80\xa6"

enum { STACK_STEPS = 8, PATH_FIRST_STEPS = 4, PATH_LAST_STEPS = 8, BRANCH_STEPS = 3 };

static const struct column_look looks[] = {
    {"size", "Size", CELL_AMOUNT, "", ""},
    {"before_size", "Before", CELL_AMOUNT},
    {"peak_size", "Peak", CELL_AMOUNT},
    {"average_size", "Average", CELL_AMOUNT},
    {"retained_size", "Retained", CELL_AMOUNT},
    {"rss_size", "RSS", CELL_AMOUNT},
    {"peak_rss_size", "Peak", CELL_AMOUNT},
    {"growth", "Growth", CELL_AMOUNT_CHANGE, "", ""},
    {"rss_growth", "Growth", CELL_AMOUNT_CHANGE},
    {"added_retained_size", "Retained", CELL_AMOUNT_CHANGE},
    {"percent", "Share", CELL_PERCENT, " (", ")"},
    {"count", "Count", CELL_COUNT, " in "},
    {"count_growth", "Count", CELL_COUNT_CHANGE, ", "},
    {"instance_count", "Instances", CELL_COUNT, " in ", " instances"},
    {"occurrences", "Count", CELL_COUNT, ", ", " times"},
    {"dump_count", "Dumps", CELL_COUNT},
    {"line", "Line", CELL_ID},
    {"object_id", "Example", CELL_ID, ", such as object ", ""},
    {"name", "Name", CELL_NAME},
    {"process", "Process", CELL_NAME},
    {"heap", "Heap", CELL_NAME},
    {"library", "Library", CELL_NAME},
    {"build_id", "Build id", CELL_NAME},
    {"kind", "Kind", CELL_NAME, "", ""},
    {"status", "Status", CELL_NAME, ", ", ""},
    {"check", "Check", CELL_NAME, " ", ":"},
    {"fingerprint", "Fingerprint", CELL_NAME, "  [", "]"},
    {"title", "", CELL_SENTENCE},
    {"summary", "", CELL_SENTENCE},
    {"trend", "", CELL_SENTENCE},
    {"answer", "", CELL_SENTENCE},
    {"path", "", CELL_PATH},
    {"stack", "", CELL_STACK},
    {"allocation_stack", "Allocated in", CELL_STACK},
    {"free_stack", "Freed in", CELL_STACK},
    {"found_stack", "Found in", CELL_STACK},
};

static bool has_values(const struct result *rows, const char *column)
{
    for (size_t row = 0; row < rows->row_count; row++) {
        if (result_value(rows, row, column).type != HEAPSQL_NULL)
            return true;
    }
    return false;
}

struct view view_of(const struct section *section)
{
    struct view view = {.section = section, .row_count = section->rows.row_count};
    for (const char *name = section->kind->shown; name && *name;) {
        size_t size = strcspn(name, " ");
        for (const struct column_look *look = looks; look < looks + HS_COUNT(looks); look++) {
            if (strncmp(look->name, name, size) == 0 && !look->name[size] &&
                has_values(&section->rows, look->name))
                view.columns[view.column_count++] = look;
        }
        name += size + (name[size] == ' ');
    }
    return view;
}

struct value view_value(const struct view *view, size_t row, size_t column)
{
    return result_value(&view->section->rows, row, view->columns[column]->name);
}

static const char *heap_fact(const struct view *view, const char *name)
{
    return view->section->heap ? result_text(&view->section->heap->rows, 0, name) : "";
}

static void append_count(struct buffer *out, int64_t count)
{
    char digits[24];
    int size = snprintf(digits, sizeof digits, "%" PRId64, count);
    for (int at = 0; at < size; at++) {
        if (at > (count < 0) && (size - at) % 3 == 0)
            buffer_append_char(out, ',');
        buffer_append_char(out, digits[at]);
    }
}

/* As report_amount in sql/common.sql gives it. */
static void append_amount(struct buffer *out, int64_t amount, const char *unit)
{
    int power = amount ? ilogb((double)amount) / 10 : 0;
    if (strcmp(unit, "nanoseconds") == 0)
        buffer_printf(out, "%.2f s", (double)amount / 1e9);
    else if (*unit && strcmp(unit, "bytes") != 0)
        append_count(out, amount);
    else if (power)
        buffer_printf(out, "%.1f %ciB", round(ldexp((double)amount, -10 * power) * 10) / 10,
                      "KMGTPE"[power - 1]);
    else
        buffer_printf(out, "%" PRId64 " B", amount);
}

static void append_cell(struct view *view, size_t row, size_t column)
{
    struct buffer *out = &view->cell;
    struct value value = view_value(view, row, column);
    enum cell_style style = view->columns[column]->style;
    if (value.type == HEAPSQL_TEXT)
        text_append_visible(out, value.bytes, value.size);
    else if (value.type == HEAPSQL_REAL)
        buffer_printf(out, "%.1f%%", value.real);
    if (value.type != HEAPSQL_INTEGER)
        return;
    if ((style == CELL_AMOUNT_CHANGE || style == CELL_COUNT_CHANGE) && value.integer > 0)
        buffer_append_char(out, '+');
    const char *own_unit = result_text(&view->section->rows, row, "unit");
    if (style == CELL_AMOUNT || style == CELL_AMOUNT_CHANGE)
        append_amount(out, value.integer, *own_unit ? own_unit : heap_fact(view, "unit"));
    else if (style == CELL_ID)
        buffer_append_integer(out, value.integer);
    else
        append_count(out, value.integer);
}

const char *view_cell(struct view *view, size_t row, size_t column)
{
    view->cell.size = 0;
    append_cell(view, row, column);
    return buffer_string(&view->cell);
}

const char *view_headline(struct view *view, size_t row)
{
    const char *items = strcmp(heap_fact(view, "kind"), "graph") == 0 ? " objects" : " allocations";
    view->cell.size = 0;
    for (size_t column = 0; column < view->column_count; column++) {
        const struct column_look *look = view->columns[column];
        struct value value = view_value(view, row, column);
        if (look->style >= CELL_SENTENCE || value.type == HEAPSQL_NULL)
            continue;
        buffer_append_string(&view->cell, view->cell.size ? look->before : "");
        append_cell(view, row, column);
        buffer_append_string(&view->cell, look->after ? look->after : items);
        bool is_count = look->style == CELL_COUNT || look->style == CELL_COUNT_CHANGE;
        view->cell.size -= is_count && (value.integer == 1 || value.integer == -1); /* The plural's s. */
    }
    return buffer_string(&view->cell);
}

const char *view_rest(struct view *view)
{
    const struct rest *rest = &view->section->rest;
    view->cell.size = 0;
    if (!rest->count)
        return "";
    buffer_append_string(&view->cell, ELLIPSIS " and ");
    append_count(&view->cell, rest->count);
    buffer_append_string(&view->cell, " more");
    if (rest->column) {
        buffer_append_string(&view->cell,
                             strcmp(rest->column, "growth") == 0 && rest->amount > 0 ? ", +" : ", ");
        append_amount(&view->cell, rest->amount, heap_fact(view, "unit"));
        buffer_append_string(&view->cell, rest->count > 1 ? " in all" : "");
    }
    return buffer_string(&view->cell);
}

struct step {
    const char *text;
    size_t size;
};

/* Appends a struct step for each, and returns their number. */
static size_t split_steps(struct buffer *steps, const char *text, enum cell_style style)
{
    const char *joint = style == CELL_PATH ? " -> " : " <- ";
    while (*text) {
        const char *end = strstr(text, joint);
        struct step step = {text, end ? (size_t)(end - text) : strlen(text)};
        buffer_append(steps, &step, sizeof step);
        text += step.size + (end ? strlen(joint) : 0);
    }
    return steps->size / sizeof(struct step);
}

const char *view_steps(struct view *view, size_t row, size_t column, bool whole)
{
    const struct column_look *look = view->columns[column];
    struct buffer room = {0};
    size_t count = split_steps(&room, result_text(&view->section->rows, row, look->name), look->style);
    const struct step *steps = (const struct step *)room.data;
    size_t first = look->style == CELL_PATH ? PATH_FIRST_STEPS : STACK_STEPS;
    size_t last = look->style == CELL_PATH ? PATH_LAST_STEPS : 0;
    size_t left_out = whole || count <= first + last + 1 ? 0 : count - first - last;
    view->cell.size = 0;
    for (size_t i = 0; i < count; i++) {
        if (left_out && i == first) {
            buffer_printf(&view->cell, "   " ELLIPSIS " %zu more\n", left_out);
            i += left_out - 1;
            continue;
        }
        buffer_append_string(&view->cell, !i ? "" : look->style == CELL_PATH ? "-> " : "<- ");
        text_append_visible(&view->cell, steps[i].text, steps[i].size);
        buffer_append_char(&view->cell, '\n');
    }
    buffer_free(&room);
    return buffer_string(&view->cell);
}

/* The bracket in Go's `main.(*Cache).Put` opens no parameters. */
static size_t size_without_parameters(struct step step)
{
    for (size_t i = 1; i < step.size; i++)
        if (step.text[i] == '(' && step.text[i - 1] != '.')
            return i;
    return step.size;
}

const char *view_branch(struct view *view, size_t row, bool whole)
{
    const struct result *rows = &view->section->rows;
    const struct column_look *look = view->columns[view->column_count - 1];
    struct buffer room = {0};
    size_t count =
        look->style < CELL_PATH ? 0 : split_steps(&room, result_text(rows, row, look->name), look->style);
    const struct step *steps = (const struct step *)room.data;
    view->cell.size = 0;
    if (!count)
        text_append_visible(&view->cell, result_text(rows, row, "name"),
                            strlen(result_text(rows, row, "name")));
    else if (count == 1)
        buffer_append_string(&view->cell, "(no caller)");
    /* The step at the end is the name one level up. */
    for (size_t i = 1; i < count; i++) {
        buffer_append_string(&view->cell, i > 1 ? " <- " : "<- ");
        if (i > BRANCH_STEPS && !whole) {
            buffer_append_string(&view->cell, ELLIPSIS);
            break;
        }
        struct step step = steps[look->style == CELL_PATH ? count - 1 - i : i];
        text_append_visible(&view->cell, step.text, whole ? step.size : size_without_parameters(step));
    }
    buffer_free(&room);
    return buffer_string(&view->cell);
}

const char *view_note(struct view *view, size_t row)
{
    if (*view_headline(view, row))
        buffer_append_char(&view->cell, ' ');
    append_cell(view, row, view->column_count - 1);
    return buffer_string(&view->cell);
}
