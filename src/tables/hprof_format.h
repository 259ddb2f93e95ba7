/* The parts of the HPROF format that both the importer and the readers of values need. */
#ifndef HS_TABLES_HPROF_FORMAT_H
#define HS_TABLES_HPROF_FORMAT_H

#include <endian.h>
#include <string.h>

#include "base/common.h"

enum hs_java_type {
    HS_JAVA_OBJECT = 2,
    HS_JAVA_BOOLEAN = 4,
    HS_JAVA_CHAR,
    HS_JAVA_FLOAT,
    HS_JAVA_DOUBLE,
    HS_JAVA_BYTE,
    HS_JAVA_SHORT,
    HS_JAVA_INT,
    HS_JAVA_LONG,
    HS_JAVA_TYPE_END
};

/* The records of objects. Each goes on, after its tag, with its id and a serial number:
 *
 *   instance         class id, u4 length, the values of its fields
 *   object array     u4 length, class id, ids
 *   primitive array  u4 length, u1 type, values */
enum hs_object_tag {
    HS_HPROF_CLASS = 0x20,
    HS_HPROF_INSTANCE = 0x21,
    HS_HPROF_OBJECT_ARRAY = 0x22,
    HS_HPROF_PRIMITIVE_ARRAY = 0x23,
    HS_HPROF_ARRAY_WITHOUT_DATA = 0xc3,
};

enum { HS_LONGEST_OBJECT_HEADER = 25 };

struct hs_object_header {
    uint8_t tag, element_type;
    uint32_t size;   /* Of this header. */
    uint32_t length; /* An instance's bytes, or an array's elements. */
    uint64_t id, class_id;
};

/* 0 for a type that is not primitive. */
static inline unsigned hs_primitive_width(unsigned type)
{
    static const uint8_t widths[HS_JAVA_TYPE_END] = {[HS_JAVA_BOOLEAN] = 1, 2, 4, 8, 1, 2, 4, 8};
    return type < HS_JAVA_TYPE_END ? widths[type] : 0;
}

static inline const char *hs_primitive_name(enum hs_java_type type)
{
    static const char *const names[HS_JAVA_TYPE_END] = {
        [HS_JAVA_BOOLEAN] = "boolean", "char", "float", "double", "byte", "short", "int", "long"};
    return names[type];
}

/* Of a letter in a descriptor. 0 if it stands for no primitive. */
static inline enum hs_java_type hs_primitive_of_letter(char letter)
{
    static const char letters[] = "ZCFDBSIJ"; /* In the order of hs_java_type. */
    const char *found = memchr(letters, letter, sizeof letters - 1);
    return found ? HS_JAVA_BOOLEAN + (unsigned)(found - letters) : 0;
}

static inline uint32_t hs_load_u4(const uint8_t *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return be32toh(value);
}

/* `width` is 1, 2, 4 or 8. */
static inline uint64_t hs_load_big_endian(const uint8_t *at, unsigned width)
{
    if (width == 8)
        return (uint64_t)hs_load_u4(at) << 32 | hs_load_u4(at + 4);
    return width == 4 ? hs_load_u4(at) : width == 2 ? (unsigned)at[0] << 8 | at[1] : at[0];
}

/* An integer as Java means it, or the bits of a float or double. */
static inline int64_t hs_load_primitive(const uint8_t *at, enum hs_java_type type)
{
    unsigned width = hs_primitive_width(type);
    uint64_t bits = hs_load_big_endian(at, width);
    if (type == HS_JAVA_BOOLEAN)
        return bits != 0;
    uint64_t sign = type >= HS_JAVA_BYTE && width ? (uint64_t)1 << (8 * width - 1) : 0;
    return (int64_t)((bits ^ sign) - sign);
}

static inline double hs_float_of_bits(int64_t bits)
{
    float value;
    memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
    return value;
}

/* Reads up to HS_LONGEST_OBJECT_HEADER bytes. For a class only the tag and id mean anything. */
static inline struct hs_object_header hs_load_object_header(const uint8_t *at, unsigned id_size)
{
    struct hs_object_header header = {
        .tag = at[0], .size = 9 + 2 * id_size, .id = hs_load_big_endian(at + 1, id_size)};
    at += 5 + id_size;
    if (header.tag == HS_HPROF_INSTANCE) {
        header.class_id = hs_load_big_endian(at, id_size);
        header.length = hs_load_u4(at + id_size);
    } else if (header.tag == HS_HPROF_OBJECT_ARRAY) {
        header.length = hs_load_u4(at);
        header.class_id = hs_load_big_endian(at + 4, id_size);
    } else {
        header.length = hs_load_u4(at);
        header.element_type = at[4];
        header.size = 10 + id_size;
    }
    return header;
}

#endif
