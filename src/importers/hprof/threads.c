/* Threads, their stacks, and the objects that their frames hold. */
#include "importers/hprof/state.h"

struct threads {
    struct hs_hprof_dump *dump;
    hs_string name_field, error_class;
    uint32_t first_row;
    struct hs_map places; /* By serial. */
    HS_ARRAY(struct hs_range) stacks;
};

/* The name is a String, or a char[] in older JDKs. */
static hs_status read_name(const struct threads *threads, uint32_t thread_object, hs_string *name)
{
    struct hs_store *store = threads->dump->store;
    const struct hs_values *values = &store->graph.values;
    uint32_t object = hs_follow(&store->graph, thread_object, threads->name_field);
    if (object == HS_NONE)
        return HS_OK;
    struct hs_java_text text = {hs_array_elements(values, object), HS_UTF_16_BIG};
    if (text.elements.type != HS_JAVA_CHAR)
        text = hs_string_text(&store->graph, object);
    text.elements.count = HS_MIN(text.elements.count, HS_LONGEST_HPROF_NAME);
    struct hs_bytes bytes = hs_read_text(values, text);
    HS_TRY(hs_take_read_failure(values->files));
    return hs_intern(store, bytes, name);
}

static hs_status describe_frame(struct hs_hprof_dump *dump, const uint8_t *body,
                                struct hs_thread_frame *frame)
{
    const struct hs_section *section = dump->section;
    const size_t id_size = dump->id_size;
    HS_TRY(hs_intern(dump->store, hs_string_at(section, body), &frame->method_name));
    HS_TRY(hs_intern(dump->store, hs_string_at(section, body + 2 * id_size), &frame->source_file));
    uint32_t line = hs_load_u4(body + 3 * id_size + 4);
    frame->line = line && line <= INT32_MAX ? line : HS_NONE; /* Negative numbers say why there is none. */
    const uint8_t *name_id =
        hs_definition_of(&section->definitions[HS_CLASS_SERIALS], hs_load_u4(body + 3 * id_size)).data;
    if (!name_id)
        return HS_OK;
    hs_buffer_reset(&dump->name);
    hs_add_hprof_class_name(dump, name_id);
    return hs_intern_buffer(dump->store, &dump->name, &frame->class_name);
}

static hs_status add_frames(struct hs_hprof_dump *dump, uint32_t thread, uint32_t stack_serial)
{
    const struct hs_definitions *definitions = dump->section->definitions;
    struct hs_bytes ids = hs_definition_of(&definitions[HS_STACKS], stack_serial);
    size_t count = ids.size / dump->id_size;
    if (count > *dump->frame_budget)
        return hs_fail(dump->pool->env, HS_LIMIT,
                       "the threads have more stack frames than the file has bytes");
    *dump->frame_budget -= count;
    for (size_t depth = 0; depth < count; depth++) {
        struct hs_thread_frame frame = {thread, (uint32_t)depth, HS_NONE};
        struct hs_bytes body = hs_definition_of(
            &definitions[HS_FRAMES], hs_load_big_endian(ids.data + depth * dump->id_size, dump->id_size));
        if (body.data)
            HS_TRY(describe_frame(dump, body.data, &frame));
        HS_TRY(HS_PUSH(&dump->store->pool, &dump->store->graph.thread_frames, frame));
    }
    return HS_OK;
}

static hs_status note_out_of_memory(const struct hs_hprof_dump *dump, struct hs_java_thread *thread)
{
    thread->is_out_of_memory = true;
    return hs_intern_text(dump->store, "OOME", &dump->tracked->reason);
}

/* HotSpot dumps before it throws, and marks the thread with a made-up frame in the error's constructor. The
 * error objects say nothing, since every JVM makes some ahead of time. */
static bool is_marked_out_of_memory(const struct threads *threads, const struct hs_thread_frame *innermost)
{
    return innermost->class_name == threads->error_class &&
           hs_equal(hs_string_bytes(threads->dump->store, innermost->method_name), hs_text("<init>"));
}

/* Adds the thread that a root names, unless it has been. A root that is not the thread itself knows only that
 * it exists. */
static hs_status add_thread(struct threads *threads, const struct hs_thread_root *root)
{
    struct hs_hprof_dump *dump = threads->dump;
    struct hs_graph *graph = &dump->store->graph;
    if (hs_map_get(&threads->places, root->thread_serial) != HS_NONE)
        return HS_OK;
    struct hs_java_thread thread = {dump->tracked->ts, dump->tracked->upid, HS_NONE};
    uint32_t first_frame = graph->thread_frames.count;
    if (root->is_thread) {
        thread.object = hs_row_of_id(&dump->tracked->objects, root->object_id);
        HS_TRY(read_name(threads, thread.object, &thread.name));
        HS_TRY(add_frames(dump, graph->threads.count, root->number));
        if (graph->thread_frames.count > first_frame &&
            is_marked_out_of_memory(threads, &graph->thread_frames.at[first_frame]))
            HS_TRY(note_out_of_memory(dump, &thread));
    }
    HS_TRY(hs_map_put(dump->pool, &threads->places, root->thread_serial, threads->stacks.count));
    HS_TRY(HS_PUSH(dump->pool, &threads->stacks, (struct hs_range){first_frame, graph->thread_frames.count}));
    return HS_PUSH(&dump->store->pool, &graph->threads, thread);
}

static hs_status add_held_object(struct threads *threads, const struct hs_thread_root *root)
{
    struct hs_store *store = threads->dump->store;
    uint32_t object = hs_row_of_id(&threads->dump->tracked->objects, root->object_id);
    if (object == HS_NONE)
        return HS_OK;
    HS_TRY(add_thread(threads, root));
    uint32_t place = hs_map_get(&threads->places, root->thread_serial);
    /* An app dumps itself while it handles the error. ART's spare errors belong to no thread. */
    if (threads->dump->section->is_android &&
        hs_class_of(&store->graph, object)->name == threads->error_class)
        HS_TRY(note_out_of_memory(threads->dump, &store->graph.threads.at[threads->first_row + place]));
    struct hs_range stack = threads->stacks.at[place];
    uint32_t frame = root->number < stack.end - stack.begin ? stack.begin + root->number : HS_NONE;
    return HS_PUSH(&store->pool, &store->graph.frame_objects,
                   (struct hs_frame_object){threads->first_row + place, frame, object});
}

hs_status hs_import_threads(struct hs_hprof_dump *dump)
{
    struct threads threads = {dump, .first_row = dump->store->graph.threads.count};
    HS_TRY(hs_intern_text(dump->store, "java.lang.Thread.name", &threads.name_field));
    HS_TRY(hs_intern_text(dump->store, "java.lang.OutOfMemoryError", &threads.error_class));
    for (uint32_t i = 0; i < dump->thread_roots.count; i++)
        if (dump->thread_roots.at[i].is_thread)
            HS_TRY(add_thread(&threads, &dump->thread_roots.at[i]));
    for (uint32_t i = 0; i < dump->thread_roots.count; i++)
        if (!dump->thread_roots.at[i].is_thread)
            HS_TRY(add_held_object(&threads, &dump->thread_roots.at[i]));
    return HS_OK;
}
