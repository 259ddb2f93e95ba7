/* Gives a trace its symbols and a mapping, once for each allocation that this takes, and fails that one. The
 * call has to say so, and the same set of names has to work when it is tried again.
 *
 *   fail_names STRIDE TRACE FOLDER MAPPING
 *
 * FOLDER is searched in every way. Also prints the size of the names that the trace gets. */
#include "injection.h"

#include <heapsql.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const char names_sql[] =
    "SELECT ifnull(group_concat(name), '') FROM ("
    "  SELECT s.name || ifnull(source_file || line_number, '') AS name"
    "  FROM stack_profile_frame JOIN stack_profile_symbol AS s USING (symbol_set_id)"
    "  UNION ALL SELECT deobfuscated_name FROM stack_profile_frame"
    "  UNION ALL SELECT deobfuscated_name FROM heap_graph_object o JOIN heap_graph_class c ON c.id = type_id"
    "  UNION ALL SELECT deobfuscated_field_name FROM heap_graph_reference)";

static size_t names_size;

/* Whether a call on the set has to be made again. */
static bool must_retry(heapsql_status status, const heapsql_names *names)
{
    require(status == HEAPSQL_OK || status == HEAPSQL_NOMEM, heapsql_names_message(names), NULL);
    require(status == HEAPSQL_OK || !names || strstr(heapsql_names_message(names), "out of memory"),
            "the message is unclear", NULL);
    return has_run_out(status, NULL);
}

static heapsql_names *open_names(const char *folder, const char *mapping)
{
    heapsql_names *names;
    while (must_retry(heapsql_names_new(&names), NULL))
        continue;
    for (heapsql_place kind = HEAPSQL_PLACE_TREE; kind <= HEAPSQL_PLACE_OWN_PATHS; kind++) {
        while (must_retry(
            heapsql_names_add_place(names, kind, kind < HEAPSQL_PLACE_OWN_PATHS ? folder : NULL), names))
            continue;
    }
    while (must_retry(heapsql_names_add_mapping(names, NULL, mapping), names))
        continue;
    return names;
}

static heapsql *load(const char *path)
{
    heapsql *h;
    require(heapsql_open(NULL, &h) == HEAPSQL_OK && heapsql_load_path(h, path) == HEAPSQL_OK &&
                heapsql_finish(h) == HEAPSQL_OK,
            "the trace does not load", h);
    return h;
}

/* 0 if the handle has failed for good. */
static uint64_t hash_names(heapsql *h)
{
    heapsql_cursor *row;
    if (heapsql_query(h, names_sql, &row) != HEAPSQL_OK)
        return 0;
    require(heapsql_step(row) == HEAPSQL_ROW, "the names cannot be read", h);
    const char *text = heapsql_column_text(row, 0, &names_size);
    uint64_t hash = XXH3_64bits(text, names_size);
    heapsql_cursor_close(row);
    return hash;
}

static uint64_t hash_search(heapsql_names *names)
{
    uint64_t hash = 0;
    for (heapsql_packets kind = HEAPSQL_SYMBOL_PACKETS; kind <= HEAPSQL_MAPPING_PACKETS; kind++) {
        const void *data;
        size_t size;
        while (must_retry(heapsql_names_packets(names, kind, &data, &size), names))
            continue;
        hash = XXH3_64bits_withSeed(data, size, hash);
    }
    const struct heapsql_remark *remark;
    for (size_t i = 0; (remark = heapsql_names_remark(names, i)); i++)
        hash = XXH3_64bits_withSeed(remark->text, strlen(remark->text), hash);
    for (size_t i = 0; heapsql_names_file(names, i); i++)
        hash++;
    return hash;
}

static uint64_t take_turn(char **arguments, uint64_t expected)
{
    heapsql *h = load(arguments[0]);
    fault.is_armed = true;
    heapsql_names *names = open_names(arguments[1], arguments[2]);
    heapsql_status status = heapsql_apply_names(h, names, HEAPSQL_TELL_EVERYTHING);
    if (has_run_out(status, h)) {
        hash_names(h); /* Some may have applied, which must leave the tables sound. */
        heapsql_close(h);
        h = load(arguments[0]);
        status = heapsql_apply_names(h, names, HEAPSQL_TELL_EVERYTHING);
    }
    require(status == HEAPSQL_OK, "the names do not apply", h);
    uint64_t outcome = hash_search(names);
    fault.is_armed = false;
    heapsql_names_free(names);
    outcome += hash_names(h);
    require(!expected || outcome == expected, "the outcome changes", h);
    heapsql_close(h);
    return outcome;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return EXIT_FAILURE;
    fail_each_allocation(argv[1], take_turn, argv + 2);
    printf("%zu\n", names_size);
    return EXIT_SUCCESS;
}
