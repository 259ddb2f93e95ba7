/* What a mapping says about one class. protos/names.proto explains the parts. */
#ifndef HS_TRACKERS_CLASS_MAPPING_H
#define HS_TRACKERS_CLASS_MAPPING_H

#include "tables/store.h"

#define HS_ANY_PACKAGE HS_NONE

/* A stretch of an obfuscated method. */
struct hs_mapped_code {
    struct hs_cell first_line, last_line; /* A missing bound is open. */
    struct hs_cell first_source_line, last_source_line;
    bool is_inlined, is_synthesized, is_outline;
};

struct hs_outline_call {
    uint32_t outline_line, line;
};

struct hs_member_mapping {
    struct hs_bytes obfuscated, deobfuscated;
    struct hs_mapped_code code;
    const struct hs_outline_call *outline_calls;
    uint32_t outline_call_count;
};

struct hs_class_id {
    struct hs_bytes field;
    struct hs_cell value;
};

struct hs_class_mapping {
    struct hs_bytes package; /* Empty for every package. */
    struct hs_bytes obfuscated, deobfuscated, source_file;
    const struct hs_member_mapping *fields, *methods;
    const struct hs_class_id *ids;
    uint32_t field_count, method_count, id_count;
    bool is_merged; /* It is about those instances of the class that have its ids. */
};

static inline bool hs_is_for_package(const struct hs_store *store, struct hs_bytes mapped, hs_string package)
{
    return !mapped.size || package == HS_ANY_PACKAGE || hs_equal(hs_string_bytes(store, package), mapped);
}

/* The class in a member's full name. */
static inline struct hs_bytes hs_owner_in(struct hs_bytes full_name)
{
    size_t size = full_name.size - hs_after_last(full_name, '.').size;
    return hs_head(full_name, size ? size - 1 : 0);
}

static inline const struct hs_buffer *hs_qualify(struct hs_buffer *name, struct hs_bytes class,
                                                 struct hs_bytes member)
{
    hs_buffer_add(hs_buffer_reset(name), class);
    hs_buffer_add_text(name, ".");
    hs_buffer_add(name, member);
    return name;
}

/* Gives 0 if the store lacks the member's full name. `text` is scratch, here and below. */
hs_status hs_find_member(const struct hs_store *store, struct hs_buffer *text, struct hs_bytes class,
                         struct hs_bytes member, hs_string *full_name);

hs_status hs_intern_source_name(struct hs_store *store, struct hs_buffer *text,
                                const struct hs_class_mapping *class, const struct hs_member_mapping *member,
                                hs_string *full_name);

/* The distinct names in order, as `a | b`. It sorts `names`. */
hs_status hs_join_names(struct hs_store *store, struct hs_buffer *text, hs_u32_array *names,
                        hs_string *joined);

#endif
