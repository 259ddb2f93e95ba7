#include "importers/heap_text/symbol_section.h"

bool hs_starts_symbol_section(struct hs_bytes line)
{
    return hs_take_literal(&line, "---") && hs_equal(hs_trim(line), hs_text("symbol"));
}

hs_status hs_read_symbol_section(struct hs_pool *pool, struct hs_text_file *lines,
                                 struct hs_symbol_section *section, struct hs_bytes *header)
{
    hs_id_map_clear(pool, &section->places);
    section->names.count = 0;
    hs_arena_reset(pool, &section->text);
    for (struct hs_bytes line; hs_read_text_content(lines, &line) && !hs_starts_with(line, "---");) {
        uint64_t address;
        if (!hs_starts_with(line, "0x") || !hs_take_hex(&line, &address))
            continue;
        HS_TRY(hs_id_map_put(pool, &section->places, address, section->names.count));
        struct hs_bytes names = hs_trim(line);
        names.data = hs_arena_copy(pool, &section->text, names);
        HS_TRY(names.data ? HS_PUSH(pool, &section->names, names) : HS_NOMEM);
    }
    while (hs_read_text_content(lines, header))
        if (!hs_starts_with(*header, "---"))
            return HS_OK;
    *header = HS_ABSENT;
    return HS_OK;
}

/* Splits off the innermost function. The tools take `--` to be in no name, though C++ has such an operator.
 */
static struct hs_bytes take_last_function(struct hs_bytes *names)
{
    for (size_t start = names->size; start > 0; start--) {
        struct hs_bytes before = hs_head(*names, start);
        if (hs_ends_with(before, "--") && !hs_ends_with(before, "operator--")) {
            struct hs_bytes name = hs_skip(*names, start);
            names->size = start - 2;
            return name;
        }
    }
    struct hs_bytes name = *names;
    names->size = 0;
    return name;
}

/* A name from nm ends in its address, as in `load<00000000004005d6>`, which differs from build to build. */
static struct hs_bytes without_address(struct hs_bytes name)
{
    enum { DIGITS = 16 };
    struct hs_bytes suffix = hs_after_last(name, '<');
    uint64_t address;
    bool has_address = suffix.size == DIGITS + 1 && name.size > suffix.size &&
                       hs_take_hex(&suffix, &address) && hs_equal(suffix, hs_text(">"));
    return has_address ? hs_head(name, name.size - DIGITS - 2) : name;
}

hs_status hs_look_up_symbol(struct hs_store *store, struct hs_pool *pool,
                            const struct hs_symbol_section *section, uint64_t address, bool is_innermost,
                            hs_location_lines *functions)
{
    /* The tools list a caller by the byte before its return address. Other writers list it as it is. */
    uint32_t place = hs_id_map_get(&section->places, address - !is_innermost);
    if (place == HS_NONE)
        place = hs_id_map_get(&section->places, address - is_innermost);
    functions->count = 0;
    for (struct hs_bytes names = place == HS_NONE ? HS_ABSENT : section->names.at[place]; names.size;) {
        struct hs_bytes name = without_address(take_last_function(&names));
        if (!name.size || hs_starts_with(name, "0x") || hs_equal(name, hs_text("??")))
            continue;
        struct hs_location_line function = {0};
        HS_TRY(hs_intern(store, name, &function.name));
        HS_TRY(HS_PUSH(pool, functions, function));
    }
    return HS_OK;
}
