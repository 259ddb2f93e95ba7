#include "importers/jfr/values.h"

enum { DEEPEST_VALUE = 16, LONGEST_TEXT = 4096 };
enum { NULL_STRING, EMPTY_STRING, CONSTANT_STRING, UTF_8, CHARS, LATIN_1 };

/* The ninth byte is the last, and all its bits count. */
bool hs_jfr_take_varint(struct hs_bytes *bytes, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < bytes->size; i++) {
        const uint64_t byte = bytes->data[i];
        *value |= (i == 8 ? byte : byte & 0x7f) << 7 * i;
        if (i == 8 || byte < 0x80) {
            *bytes = hs_skip(*bytes, i + 1);
            return true;
        }
    }
    return false;
}

static bool take_bytes(struct hs_bytes *bytes, uint64_t count)
{
    if (count > bytes->size)
        return false;
    *bytes = hs_skip(*bytes, (size_t)count);
    return true;
}

static bool take_step(struct hs_jfr_schema *schema)
{
    if (!schema->steps_left)
        return false;
    schema->steps_left--;
    return true;
}

const struct hs_jfr_type *hs_jfr_type_of(const struct hs_jfr_schema *schema, uint64_t id)
{
    uint32_t place = hs_map_get(&schema->type_places, id);
    return place == HS_NONE ? NULL : &schema->types.at[place];
}

static struct hs_jfr_value find_constant(const struct hs_jfr_schema *schema, const struct hs_jfr_type *type,
                                         uint64_t id)
{
    uint32_t place =
        type ? hs_dict_get(&schema->constant_places, HS_KEY((uint64_t)(type - schema->types.at), id))
             : HS_NONE;
    return place == HS_NONE ? (struct hs_jfr_value){0}
                            : (struct hs_jfr_value){type, schema->constants.at[place], place + 1};
}

static void add_char(struct hs_buffer *text, uint16_t unit)
{
    const uint8_t three[] = {(uint8_t)(0xe0 | unit >> 12), (uint8_t)(0x80 | (unit >> 6 & 0x3f)),
                             (uint8_t)(0x80 | (unit & 0x3f))};
    if (unit < 0x80)
        hs_buffer_add_char(text, (char)unit);
    else if (unit < 0x800)
        hs_buffer_add(text, hs_bytes_at((const uint8_t[]){(uint8_t)(0xc0 | unit >> 6), three[2]}, 2));
    else
        hs_buffer_add(text, hs_bytes_at(three, sizeof three));
}

static bool take_chars(struct hs_jfr_schema *schema, struct hs_bytes *bytes, uint64_t count,
                       struct hs_buffer *text)
{
    for (uint64_t i = 0, unit; i < count; i++) {
        if (!take_step(schema) || !hs_jfr_take_varint(bytes, &unit))
            return false;
        if (text && i < LONGEST_TEXT)
            add_char(text, (uint16_t)unit);
    }
    return true;
}

bool hs_jfr_take_string(struct hs_jfr_schema *schema, struct hs_bytes *bytes, struct hs_buffer *text)
{
    const uint8_t *encoding = bytes->data;
    uint64_t size;
    if (!take_bytes(bytes, 1) || *encoding > LATIN_1)
        return false;
    if (*encoding < CONSTANT_STRING)
        return true;
    if (!hs_jfr_take_varint(bytes, &size))
        return false;
    if (*encoding == CONSTANT_STRING)
        return true;
    if (*encoding == CHARS)
        return take_chars(schema, bytes, size, text);
    const struct hs_bytes kept = hs_head(*bytes, (size_t)HS_MIN(size, LONGEST_TEXT));
    if (text && *encoding == UTF_8)
        hs_buffer_add(text, kept);
    for (size_t i = 0; text && *encoding == LATIN_1 && i < kept.size; i++)
        add_char(text, kept.data[i]);
    return take_bytes(bytes, size);
}

