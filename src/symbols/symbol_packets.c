#include "symbols/symbol_packets.h"

#include "symbols/packet.h"

#include <stdlib.h>

enum { MODULE_PATH = 1, MODULE_BUILD_ID, MODULE_ADDRESS };
enum { ADDRESS_VALUE = 1, ADDRESS_LINE };
enum { LINE_FUNCTION = 1, LINE_FILE, LINE_NUMBER };

struct writer {
    const struct hs_symbols *symbols;
    struct hs_buffer module, address, detail;
};

static void write_line(struct writer *writer, struct hs_source_line line)
{
    struct hs_buffer *message = hs_buffer_reset(&writer->detail);
    hs_wire_add_bytes(message, LINE_FUNCTION, hs_symbols_text(writer->symbols, line.function));
    if (line.file) {
        hs_wire_add_bytes(message, LINE_FILE, hs_symbols_text(writer->symbols, line.file));
        hs_wire_add_integer(message, LINE_NUMBER, line.number);
    }
    hs_wire_add_nested(&writer->address, ADDRESS_LINE, message);
}

/* `hex` has been found equal to a file's build id, or to a file's name. */
static void write_build_id(struct writer *writer, const char *hex)
{
    struct hs_buffer *raw = hs_buffer_reset(&writer->detail);
    for (; hex[0] && hex[1]; hex += 2)
        hs_buffer_add_char(raw, (char)strtoul((const char[]){hex[0], hex[1], '\0'}, NULL, 16));
    hs_wire_add_nested(&writer->module, MODULE_BUILD_ID, raw);
}

static const struct hs_buffer *write_module(struct writer *writer, const struct hs_binary *binary)
{
    hs_wire_add_bytes(hs_buffer_reset(&writer->module), MODULE_PATH, hs_text(binary->path));
    write_build_id(writer, binary->build_id);
    for (uint32_t i = binary->resolved.begin; i < binary->resolved.end; i++) {
        const struct hs_resolved_address *address = &writer->symbols->resolved.at[i];
        hs_wire_add_integer(hs_buffer_reset(&writer->address), ADDRESS_VALUE, address->rel_pc);
        for (uint32_t line = address->lines.begin; line < address->lines.end; line++)
            write_line(writer, writer->symbols->lines.at[line]);
        hs_wire_add_nested(&writer->module, MODULE_ADDRESS, &writer->address);
    }
    return &writer->module;
}

hs_status hs_symbols_write_packets(struct hs_buffer *trace, const struct hs_symbols *symbols)
{
    struct hs_pool pool = hs_pool_new(trace->pool->env);
    struct hs_buffer empty = hs_buffer_new(&pool);
    struct writer writer = {symbols, empty, empty, empty};
    hs_status status = HS_OK;
    for (uint32_t i = 0; status == HS_OK && i < symbols->binaries.count; i++) {
        if (hs_resolved_count(&symbols->binaries.at[i]))
            status = hs_packet_append(trace, PACKET_MODULE_SYMBOLS,
                                      write_module(&writer, &symbols->binaries.at[i]));
    }
    hs_pool_clear(&pool);
    return status;
}
