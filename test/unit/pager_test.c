/* The pager brings in the pages that it is asked for, and touches nothing else. `make sanitize` runs this
 * under ThreadSanitizer too. */
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/array.h"
#include "random.h"
#include "testing.h"

enum { MIB = 1 << 20, SIZE = 4 * MIB };

static char *map_fresh(void *place)
{
    char *mapping = mmap(place, SIZE, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | (place ? MAP_FIXED : 0), -1, 0);
    assert_ptr_not_equal(mapping, MAP_FAILED);
    madvise(mapping, SIZE, MADV_NOHUGEPAGE);
    return mapping;
}

static size_t resident_bytes(char *start, size_t size)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    unsigned char *flags = scratch_array(size / page, 1);
    assert_ok(mincore(start, size, flags));
    size_t bytes = 0;
    for (size_t i = 0; i < size / page; i++)
        bytes += (flags[i] & 1) * page;
    return bytes;
}

static void wait_until_idle(struct hs_pager *pager)
{
    for (bool is_idle = false; !is_idle; sched_yield()) {
        pthread_mutex_lock(&pager->lock);
        is_idle = !pager->busy_mapping;
        for (unsigned i = 0; i < HS_MOST_PAGER_REQUESTS; i++)
            is_idle &= pager->requests[i].from == pager->requests[i].to;
        pthread_mutex_unlock(&pager->lock);
    }
}

TEST(only_the_requested_pages_become_resident)
{
    char *mapping = map_fresh(NULL);
    if (madvise(mapping, 0, MADV_POPULATE_WRITE) != 0)
        skip(); /* Linux before 5.14. */
    struct hs_pager pager = hs_pager_new();
    hs_pager_request(&pager, (struct hs_pager_request){mapping, 0, SIZE}); /* It is not open yet. */
    for (size_t from = MIB; from < SIZE; from += (size_t)2 * MIB) {
        hs_pager_open(&pager);
        hs_pager_request(&pager, (struct hs_pager_request){mapping, from + 1, from + MIB});
        wait_until_idle(&pager);
        hs_pager_close(&pager);
        assert_int_equal(resident_bytes(mapping + from - MIB, MIB), 0);
        assert_int_equal(resident_bytes(mapping + from, MIB), MIB);
    }
    munmap(mapping, SIZE);
}

TEST(what_takes_the_place_of_a_forgotten_mapping_is_left_alone)
{
    char *mapping = map_fresh(NULL);
    struct hs_pager pager = hs_pager_new();
    hs_pager_open(&pager);
    for (unsigned delay = 0; delay < 20; delay++) {
        hs_pager_request(&pager, (struct hs_pager_request){mapping, 0, SIZE});
        for (unsigned i = 0; i < delay; i++)
            sched_yield();
        hs_pager_forget(&pager, mapping);
        map_fresh(mapping);
        wait_until_idle(&pager);
        assert_int_equal(resident_bytes(mapping, SIZE), 0);
    }
    hs_pager_close(&pager);
    munmap(mapping, SIZE);
}

TEST(more_arrays_than_requests_keep_their_items_as_they_grow)
{
    enum { ARRAYS = HS_MOST_PAGER_REQUESTS + 2, ITEMS = 3 * MIB / sizeof(uint64_t), STRIDE = 512 };
    random_seed(1);
    struct hs_env env;
    hs_env_init(&env, 0);
    struct hs_pool pool = hs_pool_new(&env);
    hs_u64_array arrays[ARRAYS] = {0};
    hs_pager_open(&env.pager);
    for (uint32_t item = 0; item < ITEMS; item += STRIDE) {
        for (uint32_t i = 0; i < ARRAYS; i++) {
            HS_EXPECT(&pool, &arrays[i], random_below(ITEMS));
            assert_ok(HS_RESERVE(&pool, &arrays[i], STRIDE));
            arrays[i].at[item] = hs_pair(i, item);
            arrays[i].count += STRIDE;
        }
    }
    for (uint32_t i = 0; i < ARRAYS; i++)
        for (uint32_t item = 0; item < ITEMS; item += STRIDE)
            assert_int_equal(arrays[i].at[item], hs_pair(i, item));
    hs_pool_clear(&pool);
    hs_pager_close(&env.pager);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(only_the_requested_pages_become_resident),
        CASE(what_takes_the_place_of_a_forgotten_mapping_is_left_alone),
        CASE(more_arrays_than_requests_keep_their_items_as_they_grow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
