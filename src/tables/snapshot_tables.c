/* The tables that only V8's snapshots fill. */
#include "tables/schema.h"

static const struct hs_snapshots *snapshots_of(const void *store)
{
    return &((const struct hs_store *)store)->graph.snapshots;
}

static const struct hs_object_run *run_of(const void *store, const struct hs_snapshot *snapshot)
{
    return HS_RUN_OF(&((const struct hs_store *)store)->graph.runs, snapshot->first_object);
}

static struct hs_cell snapshot_upid(const void *store, uint32_t row)
{
    return hs_integer(run_of(store, &snapshots_of(store)->rows.at[row])->upid);
}

static struct hs_cell snapshot_ts(const void *store, uint32_t row)
{
    return hs_integer(run_of(store, &snapshots_of(store)->rows.at[row])->ts);
}

static const struct hs_column snapshot_columns[] = {
    {"upid", HS_DERIVED(HS_TYPE_INTEGER, snapshot_upid), .doc = "The process."},
    {"graph_sample_ts", HS_DERIVED(HS_TYPE_INTEGER, snapshot_ts), .doc = "When it was taken."},
    {"last_node_id", HS_INTEGER(struct hs_snapshot, last_id),
     .doc = "Its highest odd `node_id`. In a later snapshot of the process, a higher one is a newer object."},
};

const struct hs_table hs_snapshot_table = {
    "heap_graph_v8_snapshot",
    "The dumps that are V8 heap snapshots.",
    HS_STORE_ROWS(graph.snapshots.rows),
    HS_COLUMNS(snapshot_columns),
};

static const struct hs_snapshot *snapshot_of(const void *store, uint32_t node)
{
    const struct hs_snapshots *all = snapshots_of(store);
    struct hs_range left = {0, all->rows.count};
    while (left.end - left.begin > 1) {
        const uint32_t middle = left.begin + (left.end - left.begin) / 2;
        *(all->rows.at[middle].first_node <= node ? &left.begin : &left.end) = middle;
    }
    return &all->rows.at[left.begin];
}

static struct hs_cell node_object(const void *store, uint32_t node)
{
    const struct hs_snapshot *snapshot = snapshot_of(store, node);
    return hs_integer(snapshot->first_object + (node - snapshot->first_node));
}

static struct hs_cell node_upid(const void *store, uint32_t node)
{
    return hs_integer(run_of(store, snapshot_of(store, node))->upid);
}

static struct hs_cell node_ts(const void *store, uint32_t node)
{
    return hs_integer(run_of(store, snapshot_of(store, node))->ts);
}

static struct hs_cell node_id(const void *store, uint32_t node)
{
    return hs_integer(snapshots_of(store)->node_ids.at[node]);
}

static struct hs_function_start definition_of(const void *store, uint32_t node)
{
    const uint32_t row = hs_definition_row(snapshots_of(store), node);
    return row == HS_NONE ? (struct hs_function_start){0} : snapshots_of(store)->definitions.at[row];
}

static struct hs_cell node_script(const void *store, uint32_t node)
{
    return hs_string_cell(definition_of(store, node).script);
}

static struct hs_cell node_line(const void *store, uint32_t node)
{
    const struct hs_function_start definition = definition_of(store, node);
    return hs_integer_if(definition.script, definition.line);
}

static struct hs_cell node_column(const void *store, uint32_t node)
{
    const struct hs_function_start definition = definition_of(store, node);
    return hs_integer_if(definition.script, definition.column);
}

static const struct hs_column node_columns[] = {
    {"id", HS_DERIVED(HS_TYPE_INTEGER, node_object), .sorted = true, .refers_to = &hs_object_table,
     .doc = "The heap_graph_object."},
    {"upid", HS_DERIVED(HS_TYPE_INTEGER, node_upid), .doc = "The process."},
    {"graph_sample_ts", HS_DERIVED(HS_TYPE_INTEGER, node_ts), .doc = "When its snapshot was taken."},
    {"node_id", HS_DERIVED(HS_TYPE_INTEGER, node_id), .refers_to = &hs_object_table,
     .doc =
         "What DevTools shows after `@`. An odd one is the same in all snapshots of a process. An even one "
         "is of native memory, and need not be."},
    {"script", HS_DERIVED(HS_TYPE_TEXT, node_script),
     .doc = "The path or URL that defines a function, or an object's constructor. NULL for a built-in one."},
    {"line_number", HS_DERIVED(HS_TYPE_INTEGER, node_line), .doc = "Where in it, from 1."},
    {"column_number", HS_DERIVED(HS_TYPE_INTEGER, node_column), .doc = "Where in that line, from 1."},
};

const struct hs_table hs_snapshot_node_table = {
    "heap_graph_v8_node",
    "V8's id for each object of a snapshot, and where in the code it is defined.",
    HS_STORE_ROWS(graph.snapshots.node_ids),
    HS_COLUMNS(node_columns),
};

static struct hs_cell eldest_object(const void *store, uint32_t row)
{
    return hs_integer(snapshots_of(store)->eldest.at[row]);
}

static const struct hs_column eldest_columns[] = {
    {"object_id", HS_DERIVED(HS_TYPE_INTEGER, eldest_object), .refers_to = &hs_object_table,
     .doc = "The heap_graph_object."},
};

const struct hs_table hs_snapshot_eldest_table = {
    "heap_graph_v8_eldest",
    "Of each constructor and function name in a snapshot, the object with the lowest `node_id`.",
    HS_STORE_ROWS(graph.snapshots.eldest),
    HS_COLUMNS(eldest_columns),
};
