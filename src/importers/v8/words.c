/* Reads the names of edges and nodes once, in file order, and notes those that mean something. */
#include "base/lines.h"
#include "importers/v8/state.h"

static const struct {
    const char *text;
    enum hs_v8_word word;
} known[] = {
    {"table", HS_WORD_TABLE},
    {"elements", HS_WORD_ELEMENTS},
    {"properties", HS_WORD_PROPERTIES},
    {"__proto__", HS_WORD_PROTOTYPE},
    {"context", HS_WORD_SCOPE},
    {"previous", HS_WORD_OUTER_SCOPE},
    {"extension", HS_WORD_EXTENSION},
    {"system / Cell", HS_WORD_EXPORT_CELL},
    {"value", HS_WORD_VALUE},
    {"shared", HS_WORD_SHARED},
    {"script", HS_WORD_SCRIPT},
    {"script_or_debug_info", HS_WORD_SCRIPT},
    {"scope_info", HS_WORD_SCOPE_INFO},
    {"system / ScopeInfo", HS_WORD_SCOPE_INFO},
    {"name_or_scope_info", HS_WORD_FUNCTION_NAME},
    {"global_proxy", HS_WORD_GLOBAL_PROXY},
    {"Object", HS_WORD_OBJECT},
    {"system / Context", HS_WORD_CONTEXT},
    {"system / PropertyCell", HS_WORD_CELL},
    {"(object properties)", HS_WORD_DICTIONARY},
    {"(constant pool)", HS_WORD_CONSTANTS},
    {"system / ObjectBoilerplateDescription", HS_WORD_CONSTANTS},
    {"system / Oddball", HS_WORD_ODDBALL},
    {"undefined", HS_WORD_ODDBALL},
    {"null", HS_WORD_ODDBALL},
    {"true", HS_WORD_ODDBALL},
    {"false", HS_WORD_ODDBALL},
    {"system / ExternalStringData", HS_WORD_EXTERNAL_TEXT},
    {"(GC roots)", HS_WORD_GC_ROOTS},
    {"(Stack roots)", HS_WORD_PASSING_ROOTS},
    {"(Handle scope)", HS_WORD_HANDLES},
    {"(Strong roots)", HS_WORD_HANDLES},
    {"(Relocatable)", HS_WORD_PASSING_ROOTS},
    {"(Debugger)", HS_WORD_PASSING_ROOTS},
    {"C++ native stack roots", HS_WORD_PASSING_ROOTS},
    {"(Document DOM trees)", HS_WORD_DOM_ROOTS},
};

static bool take_number(struct hs_bytes *text, uint32_t *number)
{
    int64_t value;
    if (!hs_take_decimal(text, &value) || value < 0 || value > UINT32_MAX)
        return false;
    *number = (uint32_t)value;
    return true;
}

/* A pair is `3 / part of key (A @1) -> value (B @3) pair in WeakMap (table @5)`. Where that would be too
 * long, as with a long string for B, V8 writes its format for printf instead, and the table's id is HS_NONE.
 */
static enum hs_v8_word word_of(struct hs_bytes text, uint32_t *number)
{
    struct hs_bytes rest = text;
    if (take_number(&rest, number)) {
        if (!rest.size)
            return HS_WORD_INDEX;
        if (!hs_starts_with(rest, " / part of key ("))
            return HS_WORD_NUMBERED;
        struct hs_bytes table = hs_after_last(rest, '@');
        if (!hs_ends_with(rest, ")") || !take_number(&table, number))
            *number = HS_NONE;
        return HS_WORD_PAIR;
    }
    if (hs_equal(text, hs_text("%d / %s"))) {
        *number = HS_NONE;
        return HS_WORD_PAIR;
    }
    if (hs_starts_with(text, "system / Context / "))
        return HS_WORD_CONTEXT;
    for (size_t i = 0; i < HS_COUNT(known); i++)
        if (hs_equal(text, hs_text(known[i].text)))
            return known[i].word;
    return HS_WORD_OTHER;
}

static inline hs_status use_name(struct hs_v8_import *import, struct hs_bits *used, uint32_t name)
{
    if (name < import->words.count)
        return hs_bits_add(&import->pool, used, name);
    import->malformed_count += !import->is_incomplete;
    return HS_OK;
}

hs_status hs_v8_read_words(struct hs_v8_import *import)
{
    const uint32_t count = import->texts.end - import->texts.begin;
    struct hs_bits used = {0};
    HS_TRY(HS_EXTEND(&import->pool, &import->words, count));
    HS_TRY(HS_EXTEND(&import->pool, &import->numbers, count));
    HS_TRY(hs_bits_cover(&import->pool, &used, count));
    for (uint32_t node = 0; node < import->nodes.count; node++)
        if (import->nodes.at[node].type != HS_V8_STRING || import->node_names.at[node] >= count)
            HS_TRY(use_name(import, &used, import->node_names.at[node]));
    for (uint32_t edge = 0; edge < import->references.end - import->references.begin; edge++)
        if (import->edges.at[edge] > HS_V8_ELEMENT)
            HS_TRY(use_name(import, &used, import->edge_names.at[edge]));
    for (uint32_t name = 0; (name = hs_bits_next(&used, name, count)) < count; name++)
        import->words.at[name] = (uint8_t)word_of(hs_v8_text(import, name), &import->numbers.at[name]);
    hs_free(&import->pool, used.words.at);
    return HS_OK;
}
