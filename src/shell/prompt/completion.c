#include "shell/prompt/completion.h"

#include "host/sql_words.h"
#include "shell/prompt/dot_commands.h"

#include <stdlib.h>
#include <strings.h>

static void set_typed(struct completion *completion, const char *text, size_t start, size_t cursor)
{
    completion->typed = allocated(strndup(text + start, cursor - start));
    completion->matches.prefix = completion->typed;
}

static void complete_sql(struct completion *completion, heapsql *handle, const char *text, size_t cursor)
{
    set_typed(completion, text, start_of_name(text, cursor), cursor);
    offer_sql_words(handle, text, cursor, &completion->matches);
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
