#include "symbols/mapping_packets.h"

#include "symbols/merged_classes.h"
#include "symbols/packet.h"

#include <stdlib.h>

enum { MAPPING_PACKAGE = 1, MAPPING_CLASS = 3, MAPPING_MERGED_CLASS = 1000 };
enum { OBFUSCATED_NAME = 1, ORIGINAL_NAME }; /* Of a class or a member. */
enum { CLASS_FIELD = 3, CLASS_METHOD, CLASS_SOURCE_FILE = 1000, CLASS_ID };
enum { ID_FIELD_NAME = 1, ID_VALUE };
enum { METHOD_FIRST_LINE = 3, METHOD_LAST_LINE, METHOD_FIRST_SOURCE_LINE, METHOD_LAST_SOURCE_LINE };
enum { METHOD_IS_INLINED = 1000, METHOD_IS_SYNTHESIZED, METHOD_IS_OUTLINE, METHOD_OUTLINE_CALL };
enum { CALL_OUTLINE_LINE = 1, CALL_LINE };
enum { FULL_PACKET = 250 << 20 }; /* Readers refuse one past 256 MiB. */

struct mapping_writer mapping_writer_new(struct hs_pool *pool, struct hs_buffer *trace,
                                         struct hs_bytes package)
{
    struct hs_buffer empty = hs_buffer_new(pool);
    return (struct mapping_writer){trace, package, empty, empty, empty, empty, empty, empty};
}

static struct hs_buffer *start_message(struct hs_buffer *message, struct renaming names)
{
    hs_wire_add_bytes(hs_buffer_reset(message), OBFUSCATED_NAME, names.obfuscated);
    hs_wire_add_bytes(message, ORIGINAL_NAME, names.original);
    return message;
}

static int compare_fields(const void *left, const void *right)
{
    const struct renaming *a = left;
    const struct renaming *b = right;
    int order = hs_compare(a->obfuscated, b->obfuscated);
    return order ? order : hs_compare(a->original, b->original);
}

/* Fields of different types may share an obfuscated name. A trace does not tell them apart, so it gets all.
 */
static hs_status write_field(struct mapping_writer *writer, const struct mapped_class *class,
                             const struct renaming *fields, uint32_t count)
{
    struct renaming names = fields[0];
    if (!hs_equal(names.original, fields[count - 1].original)) {
        struct hs_buffer *name = hs_buffer_reset(&writer->name);
        for (uint32_t i = 0; i < count; i++) {
            if (i > 0 && hs_equal(fields[i].original, fields[i - 1].original))
                continue;
            hs_buffer_add_text(name, i > 0 ? " | " : "");
            hs_buffer_add(name, mapped_owner(class, fields[i].original));
            hs_buffer_add_text(name, ".");
            hs_buffer_add(name, hs_after_last(fields[i].original, '.'));
        }
        HS_TRY(name->status);
        names.original = hs_buffer_bytes(name);
    }
    hs_wire_add_nested(&writer->class, CLASS_FIELD, start_message(&writer->member, names));
    return writer->class.status;
}

static hs_status write_fields(struct mapping_writer *writer, struct mapped_class *class)
{
    struct renaming *fields = class->fields.at;
    uint32_t count = class->fields.count;
    if (count)
        qsort(fields, count, sizeof *fields, compare_fields);
    for (struct hs_range same = {0, 0}; same.begin < count; same.begin = same.end) {
        while (same.end < count && hs_equal(fields[same.end].obfuscated, fields[same.begin].obfuscated))
            same.end++;
        HS_TRY(write_field(writer, class, fields + same.begin, same.end - same.begin));
    }
    return HS_OK;
}

/* Methods with one range are each inlined into the next. Two without source lines are overloads instead. */
static bool is_inlined_into(const struct mapped_method *method, const struct mapped_method *next)
{
    return method->first_line >= 0 && method->first_line == next->first_line &&
           method->last_line == next->last_line &&
           hs_equal(method->names.obfuscated, next->names.obfuscated) &&
           (method->first_source_line >= 0 || next->first_source_line >= 0);
}

