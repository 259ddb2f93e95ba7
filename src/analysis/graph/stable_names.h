/* Java names without what differs from run to run. The JVM names a hidden class after its address, and that
 * of a lambda also after a serial number: `App$$Lambda$14+0x00007f21c8001200` is `App$$Lambda` here. */
#ifndef HS_ANALYSIS_GRAPH_STABLE_NAMES_H
#define HS_ANALYSIS_GRAPH_STABLE_NAMES_H

#include "analysis/derived.h"
#include "base/map.h"

struct hs_stable_names {
    uint32_t class_count;
    /* By class. */
    hs_string *names;    /* Deobfuscated if possible. */
    uint32_t *namesakes; /* The first class that has the same one. */

    struct hs_map fields; /* From the name of a field to its stable one, where they differ. */
};

extern const struct hs_derived_kind hs_stable_names_kind;

static inline hs_string hs_stable_class_name(const struct hs_graph *graph,
                                             const struct hs_stable_names *names, uint32_t object)
{
    uint32_t class = graph->object_classes.at[object];
    return class == HS_NONE ? 0 : names->names[class];
}

/* For the name of a field of `owner`, which starts with that of its class. */
hs_string hs_stable_field_name(const struct hs_graph *graph, const struct hs_stable_names *names,
                               uint32_t owner, hs_string field_name);

#endif
