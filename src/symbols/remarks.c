#include "symbols/remarks.h"

enum { MISSING_SHOWN = 5 };

struct teller {
    struct hs_pool *pool;
    hs_remarks *remarks;
};

static hs_status tell(struct teller teller, bool is_warning, const char *format, ...) HS_PRINTF(3, 4);
static hs_status tell(struct teller teller, bool is_warning, const char *format, ...)
{
    struct hs_buffer text = hs_buffer_new(teller.pool);
    va_list values;
    va_start(values, format);
    hs_buffer_vformat(&text, format, values);
    va_end(values);
    struct hs_remark remark = {hs_buffer_string(&text), is_warning};
    HS_TRY(text.status);
    return HS_PUSH(teller.pool, teller.remarks, remark);
}

static const char *or_none(const char *build_id)
{
    return *build_id ? build_id : "none";
}

static hs_status tell_doubts(struct teller teller, const struct hs_binary *binary)
{
    if (binary->state == HS_BINARY_WRONG_BUILD)
        return tell(teller, true, "%s is not used: its build id is %s, and the trace's %s has %s",
                    binary->file, or_none(binary->file_build_id), binary->path, binary->build_id);
    if (binary->state == HS_BINARY_AMBIGUOUS)
        return tell(teller, true,
                    "%s has no build id in the trace, and %s is one of several files of that name; give the "
                    "right one alone",
                    binary->path, binary->file);
    if (hs_resolved_count(binary) && !*binary->build_id)
        return tell(teller, true,
                    "%s has no build id in the trace; its names are right only if %s is the same build",
                    binary->path, binary->file);
    if (binary->state == HS_BINARY_FOUND && !hs_resolved_count(binary) && binary->nameless_count)
        return tell(teller, true, "%s has no symbols for the trace's frames; it may be stripped",
                    binary->file);
    return HS_OK;
}

static bool are_all_missing(const struct hs_symbols *symbols)
{
    for (uint32_t i = 0; i < symbols->binaries.count; i++)
        if (symbols->binaries.at[i].state != HS_BINARY_MISSING)
            return false;
    return true;
}

hs_status hs_remark_on_symbols(struct hs_pool *pool, const struct hs_symbols *symbols,
                               const struct hs_places *places, enum hs_detail detail, hs_remarks *remarks)
{
    struct teller teller = {pool, remarks};
    bool tells_missing =
        detail >= HS_TELL_MISSING || (hs_places_include(places, HS_PLACE_TREE) && are_all_missing(symbols));
    uint32_t missing = 0;
    for (uint32_t i = 0; i < symbols->binaries.count; i++) {
        const struct hs_binary *binary = &symbols->binaries.at[i];
        HS_TRY(tell_doubts(teller, binary));
        if (binary->state == HS_BINARY_FOUND && detail == HS_TELL_EVERYTHING)
            HS_TRY(tell(teller, false, "%s: %u of %u addresses are named from %s", binary->path,
                        hs_resolved_count(binary), binary->address_count, binary->file));
        if (binary->state != HS_BINARY_MISSING || !tells_missing)
            continue;
        if (detail == HS_TELL_EVERYTHING || (binary->nameless_count && ++missing <= MISSING_SHOWN))
            HS_TRY(tell(teller, true, "no symbols were found for %s, build id %s", binary->path,
                        or_none(binary->build_id)));
    }
    return missing > MISSING_SHOWN
               ? tell(teller, true, "no symbols were found for %u more binaries", missing - MISSING_SHOWN)
               : HS_OK;
}
