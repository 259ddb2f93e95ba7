#include "analysis/stacks/rust_names.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "analysis/stacks/demangle.h"
#include "base/lines.h"

enum { HASH_DIGITS = 16, FEWEST_CRATE_DIGITS = 10 };

struct output {
    struct hs_buffer *buffer;
    size_t size;
    jmp_buf too_long;
};

/* The demangler may hold memory while it writes an identifier, so it is stopped only at a separator. */
static void write_piece(const char *text, size_t size, void *context)
{
    struct output *output = context;
    output->size += size;
    if (output->size <= HS_LONGEST_DEMANGLED)
        hs_buffer_add(output->buffer, hs_bytes_at(text, size));
    else if (size && strchr(",:<> ", text[0]))
        longjmp(output->too_long, 1);
}

static bool write_readable(const char *symbol, struct hs_buffer *out)
{
    struct output output = {.buffer = out};
    if (setjmp(output.too_long))
        return false;
    return rust_demangle_callback(symbol, 0, write_piece, &output) && output.size <= HS_LONGEST_DEMANGLED;
}

/* `FG` or `DG` and a number declares that many lifetimes, and the demangler counts through them even where it
 * writes nothing. Where the number is long, this turns the G into a letter that is an error there, but does
 * as well in an identifier or a hash. Returns whether there was one. */
static bool break_long_binders(char *symbol)
{
    bool found = false;
    for (char *at = strchr(symbol, 'G'); at; at = strchr(at + 1, 'G')) {
        if (strchr("FD", at[-1]) && strnlen(at, 3) == 3 && at[1] != '_' && at[2] != '_') {
            *at = 'g';
            found = true;
        }
    }
    return found;
}

static const char *terminate(struct hs_buffer *scratch, struct hs_bytes name)
{
    hs_buffer_add(hs_buffer_reset(scratch), name);
    hs_buffer_add(scratch, hs_bytes_at("", 1));
    return scratch->status == HS_OK ? (const char *)scratch->bytes.at : "";
}

hs_status hs_demangle_rust(struct hs_bytes name, struct hs_buffer *out, bool *demangled)
{
    *demangled = false;
    bool is_v0 = hs_starts_with(name, "_R");
    if (!(is_v0 || (hs_starts_with(name, "_ZN") && hs_contains(name, "17h"))) ||
        memchr(name.data, 0, name.size))
        return HS_OK;
    uint32_t start = out->bytes.count;
    struct hs_buffer scratch = hs_buffer_new(out->pool);
    const char *symbol = terminate(&scratch, name);
    bool is_safe = true;
    if (is_v0 && *symbol && break_long_binders((char *)scratch.bytes.at)) {
        is_safe = write_readable(symbol, out);
        out->bytes.count = start;
        symbol = terminate(&scratch, name);
    }
    *demangled = is_safe && write_readable(symbol, out);
    if (!*demangled)
        out->bytes.count = start;
    hs_free(scratch.pool, scratch.bytes.at);
    HS_TRY(scratch.status);
    return out->status;
}

static size_t count_hex_digits(struct hs_bytes text)
{
    size_t count = 0;
    while (count < text.size && text.data[count] && strchr("0123456789abcdef", text.data[count]))
        count++;
    return count;
}

/* `hashed` has been through a C++ demangler, which undoes only the lengths. So they are put back. */
static hs_status unescape(struct hs_bytes hashed, struct hs_buffer *out, bool *demangled)
{
    struct hs_buffer symbol = hs_buffer_new(out->pool);
    hs_buffer_add_text(&symbol, "_ZN");
    for (; hashed.size; hashed = hs_after(hashed, "::")) {
        struct hs_bytes part = hs_before(hashed, "::");
        hs_buffer_format(&symbol, "%zu", part.size);
        hs_buffer_add(&symbol, part);
    }
    hs_buffer_add_text(&symbol, "E");
    hs_status status = symbol.status;
    if (status == HS_OK)
        status = hs_demangle_rust(hs_buffer_bytes(&symbol), out, demangled);
    hs_free(symbol.pool, symbol.bytes.at);
    return status;
}

static hs_status drop_crate_hashes(struct hs_bytes name, struct hs_buffer *out, bool *changed)
{
    struct hs_bytes unwritten = name;
    for (struct hs_bytes rest = hs_after(name, "["); rest.size; rest = hs_after(rest, "[")) {
        size_t digits = count_hex_digits(rest);
        if (digits < FEWEST_CRATE_DIGITS || digits > HASH_DIGITS ||
            !hs_starts_with(hs_skip(rest, digits), "]::"))
            continue;
        hs_buffer_add(out, hs_head(unwritten, unwritten.size - rest.size - 1));
        unwritten = hs_skip(rest, digits + 1);
        *changed = true;
    }
    if (*changed)
        hs_buffer_add(out, unwritten);
    return out->status;
}

hs_status hs_drop_rust_hashes(struct hs_bytes name, struct hs_buffer *out, bool *changed)
{
    *changed = false;
    struct hs_bytes hashed = hs_before(hs_before(name, " (.llvm."), ".llvm.");
    size_t suffix_size = strlen("::h") + HASH_DIGITS;
    struct hs_bytes path = hs_head(hashed, hashed.size > suffix_size ? hashed.size - suffix_size : 0);
    struct hs_bytes hash = hs_skip(hashed, path.size);
    if (!path.size || !hs_take_literal(&hash, "::h") || count_hex_digits(hash) != HASH_DIGITS)
        return drop_crate_hashes(name, out, changed);
    HS_TRY(unescape(hashed, out, changed));
    if (!*changed)
        hs_buffer_add(out, path);
    *changed = true;
    return out->status;
}
