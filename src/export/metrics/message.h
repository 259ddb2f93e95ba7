/* Writes a protobuf message field by field, in the binary, text or JSON encoding. Fields are named as in the
 * .proto file, and the elements of a repeated one must follow each other. */
#ifndef HS_EXPORT_METRICS_MESSAGE_H
#define HS_EXPORT_METRICS_MESSAGE_H

#include "export/export.h"

#include <protobuf-c/protobuf-c.h>

enum { HS_DEEPEST_MESSAGE = 4 };

struct hs_message_writer {
    heapsql_metrics_encoding encoding;
    struct hs_export *export;
    struct hs_buffer *out; /* Of the innermost open message. */
    int depth;             /* The number of nested messages that are open. */
    int indent;            /* In levels. */
    struct hs_open_message {
        const ProtobufCMessageDescriptor *type;
        const ProtobufCFieldDescriptor *last_field; /* NULL before the first. */
        struct hs_buffer fields; /* In binary, a nested one's size must come before them. */
    } open[HS_DEEPEST_MESSAGE + 1];
};

/* The message goes to export->out, which is empty. */
struct hs_message_writer hs_message_start(struct hs_export *export, const ProtobufCMessageDescriptor *type,
                                          heapsql_metrics_encoding encoding);
void hs_message_finish(struct hs_message_writer *writer);

/* Writes a column of the cursor's row as the field of the same name, unless it is NULL. */
hs_status hs_message_add_column(struct hs_message_writer *writer, const heapsql_cursor *cursor, int column);

/* Later fields go inside this one. */
void hs_message_enter(struct hs_message_writer *writer, const char *field_name);

/* Closes nested messages until `depth` are open. */
void hs_message_return_to(struct hs_message_writer *writer, int depth);

#endif
