/* A record betrays the next profile if it repeats what a profile has once: the list of sample types, the
 * empty first string, or a single field such as the time. That alone may be an odd but valid profile, so
 * sample types must follow too, and the strings must begin again. */
#include "importers/pprof/joined_pprof.h"

#include <stdlib.h>

struct splitter {
    uint64_t last_type;               /* The start of the last sample type, or else of the file. */
    struct hs_pprof_records strings;  /* Runs ahead, to just after `next_string`. */
    struct hs_wire_field next_string; /* Its tag is 0 if there is none. */
};

/* What a profile has shown so far. Sets have a bit for each field number. */
struct profile {
    uint32_t previous, string_runs;
    uint32_t seen, seen_before_string;
    uint64_t repeat; /* The first record after the last string that is of a kind from before it, or 0. */
};

static uint32_t bit(uint32_t number)
{
    return number <= HS_PPROF_DEFAULT_TYPE ? 1U << number : 0;
}

static bool is_repeated(const struct profile *profile, const struct hs_wire_field *record)
{
    uint32_t number = record->tag >> 3;
    uint32_t needed = bit(HS_PPROF_SAMPLE_TYPE) | bit(HS_PPROF_STRING);
    if ((profile->seen & needed) != needed || !(profile->seen & bit(number)))
        return false;
    if (number == HS_PPROF_SAMPLE_TYPE || number == HS_PPROF_STRING)
        return profile->previous != number;
    return number > HS_PPROF_STRING && number != HS_PPROF_COMMENT;
}

/* `start` is that of a repeated record. Where no string follows, the next profile was cut off. */
static bool begins_again(struct splitter *splitter, const struct profile *profile, uint64_t start)
{
    if (start > splitter->last_type)
        return false;
    while (splitter->next_string.tag && splitter->strings.next <= start)
        if (!hs_seek_record(&splitter->strings, HS_BYTES(HS_PPROF_STRING), &splitter->next_string))
            splitter->next_string.tag = 0;
    return splitter->next_string.tag ? !splitter->next_string.bytes.size
                                     : (profile->seen & bit(HS_PPROF_SAMPLE)) != 0;
}

static void note_record(struct profile *profile, uint32_t number, uint64_t start)
{
    if (number == HS_PPROF_STRING) {
        profile->seen_before_string = profile->seen;
        profile->repeat = 0;
        profile->string_runs += profile->previous != number;
    } else if (!profile->repeat && profile->seen_before_string & bit(number)) {
        profile->repeat = start;
    }
    profile->previous = number;
    profile->seen |= bit(number);
}

/* Where the profile ends that `records` start with. */
static uint64_t find_end(struct splitter *splitter, struct hs_pprof_records records)
{
    struct profile profile = {0};
    uint64_t start = records.next;
    for (struct hs_wire_field record; hs_next_record(&records, &record); start = records.next) {
        if (is_repeated(&profile, &record) && begins_again(splitter, &profile, start)) {
            /* Some writers begin with their samples, which betray nothing. But one that writes each string
             * as it needs it may end with samples. */
            bool began_earlier = profile.repeat && profile.string_runs == 1;
            return began_earlier ? profile.repeat : start;
        }
        note_record(&profile, record.tag >> 3, start);
    }
    return records.end;
}

static int64_t read_time(struct hs_pprof_records records)
{
    int64_t time = 0;
    for (struct hs_wire_field field; hs_seek_record(&records, HS_VARINT(HS_PPROF_TIME_NANOS), &field);)
        time = (int64_t)field.value;
    return HS_MAX(time, 0);
}

static int compare_parts(const void *left, const void *right)
{
    const struct hs_pprof_part *a = left;
    const struct hs_pprof_part *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->records.next > b->records.next) - (a->records.next < b->records.next);
}

hs_status hs_split_pprof(struct hs_pool *pool, struct hs_content *file, struct hs_pprof_parts *parts)
{
    struct hs_pprof_records all = {file, 0, file->size};
    struct splitter splitter = {.strings = all, .next_string.tag = HS_BYTES(HS_PPROF_STRING)};
    for (struct hs_wire_field record; hs_next_record(&all, &record); parts->end = all.next)
        if (record.tag == HS_BYTES(HS_PPROF_SAMPLE_TYPE))
            splitter.last_type = parts->end;
    bool all_have_times = true;
    struct hs_pprof_records rest = {file, 0, parts->end};
    do {
        HS_TRY(hs_check_cancelled(pool->env));
        struct hs_pprof_part part = {{file, rest.next, find_end(&splitter, rest)}};
        if (part.records.next > 0 || part.records.end < rest.end)
            part.time = read_time(part.records);
        HS_TRY(HS_PUSH(pool, &parts->list, part));
        all_have_times &= part.time != 0;
        rest.next = part.records.end;
    } while (rest.next < rest.end);
    if (all_have_times)
        qsort(parts->list.at, parts->list.count, sizeof *parts->list.at, compare_parts);
    return HS_OK;
}
