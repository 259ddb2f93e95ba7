#include "analysis/demangle.h"

#include <stdlib.h>

/* The C++ runtime's demangler, which has no C header. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

/* The demangler refuses longer names, to protect the stack. */
enum { LONGEST_NAME = 1024 };
enum { DEMANGLER_OUT_OF_MEMORY = -1 };

hs_status hs_demangle(struct hs_bytes name, struct hs_buffer *out, bool *demangled)
{
    *demangled = false;
    /* Without the prefix the demangler reads a type, and a function called f would become "float". */
    if (!hs_starts_with(name, "_Z") || name.size > LONGEST_NAME || memchr(name.data, 0, name.size))
        return HS_OK;
    char terminated[LONGEST_NAME + 1];
    memcpy(terminated, name.data, name.size);
    terminated[name.size] = '\0';

    int status;
    char *readable = __cxa_demangle(terminated, NULL, NULL, &status);
    if (!readable)
        return status == DEMANGLER_OUT_OF_MEMORY ? HS_NOMEM : HS_OK;
    hs_buffer_add_text(out, readable);
    free(readable);
    *demangled = true;
    return out->status;
}
