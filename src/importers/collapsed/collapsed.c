/* Collapsed stacks, the input of flame graph tools: lines of `outer;middle;inner 123`. The count is the last
 * word, so names may hold spaces. */
#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "importers/collapsed/collapsed.h"
#include "importers/profiles/samples.h"
#include "importers/profiles/text_file.h"

enum { LONGEST_COUNT = 63 };

struct collapsed {
    struct hs_trackers *trackers;
    locale_t c_locale; /* The caller's own may have a decimal comma. */
    uint32_t mapping;
    struct hs_text_file lines;
};

static bool take_digits(struct hs_bytes *text)
{
    size_t size = 0;
    while (size < text->size && text->data[size] >= '0' && text->data[size] <= '9')
        size++;
    *text = hs_skip(*text, size);
    return size > 0;
}

static void take_sign(struct hs_bytes *text)
{
    if (!hs_take_literal(text, "-"))
        hs_take_literal(text, "+");
}

/* 12, 0.5 or 1.2e+06, but none of the other things that strtod takes, such as an address. */
static bool is_number(struct hs_bytes word)
{
    if (word.size > LONGEST_COUNT)
        return false;
    take_sign(&word);
    bool has_digits = take_digits(&word);
    if (hs_take_literal(&word, "."))
        has_digits |= take_digits(&word);
    if (has_digits && (hs_take_literal(&word, "e") || hs_take_literal(&word, "E"))) {
        take_sign(&word);
        has_digits = take_digits(&word);
    }
    return has_digits && !word.size;
}

/* Whether something and then a number is all there is. Leaves the something. */
static bool take_count(struct hs_bytes *line)
{
    return is_number(hs_take_last_word(line)) && line->size;
}

/* `word 12` says little, so lines that are no stacks are forgiven only beside as many that hold a `;`. */
bool hs_looks_like_collapsed_stacks(struct hs_bytes start)
{
    struct hs_sniffed_text room;
    struct hs_lines lines = hs_sniff_lines(start, &room);
    if (!hs_is_text(lines.text))
        return false;
    bool goes_on = start.size >= HS_SNIFF_SIZE;
    size_t single = 0;
    size_t nested = 0;
    size_t others = 0;
    for (struct hs_bytes line; hs_next_content(&lines, &line);) {
        bool is_nested = hs_contains(line, ";");
        if (goes_on && !lines.has_ending) {
            nested += is_nested;
            others += !is_nested && lines.number == 1;
        } else if (take_count(&line)) {
            ++*(is_nested ? &nested : &single);
        } else {
            others++;
        }
    }
    return others ? nested >= others : single || nested || goes_on;
}

/* Splits off the outermost frame, which may be empty. A name that is only blanks is still a name. */
static struct hs_bytes take_frame(struct hs_bytes *stack)
{
    struct hs_bytes name = hs_before(*stack, ";");
    *stack = hs_skip(*stack, name.size + 1);
    return hs_trim(name).size ? hs_trim(name) : name;
}

/* difffolded.pl writes two counts on each line. Some profilers end every name with a line number, which
 * looks the same but shows in the outer frames too. */
static bool is_differential(struct hs_text_file lines)
{
    size_t stacks = 0;
    for (struct hs_bytes line; hs_read_text_content(&lines, &line);) {
        if (!take_count(&line))
            continue;
        if (!take_count(&line))
            return false;
        stacks++;
        for (struct hs_bytes name = take_frame(&line); line.size; name = take_frame(&line))
            if (take_count(&name))
                return false;
    }
    return stacks > 1;
}

static hs_status track_stack(struct collapsed *collapsed, struct hs_bytes stack, uint32_t *callsite)
{
    struct hs_trackers *trackers = collapsed->trackers;
    for (*callsite = HS_NONE; stack.size;) {
        struct hs_bytes text = take_frame(&stack);
        if (!text.size)
            continue;
        hs_string name;
        uint32_t frame;
        HS_TRY(hs_intern(trackers->store, text, &name));
        HS_TRY(hs_track_synthetic_frame(&trackers->stacks, collapsed->mapping, name,
                                        (struct hs_source_place){0}, &frame));
        HS_TRY(hs_track_call(&trackers->stacks, frame, callsite));
    }
    return HS_OK;
}

static hs_status read_line(struct collapsed *collapsed, struct hs_bytes line)
{
    struct hs_store *store = collapsed->trackers->store;
    struct hs_bytes stack = line;
    struct hs_bytes count = hs_take_last_word(&stack);
    if (!is_number(count))
        return hs_skip_line(store, &collapsed->lines,
                            "it should end in a space and a count like 1234.5, not in", count);
    char digits[LONGEST_COUNT + 1] = {0};
    memcpy(digits, count.data, count.size);
    struct hs_aggregate_sample sample = {.profile = store->aggregates.profiles.count - 1,
                                         .value = strtod_l(digits, NULL, collapsed->c_locale)};
    if (sample.value < 0 || isinf(sample.value))
        return hs_skip_line(store, &collapsed->lines, "a count must be 0 or more, and finite, unlike", count);
    if (sample.value == 0) /* heaptrack lists the stacks that leaked nothing too. */
        return HS_OK;
    HS_TRY(track_stack(collapsed, stack, &sample.callsite));
    if (sample.callsite == HS_NONE)
        return hs_skip_line(store, &collapsed->lines, "there is no frame in", line);
    return HS_PUSH(&store->pool, &store->aggregates.samples, sample);
}

static bool has_stack(struct hs_text_file lines)
{
    for (struct hs_bytes line; hs_read_text_content(&lines, &line);)
        if (take_count(&line))
            return true;
    return false;
}

static hs_status import(struct collapsed *collapsed, struct hs_file *file)
{
    struct hs_store *store = collapsed->trackers->store;
    struct hs_env *env = store->pool.env;
    HS_TRY(hs_open_text_file(file, &collapsed->lines));
    if (!has_stack(collapsed->lines))
        return hs_fail(
            env, HS_FORMAT,
            "this is text, but not a profile: no line is a collapsed stack such as `main;load 12`");
    if (is_differential(collapsed->lines))
        return hs_fail(
            env, HS_FORMAT,
            "every stack ends in two numbers, as in a differential file: load its two profiles one "
            "at a time or, if the first number is part of a name, put `;` after it");
    HS_TRY(hs_add_unnamed_idle_task(&collapsed->trackers->processes));
    HS_TRY(hs_add_aggregate_profile(store, "collapsed_stack", hs_text("samples"), hs_text("count")));
    HS_TRY(hs_add_synthetic_mapping(store, "[collapsed_stack]", &collapsed->mapping));
    for (struct hs_bytes line; hs_read_text_content(&collapsed->lines, &line);) {
        HS_TRY(hs_check_cancelled(env));
        HS_TRY(read_line(collapsed, line));
    }
    return HS_OK;
}

hs_status hs_import_collapsed_stacks(struct hs_file *file)
{
    struct collapsed collapsed = {file->importers->trackers, newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    if (!collapsed.c_locale)
        return HS_NOMEM;
    hs_status status = import(&collapsed, file);
    freelocale(collapsed.c_locale);
    return status;
}
