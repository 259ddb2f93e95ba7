/* The scans of graphs.scan. Rows are copied along the edges of their nodes, and a query of the user's, the
 * step, turns each round of copies into more rows. The step is prepared once, so a round costs little more
 * than its rows.
 *
 * The arguments are the graph, the first rows, and the step. It reads the copies as $table, which it must
 * define as "$table" from __heapsql_rows(?1). */
#include "analysis/algorithms/graph_search.h"
#include "sql/dialect/dialect.h"
#include "sql/dialect/tokens.h"
#include "sql/functions/graphs.h"

/* A row of the result that waits to be copied to a node. */
struct copy {
    uint32_t row, node;
    uint32_t next; /* In the same round. */
};

struct round {
    uint32_t first, last; /* HS_NONE without copies. */
};

struct scan {
    const struct hs_invocation *call;
    struct hs_graph_value *graph;
    struct hs_rows *result;
    uint32_t sent;        /* The rows of the result before this one have gone along their edges. */
    struct hs_rows table; /* What the step reads. */
    sqlite3_stmt *step;
    bool step_has_failed; /* Its error is the call's result. */

    /* For an aggregating scan. A round is for the nodes of one height, and the highest go first. */
    uint32_t *heights;
    uint32_t height;
    HS_ARRAY(struct round) rounds; /* By height. */
    HS_ARRAY(struct copy) copies;
};

static hs_status check(struct scan *scan, int result)
{
    if (result == SQLITE_OK || result == SQLITE_DONE)
        return HS_OK;
    HS_TRY(hs_budget_explain(&scan->call->database->budget, result));
    /* It may be a traceback, too long for the env's message. */
    sqlite3_result_error(scan->call->context, sqlite3_errmsg(scan->call->database->db), -1);
    scan->step_has_failed = true;
    return HS_SQL;
}

static hs_status prepare_step(struct scan *scan)
{
    struct hs_bytes text;
    HS_TRY(hs_bytes_argument(scan->call, 2, SQLITE_TEXT, &text));
    struct hs_buffer sql = hs_buffer_new(scan->call->pool);
    const uint8_t *pending = text.data;
    for (struct hs_lexer lexer = hs_lexer_start(text); lexer.kind != HS_TOKEN_END; hs_lexer_advance(&lexer)) {
        if (lexer.kind != HS_TOKEN_VARIABLE)
            continue;
        if (!hs_equal(lexer.token, hs_text("$table")))
            return HS_REFUSE(scan->call, "the step cannot read %.*s; pass it in a column",
                             HS_SHOWN(lexer.token));
        hs_buffer_add(&sql, hs_between(pending, lexer.token.data));
        hs_buffer_add_text(&sql, " \"$table\"");
        pending = lexer.token.data + lexer.token.size;
    }
    hs_buffer_add(&sql, hs_between(pending, text.data + text.size));
    HS_TRY(sql.status);
    HS_TRY(check(scan, sqlite3_prepare_v2(scan->call->database->db, (const char *)hs_buffer_bytes(&sql).data,
                                          (int)sql.bytes.count, &scan->step, NULL)));
    if (!sqlite3_stmt_readonly(scan->step) || sqlite3_column_count(scan->step) < 1)
        return HS_REFUSE(scan->call, "the step must be a query");
    sqlite3_bind_pointer(scan->step, 1, &scan->table, hs_rows_type,
                         NULL); /* It may not read $table at all. */
    return HS_OK;
}

static hs_status open_scan(struct scan *scan)
{
    const struct hs_invocation *call = scan->call;
    const struct hs_rows *first;
    HS_TRY(hs_graph_argument(call, 0, &scan->graph));
    HS_TRY(hs_rows_argument(call, 1, &first));
    HS_TRY(prepare_step(scan));
    unsigned width = (unsigned)sqlite3_column_count(scan->step);
    if (hs_rows_count(first) && width != first->width)
        return HS_REFUSE(call, "the step must give id and the listed columns, which are %u, but it gives %u",
                         first->width, width);
    HS_TRY(hs_result_rows(call, width, &scan->result));
    scan->table =
        (struct hs_rows){.pool = call->pool, .width = width, .strings = scan->result->strings, .holders = 1};
    for (uint32_t row = 0; row < hs_rows_count(first); row++)
        for (unsigned column = 0; column < width; column++)
            HS_TRY(hs_rows_add_from(scan->result, first, row, column));
    return HS_OK;
}

static hs_status copy_now(struct scan *scan, uint32_t row, uint32_t node)
{
    HS_TRY(hs_rows_add_id(&scan->table, &scan->graph->graph, node));
    for (unsigned column = 1; column < scan->table.width; column++)
        HS_TRY(hs_rows_add_from(&scan->table, scan->result, row, column));
    return HS_OK;
}

