#include "base/mappings.h"
#include "importers/file.h"
#include "importers/hprof/state.h"

struct hs_hprof_input {
    int fd; /* A regular file. The store takes its own descriptor, to read values from later. */
    uint64_t start, size;
    enum hs_jvm_references references;
    uint32_t span_size;
    struct hs_origin *origin;
};

enum { LEAST_BYTES_PER_OBJECT = 30, PASSES = 3 };

struct importer {
    struct hs_trackers *trackers;
    struct hs_hprof_input input;
    struct hs_window window;
    uint32_t file, upid;
    uint64_t frame_budget; /* Threads can share a stack, so their frames are bounded apart. */
    bool has_dump, has_empty_dump;
    int64_t last_ts;
};

/* For the first dump of the file. */
static hs_status prepare(struct importer *importer)
{
    struct hs_store *store = importer->trackers->store;
    struct hs_values *values = &store->graph.values;
    HS_TRY(hs_add_dump_file(&store->pool, &values->files, importer->input.fd, &importer->file));
    HS_TRY(hs_name_java_types(&store->pool, &store->strings, values));
    HS_TRY(hs_intern_text(store, "unknown", &values->unknown_type));
    HS_TRY(hs_intern_text(store, "java.lang.String.value", &values->string_value));
    HS_TRY(hs_intern_text(store, "java.lang.String.offset", &values->string_offset));
    HS_TRY(hs_intern_text(store, "java.lang.String.count", &values->string_count));
    HS_TRY(hs_intern_text(store, "java.lang.String.coder", &values->string_coder));
    HS_TRY(hs_add_unnamed_idle_task(&importer->trackers->processes));
    return hs_add_unknown_process(&importer->trackers->processes, &importer->upid);
}

static hs_status open_tracked(struct importer *importer, const struct hs_surveyed_dump *surveyed,
                              struct hs_dump **tracked)
{
    if (!importer->has_dump)
        HS_TRY(prepare(importer));
    HS_TRY(
        hs_require_room(importer->trackers->pool.env, surveyed->tally.object_count * LEAST_BYTES_PER_OBJECT));
    HS_TRY(hs_dump_open(&importer->trackers->graphs, 0, tracked));
    /* Dumps are told apart by their time, which the JVM writes only once in a file. */
    bool is_later = !importer->has_dump || surveyed->ts > importer->last_ts;
    importer->last_ts = is_later ? surveyed->ts : hs_wrapping_add(importer->last_ts, 1);
    importer->has_dump = true;
    hs_dump_claim(*tracked, importer->upid, importer->last_ts);
    (*tracked)->is_incomplete = surveyed->is_incomplete;
    return HS_OK;
}

static hs_status import_dump(struct importer *importer, struct hs_section *section,
                             const struct hs_surveyed_dump *surveyed)
{
    struct hs_hprof_dump dump = {
        .trackers = importer->trackers,
        .store = section->store,
        .section = section,
        .window = section->window,
        .surveyed = surveyed,
        .id_size = section->id_size,
        .references = importer->input.references,
        .frame_budget = &importer->frame_budget,
    };
    const struct hs_definitions *classes = &section->definitions[HS_CLASSES];
    dump.new_classes.begin = classes->passed;
    for (size_t kind = 0; kind < HS_DEFINITION_KIND_COUNT; kind++)
        HS_TRY(hs_pass_definitions(&section->pool, &section->definitions[kind],
                                   section->spans.at[surveyed->spans.end - 1].end));
    dump.new_classes.end = surveyed == &HS_LAST(&section->dumps) ? classes->list.count : classes->passed;

    const bool is_first = !importer->has_dump;
    HS_TRY(open_tracked(importer, surveyed, &dump.tracked));
    dump.pool = &dump.tracked->pool;
    dump.name = hs_buffer_new(dump.pool);
    HS_TRY(hs_import_classes(&dump));
    if (is_first)
        hs_find_origin(&dump, importer->input.origin);
    dump.file = (struct hs_record_run){.file = importer->file,
                                       .id_size = (uint8_t)dump.id_size,
                                       .reference_size = (uint8_t)dump.jvm.reference_size,
                                       .array_header = (uint8_t)dump.jvm.array_start,
                                       .lacks_array_data = section->lacks_array_data};
    HS_TRY(hs_list_objects(&dump));
    HS_TRY(hs_report_repeats(&dump));
    HS_TRY(hs_link_objects(&dump));
    HS_TRY(hs_resize_by_properties(&dump));
    HS_TRY(hs_report_redaction(&dump));
    HS_TRY(hs_import_threads(&dump));
    HS_TRY(hs_report_stripping(&dump));
    return hs_dump_complete(dump.tracked);
}

static hs_status import_section(struct importer *importer, struct hs_section *section, uint64_t *offset)
{
    HS_TRY(hs_survey(section, offset));
    for (uint32_t i = 0; i < section->dumps.count; i++) {
        if (section->dumps.at[i].tally.object_count)
            HS_TRY(import_dump(importer, section, &section->dumps.at[i]));
        else
            importer->has_empty_dump |= !section->is_cut;
    }
    return HS_OK;
}

static hs_status import_input(struct hs_trackers *trackers, struct hs_hprof_input input)
{
    struct hs_env *env = trackers->pool.env;
    struct importer importer = {trackers, input, .frame_budget = input.size};
    HS_TRY(hs_window_open(&importer.window, &trackers->pool, input.fd, input.start, input.size, PASSES));
    for (uint64_t offset = input.start; offset < importer.window.end;) {
        struct hs_section section = {trackers->store, &importer.window, input.start, hs_pool_new(env),
                                     input.span_size};
        hs_status status = import_section(&importer, &section, &offset);
        hs_pool_clear(&section.pool);
        HS_TRY(status);
    }
    hs_free(&trackers->pool, importer.window.bytes);
    if (!importer.has_dump && !importer.has_empty_dump)
        return hs_fail(env, HS_FORMAT,
                       "the HPROF file ends before any heap record; the dump was probably interrupted");
    return HS_OK;
}

bool hs_looks_like_hprof(struct hs_bytes start)
{
    return hs_starts_with(start, "JAVA PROFILE");
}

hs_status hs_import_hprof(struct hs_file *file)
{
    struct hs_content *content = &file->content;
    HS_TRY(hs_content_move_to_file(content));
    struct hs_hprof_input input = {content->fd,
                                   content->start,
                                   content->size,
                                   file->importers->jvm_references,
                                   file->importers->split_size,
                                   &file->origin};
    return import_input(file->importers->trackers, input);
}
