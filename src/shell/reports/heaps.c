#include "shell/reports/heaps.h"

#include "base/units.h"
#include "host/console.h"
#include "host/interrupt.h"

#include <inttypes.h>

enum { MOST_HEAPS = 3 };

static const struct flag process_flag = {"process", "", "NAME|PID", "Choose the process; * is any text"};
const struct flag heap_flag = {"heap", "", "NAME", "Choose the heap: java, or a profile's, as libc.malloc"};
const struct flag dump_flag = {"dump", "", "N|peak", "Choose the dump: 1 is the first, -1 the last"};
static const struct flag skip_flag = {"skip", "", "PATTERN", "Count this function or library as an allocator",
                                      FLAG_REPEATABLE};
static const struct flag keep_allocators_flag = {"keep-allocators", "", NULL,
                                                 "Leave bytes with malloc and its like"};
const struct flag *const choice_flags[] = {&process_flag,         &heap_flag, &dump_flag, &skip_flag,
                                           &keep_allocators_flag, NULL};
const struct flag baseline_dump_flag = {"baseline-dump", "", "N|peak", "Choose the dump to compare with"};
const struct flag by_flag = {"by", "", "WHAT", "function, library, class, package, stack or tag"};
const struct flag total_flag = {"total", "", NULL, "Count all bytes, not only the live ones"};

static const struct section_kind heap_section = {"heap", LAYOUT_FACTS, .shown = "title summary"};
static const struct section_kind trace_notes_section = {"trace_notes", LAYOUT_NOTES, "notes",
                                                        "About the trace", "summary"};

static void read_dump_number(struct inquiry *inquiry, const struct flag *flag, const char *name)
{
    const char *text = flag_value(inquiry->arguments, flag);
    int64_t number;
    if (!text || strcmp(text, "peak") == 0)
        variable_set_text(&inquiry->variables, name, text);
    else if (hs_parse_integer(text, &number) && number)
        variable_set(&inquiry->variables, name, "%" PRId64, number);
    else
        inquiry_fail(inquiry,
                     "--%s needs a number, 1 for the first dump or -1 for the last, or peak, not '%s'",
                     flag->name, text);
}

void heaps_read_flags(struct inquiry *inquiry)
{
    const struct arguments *arguments = inquiry->arguments;
    struct variables *variables = &inquiry->variables;
    variable_set_text(variables, "process", flag_value(arguments, &process_flag));
    variable_set_text(variables, "wanted_heap", flag_value(arguments, &heap_flag));
    read_dump_number(inquiry, &dump_flag, "wanted_dump");
    read_dump_number(inquiry, &baseline_dump_flag, "baseline_dump");
    variable_set(variables, "shows_peak_and_end", "0");
    variable_set(variables, "measure", "%s", flag_value(arguments, &total_flag) ? "total" : "unreleased");
    variable_set(variables, "skips_allocators", "%d", !flag_value(arguments, &keep_allocators_flag));
    for (size_t i = 0; i < arguments->given_count; i++) {
        if (arguments->given[i].flag != &skip_flag)
            continue;
        struct buffer *skips = variable(variables, "skips");
        buffer_append_string(skips, ", (");
        sql_append_text(skips, arguments->given[i].value, strlen(arguments->given[i].value));
        buffer_append_char(skips, ')');
    }
    heaps_grouping(inquiry, NULL);
}

void heaps_list(struct inquiry *inquiry)
{
    variable_set(&inquiry->variables, "is_damaged", "%d", inquiry->trace->is_damaged);
    variable_set(&inquiry->variables, "shown_dumps", "0");
    inquiry_run(inquiry, "common");
    inquiry_run(inquiry, "allocators");
    inquiry_run(inquiry, "graph_holders");
    inquiry_run(inquiry, "damage");
    inquiry_run(inquiry, "dumps");
    inquiry_run(inquiry, "functions");
}

struct choice heaps_choose(struct inquiry *inquiry, const char *condition)
{
    variable_set(&inquiry->variables, "condition", "has_bytes AND (%s)", condition);
    return (struct choice){inquiry_query(inquiry, "choose")};
}

struct choice heaps_choose_peaks(struct inquiry *inquiry, const char *condition)
{
    variable_set(&inquiry->variables, "shows_peak_and_end", "1");
    return heaps_choose(inquiry, condition);
}

