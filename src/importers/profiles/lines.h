/* Text as people save it, line by line: with or without a byte order mark, with any line ending, and in the
 * UTF-16 that Windows PowerShell writes. The take functions move past what they read, or change nothing and
 * return false. */
#ifndef HS_IMPORTERS_PROFILES_LINES_H
#define HS_IMPORTERS_PROFILES_LINES_H

#include "importers/format.h"
#include "tables/store.h"

/* A copy reads on from the same place. */
struct hs_lines {
    struct hs_bytes text;
    size_t next;
    size_t number, offset; /* Of the line last read. */
    bool has_ending;       /* Likewise. */
};

/* Room for the start of a file once it is UTF-8. */
struct hs_sniffed_text {
    char bytes[HS_SNIFF_SIZE / 2 * 3];
};

struct hs_lines hs_sniff_lines(struct hs_bytes start, struct hs_sniffed_text *room);

/* Text that has to be converted is kept in `pool`. If the file is known to be cut off, as when its
 * compressed data was, its unfinished line is left out: half a number is a wrong number. */
hs_status hs_open_lines(struct hs_store *store, struct hs_pool *pool, struct hs_bytes file,
                        struct hs_lines *lines);

/* The next line that is not blank, trimmed. */
bool hs_next_line(struct hs_lines *lines, struct hs_bytes *line);

/* The same, but passes over # comments too. */
bool hs_next_content(struct hs_lines *lines, struct hs_bytes *line);

/* Counts the line last read as skipped, and warns with its number, `why` and `quoted`. */
hs_status hs_skip_line(struct hs_store *store, const struct hs_lines *lines, const char *why,
                       struct hs_bytes quoted);

static inline bool hs_is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

static inline bool hs_is_line_end(uint8_t byte)
{
    return byte == '\n' || byte == '\r';
}

struct hs_bytes hs_trim(struct hs_bytes text);

/* Both skip blanks, and give an empty word at the end of the text. */
struct hs_bytes hs_take_word(struct hs_bytes *text);
struct hs_bytes hs_take_last_word(struct hs_bytes *text);

/* These skip blanks first. A hex number may start with 0x. */
bool hs_take_literal(struct hs_bytes *text, const char *literal);
bool hs_take_hex(struct hs_bytes *text, uint64_t *value);
bool hs_take_decimal(struct hs_bytes *text, int64_t *value);

#endif
