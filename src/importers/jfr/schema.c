/* The metadata is a table of strings and then a tree, whose elements have a name, attributes and children:
 *
 *   root > metadata > class(name, id) > field(name, class, constantPool, dimension) */
#include "importers/jfr/schema.h"

#include "base/lines.h"

enum { CLASS_DEPTH = 2, FIELD_DEPTH, DEEPEST_ELEMENT = 16 };

static const struct {
    const char *name;
    enum hs_jfr_form form;
} primitives[] = {
    {"boolean", HS_JFR_BYTE}, {"byte", HS_JFR_BYTE},     {"char", HS_JFR_VARINT},
    {"short", HS_JFR_VARINT}, {"int", HS_JFR_VARINT},    {"long", HS_JFR_VARINT},
    {"float", HS_JFR_FLOAT},  {"double", HS_JFR_DOUBLE}, {"java.lang.String", HS_JFR_STRING},
};

struct reader {
    struct hs_jfr_schema *schema;
    struct hs_bytes rest;
    struct hs_buffer texts;
    hs_u32_array text_ends;
    bool is_sound;
};

struct element {
    struct hs_bytes kind, name;
    int64_t id, type_id, dimension;
    bool is_constant;
};

static uint64_t take_number(struct reader *reader)
{
    uint64_t number = 0;
    reader->is_sound = reader->is_sound && hs_jfr_take_varint(&reader->rest, &number);
    return reader->is_sound ? number : 0;
}

/* A time and a duration open every record. */
static void skip_opening(struct reader *reader)
{
    take_number(reader);
    take_number(reader);
}

static struct hs_bytes take_text(struct reader *reader)
{
    uint64_t place = take_number(reader);
    reader->is_sound &= place < reader->text_ends.count;
    if (!reader->is_sound)
        return hs_text("");
    return hs_skip(hs_head(hs_buffer_bytes(&reader->texts), reader->text_ends.at[place]),
                   place ? reader->text_ends.at[place - 1] : 0);
}

static struct element take_element(struct reader *reader)
{
    enum { LONGEST_NUMBER = 20 };
    struct element element = {take_text(reader)};
    for (uint64_t count = take_number(reader); count && reader->is_sound; count--) {
        const struct hs_bytes key = take_text(reader);
        const struct hs_bytes value = take_text(reader);
        struct hs_bytes digits = hs_head(value, LONGEST_NUMBER);
        if (hs_equal(key, hs_text("name")))
            element.name = value;
        else if (hs_equal(key, hs_text("id")))
            hs_take_decimal(&digits, &element.id);
        else if (hs_equal(key, hs_text("class")))
            hs_take_decimal(&digits, &element.type_id);
        else if (hs_equal(key, hs_text("dimension")))
            hs_take_decimal(&digits, &element.dimension);
        else if (hs_equal(key, hs_text("constantPool")))
            element.is_constant = hs_equal(value, hs_text("true"));
    }
    return element;
}

static hs_status add_type(struct hs_jfr_schema *schema, const struct element *element)
{
    struct hs_jfr_type type = {element->name, HS_JFR_STRUCT, {schema->fields.count, schema->fields.count}};
    for (size_t i = 0; i < HS_COUNT(primitives); i++)
        if (hs_equal(type.name, hs_text(primitives[i].name)))
            type.form = primitives[i].form;
    HS_TRY(HS_PUSH(schema->pool, &schema->types, type));
    return hs_map_put(schema->pool, &schema->type_places, (uint64_t)element->id, schema->types.count - 1);
}

static hs_status add_field(struct hs_jfr_schema *schema, const struct element *element)
{
    HS_LAST(&schema->types).fields.end++;
    return HS_PUSH(schema->pool, &schema->fields,
                   (struct hs_jfr_field){element->name, (uint64_t)element->type_id, element->is_constant,
                                         element->dimension > 0});
}

static hs_status read_tree(struct reader *reader)
{
    uint64_t left[DEEPEST_ELEMENT + 1] = {1}; /* The elements to come at each depth. */
    bool is_in_class = false;
    for (int depth = 0; depth >= 0 && reader->is_sound;) {
        if (!left[depth]) {
            depth--;
            continue;
        }
        left[depth]--;
        const struct element element = take_element(reader);
        if (depth == CLASS_DEPTH && (is_in_class = hs_equal(element.kind, hs_text("class"))))
            HS_TRY(add_type(reader->schema, &element));
        if (depth == FIELD_DEPTH && is_in_class && hs_equal(element.kind, hs_text("field")))
            HS_TRY(add_field(reader->schema, &element));
        left[++depth] = take_number(reader);
        reader->is_sound &= depth < DEEPEST_ELEMENT;
    }
    return HS_OK;
}

hs_status hs_jfr_read_metadata(struct hs_jfr_schema *schema, struct hs_bytes record, bool *is_sound)
{
    struct reader reader = {schema, record, hs_buffer_new(schema->pool), .is_sound = true};
    skip_opening(&reader);
    take_number(&reader); /* Its id. */
    for (uint64_t count = take_number(&reader); count && reader.is_sound; count--) {
        reader.is_sound = hs_jfr_take_string(schema, &reader.rest, &reader.texts);
        HS_TRY(reader.texts.status);
        HS_TRY(HS_PUSH(schema->pool, &reader.text_ends, reader.texts.bytes.count));
    }
    HS_TRY(read_tree(&reader));
    if (!reader.is_sound)
        *schema = (struct hs_jfr_schema){schema->pool, .steps_left = schema->steps_left};
    *is_sound &= reader.is_sound;
    return HS_OK;
}

/* Of two with one id the first counts. */
static hs_status read_constant(struct reader *reader, const struct hs_jfr_type *type)
{
    struct hs_jfr_schema *schema = reader->schema;
    const uint64_t id = take_number(reader);
    const struct hs_bytes start = reader->rest;
    reader->is_sound = reader->is_sound && hs_jfr_take_value(schema, type, &reader->rest);
    if (!reader->is_sound)
        return HS_OK;
    uint32_t *place;
    HS_TRY(hs_dict_slot(schema->pool, &schema->constant_places,
                        HS_KEY((uint64_t)(type - schema->types.at), id), &place));
    if (*place != HS_NONE)
        return HS_OK;
    *place = schema->constants.count;
    return HS_PUSH(schema->pool, &schema->constants, hs_head(start, start.size - reader->rest.size));
}

hs_status hs_jfr_read_constants(struct hs_jfr_schema *schema, struct hs_bytes record, bool *is_sound)
{
    hs_u8_array copy = {0};
    HS_TRY(HS_APPEND(schema->pool, &copy, record.data, record.size));
    struct reader reader = {schema, hs_bytes_at(copy.at, copy.count), .is_sound = true};
    skip_opening(&reader);
    take_number(&reader); /* The way to the previous such record. */
    take_number(&reader); /* Why it was written. */
    for (uint64_t pools = take_number(&reader); pools && reader.is_sound; pools--) {
        const struct hs_jfr_type *type = hs_jfr_type_of(schema, take_number(&reader));
        for (uint64_t count = take_number(&reader); count && reader.is_sound; count--)
            HS_TRY(read_constant(&reader, type));
    }
    *is_sound &= reader.is_sound;
    return HS_OK;
}
