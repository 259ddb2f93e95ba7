#include "trackers/retracer.h"

#include <stdlib.h>

enum { LAST_LINE_OF_CATCH_ALL = 65535 };

struct hs_kept_method {
    hs_string frame_name, full_name;
    uint32_t order;
    bool is_of_frame_class;
    struct hs_mapped_code code;
    struct hs_range outline_calls;
};

/* The methods of one obfuscated name. */
struct hs_method_group {
    struct hs_range methods;
    hs_string all_names; /* 0 until it is needed. */
};

static hs_status note_class(struct hs_retracer *retracer, const struct hs_class_mapping *mapping)
{
    if (mapping->source_file.size) {
        uint32_t *file;
        HS_TRY(hs_dict_slot(retracer->pool, &retracer->files, mapping->deobfuscated, &file));
        HS_TRY(hs_strings_add(retracer->pool, &retracer->file_names, mapping->source_file, file));
    }
    hs_string obfuscated = hs_strings_find(&retracer->store->strings, mapping->obfuscated);
    hs_string original;
    if (!obfuscated || mapping->is_merged || !mapping->deobfuscated.size)
        return HS_OK;
    HS_TRY(hs_intern(retracer->store, mapping->deobfuscated, &original));
    return hs_map_put(retracer->pool, &retracer->class_names, obfuscated, original);
}

hs_status hs_retracer_add_class(struct hs_retracer *retracer, const struct hs_class_mapping *mapping)
{
    if (!retracer->wanted.count)
        return HS_OK;
    HS_TRY(note_class(retracer, mapping));
    for (uint32_t i = 0; i < mapping->method_count; i++) {
        const struct hs_member_mapping *method = &mapping->methods[i];
        uint32_t first_call = retracer->outline_calls.count;
        struct hs_kept_method kept = {
            .order = retracer->methods.count,
            .is_of_frame_class = !hs_contains(method->deobfuscated, "."),
            .code = method->code,
            .outline_calls = {first_call, first_call + method->outline_call_count},
        };
        HS_TRY(hs_find_member(retracer->store, &retracer->text, mapping->obfuscated, method->obfuscated,
                              &kept.frame_name));
        if (hs_map_get(&retracer->wanted, kept.frame_name) == HS_NONE)
            continue;
        HS_TRY(hs_intern_source_name(retracer->store, &retracer->text, mapping, method, &kept.full_name));
        HS_TRY(HS_APPEND(retracer->pool, &retracer->outline_calls, method->outline_calls,
                         method->outline_call_count));
        HS_TRY(HS_PUSH(retracer->pool, &retracer->methods, kept));
    }
    return HS_OK;
}

