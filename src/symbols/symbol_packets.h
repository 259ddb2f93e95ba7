/* Writes symbols as the messages of protos/names.proto, a packet for each binary. */
#ifndef HS_SYMBOLS_SYMBOL_PACKETS_H
#define HS_SYMBOLS_SYMBOL_PACKETS_H

#include "base/buffer.h"
#include "symbols/symbols.h"

hs_status hs_symbols_write_packets(struct hs_buffer *trace, const struct hs_symbols *symbols);

#endif
