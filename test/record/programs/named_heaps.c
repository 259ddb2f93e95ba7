/* Scenes for heapsql_record.h. */
#include "scene.h"

#include <heapsql_record.h>

static void say_enabled(void *name, uint64_t interval)
{
    printf("%s enabled at %d\n", (char *)name, (int)interval);
}

static void say_disabled(void *name)
{
    printf("%s disabled\n", (char *)name);
}

static void callbacks(void)
{
    heapsql_heap_register("pool", say_enabled, say_disabled, "pool");
    CHECK(!heapsql_heap_register("libc.malloc", say_enabled, say_disabled, "libc.malloc"));
    CHECK(!heapsql_heap_register("", say_enabled, say_disabled, ""));
    puts("working");
}

static void own_samples(void)
{
    static char objects[2];
    heapsql_heap *heap = heapsql_heap_register("runtime", NULL, NULL, NULL);
    heapsql_heap_sampled(heap, NULL, 1);
    heapsql_heap_sampled(heap, NULL, 2);
    heapsql_heap_sampled(heap, &objects[0], 4);
    heapsql_heap_sampled(heap, &objects[1], 8);
    heapsql_heap_freed(heap, &objects[0]);
}

/* The two heaps have the same addresses and the same stack. */
static void twin_heaps(void)
{
    static char slots[2];
    heapsql_heap *heaps[] = {heapsql_heap_register("left", NULL, NULL, NULL),
                             heapsql_heap_register("right", NULL, NULL, NULL)};
    for (size_t i = 0; i < 2; i++) {
        heapsql_heap_allocated(heaps[i], NULL, 100 >> i);
        heapsql_heap_allocated(heaps[i], slots, 1000 >> i);
    }
    heapsql_heap_freed(heaps[0], NULL);
    heapsql_heap_freed(heaps[1], slots + 1);
}

static void tagged_malloc(void)
{
    char tag[] = "tag 0";
    CHECK(heapsql_set_tag(tag) == NULL);
    for (size_t i = 1; i <= 2; i++) {
        tag[4]++;
        hidden(malloc(100 * i));
    }
    CHECK(heapsql_set_tag(NULL) == tag);
    hidden(malloc(7));
}

MAIN(SCENE(callbacks) SCENE(own_samples) SCENE(twin_heaps) SCENE(tagged_malloc))
