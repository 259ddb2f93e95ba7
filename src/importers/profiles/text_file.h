/* The lines of a profile in text form, one at a time, with its losses counted. */
#ifndef HS_IMPORTERS_PROFILES_TEXT_FILE_H
#define HS_IMPORTERS_PROFILES_TEXT_FILE_H

#include "base/lines.h"
#include "importers/file.h"

/* Room for the start of a file once it is UTF-8. */
struct hs_sniffed_text {
    char bytes[HS_SNIFF_SIZE / 2 * 3];
};

struct hs_lines hs_sniff_lines(struct hs_bytes start, struct hs_sniffed_text *room);

/* A copy reads on from the same place. Offsets count the text as UTF-8. */
struct hs_text_file {
    struct hs_content *content;
    uint64_t next, end;
    uint64_t offset; /* Of the line last read. */
    size_t number;   /* Likewise. */
};

/* Makes the file's content UTF-8. */
hs_status hs_decode_text_file(struct hs_file *file);

/* Decodes the file. If it is known to be cut off, as when its compressed data was, its
 * unfinished line is left out: half a number is a wrong number. */
hs_status hs_open_text_file(struct hs_file *file, struct hs_text_file *lines);

/* The same for a format whose writer ends every line, so that an unfinished one counts as a cut. */
hs_status hs_open_ended_text_file(struct hs_file *file, struct hs_text_file *lines);

/* As hs_next_line and hs_next_content. A line is borrowed until any copy reads another. */
bool hs_read_text_line(struct hs_text_file *lines, struct hs_bytes *line);
bool hs_read_text_content(struct hs_text_file *lines, struct hs_bytes *line);

/* Counts the line last read as skipped, and warns with its number, `why` and `quoted`. */
hs_status hs_skip_line(struct hs_store *store, const struct hs_text_file *lines, const char *why,
                       struct hs_bytes quoted);

/* Counts the file as cut off, and warns, unless that is known. */
hs_status hs_note_cut(struct hs_store *store, uint64_t offset, const char *message);

#endif
