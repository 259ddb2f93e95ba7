#include "generator.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_TEXT = 200 };
enum { STRING_ID = 1, STRING_TEXT = 2 };

static struct hs_env env;
static struct hs_pool pool = {.env = &env};

static void check_memory(bool is_enough)
{
    if (is_enough)
        return;
    fputs("generate: out of memory\n", stderr);
    exit(1);
}

void *allocate(size_t count, size_t item_size)
{
    void *items = hs_alloc(&pool, count, item_size);
    check_memory(items);
    return items;
}

/* SplitMix64. */
uint32_t below(uint32_t end)
{
    static uint64_t state = 1;
    uint64_t bits = state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (uint32_t)((bits ^ bits >> 31) % end);
}

uint32_t skewed(uint32_t end)
{
    return below(below(below(end) + 1) + 1);
}

struct hs_buffer new_buffer(void)
{
    return hs_buffer_new(&pool);
}

HS_PRINTF(3, 0)
static void put_formatted(struct hs_buffer *out, uint32_t field, const char *format, va_list arguments)
{
    char text[LONGEST_TEXT];
    vsnprintf(text, sizeof text, format, arguments);
    hs_wire_add_bytes(out, field, hs_text(text));
}

void put_text(struct hs_buffer *out, uint32_t field, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_formatted(out, field, format, arguments);
    va_end(arguments);
}

void put_interned(struct hs_buffer *out, uint32_t field, uint64_t id, const char *format, ...)
{
    static struct hs_buffer string = {.pool = &pool};
    put_number(&string, STRING_ID, id);
    va_list arguments;
    va_start(arguments, format);
    put_formatted(&string, STRING_TEXT, format, arguments);
    va_end(arguments);
    put_nested(out, field, &string);
}

void put_nested(struct hs_buffer *out, uint32_t field, struct hs_buffer *inner)
{
    hs_wire_add_nested(out, field, inner);
    check_memory(out->status == HS_OK);
    hs_buffer_reset(inner);
}

void write_packet(enum hs_packet_field field, struct hs_buffer *payload, uint64_t ts, uint32_t sequence_flags)
{
    static struct hs_buffer packet = {.pool = &pool};
    static struct hs_buffer record = {.pool = &pool};
    if (sequence_flags)
        put_number(&packet, HS_PACKET_SEQUENCE_FLAGS, sequence_flags);
    put_nested(&packet, field, payload);
    put_number(&packet, HS_PACKET_TIMESTAMP, ts);
    put_number(&packet, HS_PACKET_SEQUENCE_ID, 1);
    put_nested(hs_buffer_reset(&record), HS_TRACE_PACKET, &packet);
    fwrite(record.bytes.at, 1, record.bytes.count, stdout);
}
