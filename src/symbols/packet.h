/* Wraps a message as a packet of a trace. */
#ifndef HS_SYMBOLS_PACKET_H
#define HS_SYMBOLS_PACKET_H

#include "base/wire_writer.h"

enum packet_field { PACKET_MODULE_SYMBOLS = 61, PACKET_DEOBFUSCATION_MAPPING = 64 };

hs_status hs_packet_append(struct hs_buffer *trace, enum packet_field field, const struct hs_buffer *message);

#endif
