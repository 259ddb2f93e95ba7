/* Completion needs no parser: after FROM or JOIN it offers tables, after a dot columns, and elsewhere both,
 * with the common keywords. */
#include "shell/prompt/completion.h"

#include "shell/prompt/dot_commands.h"
#include "shell/prompt/listings.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static const char *const keywords[] = {
    "BETWEEN",  "CREATE",    "DESC",   "DISTINCT", "EXISTS", "EXPLAIN", "FROM",   "GLOB",  "GROUP",
    "HAVING",   "INCLUDE",   "JOIN",   "LEFT",     "LIKE",   "LIMIT",   "MODULE", "NULL",  "ORDER",
    "PERFETTO", "RECURSIVE", "SELECT", "TABLE",    "UNION",  "USING",   "VIEW",   "WHERE", "WITH"};

static bool is_name_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

static size_t start_of_name(const char *text, size_t end)
{
    while (end && is_name_byte(text[end - 1]))
        end--;
    return end;
}

static bool follows_keyword(const char *text, size_t end, const char *keyword)
{
    while (end && isspace((unsigned char)text[end - 1]))
        end--;
    size_t start = start_of_name(text, end);
    return end - start == strlen(keyword) && strncasecmp(text + start, keyword, end - start) == 0;
}

static void offer_keywords(struct words *words)
{
    bool is_lower = islower((unsigned char)words->prefix[0]);
    for (size_t i = 0; i < HS_COUNT(keywords); i++) {
        char *keyword = allocated(strdup(keywords[i]));
        for (char *letter = keyword; is_lower && *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        words_offer(words, keyword);
        free(keyword);
    }
}

static void set_typed(struct completion *completion, const char *text, size_t start, size_t cursor)
{
    completion->typed = allocated(strndup(text + start, cursor - start));
    completion->matches.prefix = completion->typed;
}

static void complete_sql(struct completion *completion, heapsql *handle, const char *text, size_t cursor)
{
    size_t start = start_of_name(text, cursor);
    set_typed(completion, text, start, cursor);
    bool wants_table = follows_keyword(text, start, "FROM") || follows_keyword(text, start, "JOIN");
    bool wants_column = start && text[start - 1] == '.';
    if (!wants_table)
        offer_columns(handle, text, &completion->matches);
    if (wants_table || (!wants_column && start < cursor))
        offer_tables(handle, &completion->matches);
    if (!wants_table && !wants_column && start < cursor)
        offer_keywords(&completion->matches);
}

static void complete_dot_command(struct completion *completion, heapsql *handle, const char *line,
                                 size_t cursor)
{
    size_t name_end = strcspn(line, " ");
    if (cursor <= name_end) {
        set_typed(completion, line, 0, cursor);
        dot_command_offer_names(&completion->matches);
        return;
    }
    size_t start = name_end + strspn(line + name_end, " ");
    set_typed(completion, line, start < cursor ? start : cursor, cursor);
    dot_command_offer_arguments(handle, line, &completion->matches);
}

static size_t shared_size(const struct words *words)
{
    if (words->count == 0)
        return 0;
    const char *first = words->items[0];
    size_t size = strlen(first);
    for (size_t i = 1; i < words->count; i++) {
        while (strncasecmp(first, words->items[i], size) != 0)
            size--;
    }
    while (size && ((unsigned char)first[size] & 0xc0) == 0x80) /* Never half of a character. */
        size--;
    return size;
}

struct completion completion_find(heapsql *handle, const char *text, size_t cursor)
{
    struct completion completion = {0};
    size_t indent = strspn(text, " ");
    if (text[indent] == '.' && cursor > indent)
        complete_dot_command(&completion, handle, text + indent, cursor - indent);
    else
        complete_sql(&completion, handle, text, cursor);
    words_sort(&completion.matches);
    completion.shared_size = shared_size(&completion.matches);
    return completion;
}

void completion_free(struct completion *completion)
{
    words_free(&completion->matches);
    free(completion->typed);
}
