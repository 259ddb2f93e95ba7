/* One file of the input, from its first byte to its importer. It peels off compression and tells the format.
 * A Perfetto trace streams into its importer. An HPROF dump is imported from a regular file and a profile
 * from memory, both when the file ends. */
#ifndef HS_IMPORTERS_FILE_H
#define HS_IMPORTERS_FILE_H

#include "importers/decompressor.h"
#include "importers/format.h"
#include "importers/hprof/hprof.h"
#include "importers/perfetto/perfetto.h"

enum { HS_MAX_COMPRESSION_LAYERS = 3, HS_MAX_PROFILE_GIB = 2 };

/* What the files of one input share. */
struct hs_importers {
    struct hs_trackers *trackers;
    enum hs_jvm_references jvm_references;
    struct hs_spool spool;
    struct hs_perfetto *perfetto; /* NULL until a trace is met. */
    uint32_t next_trace_id;
};

/* The file itself, or what a compressed layer holds. */
struct hs_layer {
    struct hs_file *file;
    uint64_t size;
    uint8_t start[HS_SNIFF_SIZE]; /* Held back until the format is known. */
    struct hs_decompressor *decompressor;
};

struct hs_file {
    struct hs_importers *importers;
    struct hs_pool pool;
    hs_string name;         /* 0 if it has none. */
    uint64_t expected_size; /* 0 if unknown. */
    uint64_t fingerprint;   /* Of the first bytes: the id of a trace that has none. */
    struct hs_layer layers[HS_MAX_COMPRESSION_LAYERS + 1];
    struct hs_format format; /* Of the innermost layer. It has no name until that is known. */
    uint32_t trace_id, stat_scope;

    struct hs_spool dump; /* Has the file itself, if that is a regular one, or takes a copy. */
    uint64_t regular_size;
    hs_u8_array profile;

    const char *first_corruption;
    uint64_t first_corruption_at;
    int64_t corruptions, wrong_checksums; /* The second are among the first. */
};

/* `file` must not move afterwards. */
void hs_file_open(struct hs_file *file, struct hs_importers *importers);

/* Says that the bytes to come are the `size` at `start` in a regular file. */
hs_status hs_file_use_descriptor(struct hs_file *file, int fd, uint64_t start, uint64_t size);

hs_status hs_file_feed(struct hs_file *file, struct hs_bytes bytes);

/* Whether its importer reads the descriptor, so that the rest need not be fed. */
bool hs_file_is_read_in_place(const struct hs_file *file);

hs_status hs_file_end(struct hs_file *file);

/* It may be called again. */
void hs_file_close(struct hs_file *file);

#endif
