/* experimental_flamegraph: its arguments, its focus and its totals. */
#include "analysis/flamegraph/flamegraph.h"

#include "analysis/analysis_tables.h"

enum { PROFILE_TYPE, TS, TS_CONSTRAINT, UPID, UPID_GROUP, FOCUS, ARGUMENT_COUNT };

hs_status hs_flame_descend(struct hs_flamegraph *flame, hs_string name, hs_string map_name, uint32_t *node)
{
    uint32_t *child;
    HS_TRY(
        hs_dict_slot(flame->call.scratch, &flame->children, HS_KEY(*node, hs_pair(name, map_name)), &child));
    if (*child == HS_NONE) {
        struct hs_flame_node added = flame->blank;
        added.parent = *node;
        added.depth = *node == HS_NONE ? 0 : flame->nodes->at[*node].depth + 1;
        added.name = name;
        added.map_name = map_name;
        *child = flame->nodes->count;
        HS_TRY(HS_PUSH(flame->call.kept, flame->nodes, added));
    }
    *node = *child;
    return HS_OK;
}

static uint8_t ascii_lower(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
}

static const struct hs_buffer *lower_case(struct hs_buffer *buffer, struct hs_bytes text)
{
    hs_buffer_add(hs_buffer_reset(buffer), text);
    for (uint32_t i = 0; i < buffer->bytes.count; i++)
        buffer->bytes.at[i] = ascii_lower(buffer->bytes.at[i]);
    return buffer;
}

/* Keeps the nodes whose name holds the text, with their ancestors and descendants. */
static hs_status focus_on(struct hs_flamegraph *flame, struct hs_bytes text)
{
    enum { DROPPED, ANCESTOR, UNDER_MATCH };
    hs_flame_nodes *nodes = flame->nodes;
    struct hs_buffer wanted = hs_buffer_new(flame->call.scratch);
    struct hs_buffer name = wanted;
    uint32_t *marks;
    HS_ALLOC_OR_RETURN(flame->call.scratch, marks, nodes->count);
    HS_TRY(lower_case(&wanted, text)->status);
    for (uint32_t i = 0; i < nodes->count; i++) {
        uint32_t parent = nodes->at[i].parent;
        HS_TRY(lower_case(&name, hs_string_bytes(flame->call.store, nodes->at[i].name))->status);
        if ((parent != HS_NONE && marks[parent] == UNDER_MATCH) ||
            memmem(hs_buffer_bytes(&name).data, name.bytes.count, wanted.bytes.at, wanted.bytes.count))
            marks[i] = UNDER_MATCH;
    }
    for (uint32_t i = nodes->count; i-- > 0;)
        if (marks[i] != DROPPED && nodes->at[i].parent != HS_NONE)
            marks[nodes->at[i].parent] = ANCESTOR;

    uint32_t kept = 0;
    for (uint32_t i = 0; i < nodes->count; i++) {
        if (marks[i] == DROPPED)
            continue;
        struct hs_flame_node node = nodes->at[i];
        node.parent = node.parent == HS_NONE ? HS_NONE : marks[node.parent];
        node.source_file = node.upid_group = 0;
        node.line = HS_NULL;
        marks[i] = kept; /* From here on, its new id. */
        nodes->at[kept++] = node;
    }
    nodes->count = kept;
    return HS_OK;
}

static void add_values(struct hs_flame_values *sum, const struct hs_flame_values *values)
{
    hs_accumulate(&sum->count, values->count);
    hs_accumulate(&sum->size, values->size);
    hs_accumulate(&sum->alloc_count, values->alloc_count);
    hs_accumulate(&sum->alloc_size, values->alloc_size);
}

static hs_status check_arguments(struct hs_env *env, const struct hs_argument *arguments)
{
    static const char *const names[] = {"profile_type", "ts",         "ts_constraint",
                                        "upid",         "upid_group", "focus_str"};
    for (int i = 0; i < ARGUMENT_COUNT; i++) {
        bool is_integer = i == TS || i == UPID;
        if (arguments[i].type != HS_ARGUMENT_NULL &&
            arguments[i].type != (is_integer ? HS_ARGUMENT_INTEGER : HS_ARGUMENT_TEXT))
            return hs_fail(env, HS_SQL, "experimental_flamegraph: %s must be %s", names[i],
                           is_integer ? "an integer" : "text");
    }
    if (arguments[TS].type == HS_ARGUMENT_NULL && arguments[TS_CONSTRAINT].type == HS_ARGUMENT_NULL)
        return hs_fail(env, HS_SQL, "experimental_flamegraph: give ts or ts_constraint");
    if (arguments[UPID].type == HS_ARGUMENT_NULL && arguments[UPID_GROUP].type == HS_ARGUMENT_NULL)
        return hs_fail(env, HS_SQL, "experimental_flamegraph: give upid or upid_group");
    return HS_OK;
}

