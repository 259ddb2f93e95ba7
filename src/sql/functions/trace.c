/* Functions of the trace as a whole: its bounds, its clocks and its arguments. */
#include <inttypes.h>
#include <time.h>

#include "sql/functions/invocation.h"

enum { SECOND = 1000000000 };

static hs_status trace_start(struct hs_invocation *call)
{
    sqlite3_result_int64(call->context, call->database->store->bounds.at->start_ts);
    return HS_OK;
}

static hs_status trace_end(struct hs_invocation *call)
{
    sqlite3_result_int64(call->context, call->database->store->bounds.at->end_ts);
    return HS_OK;
}

static hs_status trace_duration(struct hs_invocation *call)
{
    const struct hs_bounds *bounds = call->database->store->bounds.at;
    sqlite3_result_int64(call->context, hs_wrapping_subtract(bounds->end_ts, bounds->start_ts));
    return HS_OK;
}

/* Counts on from the last reading before `ts`, or back from the first. There must be one. */
static int64_t read_clock(const hs_clock_readings *readings, int64_t ts)
{
    uint32_t low = 0;
    for (uint32_t high = readings->count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(readings->at[middle].ts <= ts ? &low : &high) = middle;
    }
    const struct hs_clock_reading *last = &readings->at[low];
    int64_t value = hs_wrapping_add(last->value, hs_wrapping_subtract(ts, last->ts));
    /* A clock may stand still while the device sleeps, so the next reading is a bound. */
    bool is_bounded = low + 1 < readings->count && last[1].value >= last->value;
    return is_bounded ? HS_MIN(value, last[1].value) : value;
}

static hs_status convert_argument(const struct hs_invocation *call, const hs_clock_readings *readings,
                                  struct hs_cell *time)
{
    *time = HS_NULL;
    if (hs_has_null_argument(call))
        return HS_OK;
    int64_t ts;
    HS_TRY(hs_integer_argument(call, 0, &ts));
    if (readings->count)
        *time = hs_integer(read_clock(readings, ts));
    return HS_OK;
}

static hs_status convert(const struct hs_invocation *call, const hs_clock_readings *readings)
{
    struct hs_cell time;
    HS_TRY(convert_argument(call, readings, &time));
    if (time.present)
        sqlite3_result_int64(call->context, time.value);
    return HS_OK;
}

static hs_status to_realtime(struct hs_invocation *call)
{
    return convert(call, &call->database->store->realtime);
}

static hs_status to_monotonic(struct hs_invocation *call)
{
    return convert(call, &call->database->store->monotonic);
}

static hs_status to_date(struct hs_invocation *call)
{
    struct hs_cell time;
    HS_TRY(convert_argument(call, &call->database->store->realtime, &time));
    int64_t nanoseconds = time.value % SECOND;
    time_t seconds = time.value / SECOND - (nanoseconds < 0);
    struct tm parts;
    char date[32];
    if (!time.present || !gmtime_r(&seconds, &parts) || !strftime(date, sizeof date, "%FT%T", &parts))
        return HS_OK;
    struct hs_buffer text = hs_buffer_new(call->pool);
    hs_buffer_format(&text, "%s.%09" PRId64, date, (nanoseconds + SECOND) % SECOND);
    return hs_result_buffer(call, SQLITE_TEXT, &text);
}

static hs_status to_timecode(struct hs_invocation *call)
{
    if (hs_has_null_argument(call))
        return HS_OK;
    int64_t ts;
    HS_TRY(hs_integer_argument(call, 0, &ts));
    uint64_t size = ts < 0 ? -(uint64_t)ts : (uint64_t)ts;
    unsigned minutes = (unsigned)(size / SECOND / 60);
    unsigned nanoseconds = size % SECOND;
    struct hs_buffer text = hs_buffer_new(call->pool);
    hs_buffer_format(&text, "%s%02u:%02u:%02u %03u %03u %03u", ts < 0 ? "-" : "", minutes / 60, minutes % 60,
                     (unsigned)(size / SECOND % 60), nanoseconds / 1000000, nanoseconds / 1000 % 1000,
                     nanoseconds % 1000);
    return hs_result_buffer(call, SQLITE_TEXT, &text);
}

/* No table has argument sets, so no key is ever found. */
static hs_status extract_arg(struct hs_invocation *call)
{
    if (hs_argument_type(call, 0) == SQLITE_NULL)
        return HS_OK;
    HS_TRY(hs_expect_type(call, 0, SQLITE_INTEGER));
    return hs_expect_type(call, 1, SQLITE_TEXT);
}

const struct hs_function hs_trace_functions[] = {
    {"trace_start", 0, 0, .scalar = trace_start},
    {"trace_end", 0, 0, .scalar = trace_end},
    {"trace_dur", 0, 0, .scalar = trace_duration},
    {"to_realtime", 1, 1, .scalar = to_realtime},
    {"to_monotonic", 1, 1, .scalar = to_monotonic},
    {"abs_time_str", 1, 1, .scalar = to_date},
    {"to_timecode", 1, 1, .scalar = to_timecode},
    {"extract_arg", 2, 2, .scalar = extract_arg},
    {0},
};
