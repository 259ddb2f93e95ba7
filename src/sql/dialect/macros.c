/* Arguments go into the body as they are written, and the result is searched for calls again. So an argument
 * can name a macro, and one that the body does not use is never expanded. */
#include "sql/dialect/macros.h"

#include "sql/dialect/fields.h"
#include "sql/functions/scan_macros.h"

/* Bytes and pieces are counted at every level of nesting, so they also bound the time. */
enum { MAX_NESTING = 64, MAX_MEBIBYTES = 16, MAX_PIECES = 200000 };

struct macro {
    const char *name;
    struct hs_source source;
    struct hs_bytes body; /* In the source's text. */
    uint32_t parameter_count;
    const char *const *parameters;
    void (*rewrite)(struct hs_bytes expanded, struct hs_buffer *out); /* For a few built-in ones. */
};

#define TEXT_OF(literal)                                                                                     \
    {                                                                                                        \
        (const uint8_t *)(literal), sizeof(literal) - 1                                                      \
    }
#define BUILT_IN(name, body, rewrite)                                                                        \
    {                                                                                                        \
        name, {"Built-in", name, TEXT_OF(body)}, TEXT_OF(body), 1, one_parameter, rewrite                    \
    }

static const char *const one_parameter[] = {"value"};
static const char cast_int[] = "CAST($value AS INT)";
static const char cast_double[] = "CAST($value AS REAL)";
static const char cast_string[] = "CAST($value AS TEXT)";
static const char as_given[] = "$value";
static const struct macro built_in_macros[] = {
    BUILT_IN("cast_int", cast_int, NULL),
    BUILT_IN("cast_double", cast_double, NULL),
    BUILT_IN("cast_string", cast_string, NULL),
    BUILT_IN("__heapsql_quote", as_given, hs_quote_tokens),
    BUILT_IN("__heapsql_scan_columns", as_given, hs_list_scan_columns),
    BUILT_IN("__heapsql_scan_aliases", as_given, hs_list_scan_aliases),
};

static const struct macro *find_macro(const struct hs_dialect *dialect, struct hs_bytes name)
{
    const struct macro *macro = hs_registry_get(&dialect->macros, name);
    for (size_t i = 0; !macro && i < HS_COUNT(built_in_macros); i++)
        if (hs_equal(name, hs_text(built_in_macros[i].name)))
            macro = &built_in_macros[i];
    return macro;
}

static const uint8_t *kept_place(const struct hs_statement *statement, const uint8_t *at)
{
    return (const uint8_t *)statement->kept_text +
           (hs_sql_place(&statement->sql, at).at - statement->source.text.data);
}

/* The whole script is kept, so that a traceback can show the body with its line numbers. */
static hs_status keep_macro(struct hs_statement *statement, const struct hs_sql_fields *fields,
                            struct macro *macro)
{
    struct hs_dialect *dialect = statement->dialect;
    const char **parameters = (const char **)(macro + 1);
    for (uint32_t i = 0; i < fields->list.count; i++)
        if (!(parameters[i] = hs_dialect_keep(dialect, hs_text(fields->list.at[i].name))))
            return HS_NOMEM;
    if (!statement->kept_text)
        statement->kept_text = hs_dialect_keep(dialect, statement->source.text);
    *macro = (struct macro){
        .name = hs_dialect_keep(dialect, hs_text(statement->name)),
        .source = {statement->source.kind, hs_dialect_keep(dialect, hs_text(statement->source.name)),
                   hs_bytes_at(statement->kept_text, statement->source.text.size)},
        .parameter_count = fields->list.count,
        .parameters = parameters,
    };
    void **slot = hs_registry_slot(dialect, &dialect->macros, hs_text(statement->name));
    if (!slot || !macro->name || !macro->source.name || !statement->kept_text)
        return HS_NOMEM;
    macro->body = hs_between(kept_place(statement, statement->lexer.token.data),
                             kept_place(statement, statement->lexer.end));
    hs_free(dialect->pool, *slot);
    *slot = macro;
    return HS_OK;
}

