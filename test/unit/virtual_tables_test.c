/* The virtual tables answer random queries as plain copies of them do, and their joins use look-ups.
 *
 * In the text of a query, `@` stands before each table's name: it becomes nothing or `plain_`. */
#include <sqlite3.h>

#include "queries.h"
#include "random.h"
#include "random_graph.h"
#include "random_profile.h"
#include "tables/schema.h"
#include "testing.h"

static const struct hs_table *const tables[] = {
    &hs_object_table,     &hs_reference_table,       &hs_class_table,
    &hs_allocation_table, &hs_callsite_table,        &hs_frame_table,
    &hs_symbol_table,     &hs_thread_callsite_table, /* This one is empty. */
};

/* clang-format off */
static const char *const odd_values[] = {
    "NULL", "0", "1", "-1", "5", "'5'", "' 5'", "'5x'", "'05'", "'5.0'", "5.0", "4.5", "'4.5'", "-0.5", "1e30",
    "-1e30", "1e999", "x'35'", "x''", "''", "'app.item'", "'app.Item'", "CAST(x'350061' AS TEXT)", "4294967295",
    "4294967296", "9223372036854775807", "-9223372036854775808", "9223372036854775807.0",
    "-9223372036854775808.0", "'9223372036854775808'", "CAST(5 AS TEXT)", "CAST('5' AS INTEGER)",
};
/* clang-format on */

/* The table `odd` has each odd value under each affinity. */
static const char *const odd_columns[] = {"as_integer", "as_real", "as_text", "as_nocase", "as_is"};

static heapsql *load_random_trace(uint32_t size, bool repeats_objects)
{
    struct test_trace trace = new_trace();
    add_random_graphs(&trace, (struct graph_shape){.dumps = 2,
                                                   .objects = size,
                                                   .objects_per_packet = 5,
                                                   .roots = 3,
                                                   .longest_array = 70,
                                                   .repeats_objects = repeats_objects,
                                                   .has_odd_sizes = true});
    add_random_profile(&trace, (struct profile_shape){size, size, .dumps = 2, .has_huge_sizes = true});
    return load_bytes(bytes_of(&trace.bytes));
}

static void copy_tables(heapsql *h)
{
    struct hs_buffer sql = new_buffer();
    for (size_t i = 0; i < HS_COUNT(tables); i++) {
        hs_buffer_format(&sql, "CREATE TABLE plain_%s", tables[i]->name);
        for (unsigned column = 0; column < tables[i]->column_count; column++)
            hs_buffer_format(&sql, "%s%s %s", column ? ", " : "(", tables[i]->columns[column].name,
                             hs_type_name(tables[i]->columns[column].type));
        hs_buffer_format(&sql, "); INSERT INTO plain_%s SELECT * FROM %s;", tables[i]->name, tables[i]->name);
    }
    hs_buffer_add_text(&sql, "CREATE TABLE odd(as_integer INTEGER, as_real REAL, as_text TEXT, "
                             "as_nocase TEXT COLLATE NOCASE, as_is);");
    for (size_t i = 0; i < HS_COUNT(odd_values); i++)
        hs_buffer_format(&sql, "INSERT INTO odd SELECT v, v, v, v, v FROM (SELECT %s AS v);", odd_values[i]);
    query_rows(h, text_of(&sql));
}

/* A table in the FROM clause of the query being made. */
struct source {
    heapsql *h;
    const struct hs_table *table;
    const char *alias;
};

static struct source random_source(heapsql *h, const char *alias)
{
    return (struct source){h, RANDOM_ITEM(tables), alias};
}

static const struct hs_column *random_declaration(struct source from)
{
    return &from.table->columns[random_below(from.table->column_count)];
}

static const char *random_column(struct source from)
{
    return format_text("%s.%s", from.alias, random_declaration(from)->name);
}

