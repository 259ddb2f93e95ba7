/* A list of names to complete from or to show. */
#ifndef HOST_WORDS_H
#define HOST_WORDS_H

#include "host/memory.h"

struct words {
    const char *prefix; /* Only words that start with it, in either case, are kept. Not owned. */
    char **items;
    size_t count;
    size_t capacity;
};

/* Keeps a copy that is safe to show, if the word has the prefix. */
void words_offer(struct words *words, const char *word);

/* Sorts the words and drops repeats. */
void words_sort(struct words *words);

/* Appends the words in as many columns as fit in `width` cells; one if that is SIZE_MAX. */
void words_append_columns(struct hs_buffer *out, const struct words *words, size_t width);

void words_free(struct words *words);

#endif
