/* A profile of DHAT, or of Rust's dhat, has totals for each program point, which is a stack:
 *
 *   {"dhatFileVersion": 2, "mode": "heap", "bklt": true, "cmd": "./app", "pid": 7, "tg": 372141, "te":
 * 815197, "pps": [{"tb": 200, "tbk": 2, "gb": 100, "gbk": 1, "eb": 0, "ebk": 0, "fs": [1, 2]}], "ftbl":
 * ["[root]", "0x48417B4: malloc (in /lib/preload.so)", "0x109186: main (app.c:23)"]}
 *
 * Bytes and blocks are given in total (tb), at the time tg of the heap's peak (gb), and at the end te (eb).
 */
#include "importers/profiles/json_file.h"
#include "importers/valgrind/valgrind.h"
#include "importers/valgrind/words.h"

enum { VERSION_READ = 2 };

/* The measures of a program point come first. */
enum key {
    TOTAL_BYTES,
    TOTAL_BLOCKS,
    PEAK_BYTES,
    PEAK_BLOCKS,
    END_BYTES,
    END_BLOCKS,
    MOST_BYTES,
    MOST_BLOCKS,
    LIFETIMES,
    READ_BYTES,
    WRITTEN_BYTES,
    MEASURE_COUNT,
    VERSION = MEASURE_COUNT,
    PID,
    PEAK_TIME,
    END_TIME,
    NUMBER_COUNT,
    MODE = NUMBER_COUNT,
    COMMAND,
    TIME_UNIT,
    HAS_LIFETIMES,
    HAS_ACCESSES,
    POINTS,
    FRAMES,
    FRAME_TABLE
};
static const char *const keys[] = {
    "tb",  "tbk", "gb", "gbk",  "eb",  "ebk", "mb",   "mbk",   "tl",  "rb", "wb",   "dhatFileVersion",
    "pid", "tg",  "te", "mode", "cmd", "tu",  "bklt", "bkacc", "pps", "fs", "ftbl", NULL};

/* Lifetimes have the file's unit of time. */
static const struct measure {
    const char *type, *unit;
} heap_measures[MEASURE_COUNT] = {
    {"total_bytes", "bytes"}, {"total_blocks", "count"}, {"peak_bytes", "bytes"},
    {"peak_blocks", "count"}, {"end_bytes", "bytes"},    {"end_blocks", "count"},
    {"max_bytes", "bytes"},   {"max_blocks", "count"},   {"lifetimes"},
    {"read_bytes", "bytes"},  {"written_bytes", "bytes"}};

struct point {
    double measures[MEASURE_COUNT];
    uint32_t given; /* A bit for each of them. */
    struct hs_range frames;
    uint32_t callsite;
};

struct dhat {
    struct hs_file *file;
    struct hs_trackers *trackers;
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_json json;
    struct hs_sample_writer writer;
    double numbers[NUMBER_COUNT];
    hs_string mode, command, time_unit;
    bool has_lifetimes, has_accesses, has_points;
    struct point point; /* The one being read. */
    HS_ARRAY(struct point) points;
    hs_u32_array frame_places; /* In the frame table. */
    hs_u32_array frame_table;
    hs_u32_array stack;
};

bool hs_looks_like_dhat(struct hs_bytes start)
{
    return hs_json_start_has(start, "\"dhatFileVersion\"");
}

static hs_status read_fact(struct dhat *dhat, int key, enum hs_json_token token, struct hs_bytes text)
{
    if (key >= MEASURE_COUNT && key < NUMBER_COUNT)
        return hs_read_json_amount(dhat->store, token, text, &dhat->numbers[key]);
    dhat->has_points |= key == POINTS && token == HS_JSON_ARRAY;
    dhat->has_lifetimes |= key == HAS_LIFETIMES && hs_equal(text, hs_text("true"));
    dhat->has_accesses |= key == HAS_ACCESSES && hs_equal(text, hs_text("true"));
    hs_string *string = key == MODE        ? &dhat->mode
                        : key == COMMAND   ? &dhat->command
                        : key == TIME_UNIT ? &dhat->time_unit
                                           : NULL;
    return string && token == HS_JSON_STRING ? hs_intern(dhat->store, text, string) : HS_OK;
}