/* Mostly one that the column has, or that is close to one. */
static const char *random_value(struct source from, const char *column)
{
    static const char *const disguises[] = {"", "", "", "", " + 0.5", " + 0.0", " || ''", " COLLATE NOCASE"};
    if (one_in(3))
        return RANDOM_ITEM(odd_values);
    const char *sql = format_text("SELECT quote(%s) FROM plain_%s %s WHERE rowid = %u", column,
                                  from.table->name, from.alias, 1 + random_below(30));
    heapsql_cursor *cursor;
    assert_ok(heapsql_query(from.h, sql, &cursor));
    const char *value = heapsql_step(cursor) == HEAPSQL_ROW ? heapsql_column_text(cursor, 0, NULL) : "2";
    value = format_text("(%s%s)", value, RANDOM_ITEM(disguises));
    heapsql_cursor_close(cursor);
    return value;
}

static const char *random_comparison(void)
{
    static const char *const operators[] = {"=", "=",  "=", "=",  "IS", "IS",
                                            "<", "<=", ">", ">=", "!=", "IS NOT"};
    return RANDOM_ITEM(operators);
}

static const char *random_collation(void)
{
    static const char *const collations[] = {"", "", " COLLATE NOCASE", " COLLATE RTRIM"};
    return RANDOM_ITEM(collations);
}

/* The right side has odd values, or the table's own in disguise. */
static const char *random_row_subquery(struct source from)
{
    static const char *const disguises[] = {"upper(%s)", "%s || ' '", "CAST(%s AS INTEGER)", "%s"};
    const char *first = random_column(from);
    const char *second = random_column(from);
    const char *collation = random_collation();
    const char *first_odd = RANDOM_ITEM(odd_columns);
    const char *second_odd = RANDOM_ITEM(odd_columns);
    struct hs_bytes disguise = hs_text(RANDOM_ITEM(disguises));
    if (one_in(2))
        return format_text("(%s, %s) IN (SELECT x.%s%s, y.%s FROM odd x, odd y WHERE y.rowid IN (1, 2, 5))",
                           first, second, first_odd, collation, second_odd);
    return format_text("(%s, %s) IN (SELECT %s, %.*s%s%s%s FROM plain_%s %s WHERE rowid %% 3)", first, second,
                       first, (int)hs_find(disguise, "%s"), (const char *)disguise.data, second,
                       (const char *)hs_after(disguise, "%s").data, collation, from.table->name, from.alias);
}

static const char *random_term(struct source from)
{
    const char *column = random_column(from);
    const char *other_column = random_column(from);
    const char *value = random_value(from, column);
    const char *second = random_value(from, column);
    const char *other_value = random_value(from, other_column);
    const char *odd = RANDOM_ITEM(odd_columns);
    const char *comparison = random_comparison();
    switch (random_below(15)) {
    case 0:
        return format_text("%s BETWEEN %s AND %s", column, value, second);
    case 1:
        return format_text("%s %s", column, one_in(2) ? "IS NULL" : "IS NOT NULL");
    case 2:
        return format_text("%s IN (%s, %s, %s, %s)", column, value, second, value, RANDOM_ITEM(odd_values));
    case 3:
        return format_text("%s IN (SELECT %s FROM odd)", column, odd);
    case 4:
        return format_text("%s IN (SELECT %s FROM @%s %s WHERE id %% 3)", column, other_column,
                           from.table->name, from.alias);
    case 5:
        return format_text("(%s, %s) IN (VALUES (%s, %s), (%s, %s))", column, other_column, value,
                           other_value, second, other_value);
    case 6:
        return random_row_subquery(from);
    case 7:
        return format_text("(%s, %s) %s (%s, %s)", column, other_column, comparison, value, other_value);
    case 8:
        return format_text("(%s = %s OR %s %s %s)", column, value, other_column, comparison, other_value);
    case 9:
        return format_text("%s COLLATE %s %s %s", column, one_in(2) ? "NOCASE" : "RTRIM", comparison, value);
    case 10:
        return format_text("%s %s %s", value, comparison, column);
    default:
        return format_text("%s %s %s", column, comparison, value);
    }
}

