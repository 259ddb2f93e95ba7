/* Rows come in row order whenever the query asks for no other, as they do from Perfetto: a look-up by
 * equality keeps that order, and a range of constants is filtered rather than looked up. */
#include "sql/plan.h"

#include <math.h>
#include <stdlib.h>

#include "sql/filter.h"

/* Costs, in rows handed to SQLite. A row that a filter rejects is much cheaper than one of those. */
#define FILTER_COST 0.1
#define SEEK_COST 2.0
#define INDEX_SEEK_COST 4.0

/* What the usable terms say about one column. */
struct access {
    double fraction; /* Of the rows that pass. */
    bool is_equality, is_in_list, is_join_range;
    bool may_be_many_texts; /* The number 5 can equal both '5' and '5.0', and those come in no set order. */
};

static bool is_equality(int op)
{
    return op == SQLITE_INDEX_CONSTRAINT_EQ || op == SQLITE_INDEX_CONSTRAINT_IS;
}

/* Two entries of an IN list can equal one text, as 1 and '1' do, and would each bring its row. */
bool hs_can_match_text(struct hs_database *database, sqlite3_index_info *info, int term)
{
    enum { TERMS_TOLD_FROM_IN = 32 };
    if (sqlite3_stricmp(sqlite3_vtab_collation(info, term), "BINARY") != 0 || sqlite3_vtab_in(info, term, -1))
        return false;
    sqlite3_value *constant;
    if (info->aConstraint[term].op != SQLITE_INDEX_CONSTRAINT_EQ ||
        sqlite3_vtab_rhs_value(info, term, &constant) == SQLITE_OK)
        return true;
    (database->owner ? database->owner : database)->has_joined_text = true;
    return term < TERMS_TOLD_FROM_IN;
}

static bool is_usable(const struct hs_relation *relation, sqlite3_index_info *info, int term)
{
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[term];
    if (!constraint->usable || constraint->iColumn < 0)
        return false;
    enum hs_type type = relation->table->columns[constraint->iColumn].type;
    if (!hs_can_filter(type, constraint->op))
        return false;
    return type != HS_TYPE_TEXT || hs_can_match_text(relation->database, info, term);
}

static struct access access_of(struct hs_relation *relation, sqlite3_index_info *info, unsigned column)
{
    struct access access = {.fraction = 1};
    for (int term = 0; term < info->nConstraint; term++) {
        int op = info->aConstraint[term].op;
        if (!info->aConstraintUsage[term].argvIndex || info->aConstraint[term].iColumn != (int)column)
            continue;
        sqlite3_value *constant;
        if (is_equality(op)) {
            access.fraction = HS_MIN(access.fraction, 1 / hs_relation_distinct(relation, column));
            access.is_equality = true;
            access.is_in_list |= sqlite3_vtab_in(info, term, -1);
            access.may_be_many_texts |= relation->table->columns[column].type == HS_TYPE_TEXT &&
                                        (sqlite3_vtab_rhs_value(info, term, &constant) != SQLITE_OK ||
                                         sqlite3_value_type(constant) != SQLITE_TEXT);
        } else if (op != SQLITE_INDEX_CONSTRAINT_ISNOTNULL) {
            access.fraction *= access.is_equality ? 1 : 0.25;
            access.is_join_range |= op != SQLITE_INDEX_CONSTRAINT_ISNULL &&
                                    sqlite3_vtab_rhs_value(info, term, &constant) != SQLITE_OK;
        }
    }
    return access;
}

static void take_terms(const struct hs_relation *relation, sqlite3_index_info *info, struct hs_plan *plan)
{
    for (int term = 0; term < info->nConstraint && plan->term_count < HS_MAX_PLAN_TERMS; term++) {
        if (!is_usable(relation, info, term))
            continue;
        unsigned column = (unsigned)info->aConstraint[term].iColumn;
        plan->terms[plan->term_count].column = column;
        plan->terms[plan->term_count].op = info->aConstraint[term].op;
        info->aConstraintUsage[term].argvIndex = (int)++plan->term_count;
        info->aConstraintUsage[term].omit = relation->table->columns[column].type == HS_TYPE_INTEGER;
    }
}

/* SQLite calls xFilter for each entry of an IN list. Unless the list drives the plan, that would repeat the
 * whole read, so the list is left to SQLite. */
static void release_in_lists(sqlite3_index_info *info, struct hs_plan *plan)
{
    unsigned kept = 0;
    for (int term = 0; term < info->nConstraint; term++) {
        struct sqlite3_index_constraint_usage *usage = &info->aConstraintUsage[term];
        if (!usage->argvIndex)
            continue;
        if (sqlite3_vtab_in(info, term, -1) && info->aConstraint[term].iColumn != plan->driver) {
            *usage = (struct sqlite3_index_constraint_usage){0};
        } else {
            plan->terms[kept] = plan->terms[usage->argvIndex - 1];
            usage->argvIndex = (int)++kept;
        }
    }
    plan->term_count = kept;
}

