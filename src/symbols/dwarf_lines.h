/* Functions, inlined calls and source lines from DWARF. */
#ifndef SYMBOLS_DWARF_LINES_H
#define SYMBOLS_DWARF_LINES_H

#include "symbols/file_index.h"

/* Sets the `lines` of the session's addresses that the file describes. Their `symbol` should be set first. */
hs_status dwarf_lines_add(struct file_index *index, const char *path);

#endif