static const char *random_condition(struct source from)
{
    const char *condition = one_in(4) ? "1" : random_term(from);
    while (one_in(4))
        condition = format_text("%s AND %s", condition, random_term(from));
    return condition;
}

/* What follows FROM. */
static const char *random_selection(struct source from)
{
    return format_text("@%s %s WHERE %s", from.table->name, from.alias, random_condition(from));
}

static const char *random_direction(void)
{
    static const char *const directions[] = {"", "", "DESC", "DESC", "NULLS LAST", "DESC NULLS FIRST"};
    return RANDOM_ITEM(directions);
}

static const char *random_limit(void)
{
    uint32_t limit = random_below(12);
    return one_in(2) ? "" : format_text("LIMIT %u OFFSET %u", limit, random_below(4));
}

struct query {
    const char *sql;
    bool is_ordered;
};

static struct query make_row_filter(heapsql *h)
{
    struct source a = random_source(h, "a");
    return (struct query){format_text("SELECT * FROM @%s a WHERE %s", a.table->name, random_row_subquery(a))};
}

static struct query make_filter(heapsql *h)
{
    return (struct query){format_text("SELECT * FROM %s", random_selection(random_source(h, "a"))), false};
}

/* Ties may come in any order, so a query shows only what it is ordered by. */
static struct query make_ordering(heapsql *h)
{
    struct source a = random_source(h, "a");
    const char *rows = random_selection(a);
    const char *key = random_column(a);
    const char *next_key = one_in(2) ? "a.id" : random_column(a);
    const char *direction = random_direction();
    const char *next_direction = random_direction();
    const char *limit = random_limit();
    const char *const forms[] = {
        format_text("SELECT %s FROM %s ORDER BY 1 %s %s", key, rows, direction, limit),
        format_text("SELECT %s, %s FROM %s ORDER BY 1 %s, 2 %s %s", key, next_key, rows, direction,
                    next_direction, limit),
        format_text("SELECT id FROM %s ORDER BY %s COLLATE NOCASE %s, id %s", rows, key, direction, limit),
        format_text("SELECT id FROM %s ORDER BY id %s", rows, limit),
        format_text("SELECT %s FROM %s UNION ALL SELECT %s FROM %s ORDER BY 1 %s %s", key, rows, key, rows,
                    direction, limit),
        format_text("SELECT 1 FROM %s UNION ALL SELECT 2 FROM %s %s", rows, rows, limit),
    };
    return (struct query){RANDOM_ITEM(forms), true};
}

static struct query make_grouping(heapsql *h)
{
    struct source a = random_source(h, "a");
    const char *rows = random_selection(a);
    const char *key = random_column(a);
    const char *other = random_column(a);
    const char *const forms[] = {
        format_text("SELECT %s, count(*), min(%s) FROM %s GROUP BY 1", key, other, rows),
        format_text("SELECT %s, %s, sum(id) FROM %s GROUP BY 1, 2", key, other, rows),
        format_text("SELECT %s, sum(id) FROM %s GROUP BY 1 ORDER BY 1 DESC LIMIT 3", key, rows),
        format_text("SELECT DISTINCT %s FROM %s", key, rows),
        format_text("SELECT DISTINCT %s, %s FROM %s", key, other, rows),
        format_text("SELECT count(DISTINCT %s) FROM %s", key, rows),
        format_text("SELECT min(%s) FROM %s", key, rows),
        format_text("SELECT max(%s) FROM %s", key, rows),
    };
    return (struct query){RANDOM_ITEM(forms), false};
}

