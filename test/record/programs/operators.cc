// Every form of new and delete, and exceptions, which need the program's own unwinder.
#include <cstdint>
#include <new>
#include <stdexcept>

struct alignas(256) Page {
    char bytes[512];
};

int main()
{
    new char[1];
    new std::int16_t;
    new (std::nothrow) char[4];
    if (reinterpret_cast<std::uintptr_t>(new Page) % alignof(Page))
        return 1;
    delete new int;
    delete[] new int[100];
    delete[] new Page[3];
    try {
        new char[SIZE_MAX / 4];
    } catch (const std::bad_alloc &) {
        return 0;
    }
    return 1;
}
