/* One dump on its way into the tables. After the survey, its classes are read (classes.c, layouts.c,
 * sizes.c). A second pass lists its objects and roots (listing.c, objects.c, repeats.c), a third their
 * references (references.c). What needs the text of strings comes last (threads.c, stripping.c). */
#ifndef HS_IMPORTERS_HPROF_STATE_H
#define HS_IMPORTERS_HPROF_STATE_H

#include "base/in_order.h"
#include "importers/hprof/survey.h"
#include "importers/series/origin.h"
#include "trackers/listed_dumps.h"

struct hs_declared_field {
    hs_string name;
    enum hs_java_type type;
    uint32_t row; /* In graph.fields, for a reference. */
};

/* Instances that mean more than their references say. */
enum hs_instance_role {
    HS_ROLE_NONE,
    HS_ROLE_NATIVE_REGISTRY, /* Android's NativeAllocationRegistry. */
    HS_ROLE_DEALLOCATOR,     /* Of a direct buffer. */
    HS_ROLE_STACK_CHUNK,
    HS_ROLE_CLASS_VALUES,
};

/* What the import needs of a row of heap_graph_class. The type of a class object is one too. */
struct hs_hprof_type {
    uint64_t id;
    uint64_t record; /* The offset of its class record, or 0. */
    int64_t size;    /* Of an instance, or of an array without its elements. */
    uint64_t data_size,
        laid_out_size; /* The bytes of all fields in an instance record, and of those in the layout. */
    struct hs_jvm_extent extent;
    uint32_t class_object_type, superclass;
    uint32_t next_declaring; /* The nearest superclass that has fields. */
    struct hs_range own_fields;
    enum hs_instance_role role;
    uint32_t size_offset; /* In a record, of the field that gives the size in its role. */
    enum { HS_TYPE_UNSEEN, HS_TYPE_WAITING, HS_TYPE_INHERITED } state;
    bool has_layout, has_data;
};

/* Where a record has the reference at one place of its layout. */
struct hs_slot {
    uint64_t offset;
    bool is_instance_field;
};

struct hs_thread_root {
    uint64_t object_id;
    uint32_t thread_serial;
    uint32_t number; /* The serial of a thread's stack, or the depth of the frame that holds the object, or
                        HS_NONE. */
    bool is_thread;
};

struct hs_hprof_dump {
    struct hs_trackers *trackers;
    struct hs_store *store;
    struct hs_section *section;
    struct hs_window *window;
    const struct hs_surveyed_dump *surveyed;
    unsigned id_size;
    enum hs_jvm_references references;
    struct hs_record_run file;
    struct hs_range new_classes; /* The definitions that no earlier dump has had. */
    uint64_t *frame_budget;

    struct hs_dump *tracked;
    struct hs_listed_dump listed;
    struct hs_pool *pool; /* The tracked dump's. */
    struct hs_buffer name;
    struct hs_jvm_evidence evidence;
    struct hs_jvm jvm; /* On Android it adds nothing, and pads nothing. */

    uint32_t first_class,
        first_slot; /* The rows of graph.classes and graph.layouts that these arrays start at. */
    HS_ARRAY(struct hs_hprof_type) types;
    hs_u32_array bases_first; /* The types, each after its superclass. */
    HS_ARRAY(struct hs_slot) slots;
    struct hs_map type_places; /* By id. */
    /* Once threads list objects and read that map, new types go here, and array types are not replaced. */
    struct hs_map late_type_places;
    bool is_listing;
    HS_ARRAY(struct hs_declared_field) fields;
    uint32_t array_types[HS_JAVA_TYPE_END], class_type, filler_type; /* Places plus one. */
    uint32_t class_field, link_fields[HS_CLASS_LINK_COUNT];          /* Rows of graph.fields, for a JVM. */
    HS_ARRAY(struct hs_thread_root) thread_roots;
    uint32_t first_object, stripped_arrays, cut_arrays;
};

static inline struct hs_class *hs_class_of_type(const struct hs_hprof_dump *dump, uint32_t type)
{
    return &dump->store->graph.classes.at[dump->first_class + type];
}

static inline uint64_t hs_read_id(const struct hs_hprof_dump *dump, uint64_t offset)
{
    return hs_load_big_endian(hs_window_at(dump->window, offset), dump->id_size);
}

static inline int64_t hs_instance_size(const struct hs_hprof_dump *dump, uint32_t type,
                                       const struct hs_object_header *instance)
{
    return dump->types.at[type].record ? dump->types.at[type].size
                                       : (int64_t)dump->jvm.header_size + instance->length;
}

/* Android's classes say how long an array's header is. */
static inline uint64_t hs_array_start(const struct hs_hprof_dump *dump, uint32_t type)
{
    return dump->section->is_android ? (uint64_t)dump->types.at[type].size : dump->jvm.array_start;
}

static inline int64_t hs_array_size_from(const struct hs_jvm *jvm, uint64_t start,
                                         const struct hs_object_header *array)
{
    uint64_t width =
        array->tag == HS_HPROF_OBJECT_ARRAY ? jvm->reference_size : hs_primitive_width(array->element_type);
    return (int64_t)hs_round_up(start + array->length * width, jvm->alignment);
}

static inline int64_t hs_array_size(const struct hs_hprof_dump *dump, uint32_t type,
                                    const struct hs_object_header *array)
{
    return hs_array_size_from(&dump->jvm, hs_array_start(dump, type), array);
}

/* HS_NONE if no type has been made for it. */
static inline uint32_t hs_find_type(const struct hs_hprof_dump *dump, uint64_t id)
{
    const uint32_t type = hs_map_get(&dump->type_places, id);
    return type == HS_NONE ? hs_map_get(&dump->late_type_places, id) : type;
}

