/* Functions and lines from Breakpad's text symbol files. */
#ifndef HS_SYMBOLS_BREAKPAD_H
#define HS_SYMBOLS_BREAKPAD_H

#include "symbols/resolver.h"

/* Names the resolver's addresses from the text of a symbol file, which may be any bytes. */
hs_status hs_breakpad_read(struct hs_resolver *resolver, struct hs_bytes text);

/* Reads `folder`/BUILD_ID.breakpad, if there is one, and then the binary is found. */
hs_status hs_breakpad_add(struct hs_resolver *resolver, const char *folder, struct hs_binary *binary);

#endif
