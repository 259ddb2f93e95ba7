/* Where the objects of HPROF dumps lie in their files, and what is read from there: addresses, fields,
 * strings and arrays. Any object may be asked about; those of Perfetto traces have none of these. Failures
 * are left with the files (dump_files.h). */
#ifndef HS_TABLES_VALUES_H
#define HS_TABLES_VALUES_H

#include "base/sparse.h"
#include "tables/dump_files.h"
#include "tables/hprof_format.h"
#include "tables/table.h"

/* A primitive field, as the objects of one class have it. */
struct hs_value_field {
    hs_string name;
    enum hs_java_type type;
    uint64_t offset; /* In the object's record. */
};

/* Objects are numbered in file order, so a run of them shares all but 32 bits of where they lie. */
struct hs_record_run {
    uint32_t first_object;
    uint32_t first_offset; /* In `offsets`. */
    uint32_t file;
    uint8_t id_size;
    uint8_t reference_size; /* In the heap. */
    uint8_t array_header;   /* The part of an array's size that is not elements. Android counts none. */
    bool lacks_array_data;  /* Though the tags of its primitive arrays do not say so. */
    bool is_redacted;       /* Nearly all its primitive fields have been made zero. */
    uint64_t base;
};

struct hs_values {
    struct hs_dump_files *files; /* NULL without an HPROF file. */
    HS_ARRAY(struct hs_record_run) runs;
    hs_u32_array offsets;
    struct hs_sparse moved;   /* The whole offset of an object whose record came again. */
    struct hs_marks has_data; /* By object: it has a row in heap_graph_object_data. */
    HS_ARRAY(struct hs_value_field) fields;
    hs_string type_names[HS_JAVA_TYPE_END], unknown_type;
    hs_string string_value, string_offset, string_count, string_coder; /* Field names. */
};

/* Fills `type_names`. */
hs_status hs_name_java_types(struct hs_pool *pool, struct hs_strings *strings, struct hs_values *values);

/* NULL for an object that is not from an HPROF dump. */
const struct hs_record_run *hs_record_run_of(const struct hs_values *values, uint32_t object);

static inline uint64_t hs_record_offset(const struct hs_values *values, const struct hs_record_run *run,
                                        uint32_t object)
{
    return hs_sparse_has(&values->moved, object)
               ? (uint64_t)hs_sparse_get(&values->moved, object)
               : run->base + values->offsets.at[run->first_offset + (object - run->first_object)];
}

struct hs_stored_object {
    struct hs_object_header header; /* Its tag is 0 if there is no record. */
    struct hs_file_place place;
};

struct hs_stored_object hs_read_object(const struct hs_values *values, uint32_t object);

/* As hs_load_primitive gives it. NULL if the record ends before the field. */
struct hs_cell hs_read_field(const struct hs_values *values, const struct hs_stored_object *object,
                             const struct hs_value_field *field);

/* Elements of a primitive array. */
struct hs_elements {
    struct hs_file_place place;
    enum hs_java_type type; /* 0 if there are none to be had, which is not the same as an empty array. */
    uint32_t count;
};

static inline uint64_t hs_elements_size(struct hs_elements elements)
{
    return (uint64_t)elements.count * hs_primitive_width(elements.type);
}

struct hs_elements hs_array_elements(const struct hs_values *values, uint32_t object);

/* Copies `size` bytes from `start` on, little-endian and with booleans as 0 or 1. Both are whole elements. */
void hs_read_elements(const struct hs_values *values, struct hs_elements elements, uint64_t start,
                      uint8_t *out, size_t size);

/* MurmurHash64A of what hs_read_elements gives, as in Perfetto. */
uint64_t hs_hash_elements(const struct hs_values *values, struct hs_elements elements);

struct hs_graph;

struct hs_java_text {
    struct hs_elements elements;
    enum hs_charset charset;
    uint32_t array; /* The object that holds the elements. */
};

/* The characters of a java.lang.String. */
struct hs_java_text hs_string_text(const struct hs_graph *graph, uint32_t object);

/* UTF-8 that lasts until the next call. Absent if there are no elements. */
struct hs_bytes hs_read_text(const struct hs_values *values, struct hs_java_text text);

/* The same for a string of Java or of JavaScript. Absent for any other object. */
struct hs_bytes hs_text_of_string(const struct hs_graph *graph, uint32_t object);

#endif
