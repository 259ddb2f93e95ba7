#include "reports/parameters.h"

#include "sql/dialect/tokens.h"

static struct hs_report_parameter *find(const hs_report_parameters *parameters, struct hs_bytes name)
{
    for (uint32_t i = 0; i < parameters->count; i++)
        if (hs_equal(hs_text(parameters->at[i].name), name))
            return &parameters->at[i];
    return NULL;
}

hs_status hs_set_parameter(struct hs_pool *pool, hs_report_parameters *parameters, const char *name,
                           struct heapsql_value value)
{
    struct hs_report_parameter *known = find(parameters, hs_text(name));
    if (!known)
        return HS_PUSH(pool, parameters, (struct hs_report_parameter){name, value});
    known->value = value;
    return HS_OK;
}

heapsql_status hs_bind_parameters(heapsql_cursor *cursor, const hs_report_parameters *parameters,
                                  const char **missing)
{
    heapsql_status status = HEAPSQL_OK;
    *missing = NULL;
    for (int i = 1; status == HEAPSQL_OK && i <= heapsql_parameter_count(cursor); i++) {
        const char *name = heapsql_parameter_name(cursor, i);
        const struct hs_report_parameter *known = find(parameters, hs_text(name + 1));
        if (!known) {
            *missing = name;
            return HEAPSQL_MISUSE;
        }
        struct heapsql_value value = known->value;
        status = value.type == HEAPSQL_INTEGER ? heapsql_bind_integer(cursor, i, value.integer)
                 : value.type == HEAPSQL_TEXT  ? heapsql_bind_text(cursor, i, value.text, value.size)
                                               : HEAPSQL_OK;
    }
    return status;
}

/* Anything but printable ASCII goes in hex, so that the SQL is safe on a terminal. */
static void spell_text(struct hs_buffer *out, struct hs_bytes text)
{
    size_t plain = 0;
    while (plain < text.size && text.data[plain] >= ' ' && text.data[plain] <= '~')
        plain++;
    if (plain < text.size) {
        hs_buffer_add_text(out, "CAST(x'");
        hs_buffer_add_hex(out, text);
        hs_buffer_add_text(out, "' AS TEXT)");
        return;
    }
    hs_buffer_add_char(out, '\'');
    for (size_t at = 0; at < text.size; at++)
        hs_buffer_add_repeated(out, (char)text.data[at], text.data[at] == '\'' ? 2 : 1);
    hs_buffer_add_char(out, '\'');
}

static void spell_value(struct hs_buffer *out, struct heapsql_value value)
{
    if (value.type == HEAPSQL_INTEGER)
        hs_buffer_add_integer(out, value.integer);
    else if (value.type == HEAPSQL_TEXT)
        spell_text(out, hs_bytes_at(value.text, value.size));
    else
        hs_buffer_add_text(out, "NULL");
}

void hs_spell_parameters(struct hs_buffer *out, const char *sql, const hs_report_parameters *parameters)
{
    struct hs_lexer lexer = hs_lexer_start(hs_bytes_at(sql, strlen(sql)));
    const uint8_t *copied = (const uint8_t *)sql;
    while (lexer.kind != HS_TOKEN_END) {
        const uint8_t *start = lexer.token.data;
        bool is_colon = hs_lexer_is(&lexer, ":");
        hs_lexer_advance(&lexer);
        const struct hs_report_parameter *known = is_colon ? find(parameters, lexer.token) : NULL;
        if (!known)
            continue;
        hs_buffer_add(out, hs_between(copied, start));
        spell_value(out, known->value);
        copied = lexer.token.data + lexer.token.size;
    }
    hs_buffer_add_text(out, (const char *)copied);
}

void hs_add_json_text(struct hs_buffer *out, const char *text)
{
    hs_buffer_add_char(out, '"');
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            hs_buffer_format(out, "\\u%04x", *text);
        else
            hs_buffer_add_char(out, *text);
    }
    hs_buffer_add_char(out, '"');
}
