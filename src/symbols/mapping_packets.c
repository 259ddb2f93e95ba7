#include "symbols/mapping_packets.h"

#include "symbols/packet.h"

enum { MAPPING_PACKAGE = 1, MAPPING_CLASS = 3, MAPPING_MERGED_CLASS = 1000 };
enum { OBFUSCATED_NAME = 1, ORIGINAL_NAME }; /* Of a class or a member. */
enum { CLASS_FIELD = 3, CLASS_METHOD, CLASS_SOURCE_FILE = 1000, CLASS_ID };
enum { ID_FIELD_NAME = 1, ID_VALUE };
enum { METHOD_FIRST_LINE = 3, METHOD_LAST_LINE, METHOD_FIRST_SOURCE_LINE, METHOD_LAST_SOURCE_LINE };
enum { METHOD_IS_INLINED = 1000, METHOD_IS_SYNTHESIZED, METHOD_IS_OUTLINE, METHOD_OUTLINE_CALL };
enum { CALL_OUTLINE_LINE = 1, CALL_LINE };
enum { FULL_PACKET = 250 << 20 }; /* Readers refuse one past 256 MiB. */

struct writer {
    struct hs_buffer *trace;
    struct hs_bytes package;
    struct hs_buffer mapping, class, member, detail;
};

static void start_message(struct hs_buffer *message, struct hs_bytes obfuscated, struct hs_bytes original)
{
    hs_wire_add_bytes(hs_buffer_reset(message), OBFUSCATED_NAME, obfuscated);
    hs_wire_add_bytes(message, ORIGINAL_NAME, original);
}

static void add_cell(struct hs_buffer *message, uint32_t number, struct hs_cell cell)
{
    if (cell.present)
        hs_wire_add_integer(message, number, (uint64_t)cell.value);
}

static void add_flag(struct hs_buffer *message, uint32_t number, bool is_set)
{
    if (is_set)
        hs_wire_add_integer(message, number, 1);
}

static void write_member(struct writer *writer, uint32_t number, const struct hs_member_mapping *member)
{
    struct hs_buffer *message = &writer->member;
    start_message(message, member->obfuscated, member->deobfuscated);
    add_cell(message, METHOD_FIRST_LINE, member->code.first_line);
    add_cell(message, METHOD_LAST_LINE, member->code.last_line);
    add_cell(message, METHOD_FIRST_SOURCE_LINE, member->code.first_source_line);
    add_cell(message, METHOD_LAST_SOURCE_LINE, member->code.last_source_line);
    add_flag(message, METHOD_IS_INLINED, member->code.is_inlined);
    add_flag(message, METHOD_IS_SYNTHESIZED, member->code.is_synthesized);
    add_flag(message, METHOD_IS_OUTLINE, member->code.is_outline);
    for (uint32_t i = 0; i < member->outline_call_count; i++) {
        struct hs_buffer *call = hs_buffer_reset(&writer->detail);
        hs_wire_add_integer(call, CALL_OUTLINE_LINE, member->outline_calls[i].outline_line);
        hs_wire_add_integer(call, CALL_LINE, member->outline_calls[i].line);
        hs_wire_add_nested(message, METHOD_OUTLINE_CALL, call);
    }
    hs_wire_add_nested(&writer->class, number, message);
}

static void write_id(struct writer *writer, const struct hs_class_id *id)
{
    struct hs_buffer *message = hs_buffer_reset(&writer->detail);
    if (id->field.size)
        hs_wire_add_bytes(message, ID_FIELD_NAME, id->field);
    add_cell(message, ID_VALUE, id->value);
    hs_wire_add_nested(&writer->class, CLASS_ID, message);
}

static hs_status end_packet(struct writer *writer)
{
    hs_wire_add_bytes(&writer->mapping, MAPPING_PACKAGE, writer->package);
    HS_TRY(hs_packet_append(writer->trace, PACKET_DEOBFUSCATION_MAPPING, &writer->mapping));
    hs_buffer_reset(&writer->mapping);
    return HS_OK;
}

static hs_status write_class(void *context, const struct hs_class_mapping *class)
{
    struct writer *writer = context;
    start_message(&writer->class, class->obfuscated, class->deobfuscated);
    for (uint32_t i = 0; i < class->field_count; i++)
        write_member(writer, CLASS_FIELD, &class->fields[i]);
    for (uint32_t i = 0; i < class->method_count; i++)
        write_member(writer, CLASS_METHOD, &class->methods[i]);
    if (class->source_file.size)
        hs_wire_add_bytes(&writer->class, CLASS_SOURCE_FILE, class->source_file);
    for (uint32_t i = 0; i < class->id_count; i++)
        write_id(writer, &class->ids[i]);
    /* The parts of a class stay in its packet. */
    if (!class->is_merged && (uint64_t)writer->mapping.bytes.count + writer->class.bytes.count > FULL_PACKET)
        HS_TRY(end_packet(writer));
    hs_wire_add_nested(&writer->mapping, class->is_merged ? MAPPING_MERGED_CLASS : MAPPING_CLASS,
                       &writer->class);
    return writer->mapping.status;
}

hs_status hs_mapping_write_packets(struct hs_buffer *trace, const struct hs_java_mapping *mapping)
{
    struct hs_pool pool = hs_pool_new(trace->pool->env);
    struct hs_buffer empty = hs_buffer_new(&pool);
    struct writer writer = {trace, hs_java_mapping_package(mapping), empty, empty, empty, empty};
    hs_status status = hs_java_mapping_each(pool.env, mapping, write_class, &writer);
    if (status == HS_OK)
        status = end_packet(&writer);
    hs_pool_clear(&pool);
    return status;
}
