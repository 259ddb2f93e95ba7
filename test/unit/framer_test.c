/* Cutting a stream into packets: whatever the damage, the packets that it does not touch come through. */
#include "base/wire.h"
#include "importers/perfetto/framer.h"
#include "random.h"
#include "random_graph.h"
#include "random_profile.h"
#include "testing.h"

struct framing {
    struct hs_bytes stream;
    hs_u64_array packet_offsets;
    struct hs_buffer log; /* All that the sink was told. */
    unsigned gaps, cuts;
};

static hs_status note_packet(void *context, struct hs_bytes packet, uint64_t offset, uint64_t body_offset)
{
    struct framing *framing = context;
    assert_true(hs_equal(packet, hs_head(hs_skip(framing->stream, body_offset), packet.size)));
    hs_buffer_format(&framing->log, "packet %zu %zu\n", (size_t)offset, packet.size);
    return HS_PUSH(scratch(), &framing->packet_offsets, offset);
}

static hs_status note_gap(void *context, uint64_t offset, uint64_t size, bool is_cut)
{
    struct framing *framing = context;
    hs_buffer_format(&framing->log, "%s %zu %zu\n", is_cut ? "cut" : "gap", (size_t)offset, (size_t)size);
    framing->gaps += !is_cut;
    framing->cuts += is_cut;
    return HS_OK;
}

static struct framing frame_in_pieces(struct hs_bytes stream, size_t piece_size)
{
    struct framing framing = {.stream = stream, .log = new_buffer()};
    struct hs_framer framer =
        hs_framer_new(scratch(), (struct hs_framer_sink){note_packet, note_gap, &framing});
    for (; stream.size; stream = hs_skip(stream, piece_size))
        assert_ok(hs_framer_feed(&framer, hs_head(stream, piece_size)));
    assert_ok(hs_framer_end(&framer));
    return framing;
}

/* Also checks that the size of the pieces makes no difference. */
static struct framing frame(struct hs_bytes stream)
{
    struct framing whole = frame_in_pieces(stream, stream.size);
    struct framing pieces = frame_in_pieces(stream, 1 + random_below(40));
    assert_same_lines(text_of(&pieces.log), text_of(&whole.log), "the stream fed in pieces");
    return whole;
}

/* Asserts that packets `first` up to `end` were found, with the first of them at `offset`. */
static void assert_kept(struct framing *framing, const struct test_trace *trace, uint32_t first, uint32_t end,
                        size_t offset)
{
    const hs_u64_array *found = &framing->packet_offsets;
    uint32_t place = 0;
    for (uint32_t packet = first; packet < end; packet++) {
        size_t wanted = offset + packet_start(trace, packet) - packet_start(trace, first);
        while (place < found->count && found->at[place] != wanted)
            place++;
        if (place == found->count)
            fail_msg("the packet at %zu is lost:\n%s", wanted, text_of(&framing->log));
    }
}

static struct test_trace random_trace(uint64_t seed)
{
    random_seed(seed);
    struct test_trace trace = new_trace();
    add_random_profile(&trace, (struct profile_shape){.frames = 4, .stacks = 4, .dumps = 2});
    add_random_graphs(&trace, (struct graph_shape){.dumps = 1, .objects = 20, .objects_per_packet = 8});
    return trace;
}

static bool is_packet_start(const struct test_trace *trace, size_t offset)
{
    for (uint32_t packet = 0; packet <= trace->packet_ends.count; packet++)
        if (packet_start(trace, packet) == offset)
            return true;
    return false;
}

TEST(garbage_between_packets_costs_no_packet)
{
    for (uint64_t seed = 0; seed < 1500; seed++) {
        struct test_trace trace = random_trace(seed);
        uint32_t count = trace.packet_ends.count;
        uint32_t place = random_below(count + 1);
        struct hs_bytes garbage = random_bytes(1 + random_below(seed % 2 ? 4 : 300));
        if (one_in(2))
            garbage = join_bytes(hs_text("\n"), garbage);
        struct hs_bytes start = join_bytes(packets_between(&trace, 0, place), garbage);
        struct framing framing = frame(join_bytes(start, packets_between(&trace, place, count)));
        assert_kept(&framing, &trace, 0, place, 0);
        assert_kept(&framing, &trace, place, count, start.size);
        clear_scratch(NULL);
    }
}

