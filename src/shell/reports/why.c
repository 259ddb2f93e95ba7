/* heapsql why: what keeps a class's instances or one object alive; in a profile, who calls a function. */
#include "base/units.h"
#include "host/console.h"
#include "shell/reports/heaps.h"
#include "shell/reports/near_names.h"
#include "shell/reports/question.h"
#include "shell/results.h"

#include <inttypes.h>

#define PATH_COLUMNS "size percent instance_count object_id fingerprint path"

struct search {
    const char *file; /* Makes report_wanted, and gives a row if the dump has the target. */
    struct section_kind answer, details;
};

static const struct search class_search = {
    "why_classes",
    {"why_classes_answer", LAYOUT_FACTS, .shown = "answer"},
    {"why_paths", LAYOUT_LIST, "paths", "Shortest root paths, by retained bytes", PATH_COLUMNS, 5, true}};
static const struct search object_search = {
    "why_object",
    {"why_object_answer", LAYOUT_FACTS, .shown = "answer"},
    {"why_object_path", LAYOUT_LIST, "paths", "Shortest root path", PATH_COLUMNS, 1, true}};
static const struct search function_search = {
    "why_functions",
    {"why_functions_answer", LAYOUT_FACTS, .shown = "answer"},
    {"why_stacks", LAYOUT_LIST, "stacks", "Largest stacks", "size percent count fingerprint stack", 5, true}};

static void read_flags(struct inquiry *inquiry)
{
    if (!inquiry->operand)
        inquiry_fail(inquiry, "no class, object or function is named; see 'heapsql help why'");
}

/* Shows the answer if the current dump has one. */
static bool search_dump(struct inquiry *inquiry, const struct choice *choice, const struct search *search)
{
    heaps_open(inquiry, choice);
    struct result found = inquiry_query(inquiry, search->file);
    bool is_found = found.row_count > 0;
    result_free(&found);
    if (is_found) {
        heaps_announce(inquiry);
        inquiry_show(inquiry, &search->answer);
        inquiry_show(inquiry, &search->details);
    }
    return is_found;
}

static void fail_with_suggestions(struct inquiry *inquiry)
{
    struct result names = inquiry_query(inquiry, "why_names");
    const char *near[MOST_NEAR_NAMES];
    size_t count = near_names_find(&names, inquiry->operand, near);
    inquiry_fail(inquiry, "no class, and no function with live bytes, matches '%s'%s", inquiry->operand,
                 count ? ". Did you mean:" : "; 'heapsql top' lists the largest");
    for (size_t i = 0; i < count; i++)
        console_note("  %s", near[i]);
    result_free(&names);
}

static struct choice explain_name(struct inquiry *inquiry)
{
    struct choice choice = heaps_choose(inquiry, "1");
    if (!choice.dumps.row_count)
        heaps_fail(inquiry, "heap");
    /* A class's name is also in those of its methods, so heap dumps are asked first. */
    for (int wants_graph = 1; wants_graph >= 0; wants_graph--) {
        for (choice.current = 0; choice.current < choice.dumps.row_count; choice.current++) {
            if (choice_is(&choice, "graph") == wants_graph &&
                search_dump(inquiry, &choice, wants_graph ? &class_search : &function_search))
                return choice;
        }
    }
    fail_with_suggestions(inquiry);
    return choice;
}

/* An object is in one dump, whatever the flags say. */
static struct choice explain_object(struct inquiry *inquiry, int64_t number)
{
    variable_set(&inquiry->variables, "number", "%" PRId64, number);
    struct choice choice = {inquiry_query(inquiry, "choose_object")};
    if (!choice.dumps.row_count)
        inquiry_fail(inquiry, "%s has no object %s", inquiry->trace->name, inquiry->operand);
    variable_set_value(&inquiry->variables, "object", result_value(&choice.dumps, 0, "object_id"));
    search_dump(inquiry, &choice, &object_search);
    return choice;
}

static enum exit_code ask(struct inquiry *inquiry)
{
    variable_set_text(&inquiry->variables, "target", inquiry->operand);
    int64_t number;
    struct choice choice =
        hs_parse_integer(inquiry->operand, &number) ? explain_object(inquiry, number) : explain_name(inquiry);
    heaps_close(inquiry, &choice);
    return EXIT_OK;
}

static enum exit_code run(const struct arguments *arguments)
{
    return question_run(&why_question, arguments);
}

const struct question why_question = {
    .command = {.name = "why",
                .operands = "TRACE CLASS",
                .summary = "Show what keeps a class's instances alive",
                .details =
                    "CLASS is a name, with or without its package, a pattern in which * is any text,\n"
                    "an object's id, or its address in an HPROF dump as 0x.... In a profile it names a\n"
                    "function or a library, and the answer is the stacks that pass through it.\n",
                .flags = {choice_flags, question_flags, display_flags, FLAG_LIST(&strict_flag), load_flags},
                .needs_trace = true,
                .most_operands = 2,
                .run = run},
    .operand = OPERAND_AFTER_TRACE,
    .read_flags = read_flags,
    .ask = ask,
};