static hs_status copy_later(struct scan *scan, uint32_t row, uint32_t node)
{
    uint32_t height = scan->heights[node];
    if (!height || height >= scan->height)
        return HS_REFUSE(scan->call, "the step must give only ids that it reads from $table");
    uint32_t copy = scan->copies.count;
    HS_TRY(HS_PUSH(scan->call->pool, &scan->copies, (struct copy){row, node, HS_NONE}));
    struct round *round = &scan->rounds.at[height];
    *(round->first == HS_NONE ? &round->first : &scan->copies.at[round->last].next) = copy;
    round->last = copy;
    return HS_OK;
}

static hs_status send_new_rows(struct scan *scan, hs_status (*copy)(struct scan *, uint32_t, uint32_t))
{
    const struct hs_id_graph *graph = &scan->graph->graph;
    for (; scan->sent < hs_rows_count(scan->result); scan->sent++) {
        HS_TRY(hs_check_cancelled(scan->call->pool->env));
        uint32_t node;
        HS_TRY(hs_node_of_row(scan->call, scan->graph, scan->result, scan->sent, &node));
        for (struct hs_range edges = hs_id_graph_edges(graph, node); edges.begin < edges.end; edges.begin++)
            HS_TRY(copy(scan, scan->sent, graph->targets.at[edges.begin]));
    }
    return HS_OK;
}

static hs_status run_step(struct scan *scan)
{
    int result;
    while ((result = sqlite3_step(scan->step)) == SQLITE_ROW)
        for (unsigned column = 0; column < scan->result->width; column++)
            HS_TRY(hs_rows_add_sql(scan->result, sqlite3_column_value(scan->step, (int)column)));
    HS_TRY(check(scan, result));
    sqlite3_reset(scan->step);
    scan->table.types.count = scan->table.bits.cells.count = 0;
    return HS_OK;
}

static hs_status scan_by_distance(struct scan *scan)
{
    for (;;) {
        HS_TRY(send_new_rows(scan, copy_now));
        if (!hs_rows_count(&scan->table))
            return HS_OK;
        HS_TRY(run_step(scan));
    }
}

static hs_status plan_rounds(struct scan *scan)
{
    struct hs_pool *pool = scan->call->pool;
    struct hs_search search = {.pool = pool, .graph = &scan->graph->graph};
    uint32_t sealed_nodes = search.graph->ends.count; /* Any that are added later have no edges. */
    scan->heights = hs_alloc(pool, sealed_nodes, sizeof *scan->heights);
    if (!scan->heights)
        return HS_NOMEM;
    for (uint32_t row = 0; row < hs_rows_count(scan->result); row++) {
        uint32_t node;
        HS_TRY(hs_node_of_row(scan->call, scan->graph, scan->result, row, &node));
        if (node < sealed_nodes) {
            HS_TRY(hs_measure_heights(&search, node, scan->heights));
            scan->height = HS_MAX(scan->height, scan->heights[node]);
        }
    }
    while (scan->rounds.count < scan->height)
        HS_TRY(HS_PUSH(pool, &scan->rounds, (struct round){HS_NONE, HS_NONE}));
    return HS_OK;
}

static hs_status scan_by_height(struct scan *scan)
{
    HS_TRY(plan_rounds(scan));
    while (scan->height > 1) {
        HS_TRY(send_new_rows(scan, copy_later));
        const struct copy *copies = scan->copies.at;
        for (uint32_t at = scan->rounds.at[--scan->height].first; at != HS_NONE; at = copies[at].next)
            HS_TRY(copy_now(scan, copies[at].row, copies[at].node));
        if (hs_rows_count(&scan->table))
            HS_TRY(run_step(scan));
    }
    return HS_OK;
}

static hs_status run_scan(const struct hs_invocation *call, hs_status (*rounds)(struct scan *))
{
    struct scan scan = {.call = call};
    HS_TRY(hs_dialect_enter(call->database->dialect)); /* A step can read the view that it is part of. */
    hs_status status = open_scan(&scan);
    if (status == HS_OK)
        status = rounds(&scan);
    sqlite3_finalize(scan.step);
    hs_dialect_leave(call->database->dialect);
    return scan.step_has_failed ? HS_OK : status;
}

static hs_status plain_scan(struct hs_invocation *call)
{
    return run_scan(call, scan_by_distance);
}

static hs_status aggregating_scan(struct hs_invocation *call)
{
    return run_scan(call, scan_by_height);
}

const struct hs_function hs_graph_scan_functions[] = {
    {"__heapsql_scan", 3, 3, .scalar = plain_scan, .runs_sql = true},
    {"__heapsql_aggregating_scan", 3, 3, .scalar = aggregating_scan, .runs_sql = true},
    {0},
};
