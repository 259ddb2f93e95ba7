/* Functions of later SQLite releases that scripts use, for when the installed one lacks them. */
#include "sql/functions/invocation.h"

/* A variadic iif would hide SQLite's own of three arguments, which evaluates only the branch it takes. So
 * each other number of arguments is registered by itself. */
enum { MOST_IIF_ARGUMENTS = 33 };

static hs_status join_arguments(const struct hs_invocation *call, int first, struct hs_bytes separator)
{
    struct hs_buffer text = hs_buffer_new(call->pool);
    struct hs_bytes before = HS_ABSENT;
    for (int i = first; i < call->count; i++) {
        struct hs_bytes part;
        HS_TRY(hs_value_bytes(call->arguments[i], &part));
        if (part.data) {
            hs_buffer_add(&text, before);
            hs_buffer_add(&text, part);
            before = separator;
        }
    }
    return hs_result_buffer(call, SQLITE_TEXT, &text);
}

static hs_status concat(struct hs_invocation *call)
{
    return join_arguments(call, 0, HS_ABSENT);
}

static hs_status concat_with_separator(struct hs_invocation *call)
{
    struct hs_bytes separator;
    HS_TRY(hs_value_bytes(call->arguments[0], &separator));
    return separator.data ? join_arguments(call, 1, separator) : HS_OK;
}

static hs_status octet_length(struct hs_invocation *call)
{
    if (!hs_has_null_argument(call))
        sqlite3_result_int(call->context, sqlite3_value_bytes(call->arguments[0]));
    return HS_OK;
}

static hs_status choose(struct hs_invocation *call)
{
    int at = 0;
    while (at + 1 < call->count && sqlite3_value_double(call->arguments[at]) == 0)
        at += 2;
    if (at < call->count)
        sqlite3_result_value(call->context, call->arguments[HS_MIN(at + 1, call->count - 1)]);
    return HS_OK;
}

struct joined {
    struct hs_buffer text;
    hs_u32_array starts; /* Of each value, after its separator. */
    uint32_t first;      /* Those before it have left the window. */
};

static hs_status join_row(struct hs_invocation *call)
{
    struct joined *joined = call->state;
    struct hs_bytes value;
    struct hs_bytes separator;
    HS_TRY(hs_value_bytes(call->arguments[0], &value));
    HS_TRY(hs_value_bytes(call->arguments[1], &separator));
    if (!value.data)
        return HS_OK;
    joined->text.pool = call->pool;
    hs_buffer_add(&joined->text, separator);
    HS_TRY(HS_PUSH(call->pool, &joined->starts, joined->text.bytes.count));
    hs_buffer_add(&joined->text, value);
    return joined->text.status;
}

static hs_status drop_row(struct hs_invocation *call)
{
    ((struct joined *)call->state)->first += hs_argument_type(call, 0) != SQLITE_NULL;
    return HS_OK;
}

static hs_status joined_rows(struct hs_invocation *call)
{
    const struct joined *joined = call->state;
    if (joined->first < joined->starts.count)
        hs_result_bytes(call->context, SQLITE_TEXT,
                        hs_skip(hs_buffer_bytes(&joined->text), joined->starts.at[joined->first]));
    return HS_OK;
}

const struct hs_function hs_backported_functions[] = {
    {"concat", 1, HS_MANY, .scalar = concat, .unless_valid = "SELECT concat(1)"},
    {"concat_ws", 2, HS_MANY, .scalar = concat_with_separator, .unless_valid = "SELECT concat_ws(1, 2)"},
    {"octet_length", 1, 1, .scalar = octet_length, .unless_valid = "SELECT octet_length(1)"},
    {"iif", 2, 2, .scalar = choose, .unless_valid = "SELECT iif(1, 2)"},
    {"iif", 4, MOST_IIF_ARGUMENTS, .scalar = choose, .unless_valid = "SELECT iif(1, 2, 3, 4)"},
    {"if", 2, HS_MANY, .scalar = choose, .unless_valid = "SELECT if(1, 2, 3, 4)"},
    {"string_agg", 2, 2, .step = join_row, .undo_step = drop_row, .result = joined_rows,
     .state_size = sizeof(struct joined), .unless_valid = "SELECT string_agg(1, 2)"},
    {0},
};
