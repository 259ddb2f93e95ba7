/* A look at a ledger (record/protocol.h) that its process may still be writing. A stray write of the program
 * may have landed in it, so no offset or size is trusted. */
#ifndef RECORD_DRIVER_LEDGER_VIEW_H
#define RECORD_DRIVER_LEDGER_VIEW_H

#include "base/bytes.h"
#include "record/protocol.h"

struct ledger_view {
    const struct ledger_header *header;
    uint32_t size;
};

/* False if the file cannot be read, or its header is not filled in yet. */
bool ledger_view_open(struct ledger_view *view, int folder, const char *name);
void ledger_view_close(struct ledger_view *view);

/* Gives the type of the record at *offset, and moves to the next. False if no whole record is there. */
bool ledger_view_step(const struct ledger_view *view, uint32_t *offset, enum record_type *type);

/* The body of a record. Absent unless it is of that type, and has at least `least_size` bytes. */
struct hs_bytes ledger_view_body(const struct ledger_view *view, uint32_t offset, enum record_type type,
                                 size_t least_size);

#endif
