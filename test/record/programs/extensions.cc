// What jemalloc and tcmalloc offer besides malloc. Each block that stays has a size with a bit of its own.
#include <cstdint>
#include <cstdlib>
#include <new>

#ifdef JEMALLOC
#include <jemalloc/jemalloc.h>

extern "C" bool extensions()
{
    char *zeroed = static_cast<char *>(mallocx(1, MALLOCX_ZERO | MALLOCX_ALIGN(512)));
    bool is_right = *zeroed == 0 && reinterpret_cast<std::uintptr_t>(zeroed) % 512 == 0;
    char *moved = static_cast<char *>(malloc(900));
    *moved = 'x';
    is_right &= *static_cast<char *>(rallocx(moved, 2, 0)) == 'x';
    void *resized = mallocx(3, 0);
    if (xallocx(resized, 4, 0, 0) < 4)
        resized = rallocx(resized, 4, 0);
    is_right &= sallocx(resized, 0) >= 4;
    char *rounded = static_cast<char *>(mallocx(900, 0));
    rounded[nallocx(900, 0) - 1] = 1;
    free(rounded);
    dallocx(malloc(900), 0);
    sdallocx(mallocx(900, 0), 900, 0);
    return is_right;
}
#else
#include <gperftools/tcmalloc.h>

extern "C" bool extensions()
{
    tc_malloc(1);
    tc_realloc(tc_calloc(9, 100), 2);
    void *block = tc_new(4);
    tc_free(malloc(900));
    free(tc_memalign(64, 900));
    tc_free_sized(tc_malloc(900), 900);
    tc_deletearray(tc_newarray_nothrow(900, std::nothrow));
    return tc_malloc_size(block) >= 4;
}
#endif

// Bound before the recorder starts, as a table of hooks is.
void *(*allocate)(std::size_t) = ::operator new;

int main()
{
    allocate(8);
    return !extensions();
}
