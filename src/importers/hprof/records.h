/* The shapes of the records inside heap segments: how long each is, and where a class keeps its parts. */
#ifndef HS_IMPORTERS_HPROF_RECORDS_H
#define HS_IMPORTERS_HPROF_RECORDS_H

#include "importers/hprof/window.h"
#include "tables/hprof_format.h"

enum {
    HS_HPROF_JNI_GLOBAL = 0x01,
    HS_HPROF_JNI_LOCAL = 0x02,
    HS_HPROF_JAVA_FRAME = 0x03,
    HS_HPROF_STICKY_CLASS = 0x05,
    HS_HPROF_THREAD_OBJECT = 0x08,
    HS_HPROF_HEAP = 0xfe,
};

/* A segment is a record of the file, whose header has a tag, a time and a length. No heap record has its tag.
 */
enum { HS_HPROF_SEGMENT = 0x1c, HS_HPROF_RECORD_HEADER = 9 };

/* A record that is not an object: its tag, then ids and u4 numbers. */
struct hs_plain_record {
    uint8_t ids, numbers;
    bool names_thread; /* Its first number is a thread's serial. */
    const char *root_type;
};

extern const struct hs_plain_record hs_plain_records[UINT8_MAX + 1];

static inline bool hs_is_object_tag(uint8_t tag)
{
    return (tag >= HS_HPROF_CLASS && tag <= HS_HPROF_PRIMITIVE_ARRAY) || tag == HS_HPROF_ARRAY_WITHOUT_DATA;
}

/* 0 for an unknown type. */
static inline unsigned hs_value_width(unsigned type, unsigned id_size)
{
    return type == HS_JAVA_OBJECT ? id_size : hs_primitive_width(type);
}

/* The ids that follow a class's own id and serial number, in order. */
enum hs_class_link { HS_SUPERCLASS, HS_LOADER, HS_SIGNERS, HS_PROTECTION_DOMAIN, HS_CLASS_LINK_COUNT };

static inline unsigned hs_class_link_offset(enum hs_class_link link, unsigned id_size)
{
    return 5 + (1 + link) * id_size;
}

/* Entries of a name's id and a type. Those of static fields go on with a value. */
struct hs_field_list {
    uint64_t offset; /* In the file. */
    uint32_t count;
};

struct hs_class_record {
    uint64_t size; /* 0 if it holds an unknown type. */
    uint32_t instance_size;
    struct hs_field_list statics, fields;
};

struct hs_class_record hs_read_class_record(struct hs_window *window, uint64_t offset, unsigned id_size);

struct hs_heap_record {
    uint64_t offset;
    uint64_t size;                  /* 0 if it makes no sense. It may reach past the end of the file. */
    struct hs_object_header header; /* If it is no object, only the tag and id mean anything. */
};

static HS_ALWAYS_INLINE struct hs_heap_record hs_read_heap_record(struct hs_window *window, uint64_t offset,
                                                                  unsigned id_size, bool lacks_array_data)
{
    struct hs_heap_record record = {offset,
                                    .header = hs_load_object_header(hs_window_at(window, offset), id_size)};
    const struct hs_object_header *header = &record.header;
    if (HS_LIKELY(header->tag == HS_HPROF_INSTANCE)) {
        record.size = (uint64_t)header->size + header->length;
    } else if (header->tag == HS_HPROF_CLASS) {
        record.size = hs_read_class_record(window, offset, id_size).size;
    } else if (hs_is_object_tag(header->tag)) {
        uint64_t width =
            header->tag == HS_HPROF_OBJECT_ARRAY ? id_size : hs_primitive_width(header->element_type);
        bool has_data = header->tag != HS_HPROF_ARRAY_WITHOUT_DATA &&
                        !(lacks_array_data && header->tag == HS_HPROF_PRIMITIVE_ARRAY);
        if (width && header->length <= INT32_MAX)
            record.size = header->size + (has_data ? width * header->length : 0);
    } else if (hs_plain_records[header->tag].ids) {
        record.size =
            1 + hs_plain_records[header->tag].ids * id_size + hs_plain_records[header->tag].numbers * 4U;
    }
    return record;
}

#endif
