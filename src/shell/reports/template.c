#include "shell/reports/template.h"

#include <assert.h>
#include <stdlib.h>

struct variable {
    struct variable *next;
    struct buffer value;
    char name[];
};

const char *template_text(const char *folder, const char *name)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s.%s", folder, name);
    const struct report_text *file = report_texts;
    while (file->name && strcmp(file->name, buffer_string(&path)) != 0)
        file++;
    buffer_free(&path);
    assert(file->text);
    return file->text;
}

static struct buffer *find_or_add(struct variables *variables, const char *name, size_t size)
{
    for (struct variable *known = variables->first; known; known = known->next) {
        if (strncmp(known->name, name, size) == 0 && !known->name[size])
            return &known->value;
    }
    struct variable *added = allocated(calloc(1, sizeof *added + size + 1));
    memcpy(added->name, name, size);
    added->next = variables->first;
    variables->first = added;
    return &added->value;
}

struct buffer *variable(struct variables *variables, const char *name)
{
    return find_or_add(variables, name, strlen(name));
}

static struct buffer *emptied(struct variables *variables, const char *name)
{
    struct buffer *value = variable(variables, name);
    value->size = 0;
    return value;
}

void variable_set(struct variables *variables, const char *name, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    buffer_vprintf(emptied(variables, name), format, values);
    va_end(values);
}

/* Anything but printable ASCII goes in hex: the SQL may be printed, and must then still mean the same. */
void sql_append_text(struct buffer *sql, const char *text, size_t size)
{
    size_t plain = 0;
    while (plain < size && text[plain] >= ' ' && text[plain] <= '~')
        plain++;
    if (plain < size) {
        buffer_append_string(sql, "CAST(x'");
        buffer_append_hex(sql, text, size);
        buffer_append_string(sql, "' AS TEXT)");
        return;
    }
    buffer_append_char(sql, '\'');
    for (size_t at = 0; at < size; at++)
        buffer_append_repeated(sql, text[at], text[at] == '\'' ? 2 : 1);
    buffer_append_char(sql, '\'');
}

void variable_set_value(struct variables *variables, const char *name, struct value value)
{
    struct buffer *sql = emptied(variables, name);
    if (value.type == HEAPSQL_NULL)
        buffer_append_string(sql, "NULL");
    else if (value.type == HEAPSQL_INTEGER)
        buffer_append_integer(sql, value.integer);
    else if (value.type == HEAPSQL_REAL)
        buffer_printf(sql, "%.17g", value.real);
    else
        sql_append_text(sql, value.bytes, value.size);
}

void variable_set_text(struct variables *variables, const char *name, const char *text)
{
    struct value value = {.type = text ? HEAPSQL_TEXT : HEAPSQL_NULL, .bytes = text};
    value.size = text ? strlen(text) : 0;
    variable_set_value(variables, name, value);
}

void variables_free(struct variables *variables)
{
    while (variables->first) {
        struct variable *first = variables->first;
        variables->first = first->next;
        buffer_free(&first->value);
        free(first);
    }
}

void template_expand(struct buffer *out, const char *text, struct variables *variables)
{
    for (const char *place; (place = strstr(text, "${"));) {
        buffer_append(out, text, (size_t)(place - text));
        const char *name = place + strlen("${");
        size_t size = strcspn(name, "}");
        const struct buffer *value = find_or_add(variables, name, size);
        buffer_append(out, value->data, value->size);
        text = name + size + 1;
    }
    buffer_append_string(out, text);
}
