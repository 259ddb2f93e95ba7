/* Writes each dump as a pprof profile, with the sample types and the file name that Perfetto gives it. Call
 * stacks are left to experimental_profile. A heap dump's paths have only names, but may be millions, so they
 * are written as they come. */
#include <ctype.h>
#include <inttypes.h>

#include "base/pprof_writer.h"
#include "base/wire_writer.h"
#include "export/name_tree.h"

enum { LONGEST_HEAP_NAME = 128 };

/* A damaged dump may claim any size. */
static int64_t sample_value(double value)
{
    return value > -0x1p63 && value < 0x1p63 ? (int64_t)value : INT64_MAX;
}

static hs_status write_tree(struct hs_export *export, const struct hs_name_tree *tree)
{
    struct hs_pprof_writer pprof = hs_pprof_new(tree->pool, &export->out);
    HS_TRY(hs_pprof_add_sample_type(&pprof, hs_text("Total allocation count"), hs_text("count")));
    HS_TRY(hs_pprof_add_sample_type(&pprof, hs_text("Total allocation size"), hs_text("bytes")));
    uint32_t *locations = hs_alloc(tree->pool, tree->names.entries.count + (size_t)1, sizeof *locations);
    if (!locations)
        return HS_NOMEM;
    for (hs_string name = 1; name <= tree->names.entries.count; name++) {
        hs_pprof_begin_location(&pprof, 0, 0);
        HS_TRY(hs_pprof_add_line(&pprof, (struct hs_pprof_line){.name = hs_strings_get(&tree->names, name)}));
        HS_TRY(hs_pprof_end_location(&pprof, &locations[name]));
    }
    const struct hs_name_node *nodes = tree->nodes.at;
    struct hs_buffer stack = hs_buffer_new(tree->pool);
    for (uint32_t leaf = 0; leaf < tree->nodes.count; leaf++) {
        hs_buffer_reset(&stack);
        for (uint32_t at = leaf; at != HS_NONE; at = nodes[at].parent)
            hs_wire_add_varint(&stack, locations[nodes[at].name]);
        HS_TRY(stack.status);
        const int64_t values[] = {sample_value(nodes[leaf].count), sample_value(nodes[leaf].size)};
        HS_TRY(hs_pprof_add_sample(&pprof, hs_buffer_bytes(&stack), values, HS_COUNT(values)));
        HS_TRY(hs_export_drain(export));
    }
    return hs_pprof_finish(&pprof);
}

static hs_status write_heap_graph(struct hs_export *export, const struct hs_dump_choice *choice,
                                  const struct hs_chosen_dump *dump)
{
    struct hs_pool pool = hs_pool_new(export->pool.env);
    struct hs_name_tree tree = {.pool = &pool};
    hs_status status = hs_name_tree_add(&tree, HS_NONE, export, choice, dump);
    if (status == HS_OK)
        status = write_tree(export, &tree);
    hs_pool_clear(&pool);
    return status;
}

#define ADD_TO_SUMS(times)                                                                                   \
    "CREATE TABLE IF NOT EXISTS sums(upid, heap, callsite_id, total_count, total_size, count, size,"         \
    "  PRIMARY KEY (upid, heap, callsite_id)) WITHOUT ROWID;"                                                \
    "INSERT INTO sums "                                                                                      \
    "SELECT upid, heap_name, callsite_id, iif(size >= 0, count, 0), max(size, 0), count, size "              \
    "FROM heap_profile_allocation "                                                                          \
    "WHERE " times " AND upid = " HS_DUMP_UPID " AND heap_name = " HS_DUMP_HEAP " ON CONFLICT DO UPDATE "    \
    "SET total_count = total_count + excluded.total_count, total_size = total_size + excluded.total_size,"   \
    "  count = count + excluded.count, size = size + excluded.size"

/* A heap profile's sums are carried from one dump to the next. */
static hs_status add_to_sums(struct hs_export *export, const struct hs_chosen_dump *dump)
{
    const char *sql = dump->previous_ts == dump->ts
                          ? ADD_TO_SUMS("ts <= " HS_DUMP_TS)
                          : ADD_TO_SUMS("ts > " HS_DUMP_PREVIOUS_TS " AND ts <= " HS_DUMP_TS);
    heapsql_cursor *insert = hs_bind_dump(export, hs_export_query(export, sql), dump);
    hs_export_step(export, insert);
    return hs_export_close(export, insert);
}

#define FOUR_TYPES(word)                                                                                     \
    "'Total " word "count', 'count', total_count, 'Total " word "size', 'bytes', total_size, "               \
    "'Unreleased " word "count', 'count', count, 'Unreleased " word "size', 'bytes', size"

