/* The first pass over an HPROF file. It keeps the definitions, and finds the stretches of whole heap records
 * that make up each dump. All damage is found here, so the later passes need not look for any. */
#ifndef HS_IMPORTERS_HPROF_SURVEY_H
#define HS_IMPORTERS_HPROF_SURVEY_H

#include "base/parallel.h"
#include "importers/hprof/definitions.h"
#include "importers/hprof/tally.h"
#include "tables/store.h"

/* Longer names are cut. A field's name includes its class's, so their memory would otherwise be quadratic. */
enum { HS_LONGEST_HPROF_NAME = 4096 };

/* What the body of each kind of definition holds. */
enum hs_definition_kind {
    HS_STRINGS,       /* The text, as UTF-8. */
    HS_CLASSES,       /* By id: the id of its name. */
    HS_CLASS_SERIALS, /* The same by serial number. */
    HS_FRAMES,        /* Ids of the method's name, signature and file; u4 class serial; i4 line. */
    HS_STACKS,        /* Ids of frames, the innermost first. */
    HS_DEFINITION_KIND_COUNT
};

struct hs_surveyed_dump {
    int64_t ts;
    struct hs_range spans, class_offsets;
    struct hs_tally tally;
    bool is_incomplete;
};

/* A header and all that follows it, up to the next header. */
struct hs_section {
    struct hs_store *store;
    struct hs_window *window;
    uint64_t input_start; /* Warnings count from here. */
    struct hs_pool pool;
    uint32_t span_size;
    struct hs_arena bodies;
    unsigned id_size;
    int64_t ts;
    bool is_android, is_cut;
    bool lacks_array_data; /* Its primitive arrays end after their length and type, as KOOM writes them. */
    struct hs_definitions definitions[HS_DEFINITION_KIND_COUNT];
    HS_ARRAY(struct hs_span) spans;
    hs_u64_array class_offsets;
    HS_ARRAY(struct hs_surveyed_dump) dumps;
};

/* Reads the section whose header is at *offset, and moves past it. The first five members must be set. */
hs_status hs_survey(struct hs_section *section, uint64_t *offset);

/* The text of the string whose id is at `at`. Absent if there is none, or `at` is NULL. */
static inline struct hs_bytes hs_string_at(const struct hs_section *section, const uint8_t *at)
{
    return at ? hs_definition_of(&section->definitions[HS_STRINGS], hs_load_big_endian(at, section->id_size))
              : HS_ABSENT;
}

#endif
