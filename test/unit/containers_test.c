/* The containers of src/base against naive models. */
#include "base/bits.h"
#include "base/ints.h"
#include "base/numbering.h"
#include "base/sort.h"
#include "base/string_set.h"
#include "random.h"
#include "testing.h"

enum { ROUNDS = 24, STEPS = 1500 };

/* By round: counters, addresses that are near or far apart, ids that differ only at the top, any ids. */
static uint64_t random_id(uint64_t round)
{
    uint64_t small = random_below(2 * STEPS);
    const uint64_t ids[] = {small,  0x12c00000 + 8 * small,    small * 4104, small << 52,
                            ~small, (uint64_t)random_integer()};
    return ids[round % HS_COUNT(ids)];
}

/* The distinct ids in the order of their first use. */
struct id_list {
    uint64_t ids[STEPS];
    uint32_t count;
};

static uint32_t place_of(const struct id_list *list, uint64_t id)
{
    for (uint32_t place = 0; place < list->count; place++)
        if (list->ids[place] == id)
            return place;
    return HS_NONE;
}

static uint32_t add_id(struct id_list *list, uint64_t id)
{
    uint32_t place = place_of(list, id);
    if (place != HS_NONE)
        return place;
    list->ids[list->count] = id;
    return list->count++;
}

TEST(maps_give_the_last_value_of_each_key)
{
    for (uint64_t round = 0; round < ROUNDS; round++) {
        random_seed(round);
        scratch()->env->hash_seed = random_bits();
        struct hs_map map = {0};
        struct hs_id_map id_map = {0};
        struct id_list keys = {0};
        uint32_t values[STEPS];
        for (uint32_t step = 0; step < STEPS; step++) {
            uint64_t key = random_id(round);
            uint32_t place = place_of(&keys, key);
            assert_int_equal(hs_map_get(&map, key), place == HS_NONE ? HS_NONE : values[place]);
            assert_int_equal(hs_id_map_get(&id_map, key), place == HS_NONE ? HS_NONE : values[place]);
            values[add_id(&keys, key)] = step;
            assert_ok(hs_map_put(scratch(), &map, key, step));
            assert_ok(hs_id_map_put(scratch(), &id_map, key, step));
        }
        assert_int_equal(map.count, keys.count);
        for (uint32_t place = 0; place < keys.count; place++) {
            assert_int_equal(hs_map_get(&map, keys.ids[place]), values[place]);
            assert_int_equal(hs_id_map_get(&id_map, keys.ids[place]), values[place]);
        }
        hs_id_map_clear(scratch(), &id_map);
        assert_int_equal(hs_id_map_get(&id_map, keys.ids[0]), HS_NONE);
    }
}

TEST(ids_are_numbered_at_their_first_mention)
{
    enum { BATCH = 50 };
    for (uint64_t round = 0; round < ROUNDS; round++) {
        random_seed(round);
        struct hs_numbering numbering;
        assert_ok(hs_numbering_open(scratch(), &numbering, 1 << random_below(20)));
        struct id_list seen = {0};
        uint32_t next = 0;
        for (uint32_t step = 0; step < STEPS / BATCH; step++) {
            uint64_t ids[BATCH];
            uint32_t numbers[BATCH];
            for (uint32_t i = 0; i < BATCH; i++) {
                ids[i] = random_id(round);
                assert_int_equal(hs_number_of(&numbering, ids[i]), place_of(&seen, ids[i]));
            }
            assert_ok(hs_number_ids(scratch(), &numbering, ids, BATCH, &next, numbers));
            for (uint32_t i = 0; i < BATCH; i++)
                assert_int_equal(numbers[i], add_id(&seen, ids[i]));
            assert_int_equal(next, seen.count);
        }
    }
}

TEST(marks_count_and_find_their_members)
{
    enum { MEMBERS = 60 };
    for (uint64_t round = 0; round < ROUNDS; round++) {
        random_seed(round);
        struct hs_marks marks = {0};
        uint32_t members[MEMBERS];
        for (uint32_t i = 0, position = 0; i < MEMBERS; i++, position++) {
            position += random_below(1 << round % 11);
            members[i] = position;
            assert_ok(hs_marks_add(scratch(), &marks, position));
        }
        uint32_t end = members[MEMBERS - 1] + 200;
        for (uint32_t position = 0, below = 0; position < end; position++) {
            uint32_t next = below < MEMBERS ? members[below] : end;
            assert_int_equal(hs_marks_below(&marks, position), below);
            assert_int_equal(hs_bits_next(&marks.bits, position, end), next);
            assert_int_equal(hs_bits_has(&marks.bits, position), next == position);
            below += next == position;
            if (below)
                assert_int_equal(hs_marks_floor(&marks, position), members[below - 1]);
        }
    }
}

