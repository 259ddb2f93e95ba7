/* Loading and querying through the public API. Anything unexpected fails the test with the handle's message.
 *
 * Rows come as text, a line each, with `|` between the values: 5|4.5|'text'|x'00ff'|NULL. Bytes of a text
 * that are not printable ASCII read as \xNN. */
#ifndef TEST_QUERIES_H
#define TEST_QUERIES_H

#include "base/bytes.h"
#include "heapsql.h"

/* A limit of 0 is none. */
heapsql *open_handle(uint64_t memory_limit);

/* Feeds the bytes whole and finishes. */
heapsql_status try_load(heapsql *h, struct hs_bytes input);

/* A sealed handle, which the caller closes. */
heapsql *load_bytes(struct hs_bytes input);

/* Runs every statement, and gives the rows of all of them. */
heapsql_status try_query(heapsql *h, const char *sql, const char **rows);
const char *query_rows(heapsql *h, const char *sql);

/* For a query that gives one integer. */
int64_t query_integer(heapsql *h, const char *sql);

void assert_rows(heapsql *h, const char *sql, const char *expected);

/* The same lines in bytewise order, for comparing rows whose order is open. */
const char *sorted_lines(const char *lines);

/* All rows of all stored tables, but for stats, warnings and metadata. */
const char *dump_data(heapsql *h);

/* The errors and losses in stats, as 'name'|value. */
const char *dump_problems(heapsql *h);

/* A file with this content and no name, at position 0. The caller closes it. */
int open_temporary_file(struct hs_bytes content);

#endif
