/* SQLite refuses to change a function while any statement runs. So each is registered once, and replacing it
 * only changes the routine behind it. */
#include "sql/dialect/functions.h"

#include "sql/dialect/routine.h"
#include "sql/dialect/table_routines.h"
#include "sql/vtab.h"

enum { VARIADIC = -1, MAX_NAME_BYTES = 255 };

struct function {
    struct hs_dialect *dialect;
    const char *name;
    int argument_count;
    bool is_registered;
    const char *target;         /* What it delegates to, or NULL. */
    struct hs_routine *routine; /* For a delegate, it is made to fit the last call. */
    /* For one that is MEMOIZED: room for the arguments of the last call, and then its result. */
    sqlite3_value **last_call;
};

static void forget_call(struct function *function)
{
    if (function->last_call)
        hs_free_arguments(function->last_call, (unsigned)function->argument_count + 1);
}

static void remember_call(struct function *function, sqlite3_value **arguments, sqlite3_value *result)
{
    forget_call(function);
    for (int i = 0; function->last_call && i <= function->argument_count; i++) {
        function->last_call[i] = sqlite3_value_dup(i < function->argument_count ? arguments[i] : result);
        if (!function->last_call[i])
            break;
    }
}

static bool is_same_value(sqlite3_value *a, sqlite3_value *b)
{
    int type = sqlite3_value_type(a);
    if (type != sqlite3_value_type(b))
        return false;
    if (type != SQLITE_TEXT)
        return type == SQLITE_NULL ||
               (type == SQLITE_INTEGER && sqlite3_value_int64(a) == sqlite3_value_int64(b));
    const unsigned char *a_text = sqlite3_value_text(a);
    const unsigned char *b_text = sqlite3_value_text(b);
    return a_text && b_text &&
           hs_equal(hs_bytes_at(a_text, (size_t)sqlite3_value_bytes(a)),
                    hs_bytes_at(b_text, (size_t)sqlite3_value_bytes(b)));
}

/* The result of the last call if that had these arguments, or else NULL. */
static sqlite3_value *recall(const struct function *function, sqlite3_value **arguments)
{
    sqlite3_value *result = function->last_call ? function->last_call[function->argument_count] : NULL;
    for (int i = 0; result && i < function->argument_count; i++)
        if (!is_same_value(function->last_call[i], arguments[i]))
            return NULL;
    return result;
}

static void set_body(struct function *function, const char *target, struct hs_routine *routine)
{
    forget_call(function);
    hs_free(function->dialect->pool, function->last_call);
    function->last_call = NULL;
    hs_routine_release(function->routine);
    function->target = target;
    function->routine = routine;
}

void hs_free_functions(struct hs_dialect *dialect)
{
    for (uint32_t i = 0; i < dialect->functions.values.count; i++)
        if (dialect->functions.values.at[i])
            set_body(dialect->functions.values.at[i], NULL, NULL);
}

void hs_result_failure(sqlite3_context *context, int result, const char *error)
{
    if (result == SQLITE_ERROR)
        sqlite3_result_error(context, error, -1);
    else if (result == SQLITE_NOMEM)
        sqlite3_result_error_nomem(context);
    else
        sqlite3_result_error_code(context, result);
}

/* Frees `error`, which is from sqlite3_mprintf. */
static void fail_call(sqlite3_context *context, char *error)
{
    hs_result_failure(context, error ? SQLITE_ERROR : SQLITE_NOMEM, error);
    sqlite3_free(error);
}

static bool fit_delegate(struct function *function, int argument_count)
{
    sqlite3 *db = function->dialect->database->db;
    sqlite3_str *text = sqlite3_str_new(db);
    sqlite3_str_appendf(text, "SELECT \"%w\"(", function->target);
    for (int i = 0; i < argument_count; i++)
        sqlite3_str_appendall(text, i ? ", ?" : "?");
    sqlite3_str_appendall(text, ")");
    char *sql = sqlite3_str_finish(text);
    set_body(function, function->target,
             sql ? hs_routine_new(function->dialect, hs_text(sql), (uint32_t)argument_count) : NULL);
    sqlite3_free(sql);
    return function->routine != NULL;
}

/* The first argument of the wrong type, or -1. */
static int find_mistyped(const struct hs_routine *routine, sqlite3_value **arguments)
{
    for (uint32_t i = 0; i < routine->parameter_count; i++) {
        int wanted = routine->parameters[i].storage;
        int storage = sqlite3_value_type(arguments[i]);
        if (wanted != HS_ANY_STORAGE && storage != SQLITE_NULL && storage != wanted)
            return (int)i;
    }
    return -1;
}

