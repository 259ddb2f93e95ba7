/* The whole input of a handle: one file, or several members, which an archive or the caller gives in a row.
 * Their rows share the tables. Traces and mappings are applied last and together, so that they form one
 * timeline and their names reach every file's rows. */
#ifndef HS_IMPORTERS_INPUT_H
#define HS_IMPORTERS_INPUT_H

#include "importers/file.h"
#include "importers/series/series.h"
#include "symbols/mapping.h"

enum { HS_MAX_FILES = 4096 };

enum hs_packing { HS_PLAIN, HS_COMPRESSED, HS_ARCHIVED };

struct hs_archived_mapping {
    struct hs_java_mapping mapping;
    hs_string name;
    uint32_t stat_scope;
};

struct hs_input {
    struct hs_importers importers;
    struct hs_file whole;    /* It has no name. */
    enum hs_packing packing; /* Of that. */
    bool is_fed;             /* Even if with no bytes, which make an empty file. */
    struct hs_file member;   /* The current one, if it has a name. */
    bool is_skipping;        /* The rest of it. */
    bool are_members_fed;    /* By the caller. */
    HS_ARRAY(struct hs_archived_mapping) mappings;
    struct hs_series series;
    uint32_t files_read, files_skipped;
    int64_t files_lost, wrong_checksums; /* Counted at the end: there may be no trace yet to count them in. */
    uint64_t fingerprint;                /* Of the first file read. */
    hs_string first_skip;                /* Which file was skipped first, and why. */
};

/* `input` must not move afterwards. */
void hs_input_open(struct hs_input *input, struct hs_trackers *trackers, enum hs_jvm_references references);

/* Ends the current file, if there is one. A named file that cannot be read is skipped with a warning. */
hs_status hs_input_begin_file(struct hs_input *input, const char *name, uint64_t expected_size);

hs_status hs_input_feed(struct hs_input *input, struct hs_bytes bytes);

/* Feeds everything from the descriptor's position on. Nothing at all is an error. */
hs_status hs_input_read(struct hs_input *input, int fd);

hs_status hs_input_finish(struct hs_input *input);

/* After a failure: whether the cause is an archive that the caller could unpack. */
static inline bool hs_input_lacks_libarchive(const struct hs_input *input)
{
    return input->importers.lacks_libarchive;
}

/* Call it before the trackers are closed. It may be called again. */
void hs_input_close(struct hs_input *input);

/* The rest are for the importer of archives. These two are like hs_input_begin_file and hs_input_feed. */
hs_status hs_input_begin_member(struct hs_input *input, const char *name, uint64_t expected_size);
hs_status hs_input_feed_member(struct hs_input *input, struct hs_bytes bytes);

/* For a member that is a mapping, which is in the trackers' pool. */
hs_status hs_input_add_mapping(struct hs_input *input, const char *name,
                               const struct hs_java_mapping *mapping);

/* For a member that is not fed at all. It is a loss if `start` is that of a trace. */
hs_status hs_input_leave_out(struct hs_input *input, const char *name, struct hs_bytes start);

/* `stat` is HS_STAT_WRONG_CHECKSUM or HS_STAT_ARCHIVE_MEMBER_SKIPPED. */
hs_status hs_input_note_damage(struct hs_input *input, enum hs_stat stat, const char *message);

#endif
