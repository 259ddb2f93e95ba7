/* A name is near if its last part is a few edits from that of the wanted one, or if it contains it. */
#include "reports/near_names.h"

#include <ctype.h>

enum { LONGEST_COMPARED = 100, CHARACTERS_PER_EDIT = 4 };

static const char *last_part(const char *name)
{
    const char *part = name + strlen(name);
    while (part > name && !strchr(".:$", part[-1]))
        part--;
    return *part ? part : name;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Levenshtein's distance, in either case. */
static size_t count_edits(const char *a, const char *b)
{
    size_t b_size = strnlen(b, LONGEST_COMPARED);
    size_t costs[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b_size; j++)
        costs[j] = j;
    for (size_t i = 0; a[i] && i < LONGEST_COMPARED; i++) {
        size_t diagonal = costs[0]++;
        for (size_t j = 1; j <= b_size; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]));
            diagonal = costs[j];
            costs[j] = least(replaced, least(costs[j], costs[j - 1]) + 1);
        }
    }
    return costs[b_size];
}

size_t hs_find_near_names(const struct heapsql_section *names, const char *wanted,
                          const char *near[HS_MOST_NEAR_NAMES])
{
    const char *part = last_part(wanted);
    size_t farthest = strlen(part) / CHARACTERS_PER_EDIT + 1;
    size_t distances[HS_MOST_NEAR_NAMES];
    size_t count = 0;
    for (size_t row = 0; row < names->row_count; row++) {
        const char *name = hs_text_at(names, row, "name");
        size_t distance =
            least(count_edits(part, last_part(name)), strcasestr(name, part) ? farthest : SIZE_MAX);
        size_t place = count;
        while (place && distances[place - 1] > distance)
            place--;
        if (distance > farthest || place == HS_MOST_NEAR_NAMES)
            continue;
        count += count < HS_MOST_NEAR_NAMES;
        memmove(near + place + 1, near + place, (count - place - 1) * sizeof *near);
        memmove(distances + place + 1, distances + place, (count - place - 1) * sizeof *distances);
        near[place] = name;
        distances[place] = distance;
    }
    return count;
}
