/* Cuts SQL into tokens and statements. Strings, comments and quoted names end where SQLite ends them;
 * numbers and operators are not told apart, since only SQLite reads those. */
#ifndef HS_SQL_DIALECT_TOKENS_H
#define HS_SQL_DIALECT_TOKENS_H

#include "base/bytes.h"

/* The arguments of "%.*s". */
#define HS_SHOWN(bytes) (int)(bytes).size, (const char *)(bytes).data

enum hs_token_kind {
    HS_TOKEN_END,
    HS_TOKEN_WORD,
    HS_TOKEN_QUOTED,   /* A string or a quoted name. */
    HS_TOKEN_VARIABLE, /* $name */
    HS_TOKEN_UNCLOSED, /* A quote that the text never closes. */
    HS_TOKEN_OTHER,
};

/* Stands on one token. White space and comments are passed over. A copy is a way to look ahead. */
struct hs_lexer {
    enum hs_token_kind kind;
    struct hs_bytes token;
    const uint8_t *previous_end, *end;
    bool ends_in_comment; /* The text stops inside a block comment. */
};

struct hs_lexer hs_lexer_start(struct hs_bytes text);
void hs_lexer_advance(struct hs_lexer *lexer);

/* Whether the token is this keyword or symbol, in any case. */
bool hs_lexer_is(const struct hs_lexer *lexer, const char *word);

/* Passes these keywords and symbols, which are separated by spaces, if they all come next. */
bool hs_lexer_take(struct hs_lexer *lexer, const char *words);

/* Passes a balanced run of tokens up to a `,` or `)`, and gives its text. */
struct hs_bytes hs_lexer_take_item(struct hs_lexer *lexer);

/* Passes the next statement and gives its text, stopping on its semicolon. Empty if there is none. */
struct hs_bytes hs_lexer_take_statement(struct hs_lexer *lexer);

static inline struct hs_bytes hs_between(const uint8_t *begin, const uint8_t *end)
{
    return hs_bytes_at(begin, end > begin ? (size_t)(end - begin) : 0);
}

/* The text from the current token on. */
static inline struct hs_bytes hs_lexer_rest(const struct hs_lexer *lexer)
{
    return hs_between(lexer->token.data, lexer->end);
}

/* Whether two tokens would be read differently with nothing between these two bytes. */
bool hs_tokens_would_merge(uint8_t last, uint8_t first);

/* Whether the text ends with a statement's semicolon. */
bool hs_sql_is_complete(struct hs_bytes text);

/* U+00A0, which comes with SQL that is copied from a web page. */
#define HS_NO_BREAK_SPACE "\xc2\xa0"

#endif