/* The left side is a few rows of a table, or the odd values. */
static struct query make_join(heapsql *h)
{
    static const char *const joins[] = {"JOIN", "CROSS JOIN", "LEFT JOIN"};
    struct source a = random_source(h, "a");
    struct source b = random_source(h, "b");
    bool is_odd = one_in(3);
    const char *left = is_odd ? "odd" : format_text("@%s", a.table->name);
    const char *left_key = is_odd ? format_text("a.%s", RANDOM_ITEM(odd_columns)) : random_column(a);
    const char *few = is_odd ? "1" : format_text("a.id < 25 AND %s", random_condition(a));
    const char *key = random_column(b);
    const char *comparison = random_comparison();
    const char *match = one_in(2) ? format_text("%s %s %s", key, comparison, left_key)
                                  : format_text("%s %s %s", left_key, comparison, key);
    match = one_in(2) ? match : format_text("%s AND %s", match, random_term(b));
    /* Over a plain table SQLite does not sort by a key that `=` has fixed, though 5 equals '5' and '05'. */
    const char *order = random_column(b);
    order = strcmp(order, key) == 0 || one_in(2) ? "b.id" : order;
    const char *direction = random_direction();
    const char *join = RANDOM_ITEM(joins);
    const char *const forms[] = {
        format_text("SELECT count(*), sum(b.id), sum(b.id * length(quote(%s))) "
                    "FROM %s a %s @%s b ON %s WHERE %s",
                    left_key, left, join, b.table->name, match, few),
        format_text("SELECT %s, (SELECT sum(id) FROM @%s b WHERE %s) FROM %s a WHERE %s", left_key,
                    b.table->name, match, left, few),
        format_text("SELECT %s, (SELECT group_concat(quote(k)) FROM "
                    "(SELECT %s AS k FROM @%s b WHERE %s ORDER BY 1 %s LIMIT 5)) FROM %s a WHERE %s",
                    left_key, order, b.table->name, match, direction, left, few),
        format_text("SELECT %s FROM %s a WHERE %s AND NOT EXISTS (SELECT 1 FROM @%s b WHERE %s)", left_key,
                    left, few, b.table->name, match),
    };
    return (struct query){RANDOM_ITEM(forms), false};
}

static const char *answer(heapsql *h, struct query query, const char *table_prefix)
{
    struct hs_buffer sql = new_buffer();
    for (struct hs_bytes rest = hs_text(query.sql); rest.size; rest = hs_after(rest, "@")) {
        hs_buffer_add(&sql, hs_before(rest, "@"));
        hs_buffer_add_text(&sql, hs_contains(rest, "@") ? table_prefix : "");
    }
    const char *rows = query_rows(h, text_of(&sql));
    return query.is_ordered ? rows : sorted_lines(rows);
}

/* A column is scanned for its first two look-ups and has an index from the third. */
static void assert_same_answer(heapsql *h, struct query query)
{
    const char *expected = answer(h, query, "plain_");
    for (int run = 0; run < 3; run++)
        assert_same_lines(answer(h, query, ""), expected, query.sql);
}

static void check_random_queries(struct query (*make)(heapsql *h))
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        random_seed(seed);
        heapsql *h = load_random_trace(20, seed % 2);
        copy_tables(h);
        for (int i = 0; i < 100; i++)
            assert_same_answer(h, make(h));
        heapsql_close(h);
        clear_scratch(NULL);
    }
}

TEST(filters_match_plain_tables)
{
    check_random_queries(make_filter);
}

TEST(row_values_match_plain_tables)
{
    check_random_queries(make_row_filter);
}

