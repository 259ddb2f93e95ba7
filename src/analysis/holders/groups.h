/* Several objects taken as one: which they are, and what they hold together. */
#ifndef HS_ANALYSIS_HOLDERS_GROUPS_H
#define HS_ANALYSIS_HOLDERS_GROUPS_H

#include "analysis/holders/side_references.h"
#include "analysis/table_function.h"

/* The arguments that a function about a group starts with. */
/* clang-format off */
#define HS_GROUP_ARGUMENTS \
    {"in_object_ids", HS_ALWAYS_NULL(HS_TYPE_TEXT), \
     .doc = "Ids of heap_graph_object, as group_concat joins them, or NULL."}, \
    {"in_type_ids", HS_ALWAYS_NULL(HS_TYPE_TEXT), \
     .doc = "The same for heap_graph_class. A class stands for its instances."}
/* clang-format on */

struct hs_group {
    struct hs_held_heap heap;
    struct hs_bits members; /* By place, so only reachable ones. It covers all places. */
};

/* Reads those two arguments. Here and below, all memory is from call.scratch. */
hs_status hs_read_group(struct hs_derivation call, const char *function, const struct hs_argument *arguments,
                        struct hs_group *group);

/* The same for a list of ids, as a set. */
hs_status hs_read_id_set(struct hs_pool *pool, const char *function, const struct hs_argument *list,
                         uint32_t end, struct hs_bits *ids);

/* The places of all that no root would reach if the members were gone, with their own. */
hs_status hs_find_held_together(struct hs_derivation call, const struct hs_group *group,
                                struct hs_bits *places);

struct hs_totals hs_totals_of_places(const struct hs_retained *retained, const struct hs_bits *places);

#endif
