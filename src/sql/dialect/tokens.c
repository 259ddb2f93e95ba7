#include "sql/dialect/tokens.h"

#include <sqlite3.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_word_byte(uint8_t byte)
{
    uint8_t lower = byte | 0x20;
    return (lower >= 'a' && lower <= 'z') || is_digit(byte) || byte == '_' || byte == '$' || byte >= 0x80;
}

static bool is_quote(uint8_t byte)
{
    return byte == '\'' || byte == '"' || byte == '`';
}

/* The size of the white space or comment that the text starts with. */
static size_t blank_size(struct hs_lexer *lexer, struct hs_bytes text)
{
    if (text.data[0] == ' ' || (text.data[0] >= '\t' && text.data[0] <= '\r'))
        return 1;
    if (hs_starts_with(text, "--"))
        return hs_find(text, "\n");
    if (hs_starts_with(text, "/*")) {
        size_t size = hs_find(hs_skip(text, 2), "*/") + 4;
        lexer->ends_in_comment = size > text.size;
        return size;
    }
    if (hs_starts_with(text, HS_NO_BREAK_SPACE))
        return strlen(HS_NO_BREAK_SPACE);
    return hs_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
}

/* 0 if the quote is not closed. */
static size_t quoted_size(struct hs_bytes text)
{
    uint8_t closer = text.data[0] == '[' ? ']' : text.data[0];
    for (size_t at = 1; at < text.size; at++) {
        if (text.data[at] != closer)
            continue;
        if (closer == ']' || at + 1 == text.size || text.data[at + 1] != closer)
            return at + 1;
        at++;
    }
    return 0;
}

static size_t word_size(struct hs_bytes text)
{
    size_t size = 1;
    while (size < text.size && is_word_byte(text.data[size]) &&
           (text.data[size] < 0x80 || !hs_starts_with(hs_skip(text, size), HS_NO_BREAK_SPACE)))
        size++;
    return size;
}

static size_t read_token(struct hs_bytes text, enum hs_token_kind *kind)
{
    uint8_t first = text.data[0];
    if (is_quote(first) || first == '[') {
        size_t size = quoted_size(text);
        *kind = size ? HS_TOKEN_QUOTED : HS_TOKEN_UNCLOSED;
        return size ? size : text.size;
    }
    *kind = HS_TOKEN_OTHER;
    if (!is_word_byte(first))
        return hs_starts_with(text, "!=") ? 2 : 1;
    if (!is_digit(first))
        *kind = first == '$' ? HS_TOKEN_VARIABLE : HS_TOKEN_WORD;
    return word_size(text);
}

void hs_lexer_advance(struct hs_lexer *lexer)
{
    lexer->previous_end = lexer->token.data + lexer->token.size;
    struct hs_bytes text = hs_between(lexer->previous_end, lexer->end);
    for (size_t size; text.size && (size = blank_size(lexer, text));)
        text = hs_skip(text, size);
    lexer->kind = HS_TOKEN_END;
    lexer->token = text.size ? hs_head(text, read_token(text, &lexer->kind)) : text;
}

struct hs_lexer hs_lexer_start(struct hs_bytes text)
{
    struct hs_lexer lexer = {.token = hs_head(text, 0), .end = text.data + text.size};
    hs_lexer_advance(&lexer);
    return lexer;
}

static bool token_is(const struct hs_lexer *lexer, const char *word, size_t size)
{
    return lexer->token.size == size &&
           sqlite3_strnicmp((const char *)lexer->token.data, word, (int)size) == 0;
}

bool hs_lexer_is(const struct hs_lexer *lexer, const char *word)
{
    return token_is(lexer, word, strlen(word));
}

bool hs_lexer_take(struct hs_lexer *lexer, const char *words)
{
    struct hs_lexer ahead = *lexer;
    for (size_t size; (size = strcspn(words, " ")); words += size + (words[size] == ' ')) {
        if (!token_is(&ahead, words, size))
            return false;
        hs_lexer_advance(&ahead);
    }
    *lexer = ahead;
    return true;
}

struct hs_bytes hs_lexer_take_item(struct hs_lexer *lexer)
{
    const uint8_t *begin = lexer->token.data;
    for (size_t depth = 0; lexer->kind != HS_TOKEN_END; hs_lexer_advance(lexer)) {
        uint8_t first = lexer->token.data[0];
        if (depth == 0 && (first == ',' || first == ')'))
            break;
        depth += first == '(';
        depth -= first == ')';
    }
    return hs_between(begin, lexer->previous_end);
}

static bool starts_trigger(struct hs_lexer ahead)
{
    if (hs_lexer_take(&ahead, "EXPLAIN"))
        hs_lexer_take(&ahead, "QUERY PLAN");
    return hs_lexer_take(&ahead, "CREATE TRIGGER") || hs_lexer_take(&ahead, "CREATE TEMP TRIGGER") ||
           hs_lexer_take(&ahead, "CREATE TEMPORARY TRIGGER");
}

struct hs_bytes hs_lexer_take_statement(struct hs_lexer *lexer)
{
    while (hs_lexer_is(lexer, ";"))
        hs_lexer_advance(lexer);
    const uint8_t *begin = lexer->token.data;
    /* A trigger holds statements, and stops at "; END;". The END of a CASE never follows a semicolon. */
    bool is_trigger = starts_trigger(*lexer);
    while (lexer->kind != HS_TOKEN_END) {
        bool may_stop = !is_trigger || hs_lexer_take(lexer, "; END");
        if (may_stop && hs_lexer_is(lexer, ";"))
            break;
        hs_lexer_advance(lexer);
    }
    return hs_between(begin, lexer->previous_end);
}

bool hs_tokens_would_merge(uint8_t last, uint8_t first)
{
    return (is_word_byte(last) && (is_word_byte(first) || first == '\'')) ||
           (last == first && (is_quote(last) || last == '-')) || (last == '/' && first == '*');
}

bool hs_sql_is_complete(struct hs_bytes text)
{
    struct hs_lexer lexer = hs_lexer_start(text);
    if (lexer.kind == HS_TOKEN_END)
        return false;
    while (hs_lexer_take_statement(&lexer).size)
        if (lexer.kind == HS_TOKEN_END)
            return false;
    return !lexer.ends_in_comment;
}