static hs_status add_nodes(struct hs_flamegraph *flame, const struct hs_argument *arguments)
{
    struct hs_env *env = flame->call.kept->env;
    struct hs_bytes type = arguments[PROFILE_TYPE].text;
    bool is_graph = hs_equal(type, hs_text("graph"));
    bool is_perf = hs_equal(type, hs_text("perf"));
    if (!is_graph && !is_perf && !hs_equal(type, hs_text("native")))
        return hs_fail(env, HS_SQL,
                       "experimental_flamegraph: profile_type must be 'graph', 'native' or 'perf'");
    HS_TRY(hs_intern(flame->call.store, type, &flame->blank.profile_type));
    flame->blank.upid = arguments[UPID].integer;
    if (is_perf) {
        HS_TRY(hs_intern(flame->call.store, arguments[UPID_GROUP].text, &flame->blank.upid_group));
        return hs_flame_of_cpu_samples(flame, arguments[TS_CONSTRAINT].text, arguments[UPID_GROUP].text);
    }
    if (!arguments[TS].integer.present || !arguments[UPID].integer.present)
        return hs_fail(env, HS_SQL, "experimental_flamegraph: this profile_type needs ts and upid");
    flame->blank.ts = arguments[TS].integer.value;
    HS_TRY(is_graph ? hs_flame_of_heap_graph(flame) : hs_flame_of_allocations(flame));
    return flame->nodes->count
               ? HS_OK
               : hs_fail(env, HS_SQL, "Failed to build flamegraph: nothing matches that ts and upid");
}

static hs_status build(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    struct hs_flamegraph flame = {.call = call, .nodes = rows};
    HS_TRY(check_arguments(call.kept->env, arguments));
    HS_TRY(add_nodes(&flame, arguments));
    if (arguments[FOCUS].text.size)
        HS_TRY(focus_on(&flame, arguments[FOCUS].text));
    for (uint32_t i = flame.nodes->count; i-- > 0;) {
        struct hs_flame_node *node = &flame.nodes->at[i];
        add_values(&node->cumulative, &node->self);
        if (node->parent != HS_NONE)
            add_values(&flame.nodes->at[node->parent].cumulative, &node->cumulative);
    }
    return HS_OK;
}

#define NUMBER(name, member, meaning)                                                                        \
    {                                                                                                        \
        name, HS_INTEGER(struct hs_flame_node, member), .doc = (meaning)                                     \
    }
#define TEXT(name, member, meaning)                                                                          \
    {                                                                                                        \
        name, HS_TEXT(struct hs_flame_node, member), .doc = (meaning)                                        \
    }
#define UNSET(name, type, meaning)                                                                           \
    {                                                                                                        \
        name, HS_ALWAYS_NULL(type), .doc = (meaning)                                                         \
    }

static const struct hs_column columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the node."},
    TEXT("profile_type", profile_type, "As given."),
    UNSET("ts_in", HS_TYPE_INTEGER, "Always NULL."),
    UNSET("ts_constraint", HS_TYPE_TEXT, "Always NULL."),
    NUMBER("upid", upid, "As given."),
    TEXT("upid_group", upid_group, "As given, for perf."),
    UNSET("focus_str", HS_TYPE_TEXT, "Always NULL."),
    NUMBER("ts", ts, "As given; for perf, the time of the node's last own sample."),
    NUMBER("depth", depth, "0 at the top."),
    TEXT("name", name, "The function, not demangled, or the class."),
    TEXT("map_name", map_name, "The binary, or JAVA."),
    NUMBER("count", self.count, "Its own unreleased allocations, objects or samples."),
    NUMBER("cumulative_count", cumulative.count, "The same, with its descendants."),
    NUMBER("size", self.size, "Its own unreleased bytes; for perf, its samples."),
    NUMBER("cumulative_size", cumulative.size, "The same, with its descendants."),
    NUMBER("alloc_count", self.alloc_count, "For native, its own allocations, freed or not."),
    NUMBER("cumulative_alloc_count", cumulative.alloc_count, "The same, with its descendants."),
    NUMBER("alloc_size", self.alloc_size, "For native, its own bytes, freed or not."),
    NUMBER("cumulative_alloc_size", cumulative.alloc_size, "The same, with its descendants."),
    {"parent_id", HS_ROW_OR_NULL(struct hs_flame_node, parent), .doc = "NULL at the top."},
    TEXT("source_file", source_file, "Of the symbol that first made the node."),
    NUMBER("line_number", line, "Of that symbol."),
    UNSET("in_profile_type", HS_TYPE_TEXT, "graph for a Java dump, native for a heap profile, or perf."),
    UNSET("in_ts", HS_TYPE_INTEGER, "The dump's time. For native, all heaps are summed up to it."),
    UNSET("in_ts_constraint", HS_TYPE_TEXT, "For perf: bounds such as `>=100,<200`."),
    UNSET("in_upid", HS_TYPE_INTEGER, "The process."),
    UNSET("in_upid_group", HS_TYPE_TEXT, "For perf without a upid: a list such as `1,2`."),
    UNSET("in_focus_str", HS_TYPE_TEXT,
          "Keeps only the stacks with a name that holds this text, in any case."),
};

const struct hs_table_function hs_flamegraph_function = {
    {"experimental_flamegraph", "Perfetto's flame graph of one dump or of CPU samples.",
     HS_RESULT_ROWS(struct hs_flame_node), HS_COLUMNS(columns)},
    .argument_count = ARGUMENT_COUNT,
    .run = build,
};