static int compare_methods(const void *left, const void *right)
{
    const struct hs_kept_method *a = left;
    const struct hs_kept_method *b = right;
    if (a->frame_name != b->frame_name)
        return a->frame_name < b->frame_name ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

hs_status hs_retracer_index(struct hs_retracer *retracer)
{
    struct hs_kept_method *methods = retracer->methods.at;
    uint32_t count = retracer->methods.count;
    if (count)
        qsort(methods, count, sizeof *methods, compare_methods);
    for (struct hs_range same = {0, 0}; same.begin < count; same.begin = same.end) {
        while (same.end < count && methods[same.end].frame_name == methods[same.begin].frame_name)
            same.end++;
        methods[same.end - 1].code.is_inlined = false; /* There is nothing that it could be inlined into. */
        HS_TRY(HS_PUSH(retracer->pool, &retracer->groups, (struct hs_method_group){same}));
        HS_TRY(hs_map_put(retracer->pool, &retracer->wanted, methods[same.begin].frame_name,
                          retracer->groups.count));
    }
    return HS_OK;
}

void hs_retracer_forget_mapping(struct hs_retracer *retracer)
{
    for (uint32_t i = 0; i < retracer->methods.count; i++)
        hs_map_probe(&retracer->wanted, retracer->methods.at[i].frame_name)->value = 0;
    retracer->methods.count = retracer->groups.count = retracer->outline_calls.count = 0;
    hs_free(retracer->pool, retracer->class_names.entries);
    retracer->class_names = (struct hs_map){0};
}

static bool has_range(const struct hs_mapped_code *code)
{
    return code->first_line.present || code->last_line.present;
}

static bool holds_line(const struct hs_mapped_code *code, struct hs_cell line)
{
    if (!line.present)
        return code->first_line.value == 0 && code->last_line.value == LAST_LINE_OF_CATCH_ALL;
    return has_range(code) && code->first_line.value <= line.value &&
           (!code->last_line.present || line.value <= code->last_line.value);
}

/* Perfetto's packets do not say what is inlined, so equal ranges with source lines tell it too. */
static bool is_inlined_into_next(const struct hs_mapped_code *code, const struct hs_mapped_code *next)
{
    return code->is_inlined ||
           (has_range(code) && has_range(next) && code->first_line.value == next->first_line.value &&
            code->last_line.value == next->last_line.value && code->first_source_line.present);
}

/* A chain is methods that are each inlined into the next. Gives the outermost. */
static uint32_t end_of_chain(const struct hs_retracer *retracer, struct hs_range group, uint32_t method)
{
    const struct hs_kept_method *methods = retracer->methods.at;
    while (method + 1 < group.end && is_inlined_into_next(&methods[method].code, &methods[method + 1].code))
        method++;
    return method;
}

/* Fills `chains` with the first method of each that may hold the line. One without a range holds any line
 * that no other does. */
static hs_status find_chains(struct hs_retracer *retracer, struct hs_range group, struct hs_cell line)
{
    const struct hs_kept_method *methods = retracer->methods.at;
    retracer->chains.count = 0;
    for (uint32_t i = group.begin; i < group.end; i = end_of_chain(retracer, group, i) + 1)
        if (holds_line(&methods[i].code, line))
            HS_TRY(HS_PUSH(retracer->pool, &retracer->chains, i));
    if (retracer->chains.count || !line.present)
        return HS_OK;
    for (uint32_t i = group.begin; i < group.end; i++)
        if (!has_range(&methods[i].code))
            HS_TRY(HS_PUSH(retracer->pool, &retracer->chains, i));
    return HS_OK;
}

/* Line 0 of the source is R8's word for code that has none. */
static struct hs_cell source_line(const struct hs_mapped_code *code, struct hs_cell line)
{
    int64_t first = code->first_source_line.value;
    if (!code->first_source_line.present)
        return line;
    if (!code->first_line.present || code->last_source_line.value <= first)
        return hs_integer_if(first > 0, first);
    return hs_integer_if(line.present, first + (line.value - code->first_line.value));
}

static hs_status add_call(struct hs_retracer *retracer, const struct hs_kept_method *method,
                          struct hs_obfuscated_frame frame)
{
    struct hs_source_call call = {method->full_name, method->is_of_frame_class ? frame.file : 0,
                                  source_line(&method->code, frame.line)};
    hs_string file = hs_dict_get(&retracer->files, hs_owner_in(hs_string_bytes(retracer->store, call.name)));
    if (file != HS_NONE)
        HS_TRY(hs_intern(retracer->store, hs_strings_get(&retracer->file_names, file), &call.file));
    return HS_PUSH(retracer->pool, &retracer->calls, call);
}

/* A method that the compiler made is left out, unless it is all there is. */
static hs_status place(struct hs_retracer *retracer, struct hs_range group, struct hs_obfuscated_frame frame,
                       struct hs_retraced *out)
{
    uint32_t first = retracer->chains.at[0];
    uint32_t last = end_of_chain(retracer, group, first);
    const struct hs_mapped_code *outermost = &retracer->methods.at[last].code;
    out->is_placed = true;
    out->is_outline = outermost->is_outline;
    out->is_synthesized = outermost->is_synthesized && first == last;
    last -= outermost->is_synthesized && first < last;
    for (uint32_t i = first; i <= last; i++)
        HS_TRY(add_call(retracer, &retracer->methods.at[i], frame));
    return HS_OK;
}

/* Adds the name of a method that the frame may be. One that the compiler made goes by what it wraps, if the
 * mapping has it. */
static hs_status add_name(struct hs_retracer *retracer, struct hs_range group, uint32_t outermost)
{
    const struct hs_kept_method *method = &retracer->methods.at[outermost];
    if (method->code.is_synthesized && outermost > group.begin && method[-1].code.is_inlined)
        method--;
    return method->code.is_synthesized ? HS_OK : HS_PUSH(retracer->pool, &retracer->names, method->full_name);
}

static hs_status name_chains(struct hs_retracer *retracer, struct hs_range group, hs_string *name)
{
    retracer->names.count = 0;
    for (uint32_t i = 0; i < retracer->chains.count; i++)
        HS_TRY(add_name(retracer, group, end_of_chain(retracer, group, retracer->chains.at[i])));
    for (uint32_t i = group.begin; !retracer->chains.count && i < group.end; i++)
        if (!retracer->methods.at[i].code.is_inlined)
            HS_TRY(add_name(retracer, group, i));
    *name = HS_NONE;
    return retracer->names.count ? hs_join_names(retracer->store, &retracer->text, &retracer->names, name)
                                 : HS_OK;
}

static hs_status name_unplaced(struct hs_retracer *retracer, struct hs_method_group *group,
                               struct hs_retraced *out)
{
    hs_string name = retracer->chains.count ? 0 : group->all_names;
    if (!name)
        HS_TRY(name_chains(retracer, group->methods, &name));
    if (!retracer->chains.count)
        group->all_names = name;
    out->is_synthesized = name == HS_NONE;
    if (out->is_synthesized)
        name = retracer->methods.at[group->methods.end - 1].full_name;
    return HS_PUSH(retracer->pool, &retracer->calls, (struct hs_source_call){name});
}

/* The line of the caller that a line of the outline stands for. */
static struct hs_cell line_in_caller(const struct hs_retracer *retracer, struct hs_range group,
                                     int64_t outline_line)
{
    uint32_t last = end_of_chain(retracer, group, retracer->chains.at[0]);
    struct hs_range calls = retracer->methods.at[last].outline_calls;
    for (uint32_t i = calls.begin; i < calls.end; i++)
        if (retracer->outline_calls.at[i].outline_line == outline_line)
            return hs_integer(retracer->outline_calls.at[i].line);
    return HS_NULL;
}

hs_status hs_retrace(struct hs_retracer *retracer, struct hs_obfuscated_frame frame,
                     struct hs_cell outline_line, struct hs_retraced *out)
{
    *out = (struct hs_retraced){0};
    if (!hs_retracer_knows(retracer, frame.name))
        return HS_OK;
    HS_TRY(hs_check_cancelled(retracer->pool->env));
    struct hs_method_group *group = &retracer->groups.at[hs_map_get(&retracer->wanted, frame.name) - 1];
    HS_TRY(find_chains(retracer, group->methods, frame.line));
    if (outline_line.present && retracer->chains.count == 1) {
        struct hs_cell line = line_in_caller(retracer, group->methods, outline_line.value);
        out->calls_outline = line.present;
        frame.line = line.present ? line : frame.line;
        HS_TRY(find_chains(retracer, group->methods, frame.line));
    }
    retracer->calls.count = 0;
    HS_TRY(retracer->chains.count == 1 ? place(retracer, group->methods, frame, out)
                                       : name_unplaced(retracer, group, out));
    out->calls = retracer->calls.at;
    out->count = retracer->calls.count;
    return HS_OK;
}
