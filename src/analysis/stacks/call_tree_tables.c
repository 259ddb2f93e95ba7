/* Heap profiles by flame tree node, function and library. Each dump of each heap is a part of these tables,
 * and is computed only when a query reads it. */
#include "analysis/analysis_tables.h"
#include "analysis/stacks/call_trees.h"

struct row {
    struct hs_heap_values self, cumulative;
    struct hs_code_name code;
    uint32_t id, parent, depth; /* Of a node. */
};

struct part {
    HS_ARRAY(struct row) rows;
    struct hs_heap_dump dump;
    const struct hs_call_tree *tree;
    const struct hs_heap_values *self; /* By node, while the rows are listed. */
};

static bool is_empty(const struct hs_heap_values *values)
{
    return !(values->unreleased_size | values->unreleased_count | values->total_size | values->total_count);
}

static hs_status sum_subtrees(struct hs_pool *pool, const struct part *part, struct hs_heap_values **out)
{
    const struct hs_call_tree *tree = part->tree;
    struct hs_heap_values *cumulative;
    HS_ALLOC_OR_RETURN(pool, cumulative, tree->parents.count);
    for (uint32_t node = tree->parents.count; node-- > 0;) {
        hs_add_heap_values(&cumulative[node], &part->self[node]);
        if (tree->parents.at[node] != HS_NONE)
            hs_add_heap_values(&cumulative[tree->parents.at[node]], &cumulative[node]);
    }
    *out = cumulative;
    return hs_check_cancelled(pool->env);
}

/* A node keeps its id from dump to dump, and has a row once something was allocated under it. */
static hs_status list_nodes(struct hs_derivation derivation, void *result)
{
    struct part *part = result;
    const struct hs_call_tree *tree = part->tree;
    struct hs_heap_values *cumulative;
    HS_TRY(sum_subtrees(derivation.scratch, part, &cumulative));
    for (uint32_t node = 0; node < tree->parents.count; node++) {
        struct row row = {part->self[node],
                          cumulative[node],
                          tree->functions.names.at[tree->functions.of_node.at[node]],
                          node,
                          tree->parents.at[node],
                          tree->depths.at[node]};
        if (!is_empty(&row.cumulative))
            HS_TRY(HS_PUSH(derivation.kept, &part->rows, row));
    }
    return HS_OK;
}

static hs_status list_groups(struct hs_derivation derivation, struct part *part,
                             const struct hs_node_groups *groups)
{
    const struct hs_call_tree *tree = part->tree;
    struct hs_heap_values *cumulative;
    struct row *rows;
    HS_TRY(sum_subtrees(derivation.scratch, part, &cumulative));
    HS_ALLOC_OR_RETURN(derivation.scratch, rows, groups->names.count);
    for (uint32_t node = 0; node < tree->parents.count; node++) {
        struct row *row = &rows[groups->of_node.at[node]];
        hs_add_heap_values(&row->self, &part->self[node]);
        if (hs_bits_has(&groups->outermost, node))
            hs_add_heap_values(&row->cumulative, &cumulative[node]);
    }
    for (uint32_t group = 0; group < groups->names.count; group++) {
        rows[group].code = groups->names.at[group];
        if (!is_empty(&rows[group].cumulative))
            HS_TRY(HS_PUSH(derivation.kept, &part->rows, rows[group]));
    }
    return HS_OK;
}

static hs_status list_functions(struct hs_derivation derivation, void *part)
{
    return list_groups(derivation, part, &((struct part *)part)->tree->functions);
}

static hs_status list_libraries(struct hs_derivation derivation, void *part)
{
    return list_groups(derivation, part, &((struct part *)part)->tree->libraries);
}

static hs_status compute_part(struct hs_store *store, const struct hs_parted_table *table, uint32_t dump,
                              struct hs_pool *pool, const void **source)
{
    const struct hs_heap_dumps *all;
    struct part *part;
    HS_TRY(hs_derive(store, &hs_heap_dumps_kind, &all));
    HS_ALLOC_OR_RETURN(pool, part, 1);
    part->dump = all->dumps.at[dump];
    HS_TRY(hs_call_tree_at(store, all, dump, &part->tree, &part->self));
    *source = part;
    return hs_compute(store, pool,
                      table == &hs_flame_tree_table ? list_nodes
                      : table == &hs_function_table ? list_functions
                                                    : list_libraries,
                      part);
}

static const struct hs_column key_columns[] = {
    {"upid", HS_INTEGER(struct hs_heap_dump, upid)},
    {"heap_name", HS_TEXT(struct hs_heap_dump, heap_name)},
    {"ts", HS_INTEGER(struct hs_heap_dump, ts)},
    {"is_last_dump", HS_INTEGER(struct hs_heap_dump, is_last)},
};

static const struct hs_table keys = {
    HS_ROWS(struct hs_heap_dumps, dumps),
    HS_COLUMNS(key_columns),
    .derived = &hs_heap_dumps_kind,
    .sized_like = &hs_heap_profile_table,
};

#define KEY_READER(name, cell)                                                                               \
    static struct hs_cell name(const void *source, uint32_t row)                                             \
    {                                                                                                        \
        const struct hs_heap_dump *dump = &((const struct part *)source)->dump;                              \
        (void)row;                                                                                           \
        return cell;                                                                                         \
    }

