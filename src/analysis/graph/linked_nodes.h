/* The doubly linked structures of a heap: lists, and trees whose nodes know their parents. Two objects are
 * linked if each refers to the other, through two different fields that both of them have. */
#ifndef HS_ANALYSIS_GRAPH_LINKED_NODES_H
#define HS_ANALYSIS_GRAPH_LINKED_NODES_H

#include "analysis/derived.h"

struct hs_linked_nodes {
    struct hs_marks objects; /* Those that are linked to another. */
    uint32_t *structures;    /* By mark: the lowest object of its structure. */
    struct hs_bits classes;  /* Those that have a marked instance. */
};

extern const struct hs_derived_kind hs_linked_nodes_kind;

/* Identifies the structure that an object is in. A lone instance of a linked class is a structure of one
 * node, and any other object has HS_NONE. */
static inline uint32_t hs_structure_of(const struct hs_graph *graph, const struct hs_linked_nodes *linked,
                                       uint32_t object)
{
    if (!hs_bits_has(&linked->classes, graph->object_classes.at[object]))
        return HS_NONE;
    return hs_bits_has(&linked->objects.bits, object)
               ? linked->structures[hs_marks_below(&linked->objects, object)]
               : object;
}

#endif
