/* Turns the lines of a class into what trackers are told about it and about the classes merged into it. */
#ifndef HS_SYMBOLS_CLASS_BUILDER_H
#define HS_SYMBOLS_CLASS_BUILDER_H

#include "symbols/java_mapping.h"
#include "symbols/mapped_class.h"

struct hs_class_builder {
    struct hs_pool *mapping_pool, *scratch;
    struct hs_java_mapping *mapping;
    HS_ARRAY(struct hs_member_mapping) fields, methods;
    struct hs_arena shared_names;
    struct hs_buffer name, merged_names;
};

/* Adds them to the builder's mapping. */
hs_status hs_build_class(struct hs_class_builder *builder, struct mapped_class *class);

#endif
