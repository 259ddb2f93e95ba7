/* The table of importers, and the telling of an input's format from its first bytes. File names play no part.
 */
#ifndef HS_IMPORTERS_FORMAT_H
#define HS_IMPORTERS_FORMAT_H

#include "trackers/trackers.h"

enum { HS_SNIFF_SIZE = 1024 };

struct hs_file;

/* It sees the file's bytes without their compression. Damage is counted, and HS_FORMAT refuses the file. */
struct hs_importer {
    const char *trace_type;
    /* `start` is the first HS_SNIFF_SIZE bytes, or the whole of a shorter file. */
    bool (*recognise)(struct hs_bytes start);
    hs_status (*begin)(struct hs_file *file);
    hs_status (*feed)(struct hs_file *file, struct hs_bytes bytes); /* In pieces that are cut anywhere. */
    hs_status (*end)(struct hs_file *file);
    /* Frees what is not in the file's pool, whichever step was the last. It may be NULL. */
    void (*close)(struct hs_file *file);
    bool joins_series; /* A process writes many such files, and not one for its whole run. */
};

enum hs_format_kind {
    HS_FORMAT_FOREIGN,
    HS_FORMAT_GZIP,
    HS_FORMAT_ZSTD,
    HS_FORMAT_PACKED, /* Compressed in a way that libarchive reads. */
    HS_FORMAT_ARCHIVE,
    HS_FORMAT_TRACE, /* Or a dump, or a profile. */
};

struct hs_format {
    enum hs_format_kind kind;
    /* Of a format that is read, its trace_type. Of another, words that follow "this is". */
    const char *name;
    const struct hs_importer *importer; /* Of an archive or a trace. */
    bool may_hold_heap_data;            /* Of a foreign one. */
};

/* `start` is as for an importer. */
struct hs_format hs_sniff(struct hs_bytes start);

#endif
