/* One file of the input, from its first byte to its importer. It peels off compression and tells the format.
 */
#ifndef HS_IMPORTERS_FILE_H
#define HS_IMPORTERS_FILE_H

#include "importers/archives/unpacker.h"
#include "importers/content.h"
#include "importers/decompressor.h"
#include "importers/format.h"
#include "importers/gzip_members.h"
#include "importers/hprof/hprof.h"
#include "importers/perfetto/perfetto.h"
#include "importers/series/origin.h"

enum { HS_MAX_COMPRESSION_LAYERS = 3, HS_SPLIT_SIZE = 256 << 10 };

/* What the files of one input share. */
struct hs_importers {
    struct hs_trackers *trackers;
    enum hs_jvm_references jvm_references;
    struct hs_spool spool;
    struct hs_perfetto *perfetto; /* NULL until a trace is met. */
    uint32_t next_trace_id;
    struct hs_input *input; /* It takes the members of an archive. */
    bool lacks_libarchive;
    uint32_t split_size; /* The bytes of a file that a thread takes at once. Tests lower it. */
    const struct hs_importer *substitute; /* If not NULL, it takes every file in place of its importer. */
};

/* The file itself, or what a compressed layer holds. */
struct hs_layer {
    struct hs_file *file;
    uint64_t size;
    uint8_t start[HS_SNIFF_SIZE]; /* Held back until the format is known. */
    struct hs_decompressor *decompressor;
    struct hs_gzip_members *members; /* For gzip, in front of the decompressor. */
    struct hs_unpacker *unpacker;    /* For the kinds of compression that the decompressor lacks. */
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

    struct hs_spool source; /* Has the file itself, if that is a regular one. */
    uint64_t regular_size;
    struct hs_content content;
    void *importer_state;
    struct hs_origin origin;

    bool is_stream_cut;
    char first_corruption[128];
    uint64_t first_corruption_at;
    int64_t corruptions, wrong_checksums; /* The second are among the first. */
};

/* `file` must not move afterwards. */
void hs_file_open(struct hs_file *file, struct hs_importers *importers);

/* Says that the bytes to come are the `size` at `start` in a regular file. */
hs_status hs_file_use_descriptor(struct hs_file *file, int fd, uint64_t start, uint64_t size);

hs_status hs_file_feed(struct hs_file *file, struct hs_bytes bytes);

/* Whether it is a regular file, and not compressed. */
bool hs_file_is_plain(const struct hs_file *file);

/* The first two steps of an importer that reads file->content in its last. */
hs_status hs_begin_content(struct hs_file *file);
hs_status hs_keep_content(struct hs_file *file, struct hs_bytes bytes);

/* Whether its importer reads the descriptor, so that the rest need not be fed. */
bool hs_file_is_read_in_place(const struct hs_file *file);

hs_status hs_file_end(struct hs_file *file);

/* It may be called again. */
void hs_file_close(struct hs_file *file);

#endif
