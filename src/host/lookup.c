/* Wraps a cursor so that its first failure is kept until the end. */
#include "host/lookup.h"

#include "base/text.h"
#include "host/console.h"

struct lookup lookup_start(heapsql *handle, const char *sql, const char *parameter)
{
    struct lookup lookup = {.handle = handle};
    lookup.status = heapsql_query(handle, sql, &lookup.cursor);
    if (lookup.status == HEAPSQL_OK && parameter)
        lookup.status = heapsql_bind_text(lookup.cursor, 1, parameter, strlen(parameter));
    return lookup;
}

static bool may_have_more(const struct lookup *lookup)
{
    return lookup->status == HEAPSQL_OK || lookup->status == HEAPSQL_ROW;
}

bool lookup_next(struct lookup *lookup)
{
    if (may_have_more(lookup))
        lookup->status = heapsql_step(lookup->cursor);
    return lookup->status == HEAPSQL_ROW;
}

const char *lookup_text(const struct lookup *lookup, int column)
{
    const char *text = heapsql_column_text(lookup->cursor, column, NULL);
    return text ? text : "";
}

void lookup_append(struct hs_buffer *out, const struct lookup *lookup, int column)
{
    hs_text_add_visible(out, hs_text(lookup_text(lookup, column)));
}

bool lookup_finish(struct lookup *lookup)
{
    bool succeeded = may_have_more(lookup) || lookup->status == HEAPSQL_DONE;
    if (!succeeded)
        console_note("%s", heapsql_message(lookup->handle));
    heapsql_cursor_close(lookup->cursor);
    return succeeded;
}
