/* Breakpad symbol files. */
#include "harness.h"
#include "symbols/breakpad.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct address addresses[] = {{.in_file = 0},
                                  {.in_file = 0x1004},
                                  {.in_file = 0x1010},
                                  {.in_file = 0x2000},
                                  {.in_file = UINT64_MAX}};
    struct hs_env env;
    hs_env_init(&env, FUZZ_MEMORY_LIMIT);
    struct hs_pool pool = hs_pool_new(&env);
    struct hs_symbols symbols = {0};
    struct hs_resolver resolver = {
        .symbols = &symbols, .pool = &pool, .addresses = {.at = addresses, .count = HS_COUNT(addresses)}};
    require(hs_breakpad_read(&resolver, hs_bytes_at(data, size)) == HS_OK, "a symbol file fails to be read");
    for (size_t i = 0; i < HS_COUNT(addresses); i++) {
        for (uint32_t line = addresses[i].lines.begin; line < addresses[i].lines.end; line++)
            require(*hs_resolver_text(&resolver, symbols.lines.at[line].function) || memchr(data, '\0', size),
                    "a line has no function");
    }
    hs_pool_clear(&pool);
    return 0;
}
