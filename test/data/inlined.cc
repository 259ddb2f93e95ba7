// Prints where a call stands in this program's ELF file, once from an inlined function and once from a plain
// one. test/shell/test_symbols.py finds the lines by their comments.
#include <link.h>
#include <stdio.h>

extern "C" __attribute__((noinline)) int print_caller()
{
    return printf("%lu\n", (ElfW(Addr))__builtin_return_address(0) - 1 - _r_debug.r_map->l_addr);
}

namespace app {
struct Cache {
    __attribute__((always_inline)) static int reserve(int size)
    {
        return print_caller() + size; // In reserve.
    }
    static int grow(int size);
};

__attribute__((noinline)) int Cache::grow(int size)
{
    return reserve(size) * 3; // In grow.
}
} // namespace app

extern "C" int start(int size) __asm__("__alias_of_start");

__attribute__((noinline)) int start(int size)
{
    int sum = app::Cache::grow(size);
    return sum + print_caller(); // In start.
}

int main(int argc, char **)
{
    return start(argc) == 0;
}