/* Whether the ORDER BY is one column, perhaps followed by the row number, by which ties are ordered anyway.
 */
static bool order_is_simple(const struct hs_relation *relation, const sqlite3_index_info *info)
{
    const struct hs_column *columns = relation->table->columns;
    const struct sqlite3_index_orderby *order = info->aOrderBy;
    if (info->nOrderBy == 0 || order[0].iColumn < 0)
        return false;
    const struct hs_column *first = &columns[order[0].iColumn];
    if (first->type != HS_TYPE_INTEGER && !hs_is_interned(relation->database->store, first))
        return false;
    return info->nOrderBy == 1 || columns[order[0].iColumn].layout == HS_LAYOUT_ROW_NUMBER ||
           (order[1].iColumn >= 0 && columns[order[1].iColumn].layout == HS_LAYOUT_ROW_NUMBER &&
            !order[1].desc);
}

/* `passing` is the fraction of rows that pass all terms. */
static void take_order(const struct hs_relation *relation, sqlite3_index_info *info, struct hs_plan *plan,
                       struct access driver, double passing)
{
    if (!order_is_simple(relation, info) || driver.is_in_list || driver.may_be_many_texts)
        return;
    const struct sqlite3_index_orderby *order = &info->aOrderBy[0];
    const struct hs_column *column = &relation->table->columns[order->iColumn];
    bool in_row_order =
        plan->driver < 0 || driver.is_equality || relation->table->columns[plan->driver].sorted;
    if (column->sorted && !order->desc && in_row_order) {
        info->orderByConsumed = true;
    } else if (plan->driver == order->iColumn || (plan->driver < 0 && (column->sorted || passing > 0.2))) {
        /* When few rows pass, sorting them is cheaper than an index of all. */
        plan->driver = order->iColumn;
        plan->descending = order->desc;
        plan->needs_index |= !driver.is_equality;
        info->orderByConsumed = true;
    }
}

static int publish(const struct hs_relation *relation, const struct hs_plan *plan, sqlite3_index_info *info)
{
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendf(text, "%d %d %d %d %u", plan->driver, plan->needs_index, plan->descending,
                        plan->needs_reach, plan->term_count);
    for (unsigned i = 0; i < plan->term_count; i++)
        sqlite3_str_appendf(text, " %u %d", plan->terms[i].column, plan->terms[i].op);
    if (plan->driver >= 0)
        sqlite3_str_appendf(text, " by %s", relation->table->columns[plan->driver].name);
    info->idxStr = sqlite3_str_finish(text);
    info->needToFreeIdxStr = true;
    return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

void hs_plan_parse(const char *text, struct hs_plan *plan)
{
    char *next;
    plan->driver = (int)strtol(text, &next, 10);
    plan->needs_index = strtol(next, &next, 10);
    plan->descending = strtol(next, &next, 10);
    plan->needs_reach = strtol(next, &next, 10);
    plan->term_count = (unsigned)strtol(next, &next, 10);
    for (unsigned i = 0; i < plan->term_count; i++) {
        plan->terms[i].column = (unsigned)strtol(next, &next, 10);
        plan->terms[i].op = (int)strtol(next, &next, 10);
    }
}

int hs_plan_choose(struct hs_relation *relation, sqlite3_index_info *info)
{
    struct hs_plan plan = {.driver = -1};
    take_terms(relation, info, &plan);

    double rows = HS_MAX(relation->row_count, 1);
    double best_cost = rows * FILTER_COST + INDEX_SEEK_COST;
    double passing = 1;
    struct access driver = {0};
    for (unsigned column = 0; column < relation->table->column_count; column++) {
        const struct hs_column *declared = &relation->table->columns[column];
        struct access access = access_of(relation, info, column);
        plan.needs_reach |= declared->needs_reach && info->colUsed >> column & 1;
        passing *= access.is_in_list ? 1 : access.fraction;
        bool is_direct = declared->sorted || (declared->find && access.is_equality);
        if (!access.is_equality && !access.is_join_range && !(declared->sorted && access.fraction < 1))
            continue;
        double cost = rows * access.fraction * FILTER_COST + (is_direct ? SEEK_COST : INDEX_SEEK_COST);
        if (cost < best_cost) {
            best_cost = cost;
            driver = access;
            plan.driver = (int)column;
            plan.needs_index = !access.is_equality;
        }
    }
    release_in_lists(info, &plan);
    passing *= driver.is_in_list ? driver.fraction : 1;
    take_order(relation, info, &plan, driver, passing);

    info->estimatedRows = (sqlite3_int64)ceil(rows * passing);
    info->estimatedCost = best_cost + rows * passing;
    return publish(relation, &plan, info);
}
