#include "record/driver/findings.h"

#include "host/console.h"
#include "host/lookup.h"
#include "record/protocol.h"

#include <inttypes.h>

enum { MOST_ERRORS_SHOWN = 20 };

/* Errors of one kind with the same stacks are shown once. */
static const char errors_sql[] =
    "SELECT printf('%s: %s in process %d (%s)%s', replace(kind, '_', ' '),"
    "    CASE WHEN size IS NULL THEN printf('0x%x, which is in no block,', address)"
    "      WHEN offset IS NULL THEN printf('a block of %d bytes at 0x%x,', size, address)"
    "      ELSE printf('offset %d of a block of %d bytes at 0x%x,', offset, size, address) END,"
    "    pid, name, iif(count() > 1, printf(', and %d more like it', count() - 1), '')),"
    "  count(), allocation_callsite_id, free_callsite_id, nullif(found_callsite_id, ifnull(free_callsite_id, "
    "-1)),"
    "  iif(kind = 'double_free', 'freed again', iif(kind = 'invalid_free', 'wrongly freed', 'found')), "
    "min(e.id) "
    "FROM heap_error AS e JOIN process USING (upid) "
    "GROUP BY upid, kind, allocation_callsite_id, free_callsite_id,"
    "  iif(kind = 'write_after_free', NULL, found_callsite_id) ORDER BY min(e.id)";

enum { HEADLINE, REPEATS, ALLOCATED_BY, FREED_BY, FOUND_BY, FOUND_VERB };

static const char stack_sql[] =
    "SELECT iif(s.name <> '', s.name, printf('0x%x', rel_pc)) || ' ' ||"
    "  iif(line_number > 0, source_file || ':' || line_number, '(' || m.name || ')') "
    "FROM (WITH RECURSIVE up(id) AS (SELECT CAST(?1 AS INTEGER)"
    "        UNION ALL SELECT parent_id FROM up JOIN stack_profile_callsite USING (id))"
    "      SELECT depth, frame_id FROM up JOIN stack_profile_callsite USING (id))"
    "  JOIN stack_profile_frame AS f ON f.id = frame_id JOIN stack_profile_mapping AS m ON m.id = f.mapping"
    "  LEFT JOIN stack_profile_symbol AS s USING (symbol_set_id) "
    "ORDER BY depth DESC, s.id";

static void append_stack(struct hs_buffer *out, const struct lookup *error, int column, const char *verb)
{
    if (!*lookup_text(error, column))
        return;
    hs_buffer_format(out, "  %s by:\n", verb);
    struct lookup frames = lookup_start(error->handle, stack_sql, lookup_text(error, column));
    while (lookup_next(&frames)) {
        hs_buffer_add_text(out, "    ");
        lookup_append(out, &frames, 0);
        hs_buffer_add_char(out, '\n');
    }
    lookup_finish(&frames);
}

/* Returns how many errors it has covered. */
static uint64_t print_first_errors(heapsql *handle)
{
    uint64_t covered = 0;
    struct hs_buffer stacks = new_buffer();
    struct lookup errors = lookup_start(handle, errors_sql, NULL);
    for (int i = 0; i < MOST_ERRORS_SHOWN && lookup_next(&errors); i++) {
        covered += (uint64_t)heapsql_column_integer(errors.cursor, REPEATS);
        console_report("%s", lookup_text(&errors, HEADLINE));
        hs_buffer_reset(&stacks);
        append_stack(&stacks, &errors, ALLOCATED_BY, "allocated");
        append_stack(&stacks, &errors, FREED_BY, "freed");
        append_stack(&stacks, &errors, FOUND_BY, lookup_text(&errors, FOUND_VERB));
        if (stacks.bytes.count)
            console_note("%s", hs_buffer_string(&stacks));
    }
    lookup_finish(&errors);
    free_buffer(&stacks);
    return covered;
}

void print_heap_errors(heapsql *handle, uint64_t count)
{
    uint64_t covered = handle && count ? print_first_errors(handle) : 0;
    if (count > covered)
        console_report("%" PRIu64
                       " heap errors in all; the heap_error table has the first %d of each process",
                       count, MOST_ERRORS);
}
