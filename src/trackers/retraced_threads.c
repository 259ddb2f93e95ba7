#include "trackers/retraced_threads.h"

#include "analysis/derived.h"

hs_status hs_note_thread_frames(struct hs_retracer *retracer, const struct hs_multimap *classes,
                                hs_u32_array *names)
{
    struct hs_store *store = retracer->store;
    const struct hs_graph *graph = &store->graph;
    bool has_met_mapping = false;
    for (uint32_t row = 0; row < graph->classes.count; row++)
        has_met_mapping |= graph->classes.at[row].deobfuscated_name != 0;
    HS_TRY(HS_EXTEND(retracer->pool, names, graph->thread_frames.count));
    for (uint32_t row = 0; row < names->count; row++) {
        const struct hs_thread_frame *frame = &graph->thread_frames.at[row];
        uint32_t class = hs_multimap_first(classes, frame->class_name);
        if (class == HS_NONE ? has_met_mapping : graph->classes.at[class].deobfuscated_name != 0)
            continue;
        HS_TRY(hs_intern_buffer(store,
                                hs_qualify(&retracer->text, hs_string_bytes(store, frame->class_name),
                                           hs_string_bytes(store, frame->method_name)),
                                &names->at[row]));
        HS_TRY(hs_retracer_want(retracer, names->at[row]));
    }
    return HS_OK;
}

struct rewrite {
    struct hs_retracer *retracer;
    HS_ARRAY(struct hs_thread_frame) frames;
    hs_u32_array names;
    uint32_t *new_rows; /* By old row: the frame that takes over its local variables. */
    uint64_t matches;
};

static hs_status add_frame(struct rewrite *rewrite, struct hs_thread_frame frame, hs_string name)
{
    bool has_callee = rewrite->frames.count && HS_LAST(&rewrite->frames).thread == frame.thread;
    frame.depth = has_callee ? HS_LAST(&rewrite->frames).depth + 1 : 0;
    HS_TRY(HS_PUSH(rewrite->retracer->pool, &rewrite->names, name));
    return HS_PUSH(rewrite->retracer->pool, &rewrite->frames, frame);
}

/* Of several names, the first gives the class, so that class and method together read as all of them. */
static hs_status add_call(struct rewrite *rewrite, uint32_t thread, const struct hs_source_call *call)
{
    struct hs_store *store = rewrite->retracer->store;
    struct hs_bytes name = hs_string_bytes(store, call->name);
    struct hs_bytes class = hs_owner_in(hs_before(name, " | "));
    struct hs_thread_frame frame = {.thread = thread,
                                    .line = call->line.present ? (uint32_t)call->line.value : HS_NONE,
                                    .source_file = call->file};
    HS_TRY(hs_intern(store, class, &frame.class_name));
    HS_TRY(hs_intern(store, hs_skip(name, class.size + 1), &frame.method_name));
    return add_frame(rewrite, frame, 0);
}

/* A method that keeps its name and lines is not in the mapping, though its class may be. */
static hs_status add_unlisted(struct rewrite *rewrite, struct hs_thread_frame frame, hs_string name)
{
    hs_string class = name ? hs_map_get(&rewrite->retracer->class_names, frame.class_name) : HS_NONE;
    if (class == HS_NONE)
        return add_frame(rewrite, frame, name);
    frame.class_name = class;
    return add_frame(rewrite, frame, 0);
}

static hs_status retrace_frames(struct rewrite *rewrite, const hs_u32_array *names)
{
    const struct hs_thread_frame *frames = rewrite->retracer->store->graph.thread_frames.at;
    struct hs_cell outline_line = HS_NULL;
    for (uint32_t row = 0; row < names->count; row++) {
        struct hs_obfuscated_frame frame = {names->at[row], frames[row].source_file,
                                            hs_row_or_null(frames[row].line)};
        struct hs_retraced retraced;
        HS_TRY(hs_retrace(rewrite->retracer, frame, outline_line, &retraced));
        bool has_caller = row + 1 < names->count && frames[row + 1].thread == frames[row].thread;
        bool is_dropped = has_caller && (retraced.is_outline || retraced.is_synthesized);
        outline_line = is_dropped && retraced.is_outline ? frame.line : HS_NULL;
        rewrite->matches += retraced.count > 0;
        if (!retraced.count)
            HS_TRY(add_unlisted(rewrite, frames[row], frame.name));
        for (uint32_t i = 0; i < retraced.count && !is_dropped; i++)
            HS_TRY(add_call(rewrite, frames[row].thread, &retraced.calls[i]));
        rewrite->new_rows[row] = rewrite->frames.count - !is_dropped;
    }
    return HS_OK;
}

hs_status hs_retrace_threads(struct hs_retracer *retracer, hs_u32_array *names, uint64_t *matches)
{
    struct hs_graph *graph = &retracer->store->graph;
    struct rewrite rewrite = {retracer};
    if (!names->count)
        return HS_OK;
    HS_ALLOC_OR_RETURN(retracer->pool, rewrite.new_rows, names->count);
    HS_TRY(retrace_frames(&rewrite, names));
    HS_TRY(HS_RESERVE(&retracer->store->pool, &graph->thread_frames, rewrite.frames.count));

    graph->thread_frames.count = rewrite.frames.count;
    memcpy(graph->thread_frames.at, rewrite.frames.at, rewrite.frames.count * sizeof *rewrite.frames.at);
    for (uint32_t i = 0; i < graph->frame_objects.count; i++)
        if (graph->frame_objects.at[i].frame != HS_NONE)
            graph->frame_objects.at[i].frame = rewrite.new_rows[graph->frame_objects.at[i].frame];
    hs_free(retracer->pool, rewrite.frames.at);
    hs_free(retracer->pool, rewrite.new_rows);
    hs_free(retracer->pool, names->at);
    *names = rewrite.names;
    *matches += rewrite.matches;
    return HS_OK;
}
