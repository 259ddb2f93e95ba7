/* A column's index against a plain reading of the column. */
#include "random.h"
#include "tables/index.h"
#include "testing.h"
#include "trace_builder.h"

struct column {
    struct hs_cell *cells;
    uint32_t count;
    const struct hs_store *texts; /* NULL for integers. */
};

static struct hs_cell read_cell(const void *cells, uint32_t row)
{
    return ((const struct hs_cell *)cells)[row];
}

static int compare_rows(const struct column *column, uint32_t left, uint32_t right)
{
    struct hs_cell a = column->cells[left];
    struct hs_cell b = column->cells[right];
    if (!a.present || !b.present)
        return a.present - b.present;
    if (column->texts)
        return hs_compare(hs_string_bytes(column->texts, (hs_string)a.value),
                          hs_string_bytes(column->texts, (hs_string)b.value));
    return (a.value > b.value) - (a.value < b.value);
}

static struct hs_index build_and_check_order(const struct column *column)
{
    struct hs_index index;
    struct hs_reader reader = {.read = read_cell, .source = column->cells};
    assert_ok(hs_index_build(scratch(), reader, column->count, column->texts, &index));
    for (uint32_t place = 0, group_start = 0; place < column->count; place++) {
        uint32_t row = hs_index_row(&index, place);
        assert_true(row < column->count);
        assert_int_equal(column->cells[row].present, place >= index.null_count);
        int order = place ? compare_rows(column, hs_index_row(&index, place - 1), row) : -1;
        assert_true(order < 0 || (order == 0 && hs_index_row(&index, place - 1) < row));
        group_start = order < 0 ? place : group_start;
        assert_int_equal(hs_index_group_start(&index, place), group_start);
    }
    return index;
}

static void check_between(const struct column *column, const struct hs_index *index, int64_t low,
                          int64_t high)
{
    struct hs_range places = hs_index_between(index, low, high);
    for (uint32_t place = 0; place < column->count; place++) {
        struct hs_cell cell = column->cells[hs_index_row(index, place)];
        assert_int_equal(place >= places.begin && place < places.end,
                         cell.present && cell.value >= low && cell.value <= high);
    }
}

static struct column empty_column(uint64_t seed)
{
    random_seed(seed);
    uint32_t count = random_below(seed % 4 ? 200 : 3);
    return (struct column){scratch_array(count, sizeof(struct hs_cell)), count, NULL};
}

/* Close together, far apart with ties, or anywhere. */
static int64_t random_key(uint64_t seed, int64_t base)
{
    if (seed % 3 == 2)
        return random_integer();
    return hs_wrapping_subtract(base, (int64_t)random_below(30) << (seed % 3 ? 30 : 0));
}

TEST(integers_are_ordered_and_found_by_range)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct column column = empty_column(seed);
        int64_t base = random_integer();
        for (uint32_t row = 0; row < column.count; row++)
            column.cells[row] = one_in(5) ? HS_NULL : hs_integer(random_key(seed, base));
        struct hs_index index = build_and_check_order(&column);
        for (int i = 0; i < 20; i++) {
            int64_t low = one_in(4) ? random_integer() : random_key(seed, base);
            check_between(&column, &index, low, low);
            check_between(&column, &index, low, one_in(4) ? random_integer() : random_key(seed, base));
        }
    }
}

TEST(texts_are_ordered_bytewise_and_found_by_id)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct hs_store store = {0};
        struct column column = empty_column(seed);
        column.texts = &store;
        for (uint32_t row = 0; row < column.count; row++) {
            hs_string string;
            assert_ok(hs_strings_add(scratch(), &store.strings, hs_text(random_name()), &string));
            column.cells[row] = hs_string_cell(one_in(3) ? 0 : string);
        }
        struct hs_index index = build_and_check_order(&column);
        for (hs_string string = 1; string < store.strings.entries.count + 3; string++)
            check_between(&column, &index, string, string);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(integers_are_ordered_and_found_by_range),
        CASE(texts_are_ordered_bytewise_and_found_by_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
