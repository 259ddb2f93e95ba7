/* The names that google-pprof and jeprof put before a profile, so that it needs no binary:
 *
 *   --- symbol
 *   binary=app
 *   0x4005d6 main--load      an address and its functions, outermost first if some were inlined
 *   ---
 *   --- heap                 the profile follows
 */
#ifndef HS_IMPORTERS_HEAP_TEXT_SYMBOL_SECTION_H
#define HS_IMPORTERS_HEAP_TEXT_SYMBOL_SECTION_H

#include "importers/profiles/samples.h"
#include "importers/profiles/text_file.h"

/* A zeroed section is empty. */
struct hs_symbol_section {
    struct hs_id_map places; /* By address. */
    HS_ARRAY(struct hs_bytes) names;
    struct hs_arena text;
};

bool hs_starts_symbol_section(struct hs_bytes line);

/* Reads on from the section's first line. *header is the first line of the profile, or empty. */
hs_status hs_read_symbol_section(struct hs_pool *pool, struct hs_text_file *lines,
                                 struct hs_symbol_section *section, struct hs_bytes *header);

/* The functions at an address of a sample, innermost first. There may be none. */
hs_status hs_look_up_symbol(struct hs_store *store, struct hs_pool *pool,
                            const struct hs_symbol_section *section, uint64_t address, bool is_innermost,
                            hs_location_lines *functions);

#endif
