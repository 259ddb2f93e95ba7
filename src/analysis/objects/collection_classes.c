#include "analysis/objects/collection_classes.h"

static bool is_array_of_parts(struct hs_bytes name)
{
    for (size_t i = 0; hs_ends_with(name, "[]") && i < hs_collection_part_count; i++)
        if (hs_equal(hs_head(name, name.size - 2), hs_text(hs_collection_parts[i])))
            return true;
    return false;
}

static hs_status classify(struct hs_derivation derivation, void *result)
{
    const struct hs_graph *graph = &derivation.store->graph;
    struct hs_collection_classes *classes = result;
    struct hs_family *parts;
    HS_TRY(hs_find_families(derivation, hs_collection_layouts, hs_collection_layout_count,
                            sizeof *hs_collection_layouts, &classes->layouts));
    HS_TRY(hs_find_families(derivation, (const void *)hs_collection_parts, hs_collection_part_count,
                            sizeof *hs_collection_parts, &parts));
    for (uint32_t type = 0; type < graph->classes.count; type++)
        if (parts[type].row != HS_NONE ||
            is_array_of_parts(
                hs_string_bytes(derivation.store, hs_class_display_name(&graph->classes.at[type]))))
            HS_TRY(hs_bits_add(derivation.kept, &classes->parts, type));
    hs_free(derivation.kept, parts);
    return HS_OK;
}

const struct hs_derived_kind hs_collection_classes_kind = {sizeof(struct hs_collection_classes), classify,
                                                           "collection_classes", HS_SHARED};

bool hs_is_entry_field(struct hs_bytes name)
{
    static const char *const fields[] = {"key",      "value",   "val", "item",      "data",
                                         "referent", "element", "e0",  "e1",        "k",
                                         "v",        "k0",      "v0",  "singleKey", "singleValue"};
    for (size_t i = 0; i < HS_COUNT(fields); i++)
        if (hs_equal(hs_after_last(name, '.'), hs_text(fields[i])))
            return true;
    return false;
}
