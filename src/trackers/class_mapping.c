#include "trackers/class_mapping.h"

hs_status hs_find_member(const struct hs_store *store, struct hs_buffer *text, struct hs_bytes class,
                         struct hs_bytes member, hs_string *full_name)
{
    *full_name = hs_strings_find(&store->strings, hs_buffer_bytes(hs_qualify(text, class, member)));
    return text->status;
}

hs_status hs_intern_source_name(struct hs_store *store, struct hs_buffer *text,
                                const struct hs_class_mapping *class, const struct hs_member_mapping *member,
                                hs_string *full_name)
{
    if (hs_contains(member->deobfuscated, ".")) /* It was moved or inlined from another class. */
        return hs_intern(store, member->deobfuscated, full_name);
    return hs_intern_buffer(store, hs_qualify(text, class->deobfuscated, member->deobfuscated), full_name);
}

hs_status hs_join_names(struct hs_store *store, struct hs_buffer *text, hs_u32_array *names,
                        hs_string *joined)
{
    hs_strings_sort(&store->strings, names->at, names->count);
    hs_buffer_reset(text);
    for (uint32_t i = 0; i < names->count; i++) {
        if (i > 0 && names->at[i] == names->at[i - 1])
            continue;
        hs_buffer_add_text(text, i > 0 ? " | " : "");
        hs_buffer_add(text, hs_string_bytes(store, names->at[i]));
    }
    return hs_intern_buffer(store, text, joined);
}
