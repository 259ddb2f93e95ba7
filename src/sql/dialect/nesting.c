/* Depths are upper bounds, in units of the stack that one operator or SELECT takes: about 600 bytes. A
 * definition is taken to use every view, and every table with triggers, whose name is among its words. */
#include "sql/dialect/nesting.h"

#include "base/multimap.h"

enum { MOST_SELECTS = 2000, GREATEST_DEPTH = 5000, SELECT_DEPTH = 1, TALLEST_EXPRESSION = 1000 };

struct size {
    uint64_t depth;
    const uint8_t *excess_select; /* The first past the limit. */
};

static bool is_operator(const struct hs_lexer *lexer)
{
    return lexer->kind == HS_TOKEN_OTHER ? strchr("+-*/%|&<>=!", lexer->token.data[0]) != NULL
                                         : hs_lexer_is(lexer, "AND") || hs_lexer_is(lexer, "OR");
}

/* SQLite puts a subquery's expressions into its reader's, so their heights add up, but for those of a UNION.
 */
static struct size measure(struct hs_bytes text)
{
    struct size size = {0};
    uint64_t selects = 0;
    uint64_t operators = 0;
    uint64_t tallest = 0;
    int64_t parentheses = 0; /* Since the last SELECT. */
    bool is_compound = false;
    bool awaits_operand = false; /* Then a star is all columns. */
    for (struct hs_lexer lexer = hs_lexer_start(text); lexer.kind != HS_TOKEN_END; hs_lexer_advance(&lexer)) {
        uint8_t symbol = lexer.token.data[0];
        parentheses += (symbol == '(') - (symbol == ')');
        operators = symbol == ',' && parentheses <= 0
                        ? 0
                        : operators + (is_operator(&lexer) && !(awaits_operand && symbol == '*'));
        awaits_operand =
            hs_lexer_is(&lexer, "SELECT") || hs_lexer_is(&lexer, ",") || hs_lexer_is(&lexer, ".");
        tallest = HS_MIN(HS_MAX(tallest, operators), TALLEST_EXPRESSION);
        is_compound |= hs_lexer_is(&lexer, "UNION");
        if (!hs_lexer_is(&lexer, "SELECT") && !hs_lexer_is(&lexer, "VALUES"))
            continue;
        if (++selects == MOST_SELECTS + 1)
            size.excess_select = lexer.token.data;
        size.depth += SELECT_DEPTH + (is_compound ? 0 : tallest);
        tallest = is_compound ? tallest : 0;
        operators = parentheses = 0;
        is_compound = false;
    }
    size.depth += tallest;
    return size;
}

/* Moves to the name of the view that a statement makes, or of the table that it puts a trigger on. */
static bool find_defined_name(struct hs_lexer *lexer)
{
    if (!hs_lexer_take(lexer, "CREATE"))
        return false;
    static const char *const modifiers[] = {"OR REPLACE", "PERFETTO", "TEMP", "TEMPORARY"};
    for (size_t i = 0; i < HS_COUNT(modifiers); i++)
        hs_lexer_take(lexer, modifiers[i]);
    if (hs_lexer_is(lexer, "TRIGGER")) {
        while (lexer->kind != HS_TOKEN_END && !hs_lexer_take(lexer, "ON"))
            hs_lexer_advance(lexer);
    } else if (!hs_lexer_take(lexer, "VIEW")) {
        return false;
    }
    hs_lexer_take(lexer, "IF NOT EXISTS");
    struct hs_lexer ahead = *lexer;
    hs_lexer_advance(&ahead);
    if (hs_lexer_take(&ahead, "."))
        *lexer = ahead;
    return lexer->kind != HS_TOKEN_END;
}

/* A view, or the triggers of a table. */
struct node {
    uint64_t own_depth, depth_below;
    uint32_t waiting; /* Its uses of nodes that are not done. */
};

struct definition {
    hs_string name;
    struct hs_bytes text;
};

struct schema {
    struct hs_pool *pool;
    struct hs_arena texts;
    struct hs_buffer word;
    struct hs_strings names;
    HS_ARRAY(struct node) nodes; /* By name. */
    HS_ARRAY(struct definition) definitions;
    struct hs_multimap uses; /* By the name that is used. */
    hs_u32_array users;      /* By use. */
};

