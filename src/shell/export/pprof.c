/* Call stacks are left to experimental_profile. A heap dump's paths have only names, but may be millions, so
 * they are written here as they come. */
#include "shell/export/pprof.h"

#include "base/wire_writer.h"
#include "shell/export/name_tree.h"

enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_LOCATION = 4, PROFILE_FUNCTION, PROFILE_STRING };
enum { ID = 1, FUNCTION_NAME = 2, LOCATION_LINE = 4, LINE_FUNCTION = 1 };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES };
enum { FLUSH_SIZE = 256 << 10 };

struct writer {
    struct output_file *file;
    struct hs_buffer out, message, part;
};

static bool flush(struct writer *writer, size_t threshold)
{
    if (writer->out.status != HS_OK)
        allocated(NULL);
    if (writer->out.bytes.count < threshold)
        return true;
    bool succeeded = output_write(writer->file, writer->out.bytes.at, writer->out.bytes.count);
    hs_buffer_reset(&writer->out);
    return succeeded;
}

/* A name's number is that of its string, its function and its location. The sample types' strings follow. */
static void add_names(struct writer *writer, const struct hs_strings *names)
{
    static const char *const types[][2] = {{"Total allocation count", "count"},
                                           {"Total allocation size", "bytes"}};
    hs_wire_add_bytes(&writer->out, PROFILE_STRING, hs_text(""));
    for (hs_string id = 1; id <= names->entries.count; id++) {
        hs_wire_add_bytes(&writer->out, PROFILE_STRING, hs_strings_get(names, id));
        hs_wire_add_integer(hs_buffer_reset(&writer->message), ID, id);
        hs_wire_add_integer(&writer->message, FUNCTION_NAME, id);
        hs_wire_add_nested(&writer->out, PROFILE_FUNCTION, &writer->message);
        hs_wire_add_integer(hs_buffer_reset(&writer->part), LINE_FUNCTION, id);
        hs_wire_add_integer(hs_buffer_reset(&writer->message), ID, id);
        hs_wire_add_nested(&writer->message, LOCATION_LINE, &writer->part);
        hs_wire_add_nested(&writer->out, PROFILE_LOCATION, &writer->message);
    }
    uint64_t string = names->entries.count;
    for (size_t i = 0; i < HS_COUNT(types); i++) {
        hs_wire_add_bytes(&writer->out, PROFILE_STRING, hs_text(types[i][0]));
        hs_wire_add_bytes(&writer->out, PROFILE_STRING, hs_text(types[i][1]));
        hs_wire_add_integer(hs_buffer_reset(&writer->message), TYPE_NAME, ++string);
        hs_wire_add_integer(&writer->message, TYPE_UNIT, ++string);
        hs_wire_add_nested(&writer->out, PROFILE_SAMPLE_TYPE, &writer->message);
    }
}

/* A damaged dump may claim any size. */
static uint64_t sample_value(double value)
{
    return value > -0x1p63 && value < 0x1p63 ? (uint64_t)(int64_t)value : INT64_MAX;
}

static void add_sample(struct writer *writer, const struct name_node *nodes, uint32_t leaf)
{
    hs_buffer_reset(&writer->part);
    for (uint32_t at = leaf; at != HS_NONE; at = nodes[at].parent)
        hs_wire_add_varint(&writer->part, nodes[at].name);
    hs_wire_add_nested(hs_buffer_reset(&writer->message), SAMPLE_LOCATIONS, &writer->part);
    hs_wire_add_varint(hs_buffer_reset(&writer->part), sample_value(nodes[leaf].count));
    hs_wire_add_varint(&writer->part, sample_value(nodes[leaf].size));
    hs_wire_add_nested(&writer->message, SAMPLE_VALUES, &writer->part);
    hs_wire_add_nested(&writer->out, PROFILE_SAMPLE, &writer->message);
}

static bool write_heap_graph(struct output_file *file, heapsql *handle, const struct dump *dump)
{
    struct name_tree tree;
    name_tree_open(&tree);
    bool succeeded = name_tree_add(&tree, HS_NONE, handle, DUMP_HEAP_GRAPH, dump, false);
    struct writer writer = {.file = file};
    writer.out = writer.message = writer.part = hs_buffer_new(&tree.pool);
    add_names(&writer, &tree.names);
    for (uint32_t node = 0; succeeded && node < tree.nodes.count; node++) {
        add_sample(&writer, tree.nodes.at, node);
        succeeded = flush(&writer, FLUSH_SIZE);
    }
    succeeded = succeeded && flush(&writer, 0);
    name_tree_close(&tree);
    return succeeded;
}

