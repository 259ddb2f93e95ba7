/* One class of a mapping, while its lines are read. All text is borrowed from the mapping. */
#ifndef HS_SYMBOLS_MAPPED_CLASS_H
#define HS_SYMBOLS_MAPPED_CLASS_H

#include "trackers/class_mapping.h"

struct renaming {
    struct hs_bytes original, obfuscated;
};

/* A line that is not given is -1. */
struct mapped_method {
    struct renaming names;
    struct hs_bytes signature;
    int64_t first_line, last_line, first_source_line, last_source_line;
    bool is_inlined, is_synthesized, is_outline;
    struct hs_range outline_calls;
};

/* A class of the source that was merged into the mapped one. */
struct merged_class {
    struct hs_bytes name;
    struct hs_range ids;
};

struct mapped_class {
    struct renaming names;
    struct hs_bytes source_file;
    HS_ARRAY(struct renaming) fields;
    HS_ARRAY(struct mapped_method) methods;
    HS_ARRAY(struct hs_outline_call) outline_calls;
    HS_ARRAY(struct merged_class) merged;
    HS_ARRAY(struct hs_class_id) ids;
    bool is_part; /* It was itself merged into an earlier class, and `ids` are its own. */
};

static inline void mapped_class_restart(struct mapped_class *class, struct renaming names)
{
    class->names = names;
    class->source_file = HS_ABSENT;
    class->fields.count = class->methods.count = class->outline_calls.count = 0;
    class->merged.count = class->ids.count = 0;
    class->is_part = false;
}

/* A member that was moved or inlined from another class has that class in its name. */
static inline struct hs_bytes mapped_owner(const struct mapped_class *class, struct hs_bytes member)
{
    size_t size = member.size - hs_after_last(member, '.').size;
    return size ? hs_head(member, size - 1) : class->names.original;
}

#endif