static void run(sqlite3_context *context, struct function *function, sqlite3_value **arguments)
{
    sqlite3_value *known = recall(function, arguments);
    if (known) {
        sqlite3_result_value(context, known);
        return;
    }
    struct hs_routine *routine = function->routine;
    sqlite3_stmt *call = NULL;
    const char *error = "";
    int result = hs_routine_begin(routine, arguments, &call, &error);
    if (result == SQLITE_OK)
        result = hs_routine_step(routine, call, &error);
    if (result == SQLITE_ROW && sqlite3_column_count(call) == 1) {
        sqlite3_result_value(context, sqlite3_column_value(call, 0));
        remember_call(function, arguments, sqlite3_column_value(call, 0));
        result = hs_routine_step(routine, call, &error);
    }
    if (result == SQLITE_ROW)
        fail_call(context, sqlite3_mprintf("%s(): the body gives more than one %s", function->name,
                                           sqlite3_column_count(call) == 1 ? "row" : "column"));
    else if (result != SQLITE_DONE)
        hs_result_failure(context, result, error);
    if (call)
        hs_routine_end(routine, call);
}

static void call_function(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    struct function *function = sqlite3_user_data(context);
    bool fits = function->routine && function->routine->parameter_count == (uint32_t)argc;
    if (!fits && !function->target) {
        fail_call(context, sqlite3_mprintf("no such function: %s", function->name));
        return;
    }
    if (!fits && !fit_delegate(function, argc)) {
        sqlite3_result_error_nomem(context);
        return;
    }
    int mistyped = find_mistyped(function->routine, argv);
    if (mistyped < 0) {
        run(context, function, argv);
        return;
    }
    const struct hs_parameter *parameter = &function->routine->parameters[mistyped];
    fail_call(context,
              sqlite3_mprintf("%s(): argument %s does not have expected type %s, but %s", function->name,
                              parameter->variable + 1, hs_storage_name(parameter->storage),
                              hs_storage_name(sqlite3_value_type(argv[mistyped]))));
}

/* A call with constant arguments runs once per statement, not once per row. */
static int register_with(struct function *function, bool is_wanted)
{
    if (function->is_registered == is_wanted)
        return SQLITE_OK;
    const struct hs_database *database = function->dialect->database;
    int result = sqlite3_create_function(database->db, function->name, function->argument_count,
                                         SQLITE_UTF8 | SQLITE_DETERMINISTIC | hs_direct_only_flag(database),
                                         function, is_wanted ? call_function : NULL, NULL, NULL);
    if (result == SQLITE_OK)
        function->is_registered = is_wanted;
    return result;
}

/* The entry for a name, in any case, and a number of arguments. A new one has no body. */
static struct function *find_function(struct hs_statement *statement, int argument_count)
{
    struct hs_dialect *dialect = statement->dialect;
    char key[MAX_NAME_BYTES + sizeof "/-2147483648"];
    sqlite3_snprintf(sizeof key, key, "%s/%d", statement->name, argument_count);
    for (char *letter = key; *letter; letter++)
        *letter = (char)(*letter >= 'A' && *letter <= 'Z' ? *letter | 0x20 : *letter);
    const char *name = hs_dialect_keep(dialect, hs_text(statement->name));
    void **slot = name ? hs_registry_slot(dialect, &dialect->functions, hs_text(key)) : NULL;
    if (slot && !*slot && (*slot = hs_alloc(dialect->pool, 1, sizeof(struct function))))
        *(struct function *)*slot =
            (struct function){.dialect = dialect, .name = name, .argument_count = argument_count};
    return slot ? *slot : NULL;
}

/* Much quicker than a search of the list of functions. */
static bool is_surely_unknown(sqlite3 *db, const char *name)
{
    char *sql = sqlite3_mprintf("SELECT \"%w\"()", name);
    sqlite3_stmt *call = NULL;
    bool is_unknown = sql && sqlite3_prepare_v2(db, sql, -1, &call, NULL) == SQLITE_ERROR &&
                      hs_starts_with(hs_text(sqlite3_errmsg(db)), "no such function: ");
    sqlite3_finalize(call);
    sqlite3_free(sql);
    return is_unknown;
}

/* Whether the connection has a function of this name for which `condition` holds. */
static hs_status is_listed(struct hs_statement *statement, const char *name, const char *condition,
                           int argument_count, bool *listed)
{
    const char *answer;
    *listed = false;
    if (is_surely_unknown(hs_statement_db(statement), name))
        return HS_OK;
    HS_TRY(hs_statement_run(statement, &answer,
                            "SELECT 1 FROM pragma_function_list, (SELECT %d AS wanted) "
                            "WHERE name = %Q COLLATE NOCASE AND %s",
                            argument_count, name, condition));
    *listed = answer != NULL;
    return HS_OK;
}

