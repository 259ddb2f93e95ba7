#include "importers/series/file_names.h"

/* `#` is a number, `?` a letter and `<` a number of four or more digits. The process is between the braces,
 * and what follows the ending, such as .gz, does not matter. Dates and counters that a script adds to a name
 * must not fit any. */
static const char *const patterns[] = {
    ".{#}.#.?#.heap",        /* jemalloc: the pid, and the number of the dump among all and in its kind. */
    ".{#}.#.f.heap",         /* Its last. */
    "Heap.#.#.{#.#}.#.heap", /* Node's snapshots and profiles: the date, time, pid, thread and number. */
    "java_pid{#}.",          /* HotSpot. */
    "_{#}.<.heap",           /* A child process under gperftools. */
};

static const char *const run_patterns[] = {"massif.out.{#}", ".{#}.zst", ".{#}.gz"};

static size_t count_digits(struct hs_bytes text)
{
    size_t count = 0;
    while (count < text.size && text.data[count] >= '0' && text.data[count] <= '9')
        count++;
    return count;
}

/* How many bytes of `text` one character of a pattern takes; 0 if it does not fit. */
static size_t match_one(char wanted, struct hs_bytes text)
{
    if (wanted == '#' || wanted == '<')
        return wanted == '#' || count_digits(text) >= 4 ? count_digits(text) : 0;
    return text.size &&
           (wanted == '?' ? *text.data >= 'a' && *text.data <= 'z' : *text.data == (uint8_t)wanted);
}

static struct hs_bytes match(const char *pattern, struct hs_bytes text)
{
    struct hs_bytes process = text;
    for (; *pattern; pattern++) {
        if (*pattern == '{') {
            process = text;
        } else if (*pattern == '}') {
            process.size -= text.size;
        } else {
            size_t size = match_one(*pattern, text);
            if (!size)
                return HS_ABSENT;
            text = hs_skip(text, size);
        }
    }
    return process;
}

static struct hs_bytes search(const char *const *list, size_t count, struct hs_bytes name)
{
    for (size_t i = 0; i < count; i++) {
        for (struct hs_bytes rest = name; rest.size; rest = hs_skip(rest, 1)) {
            struct hs_bytes process = match(list[i], rest);
            if (process.data)
                return process;
        }
    }
    return hs_text("");
}

struct hs_bytes hs_process_in_name(struct hs_bytes path)
{
    return search(patterns, HS_COUNT(patterns), hs_after_last(path, '/'));
}

struct hs_bytes hs_run_in_name(struct hs_bytes path)
{
    struct hs_bytes name = hs_after_last(path, '/');
    bool is_default = hs_starts_with(name, "massif.out.") || hs_starts_with(name, "heaptrack.");
    return is_default ? search(run_patterns, HS_COUNT(run_patterns), name) : hs_text("");
}

bool hs_are_numbered(struct hs_bytes a, struct hs_bytes b)
{
    while (a.size && b.size) {
        struct hs_bytes number = hs_head(a, count_digits(a));
        if (number.size && count_digits(b) && !hs_equal(number, hs_head(b, count_digits(b))))
            return true;
        if (*a.data != *b.data)
            return false;
        a = hs_skip(a, 1);
        b = hs_skip(b, 1);
    }
    return a.size == b.size;
}