struct choice heaps_choose_each(struct inquiry *inquiry, const char *condition)
{
    if (!flag_value(inquiry->arguments, &dump_flag))
        variable_set(&inquiry->variables, "wanted_dump", "-1");
    variable_set(&inquiry->variables, "condition", "%s", condition);
    return (struct choice){inquiry_query(inquiry, "choose")};
}

int64_t choice_number(const struct choice *choice, const char *column)
{
    return result_integer(&choice->dumps, choice->current, column);
}

bool choice_deserves_showing(const struct choice *choice, const struct shown_heaps *shown)
{
    if (shown->count && shown->last == choice_number(choice, "heap_id"))
        return !choice_number(choice, "is_remnant");
    /* The measures of one profile have the same stacks, so one of them is enough. */
    return shown->count < (choice_is(choice, "samples") ? 1 : MOST_HEAPS);
}

void choice_was_shown(const struct choice *choice, struct shown_heaps *shown)
{
    shown->count += !shown->count || shown->last != choice_number(choice, "heap_id");
    shown->last = choice_number(choice, "heap_id");
}

bool heaps_are_narrowed(const struct inquiry *inquiry)
{
    return flag_value(inquiry->arguments, &process_flag) || flag_value(inquiry->arguments, &heap_flag) ||
           flag_value(inquiry->arguments, &dump_flag);
}

void heaps_fail(struct inquiry *inquiry, const char *wanted)
{
    struct result choices = inquiry_query(inquiry, "choices");
    if (choices.row_count)
        inquiry_fail(inquiry, "%s has no %s%s. It has:", inquiry->trace->name, wanted,
                     heaps_are_narrowed(inquiry) ? " that matches --process, --heap and --dump" : "");
    else
        inquiry_fail(inquiry, "%s has no heap dump or profile; 'heapsql report' says what it has",
                     inquiry->trace->name);
    for (size_t row = 0; row < choices.row_count; row++)
        console_note("  %s", result_text(&choices, row, "choice"));
    result_free(&choices);
}

bool choice_is(const struct choice *choice, const char *kind)
{
    return strcmp(result_text(&choice->dumps, choice->current, "kind"), kind) == 0;
}

/* `from` is the prefix of the tables that hold the dump, and `side` that of the tables to make. */
static void point_at(struct inquiry *inquiry, const struct choice *choice, const char *side, const char *from)
{
    static const char *const names[] = {"id", "heap_id",    "upid",         "heap",
                                        "ts", "profile_id", "dumps_before", "as_peak"};
    for (size_t i = 0; i < HS_COUNT(names); i++)
        variable_set_value(&inquiry->variables, names[i],
                           result_value(&choice->dumps, choice->current, names[i]));
    variable_set(&inquiry->variables, "side", "%s", side);
    variable_set(&inquiry->variables, "from", "%s", from);
}

static void make_tables(struct inquiry *inquiry, const struct choice *kind_of)
{
    inquiry_run(inquiry, "dump");
    inquiry_run(inquiry, choice_is(kind_of, "graph") ? "graph_nodes" : "stack_nodes");
}

void heaps_open(struct inquiry *inquiry, const struct choice *choice)
{
    point_at(inquiry, choice, "report", "");
    variable_set(&inquiry->variables, "steps", "%s", choice_is(choice, "graph") ? "path" : "stack");
    variable_set(&inquiry->variables, "other", "report");
    make_tables(inquiry, choice);
}

void heaps_announce(struct inquiry *inquiry)
{
    inquiry_show_heap(inquiry, &heap_section);
    buffer_printf(variable(&inquiry->variables, "shown_dumps"), ", %s",
                  buffer_string(variable(&inquiry->variables, "id")));
}

void heaps_close(struct inquiry *inquiry, struct choice *choice)
{
    result_free(&choice->dumps);
    inquiry->heap = NULL;
    inquiry_show(inquiry, &trace_notes_section);
}

static bool is_attached(struct inquiry *inquiry, const char *name)
{
    struct buffer sql = {0};
    buffer_printf(&sql, "SELECT 1 FROM %s_heap_graph_object", name);
    static const char name_characters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    heapsql_cursor *cursor = NULL;
    bool exists = !name[strspn(name, name_characters)] &&
                  heapsql_query(inquiry->trace->handle, buffer_string(&sql), &cursor) == HEAPSQL_OK;
    heapsql_cursor_close(cursor);
    buffer_free(&sql);
    return exists;
}