static hs_status read_point(struct dhat *dhat, enum hs_json_token token, struct hs_bytes text)
{
    const struct hs_json *json = &dhat->json;
    int key = hs_json_key(json, 0);
    if (json->path.count == 2 && token == HS_JSON_END) {
        dhat->point.frames.end = dhat->frame_places.count;
        return HS_PUSH(dhat->pool, &dhat->points, dhat->point);
    }
    if (json->path.count == 2)
        dhat->point = (struct point){.frames.begin = dhat->frame_places.count};
    if (json->path.count == 3 && key >= 0 && key < MEASURE_COUNT) {
        dhat->point.given |= 1U << key;
        return hs_read_json_amount(dhat->store, token, text, &dhat->point.measures[key]);
    }
    if (json->path.count != 4 || hs_json_key(json, 1) != FRAMES)
        return HS_OK;
    double place;
    HS_TRY(hs_read_json_amount(dhat->store, token, text, &place));
    return HS_PUSH(dhat->pool, &dhat->frame_places, (uint32_t)HS_MIN(place, HS_NONE));
}

static hs_status take_token(void *context, enum hs_json_token token, struct hs_bytes text)
{
    struct dhat *dhat = context;
    const struct hs_json *json = &dhat->json;
    if (json->path.count < 2)
        return read_fact(dhat, hs_json_key(json, 0), token, text);
    if (json->path.at[0] == POINTS)
        return read_point(dhat, token, text);
    if (json->path.at[0] != FRAME_TABLE || json->path.count > 2 || token == HS_JSON_END)
        return HS_OK;
    uint32_t frame;
    HS_TRY(hs_track_valgrind_frame(&dhat->writer, text, &frame));
    return HS_PUSH(dhat->pool, &dhat->frame_table, frame);
}

/* The frame table comes last, so a cut costs the names first. */
static hs_status track_stacks(struct dhat *dhat)
{
    uint32_t unknown = HS_NONE;
    for (uint32_t i = 0; i < dhat->points.count; i++) {
        struct point *point = &dhat->points.at[i];
        dhat->stack.count = 0;
        for (uint32_t at = point->frames.begin; at < point->frames.end; at++) {
            uint32_t place = dhat->frame_places.at[at];
            bool is_listed = place < dhat->frame_table.count;
            if (!is_listed && unknown == HS_NONE)
                HS_TRY(hs_track_valgrind_frame(&dhat->writer, HS_ABSENT, &unknown));
            HS_TRY(HS_PUSH(dhat->pool, &dhat->stack, is_listed ? dhat->frame_table.at[place] : unknown));
        }
        HS_TRY(hs_track_stack(&dhat->trackers->stacks, &dhat->stack, &point->callsite));
        if (point->callsite == HS_NONE)
            HS_TRY(hs_unknown_stack(&dhat->writer, &point->callsite));
    }
    if (unknown == HS_NONE || !dhat->json.is_whole)
        return HS_OK;
    hs_count(dhat->store, HS_STAT_DAMAGED_INPUT);
    return hs_warn(dhat->store, HS_STAT_DAMAGED_INPUT, HS_NULL, "some frames are not in the frame table");
}

static hs_status write_measure(struct dhat *dhat, uint32_t key, struct measure measure)
{
    struct hs_aggregates *aggregates = &dhat->store->aggregates;
    struct hs_bytes unit =
        measure.unit ? hs_text(measure.unit) : hs_string_bytes(dhat->store, dhat->time_unit);
    HS_TRY(
        hs_add_aggregate_profile(dhat->store, "dhat", hs_text(measure.type), unit.size ? unit : hs_text("")));
    for (uint32_t i = 0; i < dhat->points.count; i++) {
        const struct point *point = &dhat->points.at[i];
        struct hs_aggregate_sample row = {aggregates->profiles.count - 1, point->callsite,
                                          point->measures[key]};
        HS_TRY(HS_PUSH(&dhat->store->pool, &aggregates->samples, row));
    }
    return HS_OK;
}

/* The amount comes last, since that is the measure that a profile is taken by. */
static hs_status write_totals(struct dhat *dhat, const char *occasions, struct measure amount)
{
    HS_TRY(write_measure(dhat, TOTAL_BLOCKS, (struct measure){occasions, "count"}));
    return write_measure(dhat, TOTAL_BYTES, amount);
}

/* A point has the measures before this one. */
static uint32_t count_measures(const struct dhat *dhat)
{
    return !dhat->has_lifetimes ? PEAK_BYTES : dhat->has_accesses ? MEASURE_COUNT : READ_BYTES;
}

static hs_status check_points(struct dhat *dhat)
{
    uint32_t needed = (1U << count_measures(dhat)) - 1;
    for (uint32_t i = 0; i < dhat->points.count; i++) {
        if ((dhat->points.at[i].given & needed) == needed)
            continue;
        hs_count(dhat->store, HS_STAT_DAMAGED_INPUT);
        HS_TRY(hs_warn(dhat->store, HS_STAT_DAMAGED_INPUT, HS_NULL, "stack %u lacks some of its figures",
                       i + 1));
    }
    return HS_OK;
}

