/* The lines of a profile in text form, with its losses counted. */
#ifndef HS_IMPORTERS_PROFILES_TEXT_FILE_H
#define HS_IMPORTERS_PROFILES_TEXT_FILE_H

#include "base/lines.h"
#include "importers/format.h"
#include "tables/store.h"

/* Room for the start of a file once it is UTF-8. */
struct hs_sniffed_text {
    char bytes[HS_SNIFF_SIZE / 2 * 3];
};

struct hs_lines hs_sniff_lines(struct hs_bytes start, struct hs_sniffed_text *room);

/* Text that has to be converted is kept in `pool`. If the file is known to be cut off, as when its
 * compressed data was, its unfinished line is left out: half a number is a wrong number. */
hs_status hs_open_lines(struct hs_store *store, struct hs_pool *pool, struct hs_bytes file,
                        struct hs_lines *lines);

/* Counts the line last read as skipped, and warns with its number, `why` and `quoted`. */
hs_status hs_skip_line(struct hs_store *store, const struct hs_lines *lines, const char *why,
                       struct hs_bytes quoted);

#endif