/* A stored table, one that is computed a dump at a time, a table function and a script's table. */
TEST(row_values_keep_their_collation_in_every_kind_of_table_and_statement)
{
    static const char *const sources[][3] = {
        {"heap_graph_class", "name", "id"},
        {"heap_profile_flame_tree", "heap_name", "upid"},
        {"heap_profile_flame_tree", "name", "upid"},
        {"heap_graph_root_path((SELECT max(id) FROM heap_graph_object WHERE reachable))", "class_name", "1"},
        {"kept", "name", "id"},
    };
    static const char *const forms[][2] = {
        {"SELECT count(*) FROM %s WHERE (%s, %s) IN (SELECT upper(a) COLLATE NOCASE, b FROM copy)"},
        {"SELECT count(*) FROM %s WHERE ((%s, %s)) IN (SELECT upper(a) COLLATE NOCASE, b FROM copy) AND 1"},
        {"SELECT count(*) FROM %s WHERE (%s, %s) IN main.shouted"},
        {"CREATE VIEW v AS SELECT * FROM %s WHERE (%s, %s) IN shouted", "SELECT count(*) FROM v"},
        {"CREATE PERFETTO VIEW v AS SELECT 1 AS x FROM %s WHERE (%s, %s) IN shouted",
         "SELECT count(*) FROM v"},
        {"CREATE OR REPLACE PERFETTO FUNCTION f() RETURNS LONG AS SELECT count(*) FROM %s WHERE (%s, %s) IN "
         "(SELECT upper(a) COLLATE NOCASE, b FROM copy)",
         "SELECT f()"},
    };
    random_seed(1);
    heapsql *h = load_random_trace(40, false);
    query_rows(h, "CREATE PERFETTO TABLE kept AS SELECT id, name FROM heap_graph_class;"
                  "CREATE VIEW shouted AS SELECT upper(a) COLLATE NOCASE, b FROM copy");
    for (size_t i = 0; i < HS_COUNT(sources) * HS_COUNT(forms); i++) {
        const char *const *source = sources[i / HS_COUNT(forms)];
        const char *const *form = forms[i % HS_COUNT(forms)];
        query_rows(h, format_text("DROP VIEW IF EXISTS v; DROP TABLE IF EXISTS copy;"
                                  "CREATE TABLE copy AS SELECT %s AS a, %s AS b FROM %s",
                                  source[1], source[2], source[0]));
        char *sql = sqlite3_mprintf(form[0], source[0], source[1], source[2]);
        const char *expected =
            query_rows(h, strstr(sql, "shouted") ? "SELECT count(*) FROM copy WHERE (a, b) IN shouted"
                                                 : "SELECT count(a) FROM copy");
        assert_rows(h, format_text("%s; %s", sql, form[1] ? form[1] : ""), expected);
        sqlite3_free(sql);
    }
    heapsql_close(h);
}

TEST(each_side_of_an_or_may_call_a_table_function)
{
    random_seed(1);
    heapsql *h = load_random_trace(40, false);
    assert_rows(h,
                "CREATE PERFETTO FUNCTION f(a LONG) RETURNS TABLE(x LONG) AS SELECT $a AS x;"
                "SELECT sum(x) FROM f WHERE (in_a = 1 AND x > 0) OR (in_a = 2 AND x > 1)",
                "3\n");
    const char *argument =
        query_rows(h, "SELECT name FROM pragma_table_xinfo('heap_graph_root_path') WHERE hidden");
    const char *id = format_text("%.*s", (int)strlen(argument) - 3, argument + 1);
    int64_t first = query_integer(h, "SELECT min(id) FROM heap_graph_object WHERE root_type NOT NULL");
    int64_t last = query_integer(h, "SELECT max(id) FROM heap_graph_object WHERE root_type NOT NULL");
    assert_rows(h,
                format_text("SELECT count(*) FROM heap_graph_root_path "
                            "WHERE (%s = %d AND object_id >= 0) OR (%s = %d AND object_id > 0)",
                            id, (int)first, id, (int)last),
                "2\n");
    heapsql_close(h);
}

TEST(orderings_and_limits_match_plain_tables)
{
    check_random_queries(make_ordering);
}

TEST(groupings_match_plain_tables)
{
    check_random_queries(make_grouping);
}

TEST(joins_and_subqueries_match_plain_tables)
{
    check_random_queries(make_join);
}

TEST(more_terms_than_a_plan_holds_all_apply)
{
    random_seed(1);
    heapsql *h = load_random_trace(40, false);
    copy_tables(h);
    const char *sql = "SELECT id FROM @heap_graph_object WHERE id IN (3, 20, 39, 41, 42, 50)";
    for (int bound = 0; bound < 45; bound++) {
        sql = format_text("%s AND id > %d", sql, bound);
        assert_same_answer(h, (struct query){sql, false});
        assert_same_answer(h, (struct query){format_text("%s AND type_id IN (1, 2, 3, 9, 10)", sql), false});
    }
    heapsql_close(h);
}

