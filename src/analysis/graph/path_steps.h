/* The shape of an object's root path, with an object for each of its steps. */
#ifndef HS_ANALYSIS_GRAPH_PATH_STEPS_H
#define HS_ANALYSIS_GRAPH_PATH_STEPS_H

#include "analysis/table_function.h"

struct hs_object_step {
    uint32_t object;                  /* The last of those that the step stands for, or HS_NONE. */
    hs_string class_name, field_name; /* The field leads on to the next step. */
};

typedef HS_ARRAY(struct hs_object_step) hs_object_steps;

/* Fills `steps`, an empty array, from `pool`. It stays empty unless `id` is a reachable object. */
hs_status hs_list_path_steps(struct hs_store *store, struct hs_cell id, struct hs_pool *pool,
                             hs_object_steps *steps);

#endif
