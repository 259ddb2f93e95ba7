/* Tells the format of an input from its first bytes. File names play no part. */
#ifndef HS_IMPORTERS_FORMAT_H
#define HS_IMPORTERS_FORMAT_H

#include "trackers/trackers.h"

enum { HS_SNIFF_SIZE = 1024 };

enum hs_format_kind {
    HS_FORMAT_FOREIGN,
    HS_FORMAT_ARCHIVE, /* Or compressed in a way that only an archive may be. */
    HS_FORMAT_GZIP,
    HS_FORMAT_ZSTD,
    HS_FORMAT_PERFETTO,
    HS_FORMAT_HPROF,
    HS_FORMAT_PROFILE, /* Imported from memory, all at once. */
};

struct hs_format {
    enum hs_format_kind kind;
    /* Of a format that is read, its trace_type. Of another, words that follow "this is". */
    const char *name;
    hs_status (*import_profile)(struct hs_trackers *trackers, struct hs_bytes file);
    bool may_hold_heap_data; /* Of a foreign one. */
};

/* `start` is the first HS_SNIFF_SIZE bytes, or the whole of a shorter input. */
struct hs_format hs_sniff(struct hs_bytes start);

#endif
