#include "analysis/stacks/frame_functions.h"

#include "analysis/stacks/demangle.h"

struct namer {
    struct hs_derivation derivation;
    struct hs_map readable; /* By raw name, so that each is demangled once. */
    struct hs_buffer text;
};

static hs_status readable_name(struct namer *namer, hs_string raw, hs_string *name)
{
    struct hs_store *store = namer->derivation.store;
    *name = hs_map_get(&namer->readable, raw);
    if (*name != HS_NONE)
        return HS_OK;
    bool demangled;
    *name = raw;
    HS_TRY(hs_check_cancelled(store->pool.env));
    HS_TRY(hs_readable_name(hs_string_bytes(store, raw), hs_buffer_reset(&namer->text), &demangled));
    if (demangled)
        HS_TRY(hs_intern_buffer(store, &namer->text, name));
    if (!raw)
        HS_TRY(hs_intern_text(store, "unknown", name));
    return hs_map_put(namer->derivation.scratch, &namer->readable, raw, *name);
}

static hs_status compute_functions(struct hs_derivation derivation, void *result)
{
    struct hs_frame_functions *all = result;
    const struct hs_stacks *stacks = &derivation.store->stacks;
    struct namer namer = {.derivation = derivation, .text = hs_buffer_new(derivation.scratch)};
    HS_ALLOC_OR_RETURN(derivation.kept, all->starts, (size_t)stacks->frames.count + 1);
    for (uint32_t row = 0; row < stacks->frames.count; row++) {
        const struct hs_frame *frame = &stacks->frames.at[row];
        struct hs_range symbols = hs_symbols_of(stacks, frame);
        for (uint32_t i = 0; i < HS_MAX(symbols.end - symbols.begin, 1); i++) {
            struct hs_frame_function function = {.symbol = symbols.begin < symbols.end ? symbols.begin + i
                                                                                       : HS_NONE};
            hs_string raw = function.symbol == HS_NONE
                                ? 0
                                : hs_symbol_display_name(frame, &stacks->symbols.at[function.symbol]);
            HS_TRY(readable_name(&namer, raw ? raw : hs_frame_display_name(frame), &function.name));
            HS_TRY(HS_PUSH(derivation.kept, &all->functions, function));
        }
        all->starts[row + 1] = all->functions.count;
    }
    return HS_OK;
}

const struct hs_derived_kind hs_frame_functions_kind = {sizeof(struct hs_frame_functions), compute_functions,
                                                        "frame_functions"};
