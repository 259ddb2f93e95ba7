/* The fields of an object by name, and the elements of an array by index. Failures to read are left with the
 * files (tables/dump_files.h). */
#ifndef HS_ANALYSIS_OBJECTS_MEMBERS_H
#define HS_ANALYSIS_OBJECTS_MEMBERS_H

#include "analysis/table_function.h"

struct hs_java_value {
    enum hs_java_type type; /* 0 if there is no value, or the dump leaves it out. */
    int64_t bits;           /* As hs_load_primitive gives them, or an object, or HS_NONE for null. */
};

static inline struct hs_java_value hs_reference_to(uint32_t object)
{
    return (struct hs_java_value){HS_JAVA_OBJECT, object};
}

/* HS_NONE for null, and for what is no reference. */
static inline uint32_t hs_object_in(struct hs_java_value value)
{
    return value.type == HS_JAVA_OBJECT ? (uint32_t)value.bits : HS_NONE;
}

static inline bool hs_is_whole_number(struct hs_java_value value)
{
    return value.type >= HS_JAVA_BYTE;
}

/* Whether it is known, and not null. */
static inline bool hs_is_something(struct hs_java_value value)
{
    return value.type == HS_JAVA_OBJECT ? value.bits != HS_NONE : value.type != 0;
}

/* Perfetto's heap graphs have no primitive fields, and redacted dumps have lost their values. */
static inline bool hs_has_primitives(const struct hs_graph *graph, uint32_t object)
{
    const struct hs_record_run *run = hs_record_run_of(&graph->values, object);
    return run && !run->is_redacted;
}

/* `field` is of the object's class. */
struct hs_java_value hs_read_primitive(const struct hs_graph *graph, uint32_t object,
                                       const struct hs_value_field *field);

/* Fails with HS_SQL unless the trace has an object of this id. */
hs_status hs_expect_object(const struct hs_store *store, int64_t id);

/* The same for a table function's argument. NULL gives HS_NONE. */
hs_status hs_object_argument(const struct hs_store *store, const struct hs_argument *argument,
                             uint32_t *object);

/* "?" for an object that the dump lacks. */
struct hs_bytes hs_class_name_of(const struct hs_store *store, uint32_t object);

/* X for the object of class `java.lang.Class<X>`, and otherwise absent. */
struct hs_bytes hs_class_stood_for(struct hs_bytes class_name);

/* False if there is no such field. Unless `base` is HS_NONE, those that its subclasses declare are passed
 * over. */
bool hs_read_member(const struct hs_store *store, uint32_t object, uint32_t base, struct hs_bytes name,
                    struct hs_java_value *value);

/* The same for `a.b`, `a|b` and `a|` (collection_layouts.h). A null on the way gives null. */
bool hs_read_members(const struct hs_store *store, uint32_t object, uint32_t base, const char *paths,
                     struct hs_java_value *value);

/* The name, for hs_follow, of the reference field `a` or `a|b` of a class. 0 if it has none, or `names` is
 * NULL. */
hs_string hs_find_reference_field(const struct hs_store *store, uint32_t type, uint32_t base,
                                  const char *names);

/* A zeroed one is empty. */
struct hs_java_array {
    uint32_t object, length;
    enum hs_java_type type;
    unsigned width;                /* Of an element in the heap. */
    bool lacks_length, lacks_data; /* Only of primitives. */
    struct hs_file_place place;    /* Of primitives. */
    struct hs_range references;    /* Those that are elements. HPROF dumps have none for nulls. */
    bool has_nulls;                /* Among those. */
    uint32_t latest;               /* Where the last search ended, as the next is likely to follow it. */
};

/* False if the object is no array. */
bool hs_open_array(const struct hs_store *store, uint32_t object, struct hs_java_array *array);

/* The same for an array of objects, without reading the file. Its length comes from its size, and so may
 * include padding. */
bool hs_open_references_roughly(const struct hs_store *store, uint32_t object, struct hs_java_array *array);

/* `index` must be below the length. */
struct hs_java_value hs_read_element(const struct hs_graph *graph, struct hs_java_array *array,
                                     uint32_t index);

/* In an array of objects, the first element from `index` on that is not null, or else the length. */
uint32_t hs_next_filled(const struct hs_graph *graph, struct hs_java_array *array, uint32_t index);

struct hs_filling {
    uint32_t count, end; /* The elements that are not null, and the index after the last. */
};

struct hs_filling hs_filling_of(const struct hs_graph *graph, const struct hs_java_array *array);

#endif