hs_status hs_create_macro(struct hs_statement *statement)
{
    struct hs_dialect *dialect = statement->dialect;
    struct hs_sql_fields fields;
    if (statement->sql.is_expanded)
        return hs_statement_fail(statement, NULL, "a macro cannot define a macro");
    HS_TRY(hs_expect_new_name(statement));
    HS_TRY(hs_expect_fields(statement, HS_FIELDS_OF_MACRO, &fields));
    HS_TRY(hs_expect(statement, "RETURNS"));
    HS_TRY(hs_expect_return_type(statement, HS_FIELDS_OF_MACRO));
    HS_TRY(hs_expect(statement, "AS"));
    if (statement->lexer.kind == HS_TOKEN_END)
        return hs_expected(statement, "the body of the macro");
    for (struct hs_lexer body = statement->lexer; body.kind != HS_TOKEN_END; hs_lexer_advance(&body))
        if (body.kind == HS_TOKEN_UNCLOSED)
            return hs_statement_fail(statement, body.token.data, "syntax error: this quote is not closed");
    if (!statement->replaces && find_macro(dialect, hs_text(statement->name)))
        return hs_statement_fail(statement, statement->name_at, "Macro already exists: %s", statement->name);

    struct macro *macro =
        hs_alloc(dialect->pool, 1, sizeof *macro + fields.list.count * sizeof(const char *));
    hs_status status = macro ? keep_macro(statement, &fields, macro) : HS_NOMEM;
    if (status != HS_OK)
        hs_free(dialect->pool, macro);
    return status;
}

struct expansion {
    struct hs_statement *statement;
    struct hs_sql output;
    uint64_t bytes, pieces;
};

/* One call, in the text `sql`. */
struct site {
    const struct hs_sql *sql;
    struct hs_bytes name;
    const struct macro *macro;
    HS_ARRAY(struct hs_bytes) arguments;
    struct hs_pool pool;
};

static hs_status fail_call(struct expansion *expansion, struct site *site, const char *problem)
{
    struct hs_buffer cause = hs_buffer_new(&site->pool);
    hs_buffer_format(&cause, "%.*s!: %s", HS_SHOWN(site->name), problem);
    HS_TRY(cause.status);
    hs_traceback(expansion->statement->message, site->sql, site->name.data, hs_buffer_bytes(&cause));
    return HS_SQL;
}

static hs_status fail_count(struct expansion *expansion, struct site *site, const char *format,
                            uint32_t count)
{
    char problem[100];
    return fail_call(expansion, site, sqlite3_snprintf(sizeof problem, problem, format, count));
}

/* Reads up to and including the closing parenthesis. */
static hs_status read_call(struct expansion *expansion, struct site *site, struct hs_lexer *lexer)
{
    site->macro = find_macro(expansion->statement->dialect, site->name);
    if (!site->macro)
        return fail_call(expansion, site, "unknown macro");
    for (const struct hs_call *call = hs_sql_place(site->sql, site->name.data).call; call;
         call = call->place.call)
        if (call->macro == site->macro->name)
            return fail_call(expansion, site, "recursive macro expansion");
    if (!hs_lexer_is(lexer, ")")) {
        do {
            struct hs_bytes argument = hs_lexer_take_item(lexer);
            HS_TRY(HS_PUSH(&site->pool, &site->arguments, argument));
        } while (hs_lexer_take(lexer, ","));
    }
    if (!hs_lexer_take(lexer, ")"))
        return fail_call(expansion, site, "the call has no closing parenthesis");
    if (site->arguments.count != site->macro->parameter_count)
        return fail_count(expansion, site, "wrong number of arguments; the macro takes %u",
                          site->macro->parameter_count);
    return HS_OK;
}

static const struct hs_bytes *argument_for(const struct site *site, const struct hs_lexer *lexer)
{
    for (uint32_t i = 0; lexer->kind == HS_TOKEN_VARIABLE && i < site->arguments.count; i++)
        if (hs_equal(hs_skip(lexer->token, 1), hs_text(site->macro->parameters[i])))
            return &site->arguments.at[i];
    return NULL;
}

static hs_status check_size(struct expansion *expansion, struct site *site, uint32_t pending_pieces)
{
    if (expansion->bytes > (uint64_t)MAX_MEBIBYTES << 20)
        return fail_count(expansion, site, "the statement's macros expand to more than %u MiB",
                          MAX_MEBIBYTES);
    if (expansion->pieces + pending_pieces > MAX_PIECES)
        return fail_count(expansion, site, "the statement's macros expand to more than %u pieces",
                          MAX_PIECES);
    return hs_check_cancelled(expansion->statement->dialect->pool->env);
}

