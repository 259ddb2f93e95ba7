/* pprof profiles, and text profiles in the forms that a diff test cannot hold. */
#include "importers/collapsed/collapsed.h"
#include "importers/heap_text/heap_text.h"
#include "importers/pprof/pprof.h"
#include "proto_writer.h"
#include "queries.h"
#include "random.h"
#include "testing.h"

enum {
    SAMPLE_TYPE = 1,
    SAMPLE,
    MAPPING,
    LOCATION,
    FUNCTION,
    STRING,
    TIME = 9,
    DURATION,
    PERIOD_TYPE,
    PERIOD
};

/* clang-format off */
#define STRINGS(X) \
    X(none) X(alloc_objects) X(alloc_space) X(inuse_objects) X(inuse_space) X(count) X(bytes) X(cpu) \
    X(server) X(c0ffee) X(tenant) X(blue) X(main_go) X(run) X(load) X(grow)
/* clang-format on */
#define INDEX(name) S_##name,
#define TEXT(name) #name,
enum { STRINGS(INDEX) };
static const char *const strings[] = {STRINGS(TEXT)};

#define LIST(...) (const uint64_t[]){__VA_ARGS__}, HS_COUNT(((const uint64_t[]){__VA_ARGS__}))
#define HUGE_ID UINT64_MAX

static const char samples_by_leaf[] =
    "SELECT f.name, c.depth, s.value FROM aggregate_sample s JOIN stack_profile_callsite c "
    "ON c.id = callsite_id JOIN stack_profile_frame f ON f.id = frame_id ORDER BY s.id";

/* Fields 1, 2, 3 and so on, leaving out zeros as proto3 does. */
static void put_fields(struct hs_buffer *out, const uint64_t *values, size_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (values[i])
            put_number(out, i + 1, values[i]);
}

static void put_record(struct hs_buffer *out, uint32_t field, const uint64_t *values, size_t count)
{
    struct hs_buffer record = new_buffer();
    put_fields(&record, values, count);
    put_bytes(out, field, bytes_of(&record));
}

static void put_strings(struct hs_buffer *out)
{
    for (size_t i = 0; i < HS_COUNT(strings); i++)
        put_text(out, STRING, i ? strings[i] : "");
}

static void put_heap_types(struct hs_buffer *out)
{
    put_record(out, SAMPLE_TYPE, LIST(S_alloc_objects, S_count));
    put_record(out, SAMPLE_TYPE, LIST(S_alloc_space, S_bytes));
    put_record(out, SAMPLE_TYPE, LIST(S_inuse_objects, S_count));
    put_record(out, SAMPLE_TYPE, LIST(S_inuse_space, S_bytes));
}

static void put_times(struct hs_buffer *out)
{
    put_number(out, TIME, 5000);
    put_number(out, DURATION, 2000);
    put_record(out, PERIOD_TYPE, LIST(S_inuse_space, S_bytes));
    put_number(out, PERIOD, 512);
}

static void put_unknown_fields(struct hs_buffer *out)
{
    put_text(out, 99, "later");
    put_number(out, 15, 0);
}

/* Location 1 is run, HUGE_ID is grow inlined into load, and 3 has neither a mapping nor a line. */
static void put_code(struct hs_buffer *out)
{
    put_record(out, MAPPING, LIST(7, 0x1000, 0x2000, 0x40, S_server, S_c0ffee));
    put_record(out, FUNCTION, LIST(1, S_run, 0, S_main_go, 3));
    put_record(out, FUNCTION, LIST(2, S_load));
    put_record(out, FUNCTION, LIST(HUGE_ID, S_grow, 0, S_main_go));
    uint32_t location = begin_message(out, LOCATION);
    put_fields(out, LIST(1, 7, 0x1010));
    put_record(out, 4, LIST(1));
    end_message(out, location);
    location = begin_message(out, LOCATION);
    put_fields(out, LIST(HUGE_ID, 7, 0x1020));
    put_record(out, 4, LIST(HUGE_ID, 30));
    put_record(out, 4, LIST(2));
    end_message(out, location);
    put_record(out, LOCATION, LIST(3, 0, 0x9000));
}

static void put_sample(struct hs_buffer *out, const uint64_t *stack, size_t depth, const uint64_t *values,
                       size_t count)
{
    uint32_t sample = begin_message(out, SAMPLE);
    put_list(out, 1, stack, depth);
    put_list(out, 2, values, count);
    end_message(out, sample);
}

static void put_heap_samples(struct hs_buffer *out)
{
    put_sample(out, LIST(HUGE_ID, 1), LIST(9, 900, 2, 200));
    put_sample(out, LIST(3, 1), LIST(1, 64, 1, 64));
}