/* Blocks follow their bytes among the keys. */
static struct hs_amount amount_of(const struct point *point, enum key bytes)
{
    return (struct hs_amount){hs_whole_amount(point->measures[bytes + 1]),
                              hs_whole_amount(point->measures[bytes])};
}

static hs_status write_dump(struct dhat *dhat, struct hs_heap_series *series, bool is_peak,
                            int64_t time_scale)
{
    /* What was allocated by the time of the peak is not known, beyond what was live then. */
    for (uint32_t i = 0; i < dhat->points.count; i++) {
        const struct point *point = &dhat->points.at[i];
        struct hs_stack_amounts stack = {point->callsite,
                                         amount_of(point, is_peak ? PEAK_BYTES : TOTAL_BYTES),
                                         amount_of(point, is_peak ? PEAK_BYTES : END_BYTES)};
        HS_TRY(HS_PUSH(dhat->pool, &series->next, stack));
    }
    int64_t time = hs_whole_amount(dhat->numbers[is_peak ? PEAK_TIME : END_TIME]);
    struct hs_profile_dump dump = hs_exact_dump(dhat->writer.upid, hs_valgrind_ts(time, time_scale));
    dump.is_peak = is_peak;
    dump.lacks_frees = !dhat->has_lifetimes;
    return hs_end_series_dump(dhat->trackers, dhat->pool, series, dump);
}

static hs_status write_heap(struct dhat *dhat)
{
    struct hs_heap_series series = {"dhat"};
    int64_t time_scale;
    double fall = 0;
    for (uint32_t i = 0; i < dhat->points.count; i++)
        fall += dhat->points.at[i].measures[PEAK_BYTES] - dhat->points.at[i].measures[END_BYTES];
    HS_TRY(hs_use_valgrind_time_unit(dhat->file, hs_string_bytes(dhat->store, dhat->time_unit), &time_scale));
    if (dhat->has_lifetimes && fall > 0)
        HS_TRY(write_dump(dhat, &series, true, time_scale));
    HS_TRY(write_dump(dhat, &series, false, time_scale));
    for (uint32_t key = 0; key < count_measures(dhat); key++)
        HS_TRY(write_measure(dhat, key, heap_measures[key]));
    return HS_OK;
}

static hs_status import(struct dhat *dhat)
{
    struct hs_env *env = dhat->pool->env;
    HS_TRY(hs_read_json_file(dhat->file, &dhat->json));
    if (!dhat->json.is_whole && !dhat->points.count)
        return hs_fail(env, HS_FORMAT, "the DHAT profile is cut off or malformed before its first stack");
    if (dhat->numbers[VERSION] != VERSION_READ)
        return hs_fail(env, HS_FORMAT,
                       "this DHAT profile has file version %.0f, and heapsql reads %d, from Valgrind 3.17 on",
                       dhat->numbers[VERSION], VERSION_READ);
    struct hs_bytes mode = hs_string_bytes(dhat->store, dhat->mode);
    bool is_heap = hs_ends_with(mode, "heap"); /* Rust's modes start with rust-. */
    bool is_copy = hs_equal(mode, hs_text("copy"));
    if (!is_heap && !is_copy && !hs_ends_with(mode, "ad-hoc"))
        return hs_fail(env, HS_FORMAT, "the DHAT profile's \"mode\" is none of heap, copy and ad-hoc");
    if (!dhat->has_points)
        return hs_fail(env, HS_FORMAT, "the DHAT profile has no \"pps\"");
    HS_TRY(check_points(dhat));
    HS_TRY(track_stacks(dhat));
    HS_TRY(hs_add_unknown_process(&dhat->trackers->processes, &dhat->writer.upid));
    HS_TRY(hs_describe_process(dhat->store, dhat->writer.upid,
                               (uint32_t)HS_MIN(dhat->numbers[PID], INT32_MAX),
                               hs_string_bytes(dhat->store, dhat->command)));
    if (is_heap)
        return write_heap(dhat);
    return is_copy ? write_totals(dhat, "copies", (struct measure){"copied_bytes", "bytes"})
                   : write_totals(dhat, "events", (struct measure){"units", "count"});
}

hs_status hs_import_dhat(struct hs_file *file)
{
    struct hs_trackers *trackers = file->importers->trackers;
    struct dhat dhat = {.file = file,
                        .trackers = trackers,
                        .store = trackers->store,
                        .pool = &file->pool,
                        .json = {&file->pool, keys, take_token, &dhat},
                        .writer = hs_sample_writer_new(trackers, &file->pool)};
    return import(&dhat);
}
