/* UTF-8 text as people save it, line by line: with or without a byte order mark, and with any line ending.
 * The take functions move past what they read, or change nothing and return false. */
#ifndef HS_BASE_LINES_H
#define HS_BASE_LINES_H

#include "base/bytes.h"

/* A copy reads on from the same place. */
struct hs_lines {
    struct hs_bytes text;
    size_t next;
    size_t number, offset; /* Of the line last read. */
    bool has_ending;       /* Likewise. */
};

/* The next line that is not blank, trimmed. */
bool hs_next_line(struct hs_lines *lines, struct hs_bytes *line);

/* The same, but passes over # comments too. */
bool hs_next_content(struct hs_lines *lines, struct hs_bytes *line);

static inline bool hs_is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

static inline bool hs_is_line_end(uint8_t byte)
{
    return byte == '\n' || byte == '\r';
}

static inline bool hs_is_space(uint8_t byte)
{
    return hs_is_blank(byte) || hs_is_line_end(byte);
}

/* Whether its only bytes below a space are tabs and line ends. */
bool hs_is_text(struct hs_bytes bytes);

struct hs_bytes hs_trim(struct hs_bytes text);

/* Both skip blanks, and give an empty word at the end of the text. */
struct hs_bytes hs_take_word(struct hs_bytes *text);
struct hs_bytes hs_take_last_word(struct hs_bytes *text);

/* These skip blanks first. A hex number may start with 0x. */
bool hs_take_literal(struct hs_bytes *text, const char *literal);
bool hs_take_hex(struct hs_bytes *text, uint64_t *value);
bool hs_take_decimal(struct hs_bytes *text, int64_t *value);

#endif