static hs_status substitute(struct expansion *expansion, struct site *site, struct hs_sql *result)
{
    struct hs_statement *statement = expansion->statement;
    const struct macro *macro = site->macro;
    struct hs_call *call = hs_arena_alloc(&statement->pool, &statement->arena, sizeof *call);
    if (!call)
        return HS_NOMEM;
    *call = (struct hs_call){macro->name, hs_sql_place(site->sql, site->name.data)};
    struct hs_place pending = {&macro->source, macro->body.data, call};
    struct hs_lexer lexer = hs_lexer_start(macro->body);
    expansion->bytes += macro->body.size;
    for (; lexer.kind != HS_TOKEN_END; hs_lexer_advance(&lexer)) {
        const struct hs_bytes *argument = argument_for(site, &lexer);
        if (!argument)
            continue;
        expansion->bytes += argument->size;
        HS_TRY(check_size(expansion, site, result->pieces.count));
        HS_TRY(hs_sql_add(result, pending, (size_t)(lexer.token.data - pending.at)));
        HS_TRY(hs_sql_copy(result, site->sql, *argument));
        pending.at = lexer.token.data + lexer.token.size;
    }
    HS_TRY(hs_sql_add(result, pending, (size_t)(lexer.end - pending.at)));
    expansion->pieces += HS_MAX(result->pieces.count, 1);
    return check_size(expansion, site, 0);
}

/* Replaces what the call has added to the output, which was `before`, with the macro's rewriting of it. */
static hs_status rewrite(struct expansion *expansion, struct site *site, struct hs_sql before)
{
    struct hs_statement *statement = expansion->statement;
    struct hs_sql *output = &expansion->output;
    struct hs_buffer text = hs_buffer_new(&statement->pool);
    site->macro->rewrite(hs_skip(hs_sql_text(output), before.buffer.bytes.count), &text);
    HS_TRY(text.status);
    expansion->bytes += text.bytes.count;
    HS_TRY(check_size(expansion, site, 0));
    struct {
        struct hs_source source;
        struct hs_call call;
    } *origin = hs_arena_alloc(&statement->pool, &statement->arena, sizeof *origin);
    if (!origin)
        return HS_NOMEM;
    origin->source = (struct hs_source){"Built-in", site->macro->name, hs_buffer_bytes(&text)};
    origin->call = (struct hs_call){site->macro->name, hs_sql_place(site->sql, site->name.data)};
    output->buffer.bytes.count = before.buffer.bytes.count;
    output->pieces.count = before.pieces.count;
    return hs_sql_add(output, (struct hs_place){&origin->source, text.bytes.at, &origin->call},
                      text.bytes.count);
}

/* Moves to the arguments of the next call, and gives the macro's name. It is empty if there is none. */
static struct hs_bytes find_call(struct hs_lexer *lexer)
{
    while (lexer->kind != HS_TOKEN_END) {
        struct hs_bytes name = lexer->token;
        bool is_word = lexer->kind == HS_TOKEN_WORD;
        hs_lexer_advance(lexer);
        if (is_word && hs_lexer_take(lexer, "! ("))
            return name;
    }
    return lexer->token;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep. */
static hs_status expand(struct expansion *expansion, const struct hs_sql *sql, unsigned nesting)
{
    const uint8_t *pending = hs_sql_text(sql).data;
    for (struct hs_lexer lexer = hs_lexer_start(hs_sql_text(sql));; pending = lexer.previous_end) {
        struct site site = {
            .sql = sql, .name = find_call(&lexer), .pool = hs_pool_new(expansion->statement->pool.env)};
        HS_TRY(hs_sql_copy(&expansion->output, sql, hs_between(pending, site.name.data)));
        if (!site.name.size)
            return HS_OK;
        struct hs_sql result = hs_sql_new(&site.pool);
        result.is_expanded = expansion->output.is_expanded = true;
        hs_status status = nesting < MAX_NESTING
                               ? read_call(expansion, &site, &lexer)
                               : fail_count(expansion, &site, "macros nest more than %u deep", MAX_NESTING);
        if (status == HS_OK)
            status = substitute(expansion, &site, &result);
        struct hs_sql before = expansion->output;
        if (status == HS_OK)
            status = expand(expansion, &result, nesting + 1);
        if (status == HS_OK && site.macro->rewrite)
            status = rewrite(expansion, &site, before);
        hs_pool_clear(&site.pool);
        HS_TRY(status);
    }
}

hs_status hs_expand_macros(struct hs_statement *statement)
{
    if (!hs_contains(hs_sql_text(&statement->sql), "!"))
        return HS_OK;
    struct expansion expansion = {statement, hs_sql_new(&statement->pool), 0, 0};
    HS_TRY(expand(&expansion, &statement->sql, 0));
    if (!expansion.output.pieces.count)
        return hs_statement_fail(statement, NULL, "the statement expands to nothing");
    statement->sql = expansion.output;
    return HS_OK;
}
