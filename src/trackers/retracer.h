/* Says which calls of the source an obfuscated frame stands for, by the rules of R8's retrace. It keeps only
 * the methods that the trace names. */
#ifndef HS_TRACKERS_RETRACER_H
#define HS_TRACKERS_RETRACER_H

#include "base/dict.h"
#include "base/map.h"
#include "trackers/class_mapping.h"

struct hs_obfuscated_frame {
    hs_string name; /* With its class. */
    hs_string file;
    struct hs_cell line;
};

struct hs_source_call {
    hs_string name, file;
    struct hs_cell line;
};

/* Valid until the next frame is retraced. */
struct hs_retraced {
    const struct hs_source_call *calls; /* Innermost first. None if the mapping lacks the method. */
    uint32_t count;
    bool is_placed;      /* Otherwise there is one call, with every name that it may have and no line. */
    bool is_synthesized; /* The source has nothing like it. */
    bool is_outline;     /* Its code was moved out of its callers. */
    bool calls_outline;  /* It has taken the place of the outline that it called. */
};

struct hs_retracer {
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_map wanted;      /* By obfuscated name: 1 + its place in `groups`, or 0. */
    struct hs_map class_names; /* From obfuscated to original, where the trace has the first. */
    struct hs_dict files;      /* By original class name, in `file_names`. */
    struct hs_strings file_names;
    HS_ARRAY(struct hs_kept_method) methods;
    HS_ARRAY(struct hs_method_group) groups;
    HS_ARRAY(struct hs_outline_call) outline_calls;
    HS_ARRAY(struct hs_source_call) calls;
    hs_u32_array names, chains;
    struct hs_buffer text;
};

static inline struct hs_retracer hs_retracer_new(struct hs_store *store, struct hs_pool *pool)
{
    return (struct hs_retracer){.store = store, .pool = pool, .text = hs_buffer_new(pool)};
}

/* Asks for a method by its obfuscated name, before any class is added. */
static inline hs_status hs_retracer_want(struct hs_retracer *retracer, hs_string name)
{
    return hs_map_put(retracer->pool, &retracer->wanted, name, 0);
}

/* Add each class of a mapping, index them, retrace frames, and forget the mapping before the next. */
hs_status hs_retracer_add_class(struct hs_retracer *retracer, const struct hs_class_mapping *mapping);
hs_status hs_retracer_index(struct hs_retracer *retracer);
void hs_retracer_forget_mapping(struct hs_retracer *retracer);

/* Whether the indexed mapping has a method of this obfuscated name. */
static inline bool hs_retracer_knows(const struct hs_retracer *retracer, hs_string name)
{
    uint32_t number = hs_map_get(&retracer->wanted, name);
    return number != HS_NONE && number != 0;
}

/* `outline_line` is the line of the frame that this one called, if that is an outline. */
hs_status hs_retrace(struct hs_retracer *retracer, struct hs_obfuscated_frame frame,
                     struct hs_cell outline_line, struct hs_retraced *out);

#endif
