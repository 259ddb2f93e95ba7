/* Functions and lines from Breakpad's text symbol files. */
#ifndef HS_SYMBOLS_BREAKPAD_H
#define HS_SYMBOLS_BREAKPAD_H

#include "symbols/resolver.h"
#include "symbols/symbolize.h"

/* Resolves the resolver's addresses from the text of a symbol file, which may be any bytes. */
hs_status hs_breakpad_read(struct hs_resolver *resolver, struct hs_bytes text);

/* Reads `folder`/BUILD_ID.breakpad, and sets binary->file, if there is one. */
hs_status hs_breakpad_add(struct hs_resolver *resolver, const char *folder, struct symbolized_binary *binary);

#endif
