/* The whole input of a handle: one file, or several in a row. Their rows share the tables. Traces are applied
 * last and together, so that they form one timeline and their symbols and mappings reach every file's rows.
 */
#ifndef HS_IMPORTERS_INPUT_H
#define HS_IMPORTERS_INPUT_H

#include "importers/file.h"

enum { HS_MAX_FILES = 4096 };

struct hs_input {
    struct hs_importers importers;
    struct hs_file file; /* The current one. */
    bool is_skipping;    /* The rest of it. */
    bool is_fed;         /* Even if with no bytes, which make an empty file. */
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

/* For a file that is not fed at all. It is a loss if `start` is that of a trace. */
hs_status hs_input_skip_file(struct hs_input *input, const char *name, struct hs_bytes start);

/* `stat` is HS_STAT_WRONG_CHECKSUM or HS_STAT_ARCHIVE_MEMBER_SKIPPED. */
hs_status hs_input_note_damage(struct hs_input *input, enum hs_stat stat, const char *message);

hs_status hs_input_finish(struct hs_input *input);

/* After a failure: whether the cause is that the input is an archive. */
static inline bool hs_input_is_archive(const struct hs_input *input)
{
    return input->file.format.kind == HS_FORMAT_ARCHIVE && !input->file.name;
}

/* Call it before the trackers are closed. It may be called again. */
void hs_input_close(struct hs_input *input);

#endif