/* Modules rely on heapsql's functions. SQLite's own may be replaced. */
static hs_status check_is_free(struct hs_statement *statement, const struct function *function)
{
    bool is_built_in = false;
    if ((function->routine || function->target) && !statement->replaces)
        return hs_statement_fail(statement, statement->name_at, "%s(): function already exists",
                                 function->name);
    if (!function->is_registered)
        HS_TRY(is_listed(statement, function->name, "NOT builtin AND narg = wanted", function->argument_count,
                         &is_built_in));
    return is_built_in ? hs_statement_fail(statement, statement->name_at,
                                           "%s(): cannot redefine built-in function", function->name)
                       : HS_OK;
}

static hs_status create_delegate(struct hs_statement *statement, struct function *function)
{
    static const char prefix[] = "__intrinsic_"; /* Perfetto's names for the functions that scripts call. */
    const uint8_t *target_at = statement->lexer.token.data;
    const char *target;
    bool exists;
    HS_TRY(hs_expect_name(statement, &target));
    HS_TRY(hs_expect_end(statement));
    HS_TRY(is_listed(statement, target, "type = 's'", 0, &exists));
    if (!exists && hs_starts_with(hs_text(target), prefix)) {
        target += strlen(prefix);
        HS_TRY(is_listed(statement, target, "type = 's'", 0, &exists));
    }
    if (!exists)
        return hs_statement_fail(statement, target_at, "Target function '%s' not found", target);
    target = hs_dialect_keep(statement->dialect, hs_text(target));
    if (!target)
        return HS_NOMEM;
    HS_TRY(hs_statement_check(statement, register_with(function, true)));
    set_body(function, target, NULL);
    return HS_OK;
}

static hs_status compile(struct hs_statement *statement, struct function *function,
                         const struct hs_sql_fields *parameters)
{
    sqlite3_stmt *body = NULL;
    if (!statement->source.is_own)
        HS_TRY(hs_prepare_select(statement, &body));
    sqlite3_finalize(body);
    struct hs_routine *routine =
        hs_routine_of_body(statement->dialect, hs_lexer_rest(&statement->lexer), parameters);
    hs_status status = routine ? hs_statement_check(statement, register_with(function, true)) : HS_NOMEM;
    if (status == HS_OK)
        set_body(function, NULL, routine);
    else
        hs_routine_release(routine);
    return status;
}

static hs_status create_scalar(struct hs_statement *statement, struct function *function,
                               const struct hs_sql_fields *parameters)
{
    /* A body that calls itself prepares only once the name is known. Where a call already has a meaning, that
     * is left until the end, because unregistering would not bring it back. */
    bool is_known;
    HS_TRY(is_listed(statement, function->name, "narg IN (wanted, -1)", function->argument_count, &is_known));
    if (!is_known)
        HS_TRY(hs_statement_check(statement, register_with(function, true)));
    hs_status status = compile(statement, function, parameters);
    if (status != HS_OK && !is_known)
        register_with(function, false);
    return status;
}

hs_status hs_create_function(struct hs_statement *statement)
{
    struct hs_lexer *lexer = &statement->lexer;
    struct hs_sql_fields parameters;
    HS_TRY(hs_expect_new_name(statement));
    HS_TRY(hs_expect_fields(statement, HS_FIELDS_OF_FUNCTION, &parameters));
    HS_TRY(hs_expect(statement, "RETURNS"));
    bool gives_table = hs_lexer_take(lexer, "TABLE");
    if (!gives_table)
        HS_TRY(hs_expect_return_type(statement, HS_FIELDS_OF_FUNCTION));
    bool delegates = !gives_table && hs_lexer_take(lexer, "DELEGATES TO");
    if (parameters.is_variadic && !delegates)
        return hs_statement_fail(statement, HS_LAST(&parameters.list).at,
                                 "only a function that DELEGATES TO another can be variadic");
    if (gives_table)
        return hs_create_table_routine(statement, &parameters);
    bool is_memoized = statement->source.is_own && hs_lexer_take(lexer, "MEMOIZED");
    if (!delegates)
        HS_TRY(hs_expect(statement, "AS"));

    int most_arguments = sqlite3_limit(hs_statement_db(statement), SQLITE_LIMIT_FUNCTION_ARG, -1);
    if (strlen(statement->name) > MAX_NAME_BYTES || (int)parameters.list.count > most_arguments)
        return hs_statement_fail(statement, statement->name_at,
                                 "a function has at most %d arguments and a name of %d bytes", most_arguments,
                                 MAX_NAME_BYTES);
    struct function *function =
        find_function(statement, parameters.is_variadic ? VARIADIC : (int)parameters.list.count);
    if (!function)
        return HS_NOMEM;
    HS_TRY(check_is_free(statement, function));
    HS_TRY(delegates ? create_delegate(statement, function)
                     : create_scalar(statement, function, &parameters));
    if (is_memoized) /* Without the room it is only slower. */
        function->last_call =
            hs_alloc(statement->dialect->pool, parameters.list.count + 1, sizeof(sqlite3_value *));
    return HS_OK;
}
