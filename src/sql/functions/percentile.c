/* The aggregates of SQLite's percentile extension, for when the installed SQLite was built without it. */
#include <math.h>
#include <stdlib.h>

#include "sql/functions/invocation.h"

struct numbers {
    HS_ARRAY(double) values;
    bool is_sorted; /* From the first result on, so that a window does not sort again for each row. */
    bool has_fraction;
    double fraction;
};

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void sort(struct numbers *numbers)
{
    if (!numbers->is_sorted && numbers->values.count)
        qsort(numbers->values.at, numbers->values.count, sizeof *numbers->values.at, compare);
    numbers->is_sorted = true;
}

/* How many of the sorted values are not above `value`. */
static uint32_t rank(const struct numbers *numbers, double value)
{
    uint32_t low = 0;
    for (uint32_t high = numbers->values.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (numbers->values.at[middle] <= value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_number(int type)
{
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

/* The second argument runs from 0 to `whole`. Without one it is a half. */
static hs_status read_fraction(const struct hs_invocation *call, double whole)
{
    struct numbers *numbers = call->state;
    double fraction = 0.5;
    if (call->count > 1) {
        fraction = sqlite3_value_double(call->arguments[1]) / whole;
        if (!is_number(sqlite3_value_numeric_type(call->arguments[1])) || fraction < 0 || fraction > 1)
            return HS_REFUSE(call, "the fraction is not between 0 and %g", whole);
    }
    if (numbers->has_fraction && fraction != numbers->fraction)
        return HS_REFUSE(call, "the fraction is not the same for all input rows");
    numbers->has_fraction = true;
    numbers->fraction = fraction;
    return HS_OK;
}

static hs_status add(const struct hs_invocation *call, double whole)
{
    HS_TRY(read_fraction(call, whole));
    if (hs_argument_type(call, 0) == SQLITE_NULL)
        return HS_OK;
    double value = sqlite3_value_double(call->arguments[0]);
    if (!is_number(hs_argument_type(call, 0)) || !isfinite(value))
        return HS_REFUSE(call, "the input is not a finite number");
    struct numbers *numbers = call->state;
    uint32_t place = numbers->is_sorted ? rank(numbers, value) : numbers->values.count;
    HS_TRY(HS_RESERVE(call->pool, &numbers->values, 1));
    double *at = &numbers->values.at[place];
    memmove(at + 1, at, (numbers->values.count++ - place) * sizeof *at);
    *at = value;
    return HS_OK;
}

static hs_status add_with_fraction(struct hs_invocation *call)
{
    return add(call, 1);
}

static hs_status add_with_percent(struct hs_invocation *call)
{
    return add(call, 100);
}

static hs_status drop(struct hs_invocation *call)
{
    struct numbers *numbers = call->state;
    sort(numbers);
    uint32_t end = rank(numbers, sqlite3_value_double(call->arguments[0]));
    if (end && hs_argument_type(call, 0) != SQLITE_NULL) {
        double *after = &numbers->values.at[end];
        memmove(after - 1, after, (numbers->values.count-- - end) * sizeof *after);
    }
    return HS_OK;
}

static hs_status give(const struct hs_invocation *call, bool interpolates)
{
    struct numbers *numbers = call->state;
    sort(numbers);
    if (!numbers->values.count)
        return HS_OK;
    double place = numbers->fraction * (numbers->values.count - 1);
    const double *below = &numbers->values.at[(uint32_t)place];
    double beyond = interpolates ? place - floor(place) : 0;
    sqlite3_result_double(call->context, beyond > 0 ? below[0] + (below[1] - below[0]) * beyond : below[0]);
    return HS_OK;
}

static hs_status continuous(struct hs_invocation *call)
{
    return give(call, true);
}

static hs_status discrete(struct hs_invocation *call)
{
    return give(call, false);
}

#define PERCENTILE(adder, giver, example)                                                                    \
    .step = (adder), .undo_step = drop, .result = (giver), .state_size = sizeof(struct numbers),             \
    .unless_valid = "SELECT " example

const struct hs_function hs_percentile_functions[] = {
    {"median", 1, 1, PERCENTILE(add_with_fraction, continuous, "median(1)")},
    {"percentile", 2, 2, PERCENTILE(add_with_percent, continuous, "percentile(1, 1)")},
    {"percentile_cont", 2, 2, PERCENTILE(add_with_fraction, continuous, "percentile_cont(1, 1)")},
    {"percentile_disc", 2, 2, PERCENTILE(add_with_fraction, discrete, "percentile_disc(1, 1)")},
    {0},
};