static bool take_nested(struct hs_jfr_schema *schema, const struct hs_jfr_type *type, struct hs_bytes *bytes,
                        unsigned depth);

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited. */
static bool take_field(struct hs_jfr_schema *schema, const struct hs_jfr_field *field, struct hs_bytes *bytes,
                       unsigned depth)
{
    uint64_t count = 1;
    if (field->is_array && !(hs_jfr_take_varint(bytes, &count) && count <= bytes->size))
        return false;
    const struct hs_jfr_type *type = field->is_constant ? NULL : hs_jfr_type_of(schema, field->type_id);
    for (uint64_t id; count; count--)
        if (!take_step(schema) ||
            !(field->is_constant ? hs_jfr_take_varint(bytes, &id) : take_nested(schema, type, bytes, depth)))
            return false;
    return take_step(schema);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool take_nested(struct hs_jfr_schema *schema, const struct hs_jfr_type *type, struct hs_bytes *bytes,
                        unsigned depth)
{
    uint64_t number;
    if (!type || depth == DEEPEST_VALUE)
        return false;
    switch (type->form) {
    case HS_JFR_BYTE:
        return take_bytes(bytes, 1);
    case HS_JFR_VARINT:
        return hs_jfr_take_varint(bytes, &number);
    case HS_JFR_FLOAT:
        return take_bytes(bytes, sizeof(float));
    case HS_JFR_DOUBLE:
        return take_bytes(bytes, sizeof(double));
    case HS_JFR_STRING:
        return hs_jfr_take_string(schema, bytes, NULL);
    case HS_JFR_STRUCT:
        break;
    }
    for (uint32_t i = type->fields.begin; i < type->fields.end; i++)
        if (!take_field(schema, &schema->fields.at[i], bytes, depth + 1))
            return false;
    return true;
}

bool hs_jfr_take_value(struct hs_jfr_schema *schema, const struct hs_jfr_type *type, struct hs_bytes *bytes)
{
    return take_nested(schema, type, bytes, 0);
}

/* Moves to the field of that name. NULL if there is none. */
static const struct hs_jfr_field *seek(struct hs_jfr_schema *schema, struct hs_jfr_value *owner,
                                       const char *name)
{
    const struct hs_range fields = owner->type ? owner->type->fields : (struct hs_range){0, 0};
    const struct hs_bytes wanted = hs_text(name);
    for (uint32_t i = fields.begin; i < fields.end; i++) {
        if (hs_equal(schema->fields.at[i].name, wanted))
            return &schema->fields.at[i];
        if (!take_field(schema, &schema->fields.at[i], &owner->bytes, 0))
            break;
    }
    return NULL;
}

static struct hs_jfr_value value_at(const struct hs_jfr_schema *schema, const struct hs_jfr_field *field,
                                    struct hs_bytes bytes)
{
    const struct hs_jfr_type *type = hs_jfr_type_of(schema, field->type_id);
    uint64_t id;
    if (!field->is_constant)
        return (struct hs_jfr_value){type, bytes};
    return hs_jfr_take_varint(&bytes, &id) ? find_constant(schema, type, id) : (struct hs_jfr_value){0};
}

struct hs_jfr_value hs_jfr_get(struct hs_jfr_schema *schema, struct hs_jfr_value owner, const char *name)
{
    const struct hs_jfr_field *field = seek(schema, &owner, name);
    return field && !field->is_array ? value_at(schema, field, owner.bytes) : (struct hs_jfr_value){0};
}

struct hs_jfr_elements hs_jfr_get_array(struct hs_jfr_schema *schema, struct hs_jfr_value owner,
                                        const char *name)
{
    const struct hs_jfr_field *field = seek(schema, &owner, name);
    uint64_t count;
    if (!field || !field->is_array || !hs_jfr_take_varint(&owner.bytes, &count) || count > owner.bytes.size)
        return (struct hs_jfr_elements){0};
    return (struct hs_jfr_elements){field, owner.bytes, count};
}

bool hs_jfr_next(struct hs_jfr_schema *schema, struct hs_jfr_elements *elements, struct hs_jfr_value *element)
{
    if (!elements->left)
        return false;
    elements->left--;
    struct hs_jfr_field one = *elements->field;
    one.is_array = false;
    *element = value_at(schema, &one, elements->bytes);
    return take_field(schema, &one, &elements->bytes, 0);
}

int64_t hs_jfr_integer(struct hs_jfr_schema *schema, struct hs_jfr_value owner, const char *name)
{
    struct hs_jfr_value value = hs_jfr_get(schema, owner, name);
    uint64_t number;
    bool is_read =
        value.type && value.type->form == HS_JFR_VARINT && hs_jfr_take_varint(&value.bytes, &number);
    return is_read ? (int64_t)number : 0;
}

void hs_jfr_add_text(struct hs_jfr_schema *schema, struct hs_jfr_value owner, const char *name,
                     struct hs_buffer *text)
{
    struct hs_jfr_value value = hs_jfr_get(schema, owner, name);
    if (value.type && value.type->fields.end - value.type->fields.begin == 1)
        value = value_at(schema, &schema->fields.at[value.type->fields.begin], value.bytes);
    if (!value.type || value.type->form != HS_JFR_STRING)
        return;
    struct hs_bytes rest = hs_skip(value.bytes, 1);
    uint64_t id;
    if (value.bytes.size && *value.bytes.data == CONSTANT_STRING && hs_jfr_take_varint(&rest, &id))
        value = find_constant(schema, value.type, id);
    hs_jfr_take_string(schema, &value.bytes, text);
}
