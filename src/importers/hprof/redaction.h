/* Copies an HPROF file without its values. The copy has the same objects and references, and the names of
 * classes, fields and methods. It is built from the parts that are understood, so anything else is dropped or
 * refused. */
#ifndef HS_IMPORTERS_HPROF_REDACTION_H
#define HS_IMPORTERS_HPROF_REDACTION_H

#include "importers/format.h"

/* The text of the first string of a redacted dump. */
#define HS_REDACTION_MARK "This dump was redacted by heapsql."

struct hs_redaction_sink {
    hs_status (*write)(void *context, struct hs_bytes bytes);
    void *context;
};

/* Reads from the descriptor's position on, through any compression. Damage is HS_FORMAT. */
hs_status hs_redact_hprof(struct hs_env *env, int fd, struct hs_redaction_sink sink);

#endif
