/* Turns the linker's name for a C++ or Rust function back into the one in its source. */
#ifndef HS_ANALYSIS_STACKS_DEMANGLE_H
#define HS_ANALYSIS_STACKS_DEMANGLE_H

#include "base/buffer.h"

enum { HS_LONGEST_DEMANGLED = 64 * 1024 };

/* Appends the readable name to `out`. If `name` is absent or does not demangle, `out` stays as it was. */
hs_status hs_demangle(struct hs_bytes name, struct hs_buffer *out, bool *demangled);

/* The same, for a name to show a person: it also takes the hashes out of a Rust name that another tool has
 * demangled. */
hs_status hs_readable_name(struct hs_bytes name, struct hs_buffer *out, bool *changed);

#endif