TEST(a_wrong_length_costs_only_its_packet)
{
    for (uint64_t seed = 0; seed < 1500; seed++) {
        struct test_trace trace = random_trace(seed);
        uint32_t count = trace.packet_ends.count;
        uint32_t victim = random_below(count - 1);
        struct hs_wire wire = hs_wire_open(packets_between(&trace, victim, victim + 1));
        struct hs_wire_field packet = {0};
        assert_true(hs_wire_next(&wire, &packet));
        uint64_t lengths[] = {random_below(2 * packet.bytes.size), 0, 0};
        lengths[1] = (uint64_t)random_integer();
        lengths[2] = packet.bytes.size + packets_between(&trace, victim + 1, victim + 2).size;

        struct hs_buffer stream = new_buffer();
        hs_buffer_add(&stream, packets_between(&trace, 0, victim));
        put_varint(&stream, HS_BYTES(HS_TRACE_PACKET));
        put_varint(&stream, RANDOM_ITEM(lengths));
        hs_buffer_add(&stream, packet.bytes);
        struct framing framing =
            frame(join_bytes(bytes_of(&stream), packets_between(&trace, victim + 1, count)));
        assert_kept(&framing, &trace, 0, victim, 0);
        assert_kept(&framing, &trace, victim + 1, count, stream.bytes.count);
        clear_scratch(NULL);
    }
}

TEST(a_cut_trace_leaves_the_trace_after_it_whole)
{
    for (uint64_t seed = 0; seed < 3; seed++) {
        struct test_trace first = random_trace(seed);
        struct test_trace second = random_trace(seed + 100);
        for (uint32_t size = 0, whole = 0; size < first.bytes.bytes.count; size++) {
            whole += size == first.packet_ends.at[whole];
            /* A packet that is filled up to the very start of another looks whole from the outside. */
            if (is_packet_start(&second, first.packet_ends.at[whole] - size))
                continue;
            struct framing framing =
                frame(join_bytes(hs_head(bytes_of(&first.bytes), size), bytes_of(&second.bytes)));
            assert_kept(&framing, &first, 0, whole, 0);
            assert_kept(&framing, &second, 0, second.packet_ends.count, size);
            assert_int_equal(framing.gaps, !is_packet_start(&first, size));
            assert_int_equal(framing.cuts, 0);
        }
        clear_scratch(NULL);
    }
}

TEST(packets_inside_a_payload_stay_inside)
{
    struct test_trace inner = random_trace(1);
    struct test_trace outer = new_trace();
    add_payload(&outer, 1, HS_PACKET_DEFLATE_PACKETS, bytes_of(&inner.bytes));
    struct framing framing = frame(join_bytes(bytes_of(&outer.bytes), hs_text("\x07garbage")));
    assert_kept(&framing, &outer, 0, 2, 0);
    assert_int_equal(framing.packet_offsets.count, 2);
}

TEST(garbage_at_the_end_is_no_cut_even_after_a_length_that_ran_past_it)
{
    struct test_trace trace = random_trace(1);
    struct hs_bytes start = join_bytes(hs_text("\n\xff\xff\x7f"), bytes_of(&trace.bytes));
    struct framing framing = frame(join_bytes(start, hs_text("\x07garbage")));
    assert_int_equal(framing.gaps, 2);
    assert_int_equal(framing.cuts, 0);
}

TEST(unknown_fields_between_packets_are_no_damage)
{
    struct test_trace trace = random_trace(1);
    struct hs_buffer stream = new_buffer();
    for (uint32_t packet = 0; packet < trace.packet_ends.count; packet++) {
        hs_buffer_add(&stream, packets_between(&trace, packet, packet + 1));
        put_text(&stream, 7, "a field of a later release");
        put_number(&stream, 2, packet);
    }
    struct framing framing = frame(bytes_of(&stream));
    assert_int_equal(framing.packet_offsets.count, trace.packet_ends.count);
    assert_int_equal(framing.gaps + framing.cuts, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(garbage_between_packets_costs_no_packet),
        CASE(a_wrong_length_costs_only_its_packet),
        CASE(a_cut_trace_leaves_the_trace_after_it_whole),
        CASE(packets_inside_a_payload_stay_inside),
        CASE(garbage_at_the_end_is_no_cut_even_after_a_length_that_ran_past_it),
        CASE(unknown_fields_between_packets_are_no_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
