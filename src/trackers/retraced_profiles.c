#include "trackers/retraced_profiles.h"

#include "analysis/derived.h"

hs_status hs_note_profile_frames(struct hs_retracer *retracer, hs_java_frames *frames)
{
    const struct hs_stacks *stacks = &retracer->store->stacks;
    for (uint32_t row = 0; row < frames->count; row++) {
        const struct hs_frame *frame = &stacks->frames.at[row];
        struct hs_java_frame *java = &frames->at[row];
        if (!java->is_java)
            continue;
        java->obfuscated.name = frame->name;
        java->symbols = hs_symbols_of(stacks, frame);
        HS_TRY(hs_retracer_want(retracer, frame->name));
        for (uint32_t i = java->symbols.begin; i < java->symbols.end; i++) {
            const struct hs_symbol *symbol = &stacks->symbols.at[i];
            java->obfuscated = (struct hs_obfuscated_frame){frame->name, symbol->source_file, symbol->line};
            if (symbol->name && symbol->name == frame->deobfuscated_name && symbol->inlined.present)
                java->is_retraced = true;
            if (symbol->name)
                HS_TRY(hs_retracer_want(retracer, symbol->name));
        }
    }
    return HS_OK;
}

static hs_status add_symbols(struct hs_store *store, uint32_t set, const struct hs_retraced *retraced)
{
    for (const struct hs_source_call *call = retraced->calls; call < retraced->calls + retraced->count;
         call++)
        HS_TRY(HS_PUSH(&store->pool, &store->stacks.symbols,
                       (struct hs_symbol){set, call->name, call->file, call->line, hs_integer(1)}));
    return HS_OK;
}

static void end_symbols(struct hs_stacks *stacks, uint32_t row, uint32_t set)
{
    HS_LAST(&stacks->symbols).inlined = hs_integer(0);
    stacks->frames.at[row].symbol_set = set;
}

/* The calls become the frame's symbols, and the outermost gives it its name. */
static hs_status describe(struct hs_store *store, uint32_t row, const struct hs_retraced *retraced)
{
    uint32_t set = store->stacks.symbols.count;
    store->stacks.frames.at[row].deobfuscated_name = retraced->calls[retraced->count - 1].name;
    if (!retraced->is_placed)
        return HS_OK;
    HS_TRY(add_symbols(store, set, retraced));
    end_symbols(&store->stacks, row, set);
    return HS_OK;
}

/* A frame in which the runtime has itself inlined methods has a symbol for each, and each is obfuscated. */
static hs_status retrace_symbols(struct hs_retracer *retracer, uint32_t row, struct hs_range symbols,
                                 uint64_t *matches)
{
    struct hs_store *store = retracer->store;
    struct hs_stacks *stacks = &store->stacks;
    uint32_t set = stacks->symbols.count;
    bool has_match = false;
    for (uint32_t i = symbols.begin; i < symbols.end; i++) {
        struct hs_symbol symbol = stacks->symbols.at[i];
        struct hs_source_call unchanged = {symbol.name, symbol.source_file, symbol.line};
        struct hs_retraced retraced;
        HS_TRY(hs_retrace(retracer,
                          (struct hs_obfuscated_frame){symbol.name, symbol.source_file, symbol.line}, HS_NULL,
                          &retraced));
        has_match |= retraced.count > 0;
        if (retraced.count && symbol.name == stacks->frames.at[row].name)
            stacks->frames.at[row].deobfuscated_name = retraced.calls[retraced.count - 1].name;
        HS_TRY(add_symbols(store, set, retraced.count ? &retraced : &(struct hs_retraced){&unchanged, 1}));
    }
    *matches += has_match;
    if (has_match)
        end_symbols(stacks, row, set);
    else
        stacks->symbols.count = set;
    return HS_OK;
}

struct repair {
    struct hs_retracer *retracer;
    const hs_java_frames *frames;
    struct hs_map merged_frames; /* By caller and outline. */
};

