/* How one loop of a query reads a relation. SQLite builds no automatic index on a virtual table, so without
 * these plans every join would be quadratic. */
#ifndef HS_SQL_PLAN_H
#define HS_SQL_PLAN_H

#include "sql/relation.h"

enum { HS_MAX_PLAN_TERMS = 16 };

struct hs_plan {
    int driver;       /* The column whose order the rows are read in; -1 for row order. */
    bool needs_index; /* Otherwise a scan gives the same rows in the same order. */
    bool descending, needs_reach;
    unsigned term_count;
    struct {
        unsigned column;
        int op;
    } terms[HS_MAX_PLAN_TERMS]; /* One for each argument of xFilter. */
};

/* Whether a constraint on a text column can be answered by comparing bytes, or must be left to SQLite. */
bool hs_can_match_text(struct hs_database *database, sqlite3_index_info *info, int term);

/* xBestIndex. The plan travels as idxStr, which EXPLAIN QUERY PLAN shows. */
int hs_plan_choose(struct hs_relation *relation, sqlite3_index_info *info);

void hs_plan_parse(const char *text, struct hs_plan *plan);

#endif
