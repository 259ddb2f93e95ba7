#include "symbols/class_builder.h"

#include "symbols/merged_classes.h"

#include <stdlib.h>

static int compare_fields(const void *left, const void *right)
{
    const struct renaming *a = left;
    const struct renaming *b = right;
    int order = hs_compare(a->obfuscated, b->obfuscated);
    return order ? order : hs_compare(a->original, b->original);
}

/* Fields of different types may share an obfuscated name. A trace does not tell them apart, so it gets all.
 */
static hs_status add_field(struct hs_class_builder *builder, const struct mapped_class *class,
                           const struct renaming *fields, uint32_t count)
{
    struct renaming names = fields[0];
    if (!hs_equal(names.original, fields[count - 1].original)) {
        struct hs_buffer *name = hs_buffer_reset(&builder->name);
        for (uint32_t i = 0; i < count; i++) {
            if (i > 0 && hs_equal(fields[i].original, fields[i - 1].original))
                continue;
            hs_buffer_add_text(name, i > 0 ? " | " : "");
            hs_buffer_add(name, mapped_owner(class, fields[i].original));
            hs_buffer_add_text(name, ".");
            hs_buffer_add(name, hs_after_last(fields[i].original, '.'));
        }
        HS_TRY(name->status);
        names.original =
            hs_bytes_at(hs_arena_copy(builder->scratch, &builder->shared_names, hs_buffer_bytes(name)),
                        name->bytes.count);
        if (!names.original.data)
            return HS_NOMEM;
    }
    return HS_PUSH(builder->scratch, &builder->fields,
                   (struct hs_member_mapping){names.obfuscated, names.original});
}

static hs_status add_fields(struct hs_class_builder *builder, struct mapped_class *class)
{
    struct renaming *fields = class->fields.at;
    uint32_t count = class->fields.count;
    if (count)
        qsort(fields, count, sizeof *fields, compare_fields);
    for (struct hs_range same = {0, 0}; same.begin < count; same.begin = same.end) {
        while (same.end < count && hs_equal(fields[same.end].obfuscated, fields[same.begin].obfuscated))
            same.end++;
        HS_TRY(add_field(builder, class, fields + same.begin, same.end - same.begin));
    }
    return HS_OK;
}

/* Methods with one range are each inlined into the next. Two without source lines are overloads instead. */
static bool is_inlined_into(const struct mapped_method *method, const struct mapped_method *next)
{
    return method->first_line >= 0 && method->first_line == next->first_line &&
           method->last_line == next->last_line &&
           hs_equal(method->names.obfuscated, next->names.obfuscated) &&
           (method->first_source_line >= 0 || next->first_source_line >= 0);
}

/* R8 comments on only one of a method's ranges. */
static void relate_methods(struct mapped_class *class)
{
    const struct mapped_method *earlier = NULL;
    for (uint32_t i = 0; i < class->methods.count; i++) {
        struct mapped_method *method = &class->methods.at[i];
        method->is_inlined = i + 1 < class->methods.count && is_inlined_into(method, method + 1);
        if (method->is_inlined)
            continue;
        if (earlier && hs_equal(earlier->signature, method->signature) &&
            hs_equal(earlier->names.obfuscated, method->names.obfuscated)) {
            method->is_synthesized |= earlier->is_synthesized;
            method->is_outline |= earlier->is_outline;
        }
        earlier = method;
    }
}

static struct hs_cell line_cell(int64_t line)
{
    return hs_integer_if(line >= 0, line);
}

static hs_status add_method(struct hs_class_builder *builder, const struct mapped_class *class,
                            const struct mapped_method *method)
{
    struct hs_range calls = method->outline_calls;
    struct hs_member_mapping member = {
        .obfuscated = method->names.obfuscated,
        .deobfuscated = method->names.original,
        .code = {line_cell(method->first_line), line_cell(method->last_line),
                 line_cell(method->first_source_line), line_cell(method->last_source_line),
                 method->is_inlined, method->is_synthesized, method->is_outline},
        .outline_calls = calls.begin < calls.end ? &class->outline_calls.at[calls.begin] : NULL,
        .outline_call_count = calls.end - calls.begin,
    };
    return HS_PUSH(builder->scratch, &builder->methods, member);
}

static hs_status add_merged_class(struct hs_class_builder *builder, const struct mapped_class *class,
                                  const struct merged_class *merged)
{
    struct hs_class_mapping part = {
        .obfuscated = class->names.obfuscated,
        .deobfuscated = merged->name,
        .ids = &class->ids.at[merged->ids.begin],
        .id_count = merged->ids.end - merged->ids.begin,
        .is_merged = true,
    };
    return hs_java_mapping_add(builder->mapping_pool, builder->mapping, &part);
}

hs_status hs_build_class(struct hs_class_builder *builder, struct mapped_class *class)
{
    relate_methods(class);
    HS_TRY(hs_mapping_complete_merges(class, &builder->merged_names));
    builder->fields.count = builder->methods.count = 0;
    hs_arena_reset(builder->scratch, &builder->shared_names);
    HS_TRY(add_fields(builder, class));
    for (uint32_t i = 0; i < class->methods.count; i++)
        HS_TRY(add_method(builder, class, &class->methods.at[i]));
    struct hs_class_mapping whole = {
        .obfuscated = class->names.obfuscated,
        .deobfuscated = class->names.original,
        .source_file = class->source_file,
        .fields = builder->fields.at,
        .methods = builder->methods.at,
        .ids = class->ids.at,
        .field_count = builder->fields.count,
        .method_count = builder->methods.count,
        .id_count = class->is_part ? class->ids.count : 0,
        .is_merged = class->is_part,
    };
    HS_TRY(hs_java_mapping_add(builder->mapping_pool, builder->mapping, &whole));
    for (uint32_t i = 0; i < class->merged.count; i++)
        HS_TRY(add_merged_class(builder, class, &class->merged.at[i]));
    return HS_OK;
}
