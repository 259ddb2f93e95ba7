/* Sorts out strings and arrays whose contents have the same hash, by the contents themselves. */
#ifndef HS_ANALYSIS_OBJECTS_EQUAL_CONTENTS_H
#define HS_ANALYSIS_OBJECTS_EQUAL_CONTENTS_H

#include "tables/graph.h"

typedef struct hs_java_text hs_contents_reader(const struct hs_graph *graph, uint32_t object);

/* `objects` is in groups, ascending within each, and `starts` has the first place of each. Divides the groups
 * until the members of each are equal and of one dump. A failure to read is left with the files. */
hs_status hs_divide_by_contents(struct hs_pool *scratch, const struct hs_graph *graph,
                                hs_contents_reader *read_contents, hs_u32_array *objects,
                                struct hs_bits *starts);

#endif