/* R8 comments on only one of a method's ranges. */
static void relate_methods(struct mapped_class *class)
{
    const struct mapped_method *earlier = NULL;
    for (uint32_t i = 0; i < class->methods.count; i++) {
        struct mapped_method *method = &class->methods.at[i];
        method->is_inlined = i + 1 < class->methods.count && is_inlined_into(method, method + 1);
        if (method->is_inlined)
            continue;
        if (earlier && hs_equal(earlier->signature, method->signature) &&
            hs_equal(earlier->names.obfuscated, method->names.obfuscated)) {
            method->is_synthesized |= earlier->is_synthesized;
            method->is_outline |= earlier->is_outline;
        }
        earlier = method;
    }
}

static void add_line(struct hs_buffer *message, uint32_t number, int64_t line)
{
    if (line >= 0)
        hs_wire_add_integer(message, number, (uint64_t)line);
}

static void add_flag(struct hs_buffer *message, uint32_t number, bool is_set)
{
    if (is_set)
        hs_wire_add_integer(message, number, 1);
}

static void write_method(struct mapping_writer *writer, const struct mapped_class *class,
                         const struct mapped_method *method)
{
    struct hs_buffer *message = start_message(&writer->member, method->names);
    add_line(message, METHOD_FIRST_LINE, method->first_line);
    add_line(message, METHOD_LAST_LINE, method->last_line);
    add_line(message, METHOD_FIRST_SOURCE_LINE, method->first_source_line);
    add_line(message, METHOD_LAST_SOURCE_LINE, method->last_source_line);
    add_flag(message, METHOD_IS_INLINED, method->is_inlined);
    add_flag(message, METHOD_IS_SYNTHESIZED, method->is_synthesized);
    add_flag(message, METHOD_IS_OUTLINE, method->is_outline);
    for (uint32_t i = method->outline_calls.begin; i < method->outline_calls.end; i++) {
        struct hs_buffer *call = hs_buffer_reset(&writer->detail);
        hs_wire_add_integer(call, CALL_OUTLINE_LINE, class->outline_calls.at[i].outline_line);
        hs_wire_add_integer(call, CALL_LINE, class->outline_calls.at[i].line);
        hs_wire_add_nested(message, METHOD_OUTLINE_CALL, call);
    }
    hs_wire_add_nested(&writer->class, CLASS_METHOD, message);
}

static void write_ids(struct mapping_writer *writer, const struct mapped_class *class, struct hs_range ids)
{
    for (uint32_t i = ids.begin; i < ids.end; i++) {
        const struct class_id *id = &class->ids.at[i];
        struct hs_buffer *message = hs_buffer_reset(&writer->detail);
        if (id->field.size)
            hs_wire_add_bytes(message, ID_FIELD_NAME, id->field);
        if (id->has_value)
            hs_wire_add_integer(message, ID_VALUE, (uint64_t)id->value);
        hs_wire_add_nested(&writer->class, CLASS_ID, message);
    }
}

hs_status mapping_end_packet(struct mapping_writer *writer)
{
    hs_wire_add_bytes(&writer->mapping, MAPPING_PACKAGE, writer->package);
    HS_TRY(packet_append(writer->trace, PACKET_DEOBFUSCATION_MAPPING, &writer->mapping));
    hs_buffer_reset(&writer->mapping);
    return HS_OK;
}

hs_status mapping_write_class(struct mapping_writer *writer, struct mapped_class *class)
{
    relate_methods(class);
    HS_TRY(mapping_complete_merges(class, &writer->merged_names));
    start_message(&writer->class, class->names);
    HS_TRY(write_fields(writer, class));
    for (uint32_t i = 0; i < class->methods.count; i++)
        write_method(writer, class, &class->methods.at[i]);
    if (class->source_file.size)
        hs_wire_add_bytes(&writer->class, CLASS_SOURCE_FILE, class->source_file);
    if (class->is_part)
        write_ids(writer, class, (struct hs_range){0, class->ids.count});
    else if ((uint64_t)writer->mapping.bytes.count + writer->class.bytes.count > FULL_PACKET)
        HS_TRY(mapping_end_packet(writer));
    hs_wire_add_nested(&writer->mapping, class->is_part ? MAPPING_MERGED_CLASS : MAPPING_CLASS,
                       &writer->class);

    for (uint32_t i = 0; i < class->merged.count; i++) {
        start_message(&writer->class, (struct renaming){class->merged.at[i].name, class->names.obfuscated});
        write_ids(writer, class, class->merged.at[i].ids);
        hs_wire_add_nested(&writer->mapping, MAPPING_MERGED_CLASS, &writer->class);
    }
    return writer->mapping.status;
}
