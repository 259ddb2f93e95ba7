/* Without a comment, a mapping shows a merge only by the class id field and by members of other classes. R8
 * gives the id 0 to the class that keeps its name, and counts on from 1 in an order that it does not record.
 */
#include "symbols/merged_classes.h"

#include <stdlib.h>

#include "base/r8_names.h"

static hs_status add_merged(struct hs_pool *pool, struct mapped_class *class, struct hs_bytes name,
                            struct hs_class_id id)
{
    struct merged_class merged = {name, {class->ids.count, class->ids.count + 1}};
    HS_TRY(HS_PUSH(pool, &class->ids, id));
    return HS_PUSH(pool, &class->merged, merged);
}

static hs_status add_owner(struct hs_pool *pool, struct mapped_class *class, struct hs_bytes member)
{
    struct merged_class owner = {mapped_owner(class, member)};
    return hs_equal(owner.name, class->names.original) ? HS_OK : HS_PUSH(pool, &class->merged, owner);
}

/* Code that was inlined may be any class's, but for a constructor right inside the one that R8 made. */
static hs_status gather_owners(struct hs_pool *pool, struct mapped_class *class)
{
    for (uint32_t i = 0; i < class->fields.count; i++)
        HS_TRY(add_owner(pool, class, class->fields.at[i].original));
    for (uint32_t i = 0; i < class->methods.count; i++) {
        const struct mapped_method *method = &class->methods.at[i];
        bool is_merged_constructor = method->is_inlined && method[1].is_synthesized &&
                                     hs_ends_with(method->names.original, ".<init>") &&
                                     hs_equal(method->names.obfuscated, hs_text("<init>"));
        if (!method->is_inlined || is_merged_constructor)
            HS_TRY(add_owner(pool, class, method->names.original));
    }
    return HS_OK;
}

static int compare_names(const void *left, const void *right)
{
    return hs_compare(((const struct merged_class *)left)->name, ((const struct merged_class *)right)->name);
}

static hs_status infer_merges(struct mapped_class *class, struct hs_buffer *text)
{
    struct hs_bytes field = HS_ABSENT;
    for (uint32_t i = 0; i < class->fields.count && !field.size; i++)
        if (hs_is_class_id_field(class->fields.at[i].original))
            field = class->fields.at[i].obfuscated;
    HS_TRY(gather_owners(text->pool, class));
    if (!field.size && !class->merged.count)
        return HS_OK;

    uint32_t others = 0;
    if (class->merged.count)
        qsort(class->merged.at, class->merged.count, sizeof *class->merged.at, compare_names);
    hs_buffer_reset(text);
    for (uint32_t i = 0; i < class->merged.count; i++) {
        if (i > 0 && hs_equal(class->merged.at[i].name, class->merged.at[i - 1].name))
            continue;
        hs_buffer_add_text(text, others++ ? " | " : "");
        hs_buffer_add(text, class->merged.at[i].name);
    }
    HS_TRY(text->status);
    class->merged.count = 0;
    HS_TRY(add_merged(text->pool, class, class->names.original, (struct hs_class_id){field, hs_integer(0)}));
    return others ? add_merged(text->pool, class, hs_buffer_bytes(text),
                               (struct hs_class_id){field, hs_integer_if(others == 1, 1)})
                  : HS_OK;
}

hs_status hs_mapping_complete_merges(struct mapped_class *class, struct hs_buffer *text)
{
    if (!class->merged.count)
        return class->is_part ? HS_OK : infer_merges(class, text);
    struct renaming last = {0}; /* Most ids are of one field. */
    for (struct hs_class_id *id = class->ids.at; id < class->ids.at + class->ids.count; id++) {
        if (!hs_equal(id->field, last.original)) {
            last = (struct renaming){id->field, id->field};
            for (uint32_t i = 0; i < class->fields.count; i++)
                if (hs_equal(class->fields.at[i].original, id->field))
                    last = class->fields.at[i];
        }
        id->field = last.obfuscated;
    }
    return HS_OK;
}
