/* A mapping of R8 or ProGuard once it is read. It borrows nothing and is only read afterwards, so it can be
 * applied to many traces, also at once. A zeroed one is empty. */
#ifndef HS_SYMBOLS_JAVA_MAPPING_H
#define HS_SYMBOLS_JAVA_MAPPING_H

#include "trackers/class_mapping.h"
#include "trackers/trackers.h"

/* An app's mapping has millions of members, which are kept in a third of the room that trackers take them in.
 */
struct hs_java_mapping {
    hs_u8_array text;
    struct hs_range package; /* In `text`. */
    HS_ARRAY(struct hs_packed_class) classes;
    HS_ARRAY(struct hs_packed_member) members;
    HS_ARRAY(struct hs_packed_id) ids;
    HS_ARRAY(struct hs_outline_call) outline_calls;
};

/* Makes an empty mapping for the package, or for every package if that is empty. */
hs_status hs_java_mapping_start(struct hs_pool *pool, struct hs_java_mapping *mapping,
                                struct hs_bytes package);

/* Copies the class, but for its package. */
hs_status hs_java_mapping_add(struct hs_pool *pool, struct hs_java_mapping *mapping,
                              const struct hs_class_mapping *class);

struct hs_bytes hs_java_mapping_package(const struct hs_java_mapping *mapping);

/* Visits the classes in order. Each is borrowed for its call. Scratch memory is counted against `env`. */
typedef hs_status hs_class_mapping_fn(void *context, const struct hs_class_mapping *class);
hs_status hs_java_mapping_each(struct hs_env *env, const struct hs_java_mapping *mapping,
                               hs_class_mapping_fn *visit, void *context);

/* Gives the store's classes, fields and frames their names in the source. All rows must exist. A mapping that
 * matches nothing is a warning, counted in the current scope of the statistics. */
hs_status hs_java_mapping_apply(struct hs_trackers *trackers, const struct hs_java_mapping *mapping);

#endif
