/* Loads each beginning of a file, and prints the sizes at which nothing is said to be wrong.
 *
 *   cut_input FILE
 *
 * The file is left empty. Crashes and leaks are for the sanitizers to find. */
#include <heapsql.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* HEAPSQL_ROW if a loss is counted, HEAPSQL_DONE if none is, or the load's failure. */
static heapsql_status find_loss(heapsql *h, const char *path)
{
    static const char sql[] = "SELECT 1 FROM stats WHERE severity IN ('error', 'data_loss') AND value";
    heapsql_cursor *losses;
    heapsql_load_path(h, path);
    heapsql_finish(h);
    heapsql_status status = heapsql_query(h, sql, &losses);
    return status == HEAPSQL_OK ? heapsql_step(losses) : status;
}

int main(int argc, char **argv)
{
    struct stat file;
    if (argc != 2 || stat(argv[1], &file) != 0)
        return EXIT_FAILURE;
    for (off_t size = file.st_size; size >= 0; size--) {
        heapsql *h;
        if (truncate(argv[1], size) != 0 || heapsql_open(NULL, &h) != HEAPSQL_OK)
            return EXIT_FAILURE;
        heapsql_status status = find_loss(h, argv[1]);
        if (status == HEAPSQL_DONE)
            printf("%lld\n", (long long)size);
        else if (status != HEAPSQL_ROW && status != HEAPSQL_FORMAT)
            fprintf(stderr, "at %lld bytes: %s\n", (long long)size, heapsql_message(h));
        heapsql_close(h);
    }
    return EXIT_SUCCESS;
}
