/* The types and constants of a chunk, and the values that they describe. Layouts differ between JDKs, so
 * fields are found by name, and one that is missing gives an absent value, as does any field of that. */
#ifndef HS_IMPORTERS_JFR_VALUES_H
#define HS_IMPORTERS_JFR_VALUES_H

#include "base/buffer.h"
#include "base/dict.h"
#include "base/map.h"

enum hs_jfr_form { HS_JFR_STRUCT, HS_JFR_BYTE, HS_JFR_VARINT, HS_JFR_FLOAT, HS_JFR_DOUBLE, HS_JFR_STRING };

struct hs_jfr_field {
    struct hs_bytes name;
    uint64_t type_id;
    bool is_constant, is_array;
};

struct hs_jfr_type {
    struct hs_bytes name;
    enum hs_jfr_form form;
    struct hs_range fields;
};

struct hs_jfr_schema {
    struct hs_pool *pool;
    HS_ARRAY(struct hs_jfr_type) types;
    HS_ARRAY(struct hs_jfr_field) fields;
    struct hs_map type_places; /* By id. */
    HS_ARRAY(struct hs_bytes) constants;
    struct hs_dict constant_places; /* By the place of their type, and their id. */
    /* Types and constants refer to each other, so a small file could ask for any amount of work. At 0 all
     * reading fails. */
    uint64_t steps_left;
};

/* All zeros if it is absent. */
struct hs_jfr_value {
    const struct hs_jfr_type *type;
    struct hs_bytes bytes; /* From its start on. */
    uint32_t constant;     /* One more than its place, if it is one. */
};

struct hs_jfr_elements {
    const struct hs_jfr_field *field;
    struct hs_bytes bytes;
    uint64_t left;
};

/* The take functions move past what they read, and return false if it is cut off or makes no sense. */
bool hs_jfr_take_varint(struct hs_bytes *bytes, uint64_t *value);
bool hs_jfr_take_value(struct hs_jfr_schema *schema, const struct hs_jfr_type *type, struct hs_bytes *bytes);

/* Adds its text to `text`, which may be NULL, as modified UTF-8. */
bool hs_jfr_take_string(struct hs_jfr_schema *schema, struct hs_bytes *bytes, struct hs_buffer *text);

/* NULL if there is none. */
const struct hs_jfr_type *hs_jfr_type_of(const struct hs_jfr_schema *schema, uint64_t id);

struct hs_jfr_value hs_jfr_get(struct hs_jfr_schema *schema, struct hs_jfr_value owner, const char *name);
struct hs_jfr_elements hs_jfr_get_array(struct hs_jfr_schema *schema, struct hs_jfr_value owner,
                                        const char *name);
bool hs_jfr_next(struct hs_jfr_schema *schema, struct hs_jfr_elements *elements,
                 struct hs_jfr_value *element);

/* 0 if it is absent. A field that Java declares narrower than a long has to be cast to that. */
int64_t hs_jfr_integer(struct hs_jfr_schema *schema, struct hs_jfr_value owner, const char *name);

/* Also of a type that only wraps a string, as a symbol does. Adds nothing if it is absent. */
void hs_jfr_add_text(struct hs_jfr_schema *schema, struct hs_jfr_value owner, const char *name,
                     struct hs_buffer *text);

#endif
