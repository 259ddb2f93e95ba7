/* A record betrays the next profile if it repeats what a profile has once: the list of sample types, the
 * empty first string, or a single field such as the time. That alone may be an odd but valid profile, so
 * sample types must follow too, and the strings must begin again. */
#include "importers/profiles/joined_pprof.h"

#include <stdlib.h>

#include "base/wire.h"

struct splitter {
    const uint8_t *last_type;         /* The start of the last sample type, or else of the file. */
    struct hs_wire strings;           /* Runs ahead, to just after `next_string`. */
    struct hs_wire_field next_string; /* Its tag is 0 if there is none. */
};

/* What a profile has shown so far. Sets have a bit for each field number. */
struct profile {
    uint32_t previous, string_runs;
    uint32_t seen, seen_before_string;
    const uint8_t *repeat; /* The first record after the last string that is of a kind from before it. */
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
static bool begins_again(struct splitter *splitter, const struct profile *profile, const uint8_t *start)
{
    if (start > splitter->last_type)
        return false;
    while (splitter->next_string.tag && splitter->strings.at <= start)
        if (!hs_wire_seek(&splitter->strings, HS_BYTES(HS_PPROF_STRING), &splitter->next_string))
            splitter->next_string.tag = 0;
    return splitter->next_string.tag ? !splitter->next_string.bytes.size
                                     : (profile->seen & bit(HS_PPROF_SAMPLE)) != 0;
}

static void note_record(struct profile *profile, uint32_t number, const uint8_t *start)
{
    if (number == HS_PPROF_STRING) {
        profile->seen_before_string = profile->seen;
        profile->repeat = NULL;
        profile->string_runs += profile->previous != number;
    } else if (!profile->repeat && profile->seen_before_string & bit(number)) {
        profile->repeat = start;
    }
    profile->previous = number;
    profile->seen |= bit(number);
}

/* The size of the profile that `records` start with. */
static size_t measure_profile(struct splitter *splitter, struct hs_bytes records)
{
    struct profile profile = {0};
    struct hs_wire wire = hs_wire_open(records);
    const uint8_t *start = wire.at;
    for (struct hs_wire_field record; hs_wire_next(&wire, &record); start = wire.at) {
        if (is_repeated(&profile, &record) && begins_again(splitter, &profile, start)) {
            /* Some writers begin with their samples, which betray nothing. But one that writes each string
             * as it needs it may end with samples. */
            bool began_earlier = profile.repeat && profile.string_runs == 1;
            return (size_t)((began_earlier ? profile.repeat : start) - records.data);
        }
        note_record(&profile, record.tag >> 3, start);
    }
    return records.size;
}

static int64_t read_time(struct hs_bytes records)
{
    int64_t time = 0;
    struct hs_wire wire = hs_wire_open(records);
    for (struct hs_wire_field field; hs_wire_seek(&wire, HS_VARINT(HS_PPROF_TIME_NANOS), &field);)
        time = (int64_t)field.value;
    return HS_MAX(time, 0);
}

static int compare_parts(const void *left, const void *right)
{
    const struct hs_pprof_part *a = left;
    const struct hs_pprof_part *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->records.data > b->records.data) - (a->records.data < b->records.data);
}

hs_status hs_split_pprof(struct hs_pool *pool, struct hs_bytes file, struct hs_pprof_parts *parts)
{
    struct splitter splitter = {
        .last_type = file.data, .strings = hs_wire_open(file), .next_string.tag = HS_BYTES(HS_PPROF_STRING)};
    struct hs_wire wire = hs_wire_open(file);
    for (struct hs_wire_field record; hs_wire_next(&wire, &record);) {
        if (record.tag == HS_BYTES(HS_PPROF_SAMPLE_TYPE))
            splitter.last_type = file.data + parts->end;
        parts->end = (size_t)(wire.at - file.data);
    }
    bool all_have_times = true;
    struct hs_bytes rest = hs_head(file, parts->end);
    do {
        HS_TRY(hs_check_cancelled(pool->env));
        struct hs_bytes records = hs_head(rest, measure_profile(&splitter, rest));
        HS_TRY(HS_PUSH(pool, &parts->list, (struct hs_pprof_part){records, read_time(records)}));
        all_have_times &= HS_LAST(&parts->list).time != 0;
        rest = hs_skip(rest, records.size);
    } while (rest.size);
    if (all_have_times)
        qsort(parts->list.at, parts->list.count, sizeof *parts->list.at, compare_parts);
    return HS_OK;
}
