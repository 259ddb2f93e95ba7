/* Damaged gzip and zstd streams give all that can be read from them, in whatever pieces they come. */
#include "random.h"
#include "testing.h"
#include "trace_builder.h"

struct decoding {
    struct hs_buffer output;
    unsigned corruptions;
    bool is_cut;
};

static hs_status note_output(void *context, struct hs_bytes bytes)
{
    hs_buffer_add(&((struct decoding *)context)->output, bytes);
    return HS_OK;
}

static hs_status note_corruption(void *context, const char *why, bool is_checksum)
{
    (void)is_checksum;
    assert_non_null(why);
    ((struct decoding *)context)->corruptions++;
    return HS_OK;
}

static struct decoding decode_in_pieces(enum hs_codec codec, struct hs_bytes stream, size_t piece_size)
{
    struct decoding decoding = {.output = new_buffer()};
    struct hs_decompressor_sink sink = {note_output, note_corruption, &decoding};
    struct hs_decompressor *decompressor;
    assert_ok(hs_decompressor_open(scratch(), codec, sink, &decompressor));
    for (; stream.size; stream = hs_skip(stream, piece_size))
        assert_ok(hs_decompress(decompressor, hs_head(stream, piece_size)));
    decoding.is_cut = hs_decompressor_end(decompressor);
    hs_decompressor_close(decompressor);
    return decoding;
}

/* Also checks that the size of the pieces makes no difference. */
static struct decoding decode(enum hs_codec codec, struct hs_bytes stream)
{
    struct decoding whole = decode_in_pieces(codec, stream, stream.size);
    struct decoding pieces = decode_in_pieces(codec, stream, one_in(2) ? 1 : 1 + random_below(stream.size));
    assert_int_equal(pieces.output.bytes.count, whole.output.bytes.count);
    assert_true(hs_equal(bytes_of(&pieces.output), bytes_of(&whole.output)));
    assert_int_equal(pieces.corruptions, whole.corruptions);
    assert_int_equal(pieces.is_cut, whole.is_cut);
    return whole;
}

static struct hs_bytes random_content(size_t size)
{
    struct hs_buffer text = new_buffer();
    while (text.bytes.count < size)
        hs_buffer_add_text(&text, random_name());
    return hs_head(bytes_of(&text), size);
}

static enum hs_codec start_round(uint64_t seed)
{
    clear_scratch(NULL);
    random_seed(seed);
    return seed % 2 ? HS_CODEC_ZSTD : HS_CODEC_DEFLATE;
}

TEST(content_of_any_size_comes_back)
{
    static const size_t sizes[] = {0, 1, 100, (128 << 10) - 1, 128 << 10, (128 << 10) + 1, 256 << 10, 400000};
    for (uint64_t seed = 0; seed < 2 * HS_COUNT(sizes); seed++) {
        enum hs_codec codec = start_round(seed);
        struct hs_bytes content = random_content(sizes[seed / 2]);
        struct decoding decoding = decode(codec, compress_bytes(codec, content, 1 << 20));
        assert_true(hs_equal(bytes_of(&decoding.output), content));
        assert_false(decoding.corruptions || decoding.is_cut);
    }
}

TEST(a_wrong_checksum_costs_no_content)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        enum hs_codec codec = start_round(seed);
        struct hs_bytes content = random_content(3000);
        struct hs_bytes member = compress_bytes(codec, content, 500 * (seed + 1));
        struct hs_bytes damaged = join_bytes(hs_head(member, member.size - 2), hs_text("??"));
        struct decoding decoding = decode(codec, join_bytes(damaged, member));
        assert_true(hs_equal(bytes_of(&decoding.output), join_bytes(content, content)));
        assert_int_equal(decoding.corruptions, 1);
    }
}

TEST(garbage_between_members_costs_no_member)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        enum hs_codec codec = start_round(seed);
        struct hs_bytes content = random_content(200);
        struct hs_bytes member = compress_bytes(codec, content, 100);
        struct hs_bytes garbage = seed < 2 ? hs_head(member, 1) : random_bytes(1 + random_below(8));
        struct decoding decoding = decode(codec, join_bytes(join_bytes(member, garbage), member));
        assert_true(hs_equal(bytes_of(&decoding.output), join_bytes(content, content)));
        assert_int_equal(decoding.corruptions, garbage.size > 1 || garbage.data[0] != 0);
    }
}

TEST(a_flipped_bit_costs_nothing_before_its_block)
{
    enum { BLOCK = 400 };
    for (uint64_t seed = 0; seed < 1000; seed++) {
        enum hs_codec codec = start_round(seed);
        struct hs_bytes content = random_content(5 * BLOCK);
        struct hs_bytes member = compress_bytes(codec, content, BLOCK);
        struct hs_buffer stream = new_buffer();
        hs_buffer_add(&stream, join_bytes(member, member));
        uint32_t at = random_below(member.size);
        stream.bytes.at[at] ^= 1 << random_below(8);

        struct decoding before = decode(codec, hs_head(member, at));
        struct decoding damaged = decode(codec, bytes_of(&stream));
        size_t kept = before.output.bytes.count;
        assert_int_equal(before.is_cut, at > 0);
        assert_true(hs_equal(hs_head(bytes_of(&damaged.output), kept), hs_head(content, kept)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(content_of_any_size_comes_back),
        CASE(a_wrong_checksum_costs_no_content),
        CASE(garbage_between_members_costs_no_member),
        CASE(a_flipped_bit_costs_nothing_before_its_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
