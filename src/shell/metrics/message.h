/* Writes a protobuf message field by field, in the binary, text or JSON encoding. Fields are named as in the
 * .proto file, and the elements of a repeated one must follow each other. */
#ifndef SHELL_METRICS_MESSAGE_H
#define SHELL_METRICS_MESSAGE_H

#include "host/rows.h"

#include <protobuf-c/protobuf-c.h>

/* The numbers are the RPC's. */
enum encoding { ENCODING_BINARY, ENCODING_TEXT, ENCODING_JSON };

enum { DEEPEST_MESSAGE = 4 };

struct message_writer {
    enum encoding encoding;
    struct buffer *out;
    int depth;  /* The number of nested messages that are open. */
    int indent; /* In levels. */
    struct open_message {
        const ProtobufCMessageDescriptor *type;
        const ProtobufCFieldDescriptor *last_field; /* NULL before the first. */
        size_t start;                               /* Of its fields in `out`. */
    } open[DEEPEST_MESSAGE + 1];
};

/* `out` is empty. */
struct message_writer message_start(const ProtobufCMessageDescriptor *type, enum encoding encoding,
                                    struct buffer *out);
void message_finish(struct message_writer *writer);

/* Writes a column of the cursor's row as the field of the same name, unless it is NULL. */
void message_add_column(struct message_writer *writer, const heapsql_cursor *cursor, int column);

/* Later fields go inside this one. */
void message_enter(struct message_writer *writer, const char *field_name);

/* Closes nested messages until `depth` are open. */
void message_return_to(struct message_writer *writer, int depth);

#endif
