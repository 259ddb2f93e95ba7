#include "export/metrics/message.h"

#include "base/text.h"
#include "base/wire_writer.h"

static bool is_repeated(const ProtobufCFieldDescriptor *field)
{
    return field && field->label == PROTOBUF_C_LABEL_REPEATED;
}

static void start_line(struct hs_message_writer *writer)
{
    if (writer->out->bytes.count)
        hs_buffer_add_char(writer->out, '\n');
    hs_buffer_add_repeated(writer->out, ' ', 2 * (size_t)writer->indent);
}

static void open_bracket(struct hs_message_writer *writer, char bracket)
{
    hs_buffer_add_char(writer->out, bracket);
    writer->indent++;
}

static void close_bracket(struct hs_message_writer *writer, char bracket, bool has_own_line)
{
    writer->indent--;
    if (has_own_line)
        start_line(writer);
    hs_buffer_add_char(writer->out, bracket);
}

static void begin_json_field(struct hs_message_writer *writer, const ProtobufCFieldDescriptor *field,
                             const ProtobufCFieldDescriptor *previous)
{
    if (is_repeated(previous) && previous != field)
        close_bracket(writer, ']', true);
    if (previous)
        hs_buffer_add_char(writer->out, ',');
    start_line(writer);
    if (previous == field)
        return;
    hs_buffer_format(writer->out, "\"%s\": ", field->name);
    if (is_repeated(field)) {
        open_bracket(writer, '[');
        start_line(writer);
    }
}

/* Writes all that comes before the value, unless that is binary. */
static const ProtobufCFieldDescriptor *begin_field(struct hs_message_writer *writer, const char *name)
{
    struct hs_open_message *message = &writer->open[writer->depth];
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(message->type, name);
    bool is_message = field->type == PROTOBUF_C_TYPE_MESSAGE;
    if (writer->encoding == HEAPSQL_METRICS_TEXT) {
        start_line(writer);
        hs_buffer_format(writer->out, "%s%s ", name, is_message ? "" : ":");
    } else if (writer->encoding == HEAPSQL_METRICS_JSON) {
        begin_json_field(writer, field, message->last_field);
    }
    message->last_field = field;
    return field;
}

static void append_c_escaped(struct hs_buffer *out, struct hs_bytes text)
{
    static const char special[] = "\a\b\f\n\r\t\v\\'\"";
    static const char letters[] = "abfnrtv\\'\"";
    for (const uint8_t *c = text.data; c < text.data + text.size; c++) {
        const char *found = memchr(special, *c, sizeof special - 1);
        if (found)
            hs_buffer_format(out, "\\%c", letters[found - special]);
        else if (*c < ' ' || *c > '~')
            hs_buffer_format(out, "\\%03o", *c);
        else
            hs_buffer_add_char(out, (char)*c);
    }
}

static void append_string(struct hs_message_writer *writer, const ProtobufCFieldDescriptor *field,
                          struct hs_bytes text)
{
    if (writer->encoding == HEAPSQL_METRICS_BINARY) {
        hs_wire_add_bytes(writer->out, field->id, text);
        return;
    }
    hs_buffer_add_char(writer->out, '"');
    if (writer->encoding == HEAPSQL_METRICS_TEXT)
        append_c_escaped(writer->out, text);
    else
        hs_text_add_json(writer->out, text);
    hs_buffer_add_char(writer->out, '"');
}

static void append_number(struct hs_message_writer *writer, const ProtobufCFieldDescriptor *field,
                          int64_t number)
{
    if (field->type == PROTOBUF_C_TYPE_UINT32)
        number = HS_MIN(HS_MAX(number, 0), UINT32_MAX);
    if (writer->encoding == HEAPSQL_METRICS_BINARY)
        hs_wire_add_integer(writer->out, field->id, (uint64_t)number);
    else if (field->type == PROTOBUF_C_TYPE_BOOL)
        hs_buffer_add_text(writer->out, number ? "true" : "false");
    else
        hs_buffer_add_integer(writer->out, number);
}

hs_status hs_message_add_column(struct hs_message_writer *writer, const heapsql_cursor *cursor, int column)
{
    if (heapsql_column_type(cursor, column) == HEAPSQL_NULL)
        return HS_OK;
    const char *name = heapsql_column_name(cursor, column);
    if (!name)
        return HS_NOMEM;
    const ProtobufCFieldDescriptor *field = begin_field(writer, name);
    if (field->type == PROTOBUF_C_TYPE_STRING)
        append_string(writer, field, hs_export_text(writer->export, cursor, column));
    else
        append_number(writer, field, heapsql_column_integer(cursor, column));
    return writer->out->status;
}

void hs_message_enter(struct hs_message_writer *writer, const char *field_name)
{
    const ProtobufCFieldDescriptor *field = begin_field(writer, field_name);
    struct hs_open_message *message = &writer->open[++writer->depth];
    message->type = field->descriptor;
    message->last_field = NULL;
    if (writer->encoding == HEAPSQL_METRICS_BINARY)
        writer->out = hs_buffer_reset(&message->fields);
    else
        open_bracket(writer, '{');
}

static void end_binary(struct hs_message_writer *writer)
{
    struct hs_open_message *outer = &writer->open[writer->depth - 1];
    const struct hs_buffer *fields = writer->out;
    writer->out = outer == writer->open ? &writer->export->out : &outer->fields;
    hs_wire_add_nested(writer->out, outer->last_field->id, fields);
}

static void end_text(struct hs_message_writer *writer)
{
    const struct hs_open_message *message = &writer->open[writer->depth];
    if (writer->encoding == HEAPSQL_METRICS_JSON && is_repeated(message->last_field))
        close_bracket(writer, ']', true);
    close_bracket(writer, '}', message->last_field || writer->encoding == HEAPSQL_METRICS_TEXT);
}

void hs_message_return_to(struct hs_message_writer *writer, int depth)
{
    for (; writer->depth > depth; writer->depth--) {
        if (writer->encoding == HEAPSQL_METRICS_BINARY)
            end_binary(writer);
        else
            end_text(writer);
    }
}

struct hs_message_writer hs_message_start(struct hs_export *export, const ProtobufCMessageDescriptor *type,
                                          heapsql_metrics_encoding encoding)
{
    struct hs_message_writer writer = {encoding, export, &export->out, .open = {{type}}};
    for (size_t i = 0; i < HS_COUNT(writer.open); i++)
        writer.open[i].fields = hs_buffer_new(&export->pool);
    if (encoding == HEAPSQL_METRICS_JSON)
        open_bracket(&writer, '{');
    return writer;
}

void hs_message_finish(struct hs_message_writer *writer)
{
    hs_message_return_to(writer, 0);
    if (writer->encoding == HEAPSQL_METRICS_JSON)
        end_text(writer);
}
