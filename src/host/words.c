/* Collects names and lays them out as ls does. */
#include "host/words.h"

#include "base/text.h"

#include <stdlib.h>
#include <strings.h>

enum { GAP = 2 };

void words_offer(struct words *words, const char *word)
{
    if (strncasecmp(word, words->prefix, strlen(words->prefix)) != 0)
        return;
    if (words->count == words->capacity) {
        words->capacity = 2 * words->capacity + 16;
        words->items = allocated(reallocarray(words->items, words->capacity, sizeof *words->items));
    }
    struct hs_buffer copy = new_buffer();
    hs_text_add_visible(&copy, hs_text(word));
    words->items[words->count++] = allocated(strdup(hs_buffer_string(&copy)));
    free_buffer(&copy);
}

static int compare_words(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void words_sort(struct words *words)
{
    if (words->count == 0)
        return;
    qsort(words->items, words->count, sizeof *words->items, compare_words);
    size_t kept = 1;
    for (size_t i = 1; i < words->count; i++) {
        if (strcmp(words->items[i], words->items[kept - 1]) == 0)
            free(words->items[i]);
        else
            words->items[kept++] = words->items[i];
    }
    words->count = kept;
}

void words_append_columns(struct hs_buffer *out, const struct words *words, size_t width)
{
    size_t stride = GAP;
    for (size_t i = 0; i < words->count; i++) {
        size_t needed = hs_text_width(hs_text(words->items[i])) + GAP;
        stride = needed > stride ? needed : stride;
    }
    size_t columns = width == SIZE_MAX || width < stride ? 1 : (width + GAP) / stride;
    size_t rows = (words->count + columns - 1) / columns;
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = row; i < words->count; i += rows) {
            const char *word = words->items[i];
            hs_buffer_add_text(out, word);
            if (i + rows < words->count)
                hs_buffer_add_repeated(out, ' ', stride - hs_text_width(hs_text(word)));
        }
        hs_buffer_add_char(out, '\n');
    }
}

void words_free(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
}