/* Loads the file under a name that is free, which it appends. Returns whether the file is damaged. */
static bool attach_file(struct inquiry *inquiry, const char *path, struct buffer *name)
{
    buffer_append_string(name, "before");
    for (int number = 2; is_attached(inquiry, buffer_string(name)); number++) {
        name->size = strlen("before");
        buffer_append_integer(name, number);
    }
    struct trace baseline;
    interrupt_watch(NULL);
    inquiry->has_failed = !trace_load_alone(&baseline, path, inquiry->arguments);
    interrupt_watch(inquiry->trace->handle);
    if (!inquiry->has_failed &&
        heapsql_attach(inquiry->trace->handle, buffer_string(name), baseline.handle) != HEAPSQL_OK)
        inquiry_fail(inquiry, "%s: %s", baseline.name, heapsql_message(inquiry->trace->handle));
    if (inquiry->has_failed)
        heapsql_close(baseline.handle);
    buffer_printf(&inquiry->sql, "-- The rest needs the earlier trace: --attach %s=TRACE\n\n", name->data);
    return baseline.is_damaged;
}

void heaps_load_baseline(struct inquiry *inquiry, const char *name)
{
    if (inquiry->has_failed)
        return;
    struct variables *variables = &inquiry->variables;
    struct buffer *prefix = variable(variables, "baseline");
    if (is_attached(inquiry, name))
        buffer_append_string(prefix, name);
    else
        inquiry->baseline_is_damaged = attach_file(inquiry, name, prefix);
    buffer_append_char(prefix, '_');
    variable_set_text(variables, "baseline_name", path_name(name));
    variable_set(variables, "baseline_is_damaged", "%d", inquiry->baseline_is_damaged);
    variable_set(variables, "from", "%s", buffer_string(prefix));
    inquiry_run(inquiry, "dumps");
    inquiry_run(inquiry, "functions");
    variable_set(variables, "from", "%s", "");
}

struct choice heaps_choose_before(struct inquiry *inquiry)
{
    return (struct choice){inquiry_query(inquiry, "choose_before")};
}

const char *heaps_baseline_prefix(struct inquiry *inquiry)
{
    return buffer_string(variable(&inquiry->variables, "baseline"));
}

void heaps_open_before(struct inquiry *inquiry, const struct choice *choice, const struct choice *before)
{
    point_at(inquiry, before, "report_before", heaps_baseline_prefix(inquiry));
    make_tables(inquiry, choice);
    variable_set_value(&inquiry->variables, "before_upid",
                       result_value(&before->dumps, before->current, "upid"));
    variable_set_value(&inquiry->variables, "before_ts", result_value(&before->dumps, before->current, "ts"));
    point_at(inquiry, choice, "report", "");
    variable_set(&inquiry->variables, "other", "report_before");
    inquiry_run(inquiry, "site_changes");
}

const struct section_kind findings_section = {"diff_findings",
                                              LAYOUT_LIST,
                                              "grown",
                                              "What grew most",
                                              "growth count_growth status fingerprint summary path",
                                              5};

void heaps_find_growth(struct inquiry *inquiry)
{
    inquiry_run(inquiry, "growth_findings");
}

static const struct grouping groupings[] = {
    {"function", "kind <> 'graph'"},  {"library", "kind <> 'graph'"}, {"class", "1"},
    {"package", "1", GROUPS_AS_TREE}, {"stack", "1", GROUPS_BY_SITE}, {"tag", "kind = 'profile'"},
};

const struct grouping *heaps_grouping(struct inquiry *inquiry, const struct choice *choice)
{
    const char *name = flag_value(inquiry->arguments, &by_flag);
    if (!name)
        name = !choice || choice_is(choice, "graph") ? "class" : "function";
    for (size_t i = 0; i < HS_COUNT(groupings); i++) {
        if (strcmp(groupings[i].name, name) == 0)
            return &groupings[i];
    }
    inquiry_fail(inquiry, "--by needs %s, not '%s'", by_flag.help, name);
    return NULL;
}

void heaps_group(struct inquiry *inquiry, const struct choice *choice, const char *name, const char *side)
{
    variable_set(&inquiry->variables, "by", "%s", name);
    variable_set(&inquiry->variables, "side", "%s", side);
    if (!choice_is(choice, "graph") || strcmp(name, "class") != 0)
        inquiry_run(inquiry, "site_groups");
    variable_set(&inquiry->variables, "side", "report");
}
