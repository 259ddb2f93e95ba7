/* Functions and lines from Breakpad's text symbol files. */
#ifndef SYMBOLS_BREAKPAD_H
#define SYMBOLS_BREAKPAD_H

#include "symbols/session.h"
#include "symbols/symbolize.h"

/* Resolves the session's addresses from the text of a symbol file, which may be any bytes. */
hs_status breakpad_read(struct session *session, struct hs_bytes text);

/* Reads `folder`/BUILD_ID.breakpad, and sets binary->file, if there is one. */
hs_status breakpad_add(struct session *session, const char *folder, struct symbolized_binary *binary);

#endif