/* Once the objects are listed: whether no record was refused, and no id came twice. */
static inline bool hs_has_row_for_each_record(const struct hs_hprof_dump *dump)
{
    return hs_object_count(&dump->store->graph) - dump->first_object == dump->surveyed->tally.object_count;
}

/* The failure for a record that is not as the survey found it. */
static inline hs_status hs_file_has_changed(struct hs_env *env)
{
    return hs_fail(env, HS_IO, "the file changed while it was being read");
}

static inline uint32_t hs_span_count(const struct hs_hprof_dump *dump)
{
    return dump->surveyed->spans.end - dump->surveyed->spans.begin;
}

static inline const struct hs_span *hs_span_at(const struct hs_hprof_dump *dump, uint32_t place)
{
    return &dump->section->spans.at[dump->surveyed->spans.begin + place];
}

typedef hs_status hs_record_visitor(void *context, const struct hs_heap_record *record, unsigned id_size);

static HS_ALWAYS_INLINE hs_status hs_visit_with_id_size(const struct hs_hprof_dump *dump,
                                                        struct hs_window *window, const struct hs_span *span,
                                                        hs_record_visitor *visit, void *context,
                                                        unsigned id_size)
{
    const bool lacks_array_data = dump->section->lacks_array_data;
    const uint64_t end = span->end;
    uint32_t objects_left = span->object_count;
    for (uint64_t offset = span->begin; offset < end;) {
        const struct hs_heap_record record = hs_read_heap_record(window, offset, id_size, lacks_array_data);
        if (!HS_LIKELY(record.size) && record.header.tag == HS_HPROF_SEGMENT) {
            offset += HS_HPROF_RECORD_HEADER;
            continue;
        }
        if (!HS_LIKELY(record.size && record.size <= end - offset) ||
            (hs_is_object_tag(record.header.tag) && !HS_LIKELY(objects_left--)))
            return window->failure == HS_OK ? hs_file_has_changed(window->env) : window->failure;
        HS_TRY(visit(context, &record, id_size));
        offset += record.size;
    }
    HS_TRY(window->failure);
    return objects_left ? hs_file_has_changed(window->env) : HS_OK;
}

/* Calls `visit` for each record of the span, and for no more objects than it should have. Inlined, so that
 * `visit` is too, and knows the size of an id. */
static HS_ALWAYS_INLINE hs_status hs_visit_span(const struct hs_hprof_dump *dump, struct hs_window *window,
                                                const struct hs_span *span, hs_record_visitor *visit,
                                                void *context)
{
    return dump->id_size == 8 ? hs_visit_with_id_size(dump, window, span, visit, context, 8)
                              : hs_visit_with_id_size(dump, window, span, visit, context, 4);
}

/* Before a worker reads from `offset` to `end` in a pass over the dump. */
static inline hs_status hs_begin_reading(const struct hs_hprof_dump *dump, struct hs_window *window,
                                         uint64_t offset, uint64_t end)
{
    window->horizon = end;
    const uint64_t done = dump->window->travelled + (offset - hs_span_at(dump, 0)->begin);
    return hs_progress(window->env, HS_STAGE_BUILD, HS_MIN(done, dump->window->journey),
                       dump->window->journey);
}

static inline void hs_end_pass(const struct hs_hprof_dump *dump)
{
    dump->window->travelled += hs_span_at(dump, hs_span_count(dump) - 1)->end - hs_span_at(dump, 0)->begin;
}

/* names.c. Each takes the address of a string's id, and appends to dump->name. */
void hs_add_hprof_name(struct hs_hprof_dump *dump, const uint8_t *id);
void hs_add_hprof_class_name(struct hs_hprof_dump *dump, const uint8_t *id);

/* classes.c */
hs_status hs_import_classes(struct hs_hprof_dump *dump);
/* HS_NONE if the file knows no such class. */
hs_status hs_type_of_id(struct hs_hprof_dump *dump, uint64_t id, uint32_t *type);
hs_status hs_type_of_array(struct hs_hprof_dump *dump, enum hs_java_type element, uint32_t *type);

/* layouts.c */
hs_status hs_add_jvm_fields(struct hs_hprof_dump *dump);
hs_status hs_declare_fields(struct hs_hprof_dump *dump, uint32_t type, struct hs_field_list fields);
hs_status hs_lay_out_class_object(struct hs_hprof_dump *dump, uint32_t type, struct hs_field_list statics);
/* Makes the layout cover the object. */
hs_status hs_lay_out(struct hs_hprof_dump *dump, uint32_t type, const struct hs_object_header *object);

/* sizes.c */
hs_status hs_size_types(struct hs_hprof_dump *dump);
/* Before JDK 7, only its system properties tell a 64-bit JVM, and they can be read only once it is linked. */
hs_status hs_resize_by_properties(struct hs_hprof_dump *dump);

hs_status hs_list_objects(struct hs_hprof_dump *dump);
/* For a list that repeated ids have left without an index. */
hs_status hs_index_ids(struct hs_hprof_dump *dump);
hs_status hs_report_repeats(struct hs_hprof_dump *dump);
hs_status hs_link_objects(struct hs_hprof_dump *dump);
/* The arrays of a redacted dump have no contents from here on. */
hs_status hs_report_redaction(const struct hs_hprof_dump *dump);
hs_status hs_import_threads(struct hs_hprof_dump *dump);
hs_status hs_report_stripping(const struct hs_hprof_dump *dump);

/* origin.c. Call it once the classes are imported. */
void hs_find_origin(const struct hs_hprof_dump *dump, struct hs_origin *origin);

#endif
