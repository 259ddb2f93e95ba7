/* Writes a mapping as the messages of protos/names.proto. */
#ifndef HS_SYMBOLS_MAPPING_PACKETS_H
#define HS_SYMBOLS_MAPPING_PACKETS_H

#include "symbols/java_mapping.h"

hs_status hs_mapping_write_packets(struct hs_buffer *trace, const struct hs_java_mapping *mapping);

#endif
