/*     group_concat(DISTINCT name ORDER BY size DESC, id)
 *  -> __heapsql_ordered_concat(1, name, ',', size, -1, 1, id, 1, -1)
 *
 * Each term is followed by its direction and by the side that NULLs go to. */
#include "sql/dialect/ordered_aggregates.h"

enum { FIRST_RELEASE_WITH_THEM = 3044000 };

struct open_call {
    size_t depth; /* Of its arguments, in parentheses. */
    uint32_t name_edit, commas;
    bool is_distinct, is_ordered;
};

struct search {
    struct hs_statement *statement;
    struct hs_lexer lexer;
    size_t depth;
    HS_ARRAY(struct hs_edit) edits; /* In the order of the text. */
    HS_ARRAY(struct open_call) calls;
};

/* Replaces the tokens from `begin` that have been passed. */
static hs_status replace(struct search *search, const uint8_t *begin, const char *replacement)
{
    struct hs_edit edit = {hs_between(begin, search->lexer.previous_end), replacement};
    return HS_PUSH(&search->statement->pool, &search->edits, edit);
}

static bool ends_item(const struct hs_lexer *lexer)
{
    return hs_lexer_is(lexer, ",") || hs_lexer_is(lexer, ")");
}

/* Passes the words that may end a term. NULL if the term goes on. */
static const char *take_direction(struct hs_lexer *lexer)
{
    static const char *const arguments[2][2] = {{", 1, -1", ", 1, 1"}, {", -1, -1", ", -1, 1"}};
    struct hs_lexer ahead = *lexer;
    bool descends = !hs_lexer_take(&ahead, "ASC") && hs_lexer_take(&ahead, "DESC");
    bool nulls_last =
        hs_lexer_take(&ahead, "NULLS LAST") || (!hs_lexer_take(&ahead, "NULLS FIRST") && descends);
    if (!ends_item(&ahead))
        return NULL;
    *lexer = ahead;
    return arguments[descends][nulls_last];
}

/* Looks at a token that is directly inside a call. A `,` or `)` is not passed. */
static hs_status read_inside(struct search *search, struct open_call *call)
{
    struct hs_lexer *lexer = &search->lexer;
    const uint8_t *begin = lexer->token.data;
    call->commas += hs_lexer_is(lexer, ",");
    if (!call->is_ordered && call->commas < 2 && hs_lexer_take(lexer, "ORDER BY")) {
        call->is_ordered = true;
        search->edits.at[call->name_edit].replacement =
            call->is_distinct ? "__heapsql_ordered_concat(1," : "__heapsql_ordered_concat(0,";
        return replace(search, begin, call->commas ? "," : ", ',',");
    }
    const char *direction = call->is_ordered ? take_direction(lexer) : NULL;
    return direction ? replace(search, begin, direction) : HS_OK;
}

static hs_status read_token(struct search *search)
{
    struct hs_lexer *lexer = &search->lexer;
    struct open_call *inner = search->calls.count ? &HS_LAST(&search->calls) : NULL;
    if (inner && inner->is_ordered && hs_lexer_is(lexer, "COLLATE"))
        return hs_statement_fail(search->statement, lexer->token.data,
                                 "COLLATE in an aggregate's ORDER BY needs SQLite 3.44; order by lower(...)");
    if (inner && inner->depth == search->depth) {
        HS_TRY(read_inside(search, inner));
        search->calls.count -= hs_lexer_is(lexer, ")");
    }
    const uint8_t *begin = lexer->token.data;
    if (hs_lexer_take(lexer, "group_concat (") || hs_lexer_take(lexer, "string_agg (")) {
        struct open_call call = {++search->depth, search->edits.count,
                                 .is_distinct = hs_lexer_take(lexer, "DISTINCT")};
        HS_TRY(HS_PUSH(&search->statement->pool, &search->calls, call));
        return replace(search, begin, NULL);
    }
    search->depth += hs_lexer_is(lexer, "(");
    search->depth -= hs_lexer_is(lexer, ")");
    hs_lexer_advance(lexer);
    return HS_OK;
}

hs_status hs_rewrite_ordered_aggregates(struct hs_statement *statement)
{
    if (sqlite3_libversion_number() >= FIRST_RELEASE_WITH_THEM)
        return HS_OK;
    struct search search = {statement, hs_lexer_start(hs_sql_text(&statement->sql))};
    while (search.lexer.kind != HS_TOKEN_END)
        HS_TRY(read_token(&search));
    return hs_sql_edit(&statement->sql, search.edits.at, search.edits.count);
}