KEY_READER(read_upid, hs_integer(dump->upid))
KEY_READER(read_heap_name, hs_string_cell(dump->heap_name))
KEY_READER(read_ts, hs_integer(dump->ts))
KEY_READER(read_is_last, hs_integer(dump->is_last))

#define COUNT_READER(name, member)                                                                           \
    static struct hs_cell name(const void *source, uint32_t row)                                             \
    {                                                                                                        \
        const struct part *part = source;                                                                    \
        return hs_integer_if(!part->dump.lacks_counts, part->rows.at[row].member);                           \
    }

COUNT_READER(self_unreleased_count, self.unreleased_count)
COUNT_READER(cumulative_unreleased_count, cumulative.unreleased_count)
COUNT_READER(self_total_count, self.total_count)
COUNT_READER(cumulative_total_count, cumulative.total_count)

#define KEY_COLUMNS                                                                                          \
    {"upid", HS_DERIVED(HS_TYPE_INTEGER, read_upid), .doc = "The process."},                                 \
        {"heap_name", HS_DERIVED(HS_TYPE_TEXT, read_heap_name),                                              \
         .doc = "The heap, as in heap_profile_allocation."},                                                 \
        {"ts", HS_DERIVED(HS_TYPE_INTEGER, read_ts),                                                         \
         .doc = "The dump. Values cover the whole profile up to it."},                                       \
    {                                                                                                        \
        "is_last_dump", HS_DERIVED(HS_TYPE_INTEGER, read_is_last),                                           \
            .doc = "1 for the heap's last dump. `is_last_dump = 1` saves computing the others."              \
    }
#define NAME_COLUMN                                                                                          \
    {                                                                                                        \
        "name", HS_TEXT(struct row, code.name),                                                              \
            .refers_to = &hs_frame_table,                                                                    \
            .doc = "The function, demangled and deobfuscated; empty or `unknown` without symbols."           \
    }
#define MAPPING_COLUMN                                                                                       \
    {                                                                                                        \
        "mapping_name", HS_TEXT(struct row, code.mapping_name), .refers_to = &hs_mapping_table,              \
                                                                .doc = "The path of the binary or library."  \
    }
#define VALUE_COLUMN(name, member, meaning)                                                                  \
    {                                                                                                        \
        name, HS_INTEGER(struct row, member), .doc = (meaning)                                               \
    }
#define COUNT_COLUMN(name, meaning)                                                                          \
    {                                                                                                        \
#name, HS_DERIVED(HS_TYPE_INTEGER, name), .doc = (meaning)                                           \
    }
#define VALUE_COLUMNS                                                                                        \
    VALUE_COLUMN("self_unreleased_size", self.unreleased_size,                                               \
                 "Bytes that it allocated itself and that are not freed."),                                  \
        VALUE_COLUMN("cumulative_unreleased_size", cumulative.unreleased_size,                               \
                     "The same, with all that it calls."),                                                   \
        COUNT_COLUMN(self_unreleased_count, "Its own sampled allocations that are not freed."),              \
        COUNT_COLUMN(cumulative_unreleased_count, "The same, with all that it calls."),                      \
        VALUE_COLUMN("self_total_size", self.total_size, "Bytes that it allocated itself, freed or not."),   \
        VALUE_COLUMN("cumulative_total_size", cumulative.total_size, "The same, with all that it calls."),   \
        COUNT_COLUMN(self_total_count, "Its own sampled allocations, freed or not."),                        \
        COUNT_COLUMN(cumulative_total_count, "The same, with all that it calls.")

static const struct hs_column function_columns[] = {KEY_COLUMNS, NAME_COLUMN, MAPPING_COLUMN, VALUE_COLUMNS};
static const struct hs_column library_columns[] = {KEY_COLUMNS, MAPPING_COLUMN, VALUE_COLUMNS};
static const struct hs_column node_columns[] = {
    KEY_COLUMNS,
    {"id", HS_INTEGER(struct row, id), .sorted = true, .refers_to = &hs_callsite_table,
     .doc = "Identifies the node within its process and heap. It is the same in every dump."},
    {"parent_id", HS_ROW_OR_NULL(struct row, parent), .refers_to = &hs_callsite_table,
     .doc = "The caller; NULL at the top."},
    {"depth", HS_INTEGER(struct row, depth), .doc = "Number of callers."},
    NAME_COLUMN,
    MAPPING_COLUMN,
    VALUE_COLUMNS,
};

const struct hs_parted_table hs_function_table = {
    {"heap_profile_function",
     "Heap profile totals by function, for each process, heap and dump. Recursion counts once.",
     HS_ROWS(struct part, rows), HS_COLUMNS(function_columns), .sized_like = &hs_frame_table},
    &keys,
    compute_part};

const struct hs_parted_table hs_library_table = {
    {"heap_profile_library",
     "Heap profile totals by library, for each process, heap and dump. A stack counts once in each library.",
     HS_ROWS(struct part, rows), HS_COLUMNS(library_columns), .sized_like = &hs_mapping_table},
    &keys,
    compute_part};

const struct hs_parted_table hs_flame_tree_table = {
    {"heap_profile_flame_tree",
     "A tree of calls for each process, heap and dump, merged by function, with inlined functions spelled "
     "out.",
     HS_ROWS(struct part, rows), HS_COLUMNS(node_columns), .sized_like = &hs_callsite_table},
    &keys,
    compute_part};