TEST(texts_that_equal_one_number_come_in_the_order_asked_for)
{
    random_seed(1);
    heapsql *h = load_random_trace(60, false);
    static const char *const orders[] = {"name, id", "name DESC, id", "id"};
    for (size_t i = 0; i < HS_COUNT(orders); i++) {
        const char *start = "SELECT id FROM stack_profile_frame WHERE name";
        const char *expected =
            query_rows(h, format_text("%s IN ('5', '5.0', '05') ORDER BY %s", start, orders[i]));
        for (int run = 0; run < 3; run++)
            assert_rows(h, format_text("%s = CAST(5 AS INTEGER) ORDER BY %s", start, orders[i]), expected);
    }
    heapsql_close(h);
}

static void assert_looks_up(heapsql *h, const char *sql, const char *column)
{
    const char *plan = query_rows(h, format_text("EXPLAIN QUERY PLAN %s", sql));
    const char *inner_loop = strstr(plan, "SCAN b ");
    if (!inner_loop || !hs_contains(hs_before(hs_text(inner_loop), "\n"), format_text(" by %s", column)))
        fail_msg("no look-up by %s in\n%s\n%s", column, sql, plan);
}

TEST(joins_on_ids_use_look_ups)
{
    static const char *const joins[][4] = {
        {"heap_graph_class", "id", "heap_graph_object", "type_id"},
        {"heap_graph_object", "id", "heap_graph_reference", "owner_id"},
        {"heap_graph_object", "id", "heap_graph_reference", "owned_id"},
        {"heap_graph_object", "reference_set_id", "heap_graph_reference", "reference_set_id"},
        {"stack_profile_callsite", "id", "heap_profile_allocation", "callsite_id"},
        {"stack_profile_callsite", "id", "stack_profile_callsite", "parent_id"},
        {"stack_profile_frame", "id", "stack_profile_callsite", "frame_id"},
        {"stack_profile_frame", "symbol_set_id", "stack_profile_symbol", "symbol_set_id"},
    };
    random_seed(1);
    heapsql *h = load_random_trace(300, false);
    for (size_t i = 0; i < 2 * HS_COUNT(joins); i++) {
        const char *const *a = &joins[i / 2][i % 2 ? 0 : 2];
        const char *const *b = &joins[i / 2][i % 2 ? 2 : 0];
        const char *rest = format_text("JOIN %s b ON b.%s = a.%s", b[0], b[1], a[1]);
        assert_looks_up(h, format_text("SELECT * FROM %s a LEFT %s", a[0], rest), b[1]);
        assert_looks_up(h, format_text("SELECT * FROM %s a %s WHERE a.id = 7", a[0], rest), b[1]);
    }
    assert_looks_up(h, "SELECT * FROM heap_graph_object b WHERE (id, self_size) IN (SELECT 1, 8)", "id");
    assert_looks_up(h,
                    "SELECT * FROM heap_graph_class a CROSS JOIN stack_profile_frame b ON b.name = a.name "
                    "WHERE (a.name, a.id) IN (SELECT 'x', 1)",
                    "name");
    heapsql_close(h);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(filters_match_plain_tables),
        CASE(row_values_match_plain_tables),
        CASE(row_values_keep_their_collation_in_every_kind_of_table_and_statement),
        CASE(each_side_of_an_or_may_call_a_table_function),
        CASE(orderings_and_limits_match_plain_tables),
        CASE(groupings_match_plain_tables),
        CASE(joins_and_subqueries_match_plain_tables),
        CASE(more_terms_than_a_plan_holds_all_apply),
        CASE(texts_that_equal_one_number_come_in_the_order_asked_for),
        CASE(joins_on_ids_use_look_ups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
