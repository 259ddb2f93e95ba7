/* How the objects of well-known classes read. */
#ifndef HS_ANALYSIS_OBJECTS_LOOKS_H
#define HS_ANALYSIS_OBJECTS_LOOKS_H

#include "analysis/objects/class_families.h"
#include "analysis/objects/members.h"

/* One object that is being written. */
struct hs_subject {
    struct hs_store *store;
    const struct hs_family *families;
    struct hs_buffer *out;
    uint32_t most, depth, object, base;
};

struct hs_look {
    const char *class_name; /* It covers subclasses too. */
    const char *pattern;    /* Fields in braces, as hs_read_members takes them, stand for their values. */
    /* For what no pattern can say. False if the fields are not as it expects. */
    bool (*add)(const struct hs_subject *subject);
    bool is_box;
};

extern const struct hs_look hs_looks[];
extern const size_t hs_look_count;

bool hs_add_look(const struct hs_subject *subject, const struct hs_look *look);

/* Adds the value of a field of `outer` (display.c). */
void hs_add_inner_value(const struct hs_subject *outer, struct hs_java_value value);

#endif
