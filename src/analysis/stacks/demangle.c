#include "analysis/stacks/demangle.h"

#include <setjmp.h>

#include "analysis/stacks/rust_names.h"

/* The demangler inside the C++ runtime's __cxa_demangle, which has no C header. Back references let a short
 * name stand for terabytes; this entry point can be stopped, since it writes in pieces and holds no memory.
 * It returns 0 for success. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __gcclibcxx_demangle_callback(const char *name, void (*write)(const char *, size_t, void *),
                                  void *context);

/* The demangler itself refuses longer names, to protect the stack. */
enum { LONGEST_NAME = 1024 };

struct output {
    struct hs_buffer *buffer;
    size_t room;
    jmp_buf too_long;
};

static void write_piece(const char *text, size_t size, void *context)
{
    struct output *output = context;
    if (size > output->room)
        longjmp(output->too_long, 1);
    output->room -= size;
    hs_buffer_add(output->buffer, hs_bytes_at(text, size));
}

static bool write_readable(struct hs_bytes symbol, struct hs_buffer *out)
{
    char terminated[LONGEST_NAME + 1];
    memcpy(terminated, symbol.data, symbol.size);
    terminated[symbol.size] = '\0';
    struct output output = {.buffer = out, .room = HS_LONGEST_DEMANGLED};
    if (setjmp(output.too_long))
        return false;
    return __gcclibcxx_demangle_callback(terminated, write_piece, &output) == 0;
}

hs_status hs_demangle(struct hs_bytes name, struct hs_buffer *out, bool *demangled)
{
    *demangled = false;
    if (hs_starts_with(name, "__Z") || hs_starts_with(name, "__R")) /* Mach-O adds an underscore. */
        name = hs_skip(name, 1);
    HS_TRY(hs_demangle_rust(name, out, demangled)); /* Its older scheme is valid C++ too. */
    if (*demangled)
        return HS_OK;
    /* Without the prefix the demangler reads a type, and a function called f would become "float". */
    if (!hs_starts_with(name, "_Z") || memchr(name.data, 0, name.size))
        return HS_OK;
    /* A compiler's suffix, such as .cold, is shown as LLVM, and so Perfetto, shows it. Any dot may begin it,
     * since Rust has dots inside its names too. */
    uint32_t start = out->bytes.count;
    struct hs_bytes symbol = hs_before(name, ".");
    while (symbol.size > LONGEST_NAME || !write_readable(symbol, out)) {
        out->bytes.count = start;
        if (symbol.size >= HS_MIN(name.size, LONGEST_NAME))
            return out->status;
        symbol.size += 1 + hs_find(hs_skip(name, symbol.size + 1), ".");
    }
    if (symbol.size < name.size) {
        hs_buffer_add_text(out, " (");
        hs_buffer_add(out, hs_skip(name, symbol.size));
        hs_buffer_add_text(out, ")");
    }
    *demangled = true;
    return out->status;
}

hs_status hs_readable_name(struct hs_bytes name, struct hs_buffer *out, bool *changed)
{
    HS_TRY(hs_demangle(name, out, changed));
    return *changed ? HS_OK : hs_drop_rust_hashes(name, out, changed);
}