typedef void part(struct hs_buffer *out);

static part *const heap_parts[] = {put_heap_types, put_heap_samples, put_code,
                                   put_strings,    put_times,        put_unknown_fields};

/* The same profile, starting with any of its parts. */
static struct hs_bytes heap_profile(size_t first)
{
    struct hs_buffer out = new_buffer();
    for (size_t i = 0; i < HS_COUNT(heap_parts); i++)
        heap_parts[(first + i) % HS_COUNT(heap_parts)](&out);
    return bytes_of(&out);
}

/* All but the samples. */
static struct hs_buffer begin_profile(part *put_types)
{
    struct hs_buffer out = new_buffer();
    put_types(&out);
    put_code(&out);
    put_strings(&out);
    return out;
}

static void put_cpu_type(struct hs_buffer *out)
{
    put_record(out, SAMPLE_TYPE, LIST(S_cpu));
}

static void assert_refused(struct hs_bytes input, const char *cause)
{
    heapsql *h = open_handle(0);
    assert_int_not_equal(try_load(h, input), HEAPSQL_OK);
    if (!strstr(heapsql_message(h), cause))
        fail_msg("\"%s\" does not say \"%s\"", heapsql_message(h), cause);
    heapsql_close(h);
}

TEST(a_heap_profile_gives_the_same_rows_whichever_field_is_first)
{
    for (size_t first = 0; first < HS_COUNT(heap_parts); first++) {
        random_seed(first);
        heapsql *h = load_bytes(heap_profile(first));
        assert_string_equal(dump_problems(h), "");
        assert_rows(h, "SELECT name, build_id, start, end, exact_offset FROM stack_profile_mapping",
                    "'server'|'c0ffee'|4096|8192|64\n'[unknown]'|''|0|-1|0\n");
        assert_rows(h, "SELECT name, mapping, rel_pc, symbol_set_id FROM stack_profile_frame",
                    "'run'|0|16|0\n'grow'|0|32|1\n'[unknown]'|1|36864|NULL\n");
        assert_rows(h,
                    "SELECT symbol_set_id, name, source_file, line_number, inlined FROM stack_profile_symbol",
                    "0|'run'|'main_go'|3|0\n1|'grow'|'main_go'|30|1\n1|'load'|NULL|NULL|0\n");
        assert_rows(
            h,
            "SELECT name, sample_type_unit, CAST(sum(value) AS INT) FROM __intrinsic_aggregate_profile p "
            "JOIN __intrinsic_aggregate_sample ON aggregate_profile_id = p.id GROUP BY p.id",
            "'pprof alloc_objects'|'count'|10\n'pprof alloc_space'|'bytes'|964\n"
            "'pprof inuse_objects'|'count'|3\n'pprof inuse_space'|'bytes'|264\n");
        assert_rows(h, "SELECT ts, upid, count, size FROM heap_profile_allocation",
                    "5000|1|9|900\n5000|1|-7|-700\n5000|1|1|64\n");
        assert_rows(
            h,
            "SELECT p.ts, ts_end, interval_bytes FROM heap_profile p JOIN heap_profile_sampling USING (id)",
            "3000|5000|512\n");
        assert_rows(h,
                    "SELECT cumulative_unreleased_size, cumulative_total_size FROM heap_profile_function "
                    "WHERE name = 'load'",
                    "200|900\n");
        heapsql_close(h);
    }
}

TEST(a_delta_profile_keeps_its_signs)
{
    struct hs_buffer out = begin_profile(put_heap_types);
    put_sample(&out, LIST(1), LIST(1, 100, -3, -300));
    heapsql *h = load_bytes(bytes_of(&out));
    assert_rows(h, "SELECT CAST(value AS INT) FROM aggregate_sample", "1\n100\n-3\n-300\n");
    assert_rows(h, "SELECT count, size FROM heap_profile_allocation", "1|100\n-4|-400\n");
    heapsql_close(h);
}

TEST(labels_go_with_their_sample_and_a_cpu_profile_has_no_heap)
{
    struct hs_buffer out = begin_profile(put_cpu_type);
    put_sample(&out, LIST(1), LIST(4));
    uint32_t sample = begin_message(&out, SAMPLE);
    put_fields(&out, LIST(1, 5));
    put_record(&out, 3, LIST(S_tenant, S_blue));
    put_record(&out, 3, LIST(S_load, 0, -8, S_bytes));
    put_record(&out, 3, LIST(S_count));
    end_message(&out, sample);
    heapsql *h = load_bytes(bytes_of(&out));
    assert_rows(h, "SELECT aggregate_sample_id, key, str_value, int_value, unit FROM aggregate_sample_label",
                "1|'tenant'|'blue'|NULL|NULL\n1|'load'|NULL|-8|'bytes'\n1|'count'|NULL|0|NULL\n");
    assert_rows(h, "SELECT count(*) FROM heap_profile UNION ALL SELECT count(*) FROM process", "0\n1\n");
    heapsql_close(h);
}

