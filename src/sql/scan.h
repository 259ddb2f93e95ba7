/* Carries out a plan: finds the stretch of rows to read, and steps through those that pass the filters. */
#ifndef HS_SQL_SCAN_H
#define HS_SQL_SCAN_H

#include "sql/filter.h"
#include "sql/plan.h"

struct hs_scan {
    struct hs_relation *relation;
    struct hs_plan plan;
    struct hs_filter terms[HS_MAX_PLAN_TERMS]; /* The plan's, with their values. */
    uint32_t row;                              /* HS_NONE at the end. */

    struct hs_range places;       /* What is left to read going forwards. */
    struct hs_range earlier;      /* When descending: the groups of equal values that are still to come. */
    const uint32_t *rows;         /* By place; NULL if places are rows. */
    const struct hs_index *index; /* When descending. */
    unsigned filter_count;
    struct {
        const struct hs_reader *reader;
        struct hs_filter filter;
    } filters[HS_MAX_PLAN_TERMS];
};

/* Starts over with these values for the plan's terms, and moves to the first row. */
hs_status hs_scan_start(struct hs_scan *scan, sqlite3_value **values);

/* The two halves of hs_scan_start, for reading several relations of one table with the same values. */
hs_status hs_scan_bind(struct hs_scan *scan, sqlite3_value **values);
hs_status hs_scan_restart(struct hs_scan *scan);

hs_status hs_scan_search(struct hs_scan *scan);

/* Moves to the next row if that takes no search. */
static inline bool hs_scan_step(struct hs_scan *scan)
{
    if (scan->filter_count || scan->places.begin >= scan->places.end)
        return false;
    uint32_t place = scan->places.begin++;
    scan->row = scan->rows ? scan->rows[place] : place;
    return true;
}

static inline hs_status hs_scan_next(struct hs_scan *scan)
{
    return hs_scan_step(scan) ? HS_OK : hs_scan_search(scan);
}

#endif
