#include "sql/budget.h"

#include <sys/stat.h>

/* A connection with a sort under way needs this much, however small its trace is. */
enum { UNCOUNTED = 4 << 20 };

/* Names, messages and the text of views are values too. */
enum { SHORTEST_VALUE_LIMIT = 1 << 20 };

/* Measuring the schema walks all of it. */
enum { SCHEMA_BYTES_PER_STATEMENT = 4096 };

static uint32_t status_of(const struct hs_budget *budget, int what)
{
    int bytes = 0;
    int highest;
    sqlite3_db_status(budget->db, what, &bytes, &highest, false);
    return (uint32_t)bytes;
}

/* SQLite's count has only 32 bits. It is read often enough to follow it upwards, but may fall by any amount.
 */
static void count_pages(struct hs_budget *budget)
{
    const int64_t wrap = (int64_t)UINT32_MAX + 1;
    int64_t low_bits = status_of(budget, SQLITE_DBSTATUS_CACHE_USED);
    budget->pages = low_bits + HS_MAX(budget->pages + wrap / 2 - low_bits, 0) / wrap * wrap;
    while (budget->pages >= wrap && budget->pages > sqlite3_memory_used())
        budget->pages -= wrap;
}

static bool is_only_thread(void)
{
    enum { LINKS_WITH_ONE_THREAD = 3 };
    struct stat threads;
    return stat("/proc/self/task", &threads) == 0 && threads.st_nlink == LINKS_WITH_ONE_THREAD;
}

static int64_t room_left(const struct hs_budget *budget)
{
    return (int64_t)HS_MIN(budget->env->memory_limit, INT64_MAX / 2) - (int64_t)hs_memory_used(budget->env);
}

/* Returns whether the charge has grown. */
static bool charge(struct hs_budget *budget)
{
    count_pages(budget);
    uint64_t bytes = (uint64_t)HS_MAX(budget->pages + budget->schema - UNCOUNTED, 0);
    bool has_grown = bytes > budget->charged;
    if (bytes != budget->charged)
        hs_count_memory(budget->env, bytes - budget->charged);
    budget->charged = bytes;
    int64_t longest = HS_MAX(room_left(budget) / 2, SHORTEST_VALUE_LIMIT);
    sqlite3_limit(budget->db, SQLITE_LIMIT_LENGTH, (int)HS_MIN(longest, budget->longest_value));
    return has_grown;
}

hs_status hs_budget_open(struct hs_budget *budget, sqlite3 *db, struct hs_env *env)
{
    if (!env->memory_limit)
        return HS_OK;
    *budget = (struct hs_budget){db, env, sqlite3_limit(db, SQLITE_LIMIT_LENGTH, -1)};
    /* Wiping a dropped table would copy all of it into the journal. */
    int result = sqlite3_exec(db, "PRAGMA temp_store = FILE; PRAGMA secure_delete = OFF", NULL, NULL, NULL);
    return result == SQLITE_OK ? HS_OK : hs_check_cancelled(env) != HS_OK ? HS_CANCELLED : HS_NOMEM;
}

void hs_budget_close(struct hs_budget *budget)
{
    if (budget->db)
        hs_count_memory(budget->env, -budget->charged);
    *budget = (struct hs_budget){0};
}

void hs_budget_begin_statement(struct hs_budget *budget)
{
    if (!budget->db)
        return;
    if (!budget->statements_until_schema--) {
        budget->schema = status_of(budget, SQLITE_DBSTATUS_SCHEMA_USED);
        budget->statements_until_schema = (unsigned)(budget->schema / SCHEMA_BYTES_PER_STATEMENT);
    }
    charge(budget);
    budget->is_alone = is_only_thread();
    budget->own_total = budget->pages + budget->schema;
    hs_budget_enter(budget);
}

void hs_budget_enter(struct hs_budget *budget)
{
    budget->has_stopped_statement = false;
    budget->is_inside = budget->is_alone;
    if (budget->is_inside)
        budget->other_total = sqlite3_memory_used() - budget->own_total;
}

void hs_budget_leave(struct hs_budget *budget)
{
    if (budget->is_inside)
        budget->own_total = sqlite3_memory_used() - budget->other_total;
    budget->is_inside = false;
    if (budget->has_stopped_statement) /* What it wrote is undone. */
        charge(budget);
}

static bool has_too_much_at_work(struct hs_budget *budget)
{
    if (!budget->is_inside)
        return false;
    int64_t unseen = sqlite3_memory_used() - budget->other_total - (int64_t)budget->charged - UNCOUNTED;
    if (unseen <= HS_MAX(room_left(budget), 0) + SHORTEST_VALUE_LIMIT)
        return false;
    budget->is_inside = budget->is_alone = is_only_thread();
    return budget->is_alone;
}

bool hs_budget_check(struct hs_budget *budget)
{
    if (!budget->db || !budget->env->memory_limit)
        return true;
    bool is_over = (charge(budget) && room_left(budget) < 0) || has_too_much_at_work(budget);
    budget->has_stopped_statement |= is_over;
    return !is_over;
}

bool hs_budget_ignores_pragma(const struct hs_budget *budget, const char *name)
{
    static const char *const names[] = {"temp_store", "cache_size", "default_cache_size", "threads"};
    for (size_t i = 0; budget->db && i < HS_COUNT(names); i++)
        if (sqlite3_stricmp(name, names[i]) == 0)
            return true;
    return false;
}

hs_status hs_budget_explain(const struct hs_budget *budget, int result)
{
    bool is_spent = result == SQLITE_INTERRUPT
                        ? budget->has_stopped_statement
                        : result == SQLITE_TOOBIG && budget->db &&
                              sqlite3_limit(budget->db, SQLITE_LIMIT_LENGTH, -1) < budget->longest_value;
    if (is_spent)
        atomic_store(&budget->env->shortage, HS_SHORT_OF_BUDGET);
    return is_spent || result == SQLITE_NOMEM ? HS_NOMEM : result == SQLITE_INTERRUPT ? HS_CANCELLED : HS_OK;
}