TEST(integers_keep_their_values_as_the_array_widens)
{
    enum { COUNT = 40 };
    for (uint64_t round = 0; round < 10 * ROUNDS; round++) {
        random_seed(round);
        struct hs_ints ints = {0};
        int64_t model[COUNT] = {0};
        uint32_t count = 1 + random_below(5);
        assert_ok(hs_ints_extend(scratch(), &ints, count));
        assert_int_equal(ints.width, HS_INTS_16);
        while (count < COUNT) {
            int64_t value = one_in(10) ? random_integer() : (int16_t)random_bits();
            uint32_t index = one_in(2) ? count : random_below(count);
            model[index] = value;
            assert_ok(index == count ? hs_ints_push(scratch(), &ints, value)
                                     : hs_ints_set(scratch(), &ints, index, value));
            count += index == count;
            assert_int_equal(ints.cells.count, count);
            for (uint32_t i = 0; i < count; i++)
                assert_int_equal(hs_ints_get(&ints, i), model[i]);
        }
    }
}

TEST(sorting_by_key_is_stable_and_sorting_rows_undoes_it)
{
    for (uint64_t round = 0; round < 4 * ROUNDS; round++) {
        random_seed(round);
        uint32_t count = random_below(round % 4 ? STEPS : 10);
        uint64_t original[STEPS];
        uint64_t keys[STEPS];
        uint32_t rows[STEPS];
        for (uint32_t row = 0; row < count; row++) {
            keys[row] = original[row] = round % 7 ? random_id(round) : row + random_below(4);
            rows[row] = row;
        }
        assert_ok(hs_sort_by_key(scratch()->env, keys, rows, count));
        for (uint32_t i = 0; i < count; i++) {
            assert_int_equal(keys[i], original[rows[i]]);
            assert_true(i == 0 || keys[i - 1] < keys[i] || (keys[i - 1] == keys[i] && rows[i - 1] < rows[i]));
        }
        hs_sort_rows(rows, count);
        for (uint32_t i = 0; i < count; i++)
            assert_int_equal(rows[i], i);
    }
}

TEST(a_string_set_holds_each_string_once_and_in_place)
{
    random_seed(1);
    struct hs_strings strings = {0};
    struct hs_bytes stored[STEPS + 1] = {HS_ABSENT};
    hs_string ids[STEPS + 1] = {0};
    uint32_t count = 1;
    for (uint32_t step = 0; step < STEPS; step++) {
        struct hs_bytes text = random_bytes(random_below(one_in(100) ? 3000 : 3));
        hs_string expected = 1;
        while (expected < count && !hs_equal(stored[expected], text))
            expected++;
        assert_int_equal(hs_strings_find(&strings, text), expected < count ? expected : 0);
        assert_ok(hs_strings_add(scratch(), &strings, text, &ids[expected]));
        assert_int_equal(ids[expected], expected);
        if (expected == count)
            stored[count++] = hs_strings_get(&strings, expected);
        assert_ptr_equal(hs_strings_get(&strings, expected).data, stored[expected].data);
        assert_true(hs_equal(stored[expected], text) && stored[expected].data[text.size] == 0);
    }
    assert_ok(hs_strings_add(scratch(), &strings, HS_ABSENT, &ids[0]));
    hs_strings_sort(&strings, ids, count);
    assert_int_equal(ids[0], 0);
    for (uint32_t i = 2; i < count; i++)
        assert_true(hs_compare(stored[ids[i - 1]], stored[ids[i]]) < 0);
}

TEST(a_block_keeps_its_bytes_as_it_grows_and_when_it_may_not)
{
    enum { LIMIT = 16 << 20 };
    struct hs_env env;
    hs_env_init(&env, LIMIT);
    struct hs_pool pool = hs_pool_new(&env);
    uint8_t *block = hs_alloc(&pool, 1, 1);
    size_t size = 1;
    for (uint8_t *grown; (grown = hs_realloc(&pool, block, 3, size)); size *= 3) {
        block = grown;
        memcpy(block + size, block, size);
        memset(block + 2 * size, (int)size, size);
    }
    assert_in_range(size, LIMIT / 4, LIMIT);
    for (size_t third = 1; third < size; third *= 3)
        assert_true(memcmp(block, block + third, third) == 0 && block[2 * third] == (uint8_t)third);
    assert_null(hs_alloc(&pool, SIZE_MAX / 2, 4));
    hs_pool_clear(&pool);
    assert_int_equal(hs_memory_used(&env), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(maps_give_the_last_value_of_each_key),
        CASE(ids_are_numbered_at_their_first_mention),
        CASE(marks_count_and_find_their_members),
        CASE(integers_keep_their_values_as_the_array_widens),
        CASE(sorting_by_key_is_stable_and_sorting_rows_undoes_it),
        CASE(a_string_set_holds_each_string_once_and_in_place),
        CASE(a_block_keeps_its_bytes_as_it_grows_and_when_it_may_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
