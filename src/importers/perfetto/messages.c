#include "importers/perfetto/messages.h"

#include <inttypes.h>
#include <limits.h>

struct decoding {
    struct hs_perfetto *importer;
    bool out_of_memory;
};

static void *allocate(void *context, size_t size)
{
    struct decoding *decoding = context;
    void *data = hs_arena_alloc(decoding->importer->pool, &decoding->importer->messages, size);
    decoding->out_of_memory |= !data;
    return data;
}

static void keep(void *context, void *data)
{
    (void)context;
    (void)data;
}

hs_status hs_decode(struct hs_perfetto *importer, const ProtobufCMessageDescriptor *type,
                    struct hs_bytes bytes, void *out)
{
    struct decoding decoding = {.importer = importer};
    ProtobufCAllocator allocator = {allocate, keep, &decoding};
    void *message = protobuf_c_message_unpack(type, &allocator, bytes.size, bytes.data);
    memcpy(out, &message, sizeof message);
    if (decoding.out_of_memory)
        return HS_NOMEM;
    return message ? HS_OK : hs_report_malformed(importer, type->short_name);
}

const char *hs_enum_name(const ProtobufCEnumDescriptor *type, uint64_t value)
{
    const ProtobufCEnumValue *found =
        value > INT_MAX ? NULL : protobuf_c_enum_descriptor_get_value(type, (int)value);
    return found ? found->name : NULL;
}

hs_status hs_report_malformed(struct hs_perfetto *importer, const char *message_name)
{
    hs_count(importer->store, HS_STAT_MALFORMED_MESSAGE);
    return hs_warn(importer->store, HS_STAT_MALFORMED_MESSAGE, hs_packet_offset(importer),
                   "a packet holds a damaged %s message", message_name);
}

static void print_quoted(struct hs_buffer *text, struct hs_bytes bytes)
{
    hs_buffer_add_text(text, "\"");
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = bytes.data[i];
        if (byte < ' ' || byte > '~')
            hs_buffer_format(text, "\\%03o", byte);
        else
            hs_buffer_format(text, "%s%c", byte == '"' || byte == '\\' ? "\\" : "", byte);
    }
    hs_buffer_add_text(text, "\"");
}

static void print_number(struct hs_buffer *text, const ProtobufCFieldDescriptor *field, uint64_t value)
{
    const char *name = field->type == PROTOBUF_C_TYPE_ENUM ? hs_enum_name(field->descriptor, value) : NULL;
    if (name)
        hs_buffer_add_text(text, name);
    else if (field->type == PROTOBUF_C_TYPE_BOOL)
        hs_buffer_add_text(text, value ? "true" : "false");
    else if (field->type == PROTOBUF_C_TYPE_UINT64)
        hs_buffer_format(text, "%" PRIu64, value);
    else
        hs_buffer_format(text, "%" PRId64, (int64_t)value);
}

/* NOLINTNEXTLINE(misc-no-recursion): only as deep as our .proto files nest, and none is recursive. */
static void print_fields(struct hs_buffer *text, const ProtobufCMessageDescriptor *type,
                         struct hs_bytes message, int indent)
{
    struct hs_wire wire = hs_wire_open(message);
    for (struct hs_wire_field value; hs_wire_next(&wire, &value);) {
        const ProtobufCFieldDescriptor *field = protobuf_c_message_descriptor_get_field(type, value.tag >> 3);
        bool is_delimited =
            field && (field->type == PROTOBUF_C_TYPE_MESSAGE || field->type == PROTOBUF_C_TYPE_BYTES);
        if (!field || value.tag != (is_delimited ? HS_BYTES(field->id) : HS_VARINT(field->id)))
            continue;
        hs_buffer_format(text, "%s%*s%s", text->bytes.count ? "\n" : "", indent, "", field->name);
        hs_buffer_add_text(text, field->type == PROTOBUF_C_TYPE_MESSAGE ? " {" : ": ");
        if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
            print_fields(text, field->descriptor, value.bytes, indent + 2);
            hs_buffer_format(text, "\n%*s}", indent, "");
        } else if (is_delimited) {
            print_quoted(text, value.bytes);
        } else {
            print_number(text, field, value.value);
        }
    }
}

void hs_print_message(struct hs_buffer *text, const ProtobufCMessageDescriptor *type, struct hs_bytes message)
{
    print_fields(text, type, message, 0);
}