/* No type claims what the profile does not know. */
static const char *allocation_types(const struct hs_chosen_dump *dump)
{
    if (hs_equal(dump->heap, hs_text("com.android.art")))
        return "'Total allocation count', 'count', count, 'Total allocation size', 'bytes', size";
    if (dump->lacks_frees)
        return dump->lacks_counts ? "'alloc_space', 'bytes', size"
                                  : "'alloc_objects', 'count', count, 'alloc_space', 'bytes', size";
    if (dump->lacks_counts)
        return "'Total size', 'bytes', total_size, 'Unreleased size', 'bytes', size";
    return hs_equal(dump->heap, hs_text("libc.malloc")) ? FOUR_TYPES("malloc ") : FOUR_TYPES("");
}

static hs_status write_stacks(struct hs_export *export, const struct hs_dump_choice *choice,
                              const struct hs_chosen_dump *dump, struct hs_buffer *sql)
{
    hs_buffer_format(hs_buffer_reset(sql),
                     "SELECT experimental_profile(stack_from_stack_profile_callsite(callsite_id, %d)",
                     !choice->options.no_annotations);
    if (choice->kind == HS_DUMP_ALLOCATIONS) {
        HS_TRY(add_to_sums(export, dump));
        hs_buffer_format(sql, ", %s) FROM sums WHERE upid = " HS_DUMP_UPID " AND heap = " HS_DUMP_HEAP,
                         allocation_types(dump));
    } else if (choice->kind == HS_DUMP_CPU_SAMPLES) {
        hs_buffer_add_text(sql, ") FROM (" HS_CPU_SAMPLES_SQL ")");
    } else {
        hs_buffer_add_text(sql,
                           ", sample_type_type, sample_type_unit, CAST(round(value) AS INTEGER)) FROM "
                           "(" HS_AGGREGATE_SAMPLES_SQL ") JOIN aggregate_profile ON id = " HS_DUMP_UPID);
    }
    heapsql_cursor *row = hs_bind_dump(export, hs_export_query_built(export, sql), dump);
    size_t size = 0;
    const void *profile = hs_export_step(export, row) ? heapsql_column_blob(row, 0, &size) : NULL;
    HS_TRY(hs_export_write(export, hs_bytes_at(profile, size)));
    return hs_export_close(export, row);
}

static void add_file_name(struct hs_buffer *out, enum hs_dump_kind kind, const struct hs_chosen_dump *dump,
                          uint32_t number)
{
    if (kind == HS_DUMP_ALLOCATIONS) {
        hs_buffer_format(out, "heap_dump.%" PRIu32 ".%" PRId64 ".", number, dump->pid);
        for (size_t i = 0; i < HS_MIN(dump->heap.size, LONGEST_HEAP_NAME); i++) {
            uint8_t c = dump->heap.data[i];
            bool is_safe = isascii(c) && (isalnum(c) || c == '.' || c == '-' || c == '+');
            hs_buffer_add_char(out, (char)(is_safe ? c : '_'));
        }
    } else {
        hs_buffer_format(out,
                         kind == HS_DUMP_HEAP_GRAPH ? "java_heap_dump.%" PRIu32 ".%" PRId64
                                                    : "profile.%" PRIu32 ".pid.%" PRId64,
                         number, dump->pid);
    }
    hs_buffer_add_text(out, ".pb");
}

static hs_status write_profiles(struct hs_export *export, const void *options)
{
    if (!export->output.begin_file)
        return hs_export_fail(export, HS_MISUSE, "the output has no begin_file function");
    struct hs_dump_choice choice;
    HS_TRY(hs_choose_exported(export, options, &choice));
    if (!choice.dumps.count)
        hs_export_warn(export, "no dump matches, so nothing is written");
    struct hs_buffer text = hs_buffer_new(&export->pool);
    for (uint32_t i = 0; i < choice.dumps.count; i++) {
        const struct hs_chosen_dump *dump = &choice.dumps.at[i];
        add_file_name(hs_buffer_reset(&text), choice.kind, dump, i + 1);
        const char *name = hs_buffer_string(&text);
        HS_TRY(text.status);
        HS_TRY(hs_export_begin_file(export, name));
        HS_TRY(choice.kind == HS_DUMP_HEAP_GRAPH ? write_heap_graph(export, &choice, dump)
                                                 : write_stacks(export, &choice, dump, &text));
    }
    return HS_OK;
}

heapsql_status heapsql_export_pprof(heapsql *h, const struct heapsql_export_options *options,
                                    const struct heapsql_output *output)
{
    return hs_export_run(h, write_profiles, options, output);
}
