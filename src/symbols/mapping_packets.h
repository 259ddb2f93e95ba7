/* Writes the classes of a mapping as the messages of protos/names.proto. */
#ifndef SYMBOLS_MAPPING_PACKETS_H
#define SYMBOLS_MAPPING_PACKETS_H

#include "base/buffer.h"
#include "symbols/mapped_class.h"

struct mapping_writer {
    struct hs_buffer *trace;
    struct hs_bytes package;
    struct hs_buffer mapping, class, member, detail, name, merged_names;
};

struct mapping_writer mapping_writer_new(struct hs_pool *pool, struct hs_buffer *trace,
                                         struct hs_bytes package);

hs_status mapping_write_class(struct mapping_writer *writer, struct mapped_class *class);

/* Appends the classes so far to the trace. */
hs_status mapping_end_packet(struct mapping_writer *writer);

#endif