/* Without case or quotes. */
static struct hs_bytes plain_name(struct schema *schema, struct hs_bytes token)
{
    hs_buffer_reset(&schema->word);
    for (size_t i = 0; i < token.size; i++) {
        uint8_t byte = token.data[i] >= 'A' && token.data[i] <= 'Z' ? token.data[i] | 0x20 : token.data[i];
        if (!strchr("\"'`[]", byte))
            hs_buffer_add(&schema->word, hs_bytes_at(&byte, 1));
    }
    return hs_buffer_bytes(&schema->word);
}

static hs_status add_definition(struct schema *schema, struct hs_bytes text)
{
    struct hs_lexer lexer = hs_lexer_start(text);
    if (!find_defined_name(&lexer))
        return HS_OK;
    struct hs_bytes rest = hs_lexer_rest(&lexer);
    struct definition definition = {
        0, hs_bytes_at(hs_arena_copy(schema->pool, &schema->texts, rest), rest.size)};
    HS_TRY(hs_strings_add(schema->pool, &schema->names, plain_name(schema, lexer.token), &definition.name));
    HS_TRY(definition.text.data ? schema->word.status : HS_NOMEM);
    HS_TRY(HS_EXTEND(schema->pool, &schema->nodes, (uint64_t)definition.name + 1));
    schema->nodes.at[definition.name].own_depth += SELECT_DEPTH + measure(rest).depth;
    return HS_PUSH(schema->pool, &schema->definitions, definition);
}

