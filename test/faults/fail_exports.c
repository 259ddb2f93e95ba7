/* Runs an export once for each allocation that it takes, and fails that one. The call has to say so or to do
 * without, and has to give the same bytes when it is tried again.
 *
 *   fail_exports STRIDE TRACE pprof|collapsed|sqlite|bundle|metrics VARIANT SKIPPED
 *
 * VARIANT is the number of a kind of dump, or of an encoding. SKIPPED allocations follow each that has a
 * turn. */
#include "injection.h"

#include <heapsql.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define DATABASE "exported.db"

static int hash_bytes(void *state, const void *data, size_t size)
{
    XXH64_update(state, data, size);
    return 0;
}

static int hash_name(void *state, const char *name)
{
    return hash_bytes(state, name, strlen(name));
}

static heapsql_status export_database(heapsql *h, XXH64_state_t *hash)
{
    heapsql_status status = heapsql_export_sqlite(h, DATABASE);
    FILE *file = fopen(DATABASE, "re");
    require((file != NULL) == (status == HEAPSQL_OK), "the file is wrongly there or missing", h);
    if (!file)
        return status;
    char piece[BUFSIZ];
    for (size_t size; (size = fread(piece, 1, sizeof piece, file));)
        hash_bytes(hash, piece, size);
    fclose(file);
    unlink(DATABASE);
    return status;
}

static heapsql_status export(heapsql *h, char **arguments, XXH64_state_t *hash)
{
    static const char *const metrics[] = {"java_heap_stats", "unsymbolized_frames"};
    const char *form = arguments[1];
    long variant = strtol(arguments[2], NULL, 10);
    struct heapsql_export_options options = {sizeof options, (heapsql_dump_kind)variant};
    struct heapsql_bundle bundle = {sizeof bundle, arguments[0], .symbols = "\n", .symbols_size = 2};
    struct heapsql_output output = {sizeof output, hash, hash_bytes, hash_name};
    XXH64_reset(hash, 0);
    if (strcmp(form, "pprof") == 0)
        return heapsql_export_pprof(h, &options, &output);
    if (strcmp(form, "collapsed") == 0)
        return heapsql_export_collapsed(h, &options, &output);
    if (strcmp(form, "bundle") == 0)
        return heapsql_export_bundle(h, &bundle, &output);
    if (strcmp(form, "metrics") == 0)
        return heapsql_export_metrics(h, metrics, 2, (heapsql_metrics_encoding)variant, &output);
    return export_database(h, hash);
}

static uint64_t take_turn(char **arguments, uint64_t expected)
{
    heapsql *h;
    heapsql_open(NULL, &h);
    heapsql_load_path(h, arguments[0]);
    require(heapsql_finish(h) == HEAPSQL_OK, "the trace does not load", h);
    XXH64_state_t hash;
    fault.is_armed = true;
    heapsql_status status = export(h, arguments, &hash);
    if (has_run_out(status, h))
        status = export(h, arguments, &hash);
    fault.is_armed = false;
    require(status == HEAPSQL_OK, "the export fails", h);
    uint64_t outcome = XXH64_digest(&hash);
    require(!expected || outcome == expected, "the outcome changes", h);
    heapsql_close(h);
    return outcome;
}

int main(int argc, char **argv)
{
    if (argc != 6)
        return EXIT_FAILURE;
    fault.skipped = strtol(argv[5], NULL, 10);
    fail_each_allocation(argv[1], take_turn, argv + 2);
    return EXIT_SUCCESS;
}
