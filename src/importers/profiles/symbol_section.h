/* The names that google-pprof and jeprof put before a profile, so that it needs no binary:
 *
 *   --- symbol
 *   binary=app
 *   0x4005d6 main--load      an address and its functions, outermost first if some were inlined
 *   ---
 *   --- heap                 the profile follows
 */
#ifndef HS_IMPORTERS_PROFILES_SYMBOL_SECTION_H
#define HS_IMPORTERS_PROFILES_SYMBOL_SECTION_H

#include "base/lines.h"
#include "importers/profiles/samples.h"

/* A zeroed section is empty. It borrows the text. */
struct hs_symbol_section {
    struct hs_id_map places; /* By address. */
    HS_ARRAY(struct hs_bytes) names;
};

bool hs_starts_symbol_section(struct hs_bytes line);

/* Reads on from the section's first line. *header is the first line of the profile, or empty. */
hs_status hs_read_symbol_section(struct hs_pool *pool, struct hs_lines *lines,
                                 struct hs_symbol_section *section, struct hs_bytes *header);

/* The functions at an address of a sample, innermost first. There may be none. */
hs_status hs_look_up_symbol(struct hs_store *store, struct hs_pool *pool,
                            const struct hs_symbol_section *section, uint64_t address, bool is_innermost,
                            hs_location_lines *functions);

#endif