static hs_status read_database(struct hs_statement *statement, struct schema *schema, const char *name)
{
    char *sql =
        sqlite3_mprintf("SELECT sql FROM \"%w\".sqlite_master WHERE type IN ('view', 'trigger')", name);
    sqlite3_stmt *rows = NULL;
    int result = sql ? sqlite3_prepare_v2(hs_statement_db(statement), sql, -1, &rows, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    hs_status status = HS_OK;
    while (rows && status == HS_OK && (result = sqlite3_step(rows)) == SQLITE_ROW)
        status = add_definition(schema, hs_text((const char *)sqlite3_column_text(rows, 0)));
    status = status == HS_OK ? hs_statement_check(statement, result) : status;
    sqlite3_finalize(rows);
    return status;
}

static hs_status link_uses(struct schema *schema, struct definition user)
{
    for (struct hs_lexer lexer = hs_lexer_start(user.text); lexer.kind != HS_TOKEN_END;
         hs_lexer_advance(&lexer)) {
        if (lexer.kind != HS_TOKEN_WORD && lexer.kind != HS_TOKEN_QUOTED)
            continue;
        hs_string used = hs_strings_find(&schema->names, plain_name(schema, lexer.token));
        HS_TRY(schema->word.status);
        if (!used || used == user.name)
            continue;
        HS_TRY(hs_multimap_add(schema->pool, &schema->uses, used, schema->users.count));
        HS_TRY(HS_PUSH(schema->pool, &schema->users, user.name));
        schema->nodes.at[user.name].waiting++;
    }
    return HS_OK;
}

/* Works upwards from the nodes that use none. A chain may pass through all of those that a circle holds up.
 */
static hs_status find_deepest(struct schema *schema, uint64_t *deepest)
{
    struct node *nodes = schema->nodes.at;
    hs_u32_array done = {0};
    for (hs_string name = 1; name < schema->nodes.count; name++)
        if (!nodes[name].waiting)
            HS_TRY(HS_PUSH(schema->pool, &done, name));
    *deepest = 0;
    for (uint32_t i = 0; i < done.count; i++) {
        uint64_t depth = nodes[done.at[i]].own_depth + nodes[done.at[i]].depth_below;
        *deepest = HS_MAX(*deepest, depth);
        for (uint32_t use = hs_multimap_first(&schema->uses, done.at[i]); use != HS_NONE;
             use = hs_multimap_next(&schema->uses, use)) {
            struct node *user = &nodes[schema->users.at[use]];
            user->depth_below = HS_MAX(user->depth_below, depth);
            if (!--user->waiting)
                HS_TRY(HS_PUSH(schema->pool, &done, schema->users.at[use]));
        }
    }
    for (hs_string name = 1; name < schema->nodes.count; name++)
        *deepest += nodes[name].waiting ? nodes[name].own_depth : 0;
    return HS_OK;
}

/* Of all views and triggers, with the one that the statement makes. */
static hs_status measure_schema(struct hs_statement *statement, uint64_t *deepest)
{
    struct schema schema = {&statement->pool, .word = hs_buffer_new(&statement->pool)};
    const char *database;
    for (int i = 0; (database = sqlite3_db_name(hs_statement_db(statement), i)); i++)
        HS_TRY(read_database(statement, &schema, database));
    HS_TRY(add_definition(&schema, hs_sql_text(&statement->sql)));
    for (uint32_t i = 0; i < schema.definitions.count; i++)
        HS_TRY(link_uses(&schema, schema.definitions.at[i]));
    return find_deepest(&schema, deepest);
}

/* Finds the depth of a definition from those of its words. `lexer` is at its name. */
static hs_status add_in_order(struct hs_statement *statement, struct hs_lexer lexer, uint64_t own_depth)
{
    struct hs_nesting *nesting = &statement->dialect->nesting;
    struct hs_pool *pool = statement->dialect->pool;
    struct schema schema = {.word = hs_buffer_new(&statement->pool)};
    if (hs_strings_find(&nesting->words, plain_name(&schema, lexer.token)))
        return schema.word.status;
    hs_string name = 0;
    uint64_t depth = own_depth;
    for (; lexer.kind != HS_TOKEN_END; hs_lexer_advance(&lexer)) {
        hs_string word;
        if (name && lexer.kind != HS_TOKEN_WORD && lexer.kind != HS_TOKEN_QUOTED)
            continue;
        HS_TRY(hs_strings_add(pool, &nesting->words, plain_name(&schema, lexer.token), &word));
        HS_TRY(schema.word.status);
        if (!word) /* An empty name. */
            return HS_OK;
        HS_TRY(HS_EXTEND(pool, &nesting->depths, (uint64_t)word + 1));
        name = name ? name : word;
        depth = HS_MAX(depth, own_depth + nesting->depths.at[word]);
    }
    if (depth <= GREATEST_DEPTH) {
        nesting->depths.at[name] = (uint32_t)depth;
        nesting->deepest = HS_MAX(nesting->deepest, depth);
        nesting->is_out_of_order = false;
    }
    return HS_OK;
}

hs_status hs_check_nesting(struct hs_statement *statement)
{
    struct hs_nesting *nesting = &statement->dialect->nesting;
    struct hs_lexer lexer = hs_lexer_start(hs_sql_text(&statement->sql));
    struct hs_lexer ahead = lexer;
    if (statement->source.is_own && !find_defined_name(&ahead))
        return HS_OK;
    struct size size = measure(hs_sql_text(&statement->sql));
    if (size.excess_select)
        return hs_statement_fail(statement, size.excess_select, "a statement has at most %d SELECTs",
                                 MOST_SELECTS);
    if (size.depth > GREATEST_DEPTH)
        return hs_statement_fail(statement, NULL, "the statement's queries and expressions nest too deeply");
    if (hs_lexer_is(&lexer, "DETACH") || hs_lexer_is(&lexer, "DROP"))
        return HS_OK;
    bool brings_schema = hs_lexer_is(&lexer, "ATTACH") || hs_lexer_take(&lexer, "PRAGMA writable_schema");
    bool defines = find_defined_name(&lexer);
    nesting->is_out_of_order |= nesting->is_unknown;
    if (defines && !nesting->is_out_of_order) {
        nesting->is_out_of_order = true; /* Unless it turns out to be in order. */
        HS_TRY(add_in_order(statement, lexer, SELECT_DEPTH + size.depth));
        if (!nesting->is_out_of_order)
            return HS_OK;
    }
    nesting->added_count += defines;
    nesting->added_depth += defines ? SELECT_DEPTH + size.depth : 0;

    /* At worst, each new definition joins two of the deepest chains. */
    uint64_t bound = (nesting->added_count + 1) * nesting->deepest + nesting->added_depth;
    if (nesting->is_unknown || (defines && bound > GREATEST_DEPTH)) {
        uint64_t deepest;
        HS_TRY(measure_schema(statement, &deepest));
        if (deepest > GREATEST_DEPTH)
            return hs_statement_fail(
                statement, NULL, "views and triggers nest too deeply; store a step of the chain in a table");
        nesting->deepest = deepest;
        nesting->added_count = nesting->added_depth = 0;
    }
    nesting->is_unknown = brings_schema;
    return HS_OK;
}
