/* One dump on its way into the tables. After the survey, its classes are read (classes.c, layouts.c,
 * sizes.c). A second pass lists its objects and roots (objects.c, repeats.c), a third their references
 * (references.c). What needs the text of strings comes last (threads.c, stripping.c). */
#ifndef HS_IMPORTERS_HPROF_STATE_H
#define HS_IMPORTERS_HPROF_STATE_H

#include "importers/hprof/survey.h"
#include "trackers/listed_dumps.h"

/* Objects or references that go to the tracker together. */
enum { HS_HPROF_BATCH = 512 };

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
static inline int64_t hs_array_size(const struct hs_hprof_dump *dump, uint32_t type,
                                    const struct hs_object_header *array)
{
    uint64_t start = dump->section->is_android ? (uint64_t)dump->types.at[type].size : dump->jvm.array_start;
    uint64_t width = array->tag == HS_HPROF_OBJECT_ARRAY ? dump->jvm.reference_size
                                                         : hs_primitive_width(array->element_type);
    return (int64_t)hs_round_up(start + array->length * width, dump->jvm.alignment);
}

/* Once the objects are listed: whether no record was refused, and no id came twice. */
static inline bool hs_has_row_for_each_record(const struct hs_hprof_dump *dump)
{
    return hs_object_count(&dump->store->graph) - dump->first_object == dump->surveyed->object_count;
}

/* The failure for a record that is not as the survey found it. */
static inline hs_status hs_file_has_changed(const struct hs_hprof_dump *dump)
{
    return hs_fail(dump->pool->env, HS_IO, "the file changed while it was being read");
}

/* Calls `visit` for each record of the dump. Inlined, so that `visit` is too. */
static HS_ALWAYS_INLINE hs_status hs_visit_records(const struct hs_hprof_dump *dump,
                                                   hs_status (*visit)(void *, const struct hs_heap_record *),
                                                   void *context)
{
    for (uint32_t i = dump->surveyed->spans.begin; i < dump->surveyed->spans.end; i++) {
        const struct hs_span span = dump->section->spans.at[i];
        for (uint64_t offset = span.begin; offset < span.end;) {
            struct hs_heap_record record =
                hs_read_heap_record(dump->window, offset, dump->id_size, dump->section->lacks_array_data);
            HS_TRY(dump->window->failure);
            if (!record.size || record.size > span.end - offset)
                return hs_file_has_changed(dump);
            HS_TRY(visit(context, &record));
            offset += record.size;
        }
    }
    return dump->window->failure;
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
hs_status hs_report_repeats(struct hs_hprof_dump *dump);
hs_status hs_link_objects(struct hs_hprof_dump *dump);
/* The arrays of a redacted dump have no contents from here on. */
hs_status hs_report_redaction(const struct hs_hprof_dump *dump);
hs_status hs_import_threads(struct hs_hprof_dump *dump);
hs_status hs_report_stripping(const struct hs_hprof_dump *dump);

#endif