TEST(faulty_samples_are_counted_and_their_bytes_stay_in_the_heap)
{
    struct hs_buffer out = begin_profile(put_heap_types);
    put_sample(&out, LIST(44), LIST(1, 10, 1, 10));
    put_sample(&out, LIST(1), LIST(1, 20, 1, 20, 5));
    heapsql *h = load_bytes(bytes_of(&out));
    assert_string_equal(
        sorted_lines(dump_problems(h)),
        "'malformed_message'|1\n'stackprofile_empty_callstack'|1\n'stackprofile_invalid_frame_id'|1\n");
    assert_int_equal(query_integer(h, "SELECT count(*) FROM aggregate_sample"), 4);
    assert_int_equal(query_integer(h, "SELECT sum(size) FROM heap_profile_allocation"), 30);
    heapsql_close(h);
}

TEST(too_many_sample_types_are_refused)
{
    struct hs_buffer out = begin_profile(put_cpu_type);
    for (int i = 1; i < 64; i++)
        put_cpu_type(&out);
    heapsql_close(load_bytes(bytes_of(&out)));
    put_cpu_type(&out);
    assert_refused(bytes_of(&out), "more than 64 sample types");
}

/* The order that Go writes: nothing has a name until the string table, which is last. */
TEST(a_profile_cut_at_any_byte_is_refused_or_keeps_its_samples_and_says_so)
{
    struct hs_buffer out = new_buffer();
    put_heap_types(&out);
    put_heap_samples(&out);
    put_code(&out);
    size_t first_string_end = bytes_of(&out).size + 2;
    put_strings(&out);
    struct hs_bytes whole = bytes_of(&out);
    for (size_t size = 3; size < whole.size; size++) {
        if (size < first_string_end) {
            assert_refused(hs_head(whole, size), "the pprof profile is cut off at byte");
            continue;
        }
        heapsql *h = load_bytes(hs_head(whole, size));
        assert_int_equal(query_integer(h, "SELECT sum(value) FROM stats WHERE name = 'truncated_input'"), 1);
        assert_in_range(query_integer(h, "SELECT byte_offset FROM trace_warning"), size - 15, size);
        assert_int_equal(query_integer(h, "SELECT count(*) FROM aggregate_sample"), 8);
        heapsql_close(h);
    }
}

TEST(a_cut_inside_a_sample_keeps_the_samples_before_it)
{
    struct hs_buffer out = begin_profile(put_cpu_type);
    put_sample(&out, LIST(1), LIST(4));
    size_t start = bytes_of(&out).size;
    put_sample(&out, LIST(HUGE_ID, 1), LIST(5));
    for (size_t size = start + 1; size < bytes_of(&out).size; size++) {
        heapsql *h = load_bytes(hs_head(bytes_of(&out), size));
        assert_string_equal(dump_problems(h), "'truncated_input'|1\n");
        assert_int_equal(query_integer(h, "SELECT byte_offset FROM trace_warning"), start);
        assert_int_equal(query_integer(h, "SELECT CAST(sum(value) AS INT) FROM aggregate_sample"), 4);
        heapsql_close(h);
    }
}

TEST(a_profile_with_any_byte_changed_loads_or_is_refused_for_its_format)
{
    random_seed(1);
    struct hs_bytes samples[] = {
        heap_profile(0), hs_text("main;load 5\nmain 1.5e3\n"),
        hs_text("heap profile: 1: 8 [2: 16] @ heap/4\n1: 8 [2: 16] @ 0x11\n#\t0x10\tf+0x1\tf.go:1\n"
                "MAPPED_LIBRARIES:\na=b\n10-20 r-xp 0 0:0 1 $a/c\n30-40: d (@1) ab\n")};
    for (size_t i = 0; i < HS_COUNT(samples); i++) {
        for (size_t at = 0; at < samples[i].size; at++) {
            uint8_t *copy = memcpy(scratch_array(samples[i].size, 1), samples[i].data, samples[i].size);
            copy[at] = (uint8_t)random_bits();
            heapsql *h = open_handle(0);
            heapsql_status status = try_load(h, hs_bytes_at(copy, samples[i].size));
            assert_true(status == HEAPSQL_OK || status == HEAPSQL_FORMAT);
            heapsql_close(h);
        }
    }
}

