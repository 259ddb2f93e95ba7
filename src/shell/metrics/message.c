#include "shell/metrics/message.h"

#include "base/wire.h"
#include "host/varint.h"
#include "shell/formats/format.h"

static bool is_repeated(const ProtobufCFieldDescriptor *field)
{
    return field && field->label == PROTOBUF_C_LABEL_REPEATED;
}

static void start_line(struct message_writer *writer)
{
    if (writer->out->size)
        buffer_append_char(writer->out, '\n');
    buffer_append_repeated(writer->out, ' ', 2 * (size_t)writer->indent);
}

static void open_bracket(struct message_writer *writer, char bracket)
{
    buffer_append_char(writer->out, bracket);
    writer->indent++;
}

static void close_bracket(struct message_writer *writer, char bracket, bool has_own_line)
{
    writer->indent--;
    if (has_own_line)
        start_line(writer);
    buffer_append_char(writer->out, bracket);
}

static void begin_json_field(struct message_writer *writer, const ProtobufCFieldDescriptor *field,
                             const ProtobufCFieldDescriptor *previous)
{
    if (is_repeated(previous) && previous != field)
        close_bracket(writer, ']', true);
    if (previous)
        buffer_append_char(writer->out, ',');
    start_line(writer);
    if (previous == field)
        return;
    buffer_printf(writer->out, "\"%s\": ", field->name);
    if (is_repeated(field)) {
        open_bracket(writer, '[');
        start_line(writer);
    }
}

/* Writes all that comes before the value. */
static const ProtobufCFieldDescriptor *begin_field(struct message_writer *writer, const char *name)
{
    struct open_message *message = &writer->open[writer->depth];
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(message->type, name);
    bool is_message = field->type == PROTOBUF_C_TYPE_MESSAGE;
    if (writer->encoding == ENCODING_BINARY) {
        bool is_delimited = is_message || field->type == PROTOBUF_C_TYPE_STRING;
        varint_append(writer->out, is_delimited ? HS_BYTES(field->id) : HS_VARINT(field->id));
    } else if (writer->encoding == ENCODING_TEXT) {
        start_line(writer);
        buffer_printf(writer->out, "%s%s ", name, is_message ? "" : ":");
    } else {
        begin_json_field(writer, field, message->last_field);
    }
    message->last_field = field;
    return field;
}

static void append_c_escaped(struct buffer *out, const char *text)
{
    static const char special[] = "\a\b\f\n\r\t\v\\'\"";
    static const char letters[] = "abfnrtv\\'\"";
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            buffer_printf(out, "\\%c", letters[found - special]);
        else if (*text < ' ' || *text > '~')
            buffer_printf(out, "\\%03o", (unsigned char)*text);
        else
            buffer_append_char(out, *text);
    }
}

static void append_string(struct message_writer *writer, const char *text)
{
    if (writer->encoding == ENCODING_BINARY) {
        varint_append(writer->out, strlen(text));
        buffer_append_string(writer->out, text);
        return;
    }
    buffer_append_char(writer->out, '"');
    if (writer->encoding == ENCODING_TEXT)
        append_c_escaped(writer->out, text);
    else
        json_append_escaped(writer->out, text, strlen(text));
    buffer_append_char(writer->out, '"');
}

static void append_number(struct message_writer *writer, ProtobufCType type, int64_t number)
{
    if (type == PROTOBUF_C_TYPE_UINT32)
        number = HS_MIN(HS_MAX(number, 0), UINT32_MAX);
    if (writer->encoding == ENCODING_BINARY)
        varint_append(writer->out, (uint64_t)number);
    else if (type == PROTOBUF_C_TYPE_BOOL)
        buffer_append_string(writer->out, number ? "true" : "false");
    else
        buffer_append_integer(writer->out, number);
}

void message_add_column(struct message_writer *writer, const heapsql_cursor *cursor, int column)
{
    if (heapsql_column_type(cursor, column) == HEAPSQL_NULL)
        return;
    const ProtobufCFieldDescriptor *field = begin_field(writer, heapsql_column_name(cursor, column));
    if (field->type == PROTOBUF_C_TYPE_STRING)
        append_string(writer, allocated((void *)heapsql_column_text(cursor, column, NULL)));
    else
        append_number(writer, field->type, heapsql_column_integer(cursor, column));
}

void message_enter(struct message_writer *writer, const char *field_name)
{
    const ProtobufCFieldDescriptor *field = begin_field(writer, field_name);
    if (writer->encoding != ENCODING_BINARY)
        open_bracket(writer, '{');
    writer->open[++writer->depth] = (struct open_message){field->descriptor, .start = writer->out->size};
}

/* A message's size comes before its fields, and is known only after them. */
static void insert_size(struct buffer *out, size_t start)
{
    size_t size = out->size - start;
    varint_append(out, size);
    char prefix[HS_LONGEST_VARINT];
    size_t prefix_size = out->size - start - size;
    memcpy(prefix, out->data + start + size, prefix_size);
    memmove(out->data + start + prefix_size, out->data + start, size);
    memcpy(out->data + start, prefix, prefix_size);
}

static void end_message(struct message_writer *writer)
{
    const struct open_message *message = &writer->open[writer->depth];
    if (writer->encoding == ENCODING_JSON && is_repeated(message->last_field))
        close_bracket(writer, ']', true);
    if (writer->encoding == ENCODING_BINARY)
        insert_size(writer->out, message->start);
    else
        close_bracket(writer, '}', message->last_field || writer->encoding == ENCODING_TEXT);
}

void message_return_to(struct message_writer *writer, int depth)
{
    for (; writer->depth > depth; writer->depth--)
        end_message(writer);
}

struct message_writer message_start(const ProtobufCMessageDescriptor *type, enum encoding encoding,
                                    struct buffer *out)
{
    struct message_writer writer = {encoding, out, .open = {{type}}};
    if (encoding == ENCODING_JSON)
        open_bracket(&writer, '{');
    return writer;
}

void message_finish(struct message_writer *writer)
{
    message_return_to(writer, 0);
    if (writer->encoding == ENCODING_JSON)
        end_message(writer);
}
