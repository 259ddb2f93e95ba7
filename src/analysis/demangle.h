/* Turns the linker's name for a C++ function back into the one in its source. */
#ifndef HS_ANALYSIS_DEMANGLE_H
#define HS_ANALYSIS_DEMANGLE_H

#include "base/buffer.h"

/* Appends the readable name to `out`. If `name` is absent or does not demangle, `out` stays as it was. */
hs_status hs_demangle(struct hs_bytes name, struct hs_buffer *out, bool *demangled);

#endif
