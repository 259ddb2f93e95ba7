// usage: shop ROUNDS [PAUSE_MS]
// Each round leaks 512 KiB in keep_picture and 200 KB in keep_order, and makes 1,000 temporary blocks in
// read_request. After the first, sort_stock holds 4 MiB for a moment. Under jemalloc, each round ends in a dump.
#include <cstdlib>
#include <unistd.h>

#define APART extern "C" __attribute__((noinline))

extern "C" int mallctl(const char *, void *, size_t *, void *, size_t) __attribute__((weak));

static void *volatile kept;

#ifdef REBUILT
APART void added_later()
{
    for (int i = 0; i < 3; i++)
        usleep(1);
}
#endif

APART void keep_picture()
{
    kept = new char[128 << 10];
}

APART void keep_order()
{
    kept = malloc(200);
}

APART void read_request()
{
    kept = malloc(300);
    free(kept);
}

APART void sort_stock()
{
    kept = calloc(4, 1 << 20);
    free(kept);
}

int main(int count, char **arguments)
{
    for (int round = 0; round < atoi(arguments[1]); round++) {
        for (int i = 0; i < 4; i++)
            keep_picture();
        for (int i = 0; i < 1000; i++) {
            keep_order();
            read_request();
        }
        if (!round)
            sort_stock();
        if (mallctl)
            mallctl("prof.dump", nullptr, nullptr, nullptr, 0);
        if (count > 2)
            usleep(1000 * atoi(arguments[2]));
    }
}
