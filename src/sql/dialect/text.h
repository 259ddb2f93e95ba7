/* SQL put together from pieces of scripts and macros. It remembers where each piece was written, so that an
 * error can point there. */
#ifndef HS_SQL_DIALECT_TEXT_H
#define HS_SQL_DIALECT_TEXT_H

#include "base/buffer.h"

struct hs_source {
    const char *kind; /* What a traceback calls it, such as "File". */
    const char *name;
    struct hs_bytes text;
    /* One of the heapsql.* modules. Tests check those, so their functions are not prepared until they are
     * called. A scalar one that reads nothing that changes may say MEMOIZED, to keep its last result. */
    bool is_own;
};

struct hs_place {
    const struct hs_source *source;
    const uint8_t *at;          /* In the source's text. */
    const struct hs_call *call; /* If the place is in a macro's body: the call that is being expanded. */
};

struct hs_call {
    const char *macro;
    struct hs_place place;
};

struct hs_piece {
    uint32_t start;
    struct hs_place place;
};

struct hs_sql {
    struct hs_buffer buffer;
    HS_ARRAY(struct hs_piece) pieces;
    bool is_expanded; /* Some of it is the work of a macro. */
};

static inline struct hs_sql hs_sql_new(struct hs_pool *pool)
{
    return (struct hs_sql){.buffer = hs_buffer_new(pool)};
}

static inline struct hs_bytes hs_sql_text(const struct hs_sql *sql)
{
    return hs_buffer_bytes(&sql->buffer);
}

/* Appends the `size` bytes at a place, after a space if they would run into the last token. Each
 * U+00A0 becomes a space. */
hs_status hs_sql_add(struct hs_sql *sql, struct hs_place place, size_t size);

/* Appends text that was not written anywhere. An error in it points near `place`. */
hs_status hs_sql_insert(struct hs_sql *sql, struct hs_place place, const char *text);

/* Appends a part of the text of `from`. */
hs_status hs_sql_copy(struct hs_sql *sql, const struct hs_sql *from, struct hs_bytes part);

struct hs_edit {
    struct hs_bytes old;     /* A part of the text. */
    const char *replacement; /* NULL leaves it as it is. */
};

/* The edits are in the order of the text. */
hs_status hs_sql_edit(struct hs_sql *sql, const struct hs_edit *edits, uint32_t count);

/* Where a byte of the text, or its end, was written. The text must not be empty. */
struct hs_place hs_sql_place(const struct hs_sql *sql, const uint8_t *at);

/* Replaces `message` with the path to a byte of the text, followed by `cause`. If that is a traceback
 * itself, the two become one. */
void hs_traceback(struct hs_buffer *message, const struct hs_sql *sql, const uint8_t *at,
                  struct hs_bytes cause);

#endif
