#include "sql/scan.h"

#include "analysis/graph/reachability.h"

/* An index costs about as much as a few scans, so a column that is looked up only once or twice gets none. */
enum { SCANS_BEFORE_INDEX = 2 };

static void add_filter(struct hs_scan *scan, unsigned column, struct hs_filter filter)
{
    scan->filters[scan->filter_count].reader = &scan->relation->columns[column].reader;
    scan->filters[scan->filter_count++].filter = filter;
}

static struct hs_range places_passing(const struct hs_index *index, enum hs_type type,
                                      struct hs_filter filter)
{
    if (filter.low > filter.high)
        return (struct hs_range){0, filter.passes_null ? index->null_count : 0};
    if (filter.passes_null || (type == HS_TYPE_TEXT && filter.low != filter.high))
        return (struct hs_range){filter.passes_null ? 0 : index->null_count, index->row_count};
    return hs_index_between(index, filter.low, filter.high);
}

/* Narrows the scan to the rows that pass the filter on the plan's driving column. */
static hs_status seek(struct hs_scan *scan, struct hs_filter filter)
{
    struct hs_relation *relation = scan->relation;
    unsigned driver = (unsigned)scan->plan.driver;
    const struct hs_column *declared = &relation->table->columns[driver];
    struct hs_column_state *column = &relation->columns[driver];
    if (filter.low > filter.high && !filter.passes_null) {
        scan->places.end = 0;
        return HS_OK;
    }
    bool is_one_value = filter.low == filter.high;
    if (is_one_value && declared->find && declared->find(relation->source, filter.low, &scan->places))
        return HS_OK;
    if (!column->has_index && !scan->plan.needs_index && column->scans++ < SCANS_BEFORE_INDEX) {
        scan->places = (struct hs_range){0, relation->row_count};
        add_filter(scan, driver, filter);
        return HS_OK;
    }

    if (declared->layout == HS_LAYOUT_ROW_NUMBER) {
        int64_t begin = HS_MIN(HS_MAX(filter.low, 0), relation->row_count);
        int64_t end = HS_MIN(filter.high, (int64_t)relation->row_count - 1) + 1;
        scan->places = (struct hs_range){(uint32_t)begin, (uint32_t)HS_MAX(begin, end)};
    } else {
        HS_TRY(hs_relation_index(relation, driver));
        scan->places = places_passing(&column->index, declared->type, filter);
        scan->rows = column->index.rows;
    }
    if (scan->plan.descending) {
        scan->index = &column->index;
        scan->earlier = scan->places;
        scan->places.end = 0;
    }
    return HS_OK;
}

hs_status hs_scan_bind(struct hs_scan *scan, sqlite3_value **values)
{
    const struct hs_relation *relation = scan->relation;
    for (unsigned i = 0; i < scan->plan.term_count; i++)
        HS_TRY(hs_filter_of(relation->database->store, &relation->table->columns[scan->plan.terms[i].column],
                            scan->plan.terms[i].op, values[i], &scan->terms[i]));
    return HS_OK;
}

hs_status hs_scan_restart(struct hs_scan *scan)
{
    const struct hs_relation *relation = scan->relation;
    const struct hs_plan *plan = &scan->plan;
    scan->row = HS_NONE;
    scan->places = (struct hs_range){0, relation->row_count};
    scan->earlier = (struct hs_range){0, 0};
    scan->rows = NULL;
    scan->filter_count = 0;

    struct hs_filter driving = HS_PASS_ALL;
    for (unsigned i = 0; i < plan->term_count; i++) {
        unsigned column = plan->terms[i].column;
        struct hs_filter filter = scan->terms[i];
        if ((int)column == plan->driver)
            driving = hs_filter_both(driving, filter);
        else
            add_filter(scan, column, filter);
    }
    if (plan->driver >= 0)
        HS_TRY(seek(scan, driving));
    return hs_scan_next(scan);
}

hs_status hs_scan_start(struct hs_scan *scan, sqlite3_value **values)
{
    scan->row = HS_NONE;
    HS_TRY(hs_relation_compute(scan->relation));
    if (scan->plan.needs_reach)
        HS_TRY(hs_find_reachable(scan->relation->database->store));
    HS_TRY(hs_scan_bind(scan, values));
    return hs_scan_restart(scan);
}

static bool passes(const struct hs_scan *scan, uint32_t row)
{
    for (unsigned i = 0; i < scan->filter_count; i++)
        if (!hs_filter_passes(&scan->filters[i].filter, hs_read(scan->filters[i].reader, row)))
            return false;
    return true;
}

/* Descending order takes the groups of equal values backwards and each group forwards, like a stable sort. */
static bool enter_earlier_group(struct hs_scan *scan)
{
    if (scan->earlier.begin >= scan->earlier.end)
        return false;
    scan->places =
        (struct hs_range){hs_index_group_start(scan->index, scan->earlier.end - 1), scan->earlier.end};
    scan->earlier.end = scan->places.begin;
    return true;
}

hs_status hs_scan_search(struct hs_scan *scan)
{
    for (uint64_t step = 1; scan->places.begin < scan->places.end || enter_earlier_group(scan); step++) {
        uint32_t place = scan->places.begin++;
        scan->row = scan->rows ? scan->rows[place] : place;
        if (passes(scan, scan->row))
            return HS_OK;
        HS_TRY(hs_check_cancelled_at(scan->relation->pool->env, step));
    }
    scan->row = HS_NONE;
    return HS_OK;
}
