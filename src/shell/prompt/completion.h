/* Works out what the word before the cursor could become. */
#ifndef SHELL_PROMPT_COMPLETION_H
#define SHELL_PROMPT_COMPLETION_H

#include "host/words.h"

#include <heapsql.h>

struct completion {
    char *typed;          /* The start of the word, up to the cursor. */
    struct words matches; /* Sorted. */
    size_t shared_size;   /* How many bytes all the matches start with. */
};

/* `text` is all of the statement or dot command so far, and `cursor` is an offset in it. */
struct completion completion_find(heapsql *handle, const char *text, size_t cursor);
void completion_free(struct completion *completion);

#endif