/* The frame that stands for a caller and its outline together. HS_NONE if the mapping has none. */
static hs_status merge_outline(struct repair *repair, uint32_t caller, uint32_t outline, uint32_t *merged)
{
    struct hs_store *store = repair->retracer->store;
    *merged = hs_map_get(&repair->merged_frames, hs_pair(caller, outline));
    if (*merged != HS_NONE || caller >= repair->frames->count || !repair->frames->at[caller].is_java ||
        repair->frames->at[caller].is_retraced)
        return HS_OK;
    struct hs_retraced retraced;
    HS_TRY(hs_retrace(repair->retracer, repair->frames->at[caller].obfuscated,
                      repair->frames->at[outline].obfuscated.line, &retraced));
    if (!retraced.calls_outline)
        return HS_OK;
    struct hs_frame copy = store->stacks.frames.at[caller];
    *merged = store->stacks.frames.count;
    HS_TRY(HS_PUSH(&store->pool, &store->stacks.frames, copy));
    HS_TRY(describe(store, *merged, &retraced));
    return hs_map_put(repair->retracer->pool, &repair->merged_frames, hs_pair(caller, outline), *merged);
}

/* Takes the frames that the source lacks out of every stack. Samples keep their callsites, so such a callsite
 * becomes a twin of its caller's, and what it called moves to that. */
static hs_status repair_callsites(struct repair *repair)
{
    struct hs_stacks *stacks = &repair->retracer->store->stacks;
    struct hs_callsite *callsites = stacks->callsites.at;
    uint32_t *stand_ins;
    HS_ALLOC_OR_RETURN(repair->retracer->pool, stand_ins, stacks->callsites.count);
    for (uint32_t row = 0; row < stacks->callsites.count; row++) {
        struct hs_callsite *callsite = &callsites[row];
        stand_ins[row] = row;
        if (callsite->parent == HS_NONE)
            continue;
        uint32_t parent = callsite->parent = stand_ins[callsite->parent];
        callsite->depth = callsites[parent].depth + 1;
        if (callsite->frame >= repair->frames->count)
            continue;
        const struct hs_java_frame *java = &repair->frames->at[callsite->frame];
        uint32_t merged = HS_NONE;
        if (java->is_outline)
            HS_TRY(merge_outline(repair, callsites[parent].frame, callsite->frame, &merged));
        if (merged != HS_NONE) {
            *callsite = (struct hs_callsite){callsites[parent].parent, merged, callsites[parent].depth};
        } else if (java->is_synthesized) {
            *callsite = callsites[parent];
            stand_ins[row] = parent;
        }
    }
    hs_free(repair->retracer->pool, stand_ins);
    return HS_OK;
}

hs_status hs_retrace_profiles(struct hs_retracer *retracer, hs_java_frames *frames, struct hs_bytes package,
                              uint64_t *matches)
{
    bool needs_repair = false;
    for (uint32_t row = 0; row < frames->count && retracer->methods.count; row++) {
        struct hs_java_frame *java = &frames->at[row];
        struct hs_retraced retraced = {0};
        bool applies = java->is_java && hs_is_for_package(retracer->store, package, java->package);
        if (applies && java->is_retraced)
            *matches += hs_retracer_knows(retracer, java->obfuscated.name);
        else if (applies && java->symbols.end - java->symbols.begin > 1)
            HS_TRY(retrace_symbols(retracer, row, java->symbols, matches));
        else if (applies)
            HS_TRY(hs_retrace(retracer, java->obfuscated, HS_NULL, &retraced));
        java->is_synthesized = retraced.is_synthesized;
        java->is_outline = retraced.is_outline;
        needs_repair |= java->is_synthesized || java->is_outline;
        *matches += retraced.count > 0;
        if (retraced.count)
            HS_TRY(describe(retracer->store, row, &retraced));
    }
    return needs_repair ? repair_callsites(&(struct repair){retracer, frames}) : HS_OK;
}
