/* Decoding with protobuf-c, for all but the messages that come by the million. */
#ifndef HS_IMPORTERS_PERFETTO_MESSAGES_H
#define HS_IMPORTERS_PERFETTO_MESSAGES_H

#include <protobuf-c/protobuf-c.h>

#include "importers/perfetto/state.h"

/* Decodes into importer->messages; `out` is the address of a pointer to the generated struct. A message that
 * does not decode is counted and gives NULL. */
hs_status hs_decode(struct hs_perfetto *importer, const ProtobufCMessageDescriptor *type,
                    struct hs_bytes bytes, void *out);

/* Declares `name` as the decoded message, or returns from the calling function if there is none. */
#define HS_DECODE_OR_RETURN(importer, type, descriptor, name, bytes)                                         \
    const type *name = NULL; /* NOLINT(bugprone-macro-parentheses): a declaration. */                        \
    HS_TRY(hs_decode(importer, &(descriptor), bytes, &(name)));                                              \
    if (!(name))                                                                                             \
    return HS_OK

/* An optional `bytes` field: absent, empty or filled. */
#define HS_TEXT_FIELD(message, field) hs_message_bytes((message)->has_##field, (message)->field)

/* An optional integer field as a cell. */
#define HS_CELL_FIELD(message, field) hs_integer_if((message)->has_##field, (int64_t)(message)->field)

static inline struct hs_bytes hs_message_bytes(bool present, ProtobufCBinaryData bytes)
{
    return !present ? HS_ABSENT : bytes.len ? hs_bytes_at(bytes.data, bytes.len) : hs_text("");
}

/* The name of an enumeration's value, or NULL. */
const char *hs_enum_name(const ProtobufCEnumDescriptor *type, uint64_t value);

/* Counts a message that is damaged, and warns at the current packet. */
hs_status hs_report_malformed(struct hs_perfetto *importer, const char *message_name);

static inline hs_status hs_check_wire(struct hs_perfetto *importer, const struct hs_wire *wire,
                                      const char *message_name)
{
    return wire->damaged ? hs_report_malformed(importer, message_name) : HS_OK;
}

/* Appends a message in protobuf's text format. Fields that `type` does not declare are left out. */
void hs_print_message(struct hs_buffer *text, const ProtobufCMessageDescriptor *type,
                      struct hs_bytes message);

#endif
