/* What HotSpot adds to a few of the JDK's classes, and a dump does not list: fields of its own, and the
 * padding of @Contended. The source is the *_INJECTED_FIELDS of javaClasses.hpp, and the JDK's classes. */
#ifndef HS_IMPORTERS_HPROF_HIDDEN_FIELDS_H
#define HS_IMPORTERS_HPROF_HIDDEN_FIELDS_H

#include "importers/hprof/jvm_sizes.h"

/* A dump does not name its release, so a rule goes by fields that came or went with what it describes. Types
 * are letters as in a descriptor, and P is a native pointer. */
struct hs_hidden_fields {
    const char *class_name;
    const char *if_declared, *unless_declared; /* The second may be NULL. */
    const char *injected;
    const char *contended; /* Those of its own fields that are padded as a group. */
    bool is_contended;     /* The class as a whole. */
    bool has_references_first;
};

/* Ends with a rule that has no class. */
extern const struct hs_hidden_fields hs_hidden_fields[];

void hs_add_hidden_fields(const struct hs_hidden_fields *rule, const struct hs_jvm *jvm,
                          struct hs_jvm_fields *fields);

#endif
