/* Perfetto's table functions over one call stack. */
#include <inttypes.h>

#include "analysis/analysis_tables.h"
#include "analysis/stacks/annotations.h"

struct row {
    uint32_t id;
    struct hs_callsite callsite;
    hs_string annotation;
};

typedef HS_ARRAY(struct row) row_array;

/* The callsite and its callers, outermost first. */
static hs_status list_stack(struct hs_derivation call, const struct hs_argument *argument, row_array *rows)
{
    const struct hs_stacks *stacks = &call.store->stacks;
    if (argument->type == HS_ARGUMENT_NULL)
        return HS_OK;
    if (argument->type != HS_ARGUMENT_INTEGER)
        return hs_fail(call.kept->env, HS_SQL, "a callsite id must be an integer");
    if (argument->integer.value < 0 || argument->integer.value >= stacks->callsites.count)
        return hs_fail(call.kept->env, HS_SQL, "there is no callsite with id %" PRId64,
                       argument->integer.value);
    uint32_t id = (uint32_t)argument->integer.value;
    HS_TRY(HS_EXTEND(call.kept, rows, stacks->callsites.at[id].depth + 1));
    for (; id != HS_NONE; id = stacks->callsites.at[id].parent)
        rows->at[stacks->callsites.at[id].depth] = (struct row){id, stacks->callsites.at[id], 0};
    return HS_OK;
}

static hs_status list_ancestors(struct hs_derivation call, const struct hs_argument *arguments, void *result)
{
    row_array *rows = result;
    HS_TRY(list_stack(call, arguments, rows));
    rows->count -= rows->count > 0;
    return HS_OK;
}

static hs_status list_annotated(struct hs_derivation call, const struct hs_argument *arguments, void *result)
{
    row_array *rows = result;
    HS_TRY(list_stack(call, arguments, rows));
    struct hs_annotation annotation = {0};
    for (uint32_t i = 0; i < rows->count; i++) {
        annotation = hs_annotate_frame(call.store, annotation, rows->at[i].callsite.frame);
        HS_TRY(hs_intern_text(call.store, hs_annotation_text(annotation), &rows->at[i].annotation));
    }
    for (uint32_t i = 0; i < rows->count / 2; i++) {
        struct row outer = rows->at[i];
        rows->at[i] = rows->at[rows->count - 1 - i];
        rows->at[rows->count - 1 - i] = outer;
    }
    return HS_OK;
}

#define CALLSITE_COLUMNS                                                                                     \
    {"id", HS_INTEGER(struct row, id), .doc = "The stack_profile_callsite."},                                \
        {"depth", HS_INTEGER(struct row, callsite.depth), .doc = "Its number of callers."},                  \
        {"parent_id", HS_ROW_OR_NULL(struct row, callsite.parent), .doc = "Its caller."},                    \
    {                                                                                                        \
        "frame_id", HS_INTEGER(struct row, callsite.frame), .doc = "Its stack_profile_frame."                \
    }
#define ARGUMENT_COLUMN                                                                                      \
    {                                                                                                        \
        "in_callsite_id", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The innermost callsite of the stack."     \
    }

static const struct hs_column ancestor_columns[] = {CALLSITE_COLUMNS, ARGUMENT_COLUMN};

static const struct hs_column annotated_columns[] = {
    CALLSITE_COLUMNS,
    {"annotation", HS_TEXT(struct row, annotation),
     .doc = "How ART ran the frame: interp, jit, aot, common-frame or common-frame-interp; else NULL."},
    ARGUMENT_COLUMN,
};

const struct hs_table_function hs_ancestor_callsites_function = {
    {"experimental_ancestor_stack_profile_callsite", "The callers of a callsite, outermost first.",
     HS_RESULT_ROWS(struct row), HS_COLUMNS(ancestor_columns)},
    .argument_count = 1,
    .run = list_ancestors,
};

const struct hs_table_function hs_annotated_callstack_function = {
    {"experimental_annotated_callstack", "A callsite and its callers, innermost first.",
     HS_RESULT_ROWS(struct row), HS_COLUMNS(annotated_columns)},
    .argument_count = 1,
    .run = list_annotated,
};