static bool run(heapsql *handle, const char *sql, const struct dump *dump)
{
    struct lookup statement = dump ? dump_lookup(handle, sql, dump) : lookup_start(handle, sql, NULL);
    lookup_next(&statement);
    return lookup_finish(&statement);
}

#define ADD_TO_SUMS(times)                                                                                   \
    "INSERT INTO sums SELECT upid, heap_name, callsite_id, iif(size >= 0, count, 0), max(size, 0), count, "  \
    "size "                                                                                                  \
    "FROM heap_profile_allocation WHERE " times " AND upid = " DUMP_UPID " AND heap_name = " DUMP_HEAP       \
    " ON CONFLICT DO UPDATE SET total_count = total_count + excluded.total_count,"                           \
    "  total_size = total_size + excluded.total_size, count = count + excluded.count, size = size + "        \
    "excluded.size"

static bool add_to_sums(heapsql *handle, const struct dump *dump)
{
    static const char create[] =
        "CREATE TABLE IF NOT EXISTS sums(upid, heap, callsite_id, total_count, total_size, count, size,"
        "  PRIMARY KEY (upid, heap, callsite_id)) WITHOUT ROWID";
    return run(handle, create, NULL) &&
           run(handle,
               dump->previous_ts == dump->ts ? ADD_TO_SUMS("ts <= " DUMP_TS)
                                             : ADD_TO_SUMS("ts > " DUMP_PREVIOUS_TS " AND ts <= " DUMP_TS),
               dump);
}

#define FOUR_TYPES(word)                                                                                     \
    "'Total " word "count', 'count', total_count, 'Total " word "size', 'bytes', total_size, "               \
    "'Unreleased " word "count', 'count', count, 'Unreleased " word "size', 'bytes', size"

/* No type claims what the profile does not know. */
static const char *allocation_types(const struct dump *dump)
{
    if (strcmp(dump->heap, "com.android.art") == 0)
        return "'Total allocation count', 'count', count, 'Total allocation size', 'bytes', size";
    if (dump->lacks_frees)
        return dump->lacks_counts ? "'alloc_space', 'bytes', size"
                                  : "'alloc_objects', 'count', count, 'alloc_space', 'bytes', size";
    if (dump->lacks_counts)
        return "'Total size', 'bytes', total_size, 'Unreleased size', 'bytes', size";
    return strcmp(dump->heap, "libc.malloc") == 0 ? FOUR_TYPES("malloc ") : FOUR_TYPES("");
}

bool pprof_write(struct output_file *file, heapsql *handle, enum dump_kind kind, const struct dump *dump,
                 bool annotates)
{
    if (kind == DUMP_HEAP_GRAPH)
        return write_heap_graph(file, handle, dump);
    if (kind == DUMP_ALLOCATIONS && !add_to_sums(handle, dump))
        return false;
    struct buffer sql = {0};
    buffer_printf(&sql, "SELECT experimental_profile(stack_from_stack_profile_callsite(callsite_id, %d)",
                  annotates);
    if (kind == DUMP_ALLOCATIONS)
        buffer_printf(&sql, ", %s) FROM sums WHERE upid = " DUMP_UPID " AND heap = " DUMP_HEAP,
                      allocation_types(dump));
    else if (kind == DUMP_CPU_SAMPLES)
        buffer_append_string(&sql, ") FROM (" CPU_SAMPLES_SQL ")");
    else
        buffer_append_string(&sql,
                             ", sample_type_type, sample_type_unit, CAST(round(value) AS INTEGER)) FROM "
                             "(" AGGREGATE_SAMPLES_SQL ") JOIN aggregate_profile ON id = " DUMP_UPID);
    struct lookup row = dump_lookup(handle, buffer_string(&sql), dump);
    size_t size = 0;
    const void *profile = lookup_next(&row) ? heapsql_column_blob(row.cursor, 0, &size) : NULL;
    bool is_written = output_write(file, profile, size);
    buffer_free(&sql);
    return lookup_finish(&row) && is_written;
}