static struct hs_bytes utf16(const char *ascii, bool big_endian)
{
    struct hs_buffer out = new_buffer();
    hs_buffer_add_text(&out, big_endian ? "\xfe\xff" : "\xff\xfe");
    for (; *ascii; ascii++) {
        char unit[2] = {0};
        unit[big_endian] = *ascii;
        hs_buffer_add(&out, hs_bytes_at(unit, sizeof unit));
    }
    return bytes_of(&out);
}

static void assert_same_samples(struct hs_bytes saved, const char *clean, const char *problems)
{
    heapsql *h = load_bytes(saved);
    heapsql *reference = load_bytes(hs_text(clean));
    assert_string_equal(dump_problems(h), problems);
    assert_string_not_equal(query_rows(reference, samples_by_leaf), "");
    assert_rows(h, samples_by_leaf, query_rows(reference, samples_by_leaf));
    heapsql_close(h);
    heapsql_close(reference);
}

TEST(text_reads_alike_however_it_was_saved)
{
    static const char *const files[][2] = {{"idle 7", "main;load 5"},
                                           {"heap profile: 1: 8 [2: 16] @ heap/4", "1: 8 [2: 16] @ 0x11"}};
    const char *long_comment = format_text("#%2000s\n", "");
    for (size_t i = 0; i < HS_COUNT(files); i++) {
        const char *first = files[i][0];
        const char *second = files[i][1];
        const char *clean = format_text("%s\n%s\n", first, second);
        const char *windows = format_text("%s\r\n%s\r\n", first, second);
        struct hs_bytes forms[] = {
            hs_text(format_text("\xef\xbb\xbf%s", windows)),
            hs_text(format_text("%s\r%s", first, second)),
            hs_text(format_text("\n\n# a note\n\t%s \n\n\xef\xbb\xbf%s\t", first, second)),
            hs_text(format_text("%s\n%s%s\n", first, long_comment, second)),
            utf16(windows, false),
            utf16(format_text("%s%s", clean, long_comment), true),
        };
        for (size_t form = 0; form < HS_COUNT(forms); form++)
            assert_same_samples(forms[form], clean, "");
    }
    assert_same_samples(hs_text(format_text("%sa;b 1\n", long_comment)), "a;b 1\n", "");
    assert_same_samples(hs_text(format_text("\na;%2000sb 1\n", "")), "a;b 1\n", "");
}

TEST(half_a_count_is_left_out_where_a_cut_is_known)
{
    static const char text[] = "a;b 1\na;c 1234\n";
    struct hs_bytes wide = utf16(text, false);
    assert_same_samples(hs_head(wide, wide.size - 5), "a;b 1\n", "'truncated_input'|1\n");

    /* A gzip header, then one stored block that lacks its last three bytes. */
    static const char header[] = "\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\x0f\0\xf0\xff";
    assert_same_samples(join_bytes(hs_bytes_at(header, sizeof header - 1), hs_head(hs_text(text), 12)),
                        "a;b 1\n", "'truncated_input'|1\n");
}

TEST(other_files_are_not_taken_for_profiles)
{
    static const char *const others[] = {
        "\x0a\x04\x40\x0a\x50\x01\x12\x02\x08\x01", /* A trace packet, then an unknown field. */
        "\n",
        "SELECT 1;\n",
        "name;size\nload;5\n",
        "2024-01-01 started, pid 12\nthen it stopped\n",
        "com.example.Box -> a:\n    int size -> b\n",
        "{\"traceEvents\": []}",
    };
    for (size_t i = 0; i < HS_COUNT(others); i++) {
        assert_false(hs_looks_like_pprof(hs_text(others[i])));
        assert_false(hs_looks_like_collapsed_stacks(hs_text(others[i])));
        assert_false(hs_looks_like_heap_text(hs_text(others[i])));
    }
    assert_refused(hs_text(format_text("#%2000s\nint x;\n", "")), "no line is a collapsed stack");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_heap_profile_gives_the_same_rows_whichever_field_is_first),
        CASE(a_delta_profile_keeps_its_signs),
        CASE(labels_go_with_their_sample_and_a_cpu_profile_has_no_heap),
        CASE(faulty_samples_are_counted_and_their_bytes_stay_in_the_heap),
        CASE(too_many_sample_types_are_refused),
        CASE(a_profile_cut_at_any_byte_is_refused_or_keeps_its_samples_and_says_so),
        CASE(a_cut_inside_a_sample_keeps_the_samples_before_it),
        CASE(a_profile_with_any_byte_changed_loads_or_is_refused_for_its_format),
        CASE(text_reads_alike_however_it_was_saved),
        CASE(half_a_count_is_left_out_where_a_cut_is_known),
        CASE(other_files_are_not_taken_for_profiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
