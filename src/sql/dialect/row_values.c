#include "sql/dialect/row_values.h"

/* What stands between a pair of parentheses. */
struct group {
    struct hs_lexer start; /* On the token before the opening one. */
    uint32_t edit;         /* At the opening one. */
    bool is_row;           /* It has a comma, or is only another row in parentheses. */
    bool ends_guard;       /* It is the right side of a row's IN. */
};

struct search {
    struct hs_pool *pool;
    struct hs_lexer lexer;
    HS_ARRAY(struct group) open;
    HS_ARRAY(struct hs_edit) edits;
    bool has_found, awaits_right_side;
};

static bool is_any(const struct hs_lexer *lexer, const char *const *words)
{
    while (*words && !hs_lexer_is(lexer, *words))
        words++;
    return *words != NULL;
}

static bool starts_query(const struct hs_lexer *lexer)
{
    return is_any(lexer, (const char *const[]){"SELECT", "WITH", "VALUES", NULL});
}

/* After anything else, a parenthesis is a function's, or the test is part of a value that no plan uses. */
static bool may_precede_term(const struct hs_lexer *lexer)
{
    return is_any(lexer, (const char *const[]){"WHERE", "ON", "AND", "OR", "HAVING", "SELECT", "DISTINCT",
                                               "ALL", "(", ",", NULL});
}

static hs_status insert(struct search *search, const uint8_t *at, const char *text)
{
    return HS_PUSH(search->pool, &search->edits, (struct hs_edit){hs_bytes_at(at, 0), text});
}

static hs_status open_group(struct search *search, struct hs_lexer previous)
{
    struct group group = {previous, search->edits.count, .ends_guard = search->awaits_right_side};
    search->awaits_right_side = false;
    HS_TRY(insert(search, search->lexer.token.data, NULL));
    return HS_PUSH(search->pool, &search->open, group);
}

static bool is_row_value(struct group group)
{
    if (!group.is_row || !may_precede_term(&group.start))
        return false;
    hs_lexer_advance(&group.start);
    hs_lexer_advance(&group.start);
    return !starts_query(&group.start);
}

/* The right side is in parentheses, or is a table's name, which may have arguments. */
static hs_status guard(struct search *search, struct group row, struct hs_lexer ahead)
{
    search->has_found = true;
    search->edits.at[row.edit].replacement = "+(";
    if (!hs_lexer_is(&ahead, "(")) {
        do
            hs_lexer_advance(&ahead);
        while (hs_lexer_take(&ahead, "."));
    }
    search->awaits_right_side = hs_lexer_is(&ahead, "(");
    return search->awaits_right_side ? HS_OK : insert(search, ahead.previous_end, ")");
}

static hs_status close_group(struct search *search)
{
    struct group group = search->open.at[--search->open.count];
    if (!group.ends_guard && !group.is_row)
        return HS_OK;
    struct hs_lexer ahead = search->lexer;
    hs_lexer_advance(&ahead);
    if (group.ends_guard)
        return insert(search, ahead.previous_end, ")");
    if (search->open.count && hs_lexer_is(&ahead, ")") && is_row_value(group))
        HS_LAST(&search->open).is_row = true;
    return hs_lexer_take(&ahead, "IN") && is_row_value(group) ? guard(search, group, ahead) : HS_OK;
}

/* Plans the statement, or the query that it would keep, to see. A trigger's cannot be planned alone. */
static bool may_look_up_text(struct hs_statement *statement)
{
    struct hs_database *database = statement->dialect->database;
    struct hs_lexer lexer = hs_lexer_start(hs_sql_text(&statement->sql));
    if (hs_lexer_is(&lexer, "CREATE"))
        for (; lexer.kind != HS_TOKEN_END && !starts_query(&lexer); hs_lexer_advance(&lexer))
            if (hs_lexer_is(&lexer, "TRIGGER"))
                return true;
    struct hs_bytes text = hs_lexer_rest(&lexer);
    sqlite3_stmt *probe = NULL;
    database->has_joined_text = false;
    if (text.size <= INT32_MAX)
        sqlite3_prepare_v2(database->db, (const char *)text.data, (int)text.size, &probe, NULL);
    bool is_planned = probe != NULL;
    sqlite3_finalize(probe);
    return !is_planned || database->has_joined_text;
}

hs_status hs_guard_row_values(struct hs_statement *statement)
{
    struct search search = {&statement->pool, hs_lexer_start(hs_sql_text(&statement->sql))};
    for (struct hs_lexer previous = search.lexer; search.lexer.kind != HS_TOKEN_END;
         previous = search.lexer, hs_lexer_advance(&search.lexer)) {
        uint8_t symbol = search.lexer.token.data[0];
        if (symbol == '(')
            HS_TRY(open_group(&search, previous));
        else if (symbol == ')' && search.open.count)
            HS_TRY(close_group(&search));
        else if (symbol == ',' && search.open.count)
            HS_LAST(&search.open).is_row = true;
    }
    return search.has_found && may_look_up_text(statement)
               ? hs_sql_edit(&statement->sql, search.edits.at, search.edits.count)
               : HS_OK;
}
