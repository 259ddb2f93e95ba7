#include "trace_builder.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "random.h"
#include "testing.h"

enum { SNAPSHOT_CLOCKS = 1, CLOCK_ID = 1, CLOCK_TIMESTAMP = 2 };
enum { MONOTONIC_COARSE = 4, BOOTTIME = 6 };
enum { STRING_IID = 1, STRING_TEXT = 2 };

struct test_trace new_trace(void)
{
    struct test_trace trace = {.bytes = new_buffer(), .ts = 1000, .sequences = 1};
    struct hs_buffer snapshot = new_buffer();
    static const uint32_t clocks[] = {MONOTONIC_COARSE, BOOTTIME};
    for (size_t i = 0; i < HS_COUNT(clocks); i++) {
        uint32_t clock = begin_message(&snapshot, SNAPSHOT_CLOCKS);
        put_number(&snapshot, CLOCK_ID, clocks[i]);
        put_number(&snapshot, CLOCK_TIMESTAMP, 1);
        end_message(&snapshot, clock);
    }
    add_payload(&trace, trace.sequences, HS_PACKET_CLOCK_SNAPSHOT, bytes_of(&snapshot));
    return trace;
}

void add_packet(struct test_trace *trace, uint32_t sequence, struct hs_bytes fields)
{
    struct hs_buffer *out = &trace->bytes;
    bool fields_go_first = one_in(2);
    uint32_t packet = begin_message(out, HS_TRACE_PACKET);
    hs_buffer_add(out, fields_go_first ? fields : HS_ABSENT);
    put_number(out, HS_PACKET_TIMESTAMP, (uint64_t)trace->ts);
    put_number(out, HS_PACKET_SEQUENCE_ID, sequence);
    hs_buffer_add(out, fields_go_first ? HS_ABSENT : fields);
    end_message(out, packet);
    assert_ok(HS_PUSH(scratch(), &trace->packet_ends, out->bytes.count));
}

void add_payload(struct test_trace *trace, uint32_t sequence, enum hs_packet_field field,
                 struct hs_bytes payload)
{
    struct hs_buffer fields = new_buffer();
    put_bytes(&fields, field, payload);
    add_packet(trace, sequence, bytes_of(&fields));
}

uint32_t packet_start(const struct test_trace *trace, uint32_t packet)
{
    return packet ? trace->packet_ends.at[packet - 1] : 0;
}

struct hs_bytes packets_between(const struct test_trace *trace, uint32_t first, uint32_t end)
{
    return hs_skip(hs_head(bytes_of(&trace->bytes), packet_start(trace, end)), packet_start(trace, first));
}

void put_interned_text(struct hs_buffer *out, uint32_t field, uint64_t id, struct hs_bytes text)
{
    uint32_t string = begin_message(out, field);
    put_number(out, STRING_IID, id);
    put_bytes(out, STRING_TEXT, text);
    end_message(out, string);
}

const char *random_name(void)
{
    static const char *const names[] = {"app.Item", "app.ITEM", "app.Item ", "app.Node", "5",
                                        "5.0",      "05",       "4.5",       "1",        "-1",
                                        "",         "it's",     "\xc3\xa9"};
    return RANDOM_ITEM(names);
}

static size_t write_gzip(struct hs_bytes content, size_t block_size, uint8_t *out, size_t room)
{
    enum { GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8 };
    z_stream stream = {.avail_out = (uInt)room};
    stream.next_out = out;
    assert_ok(deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY));
    for (; content.size; content = hs_skip(content, block_size)) {
        stream.next_in = content.data;
        stream.avail_in = (uInt)HS_MIN(content.size, block_size);
        assert_ok(deflate(&stream, Z_SYNC_FLUSH));
    }
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return stream.total_out;
}

static size_t write_zstd(struct hs_bytes content, size_t block_size, void *out, size_t room)
{
    ZSTD_CCtx *stream = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(stream, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(stream, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setPledgedSrcSize(stream, content.size);
    ZSTD_outBuffer output = {out, room, 0};
    for (; content.size; content = hs_skip(content, block_size)) {
        ZSTD_inBuffer input = {content.data, HS_MIN(content.size, block_size), 0};
        assert_ok(ZSTD_compressStream2(stream, &output, &input, ZSTD_e_flush));
    }
    assert_ok(ZSTD_endStream(stream, &output));
    ZSTD_freeCCtx(stream);
    return output.pos;
}

struct hs_bytes compress_bytes(enum hs_codec codec, struct hs_bytes content, size_t block_size)
{
    size_t room = 2 * content.size + 64 * (content.size / block_size + 1);
    uint8_t *out = scratch_array(room, 1);
    return hs_bytes_at(out, codec == HS_CODEC_ZSTD ? write_zstd(content, block_size, out, room)
                                                   : write_gzip(content, block_size, out, room));
}
