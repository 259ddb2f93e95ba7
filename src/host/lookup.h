/* The shell's own queries, such as those behind .tables, with errors gathered in one place:
 *
 *     struct lookup rows = lookup_start(handle, sql, NULL);
 *     while (lookup_next(&rows))
 *         use(lookup_text(&rows, 0));
 *     return lookup_finish(&rows);
 */
#ifndef HOST_LOOKUP_H
#define HOST_LOOKUP_H

#include "host/memory.h"

#include <heapsql.h>

#include <stdbool.h>

struct lookup {
    heapsql *handle;
    heapsql_cursor *cursor;
    heapsql_status status;
};

/* `parameter`, unless NULL, is bound to ?1. */
struct lookup lookup_start(heapsql *handle, const char *sql, const char *parameter);
bool lookup_next(struct lookup *lookup);

/* NULL reads as "". Borrowed until the next row. */
const char *lookup_text(const struct lookup *lookup, int column);

/* Appends a value of the current row in a form that is safe to show. */
void lookup_append(struct hs_buffer *out, const struct lookup *lookup, int column);

/* Closes the cursor. Returns false, after reporting why, if the query failed. */
bool lookup_finish(struct lookup *lookup);

#endif
