/* Functions, inlined calls and source lines from DWARF. */
#ifndef HS_SYMBOLS_DWARF_LINES_H
#define HS_SYMBOLS_DWARF_LINES_H

#include "symbols/finder.h"

/* Sets the `lines` of the resolver's addresses that the file describes. Their `symbol` should be set first.
 */
hs_status hs_dwarf_lines_add(struct hs_finder *finder, const char *path);

/* Whether it starts as the symbols of C++ and Rust do. */
static inline bool is_mangled(struct hs_bytes name)
{
    return hs_starts_with(name, "_Z") ||
           (hs_starts_with(name, "_R") && name.size > 2 && strchr("CINMXY", name.data[2]));
}

#endif
