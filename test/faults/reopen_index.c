/* Holds a trace that is reopened from its saved index equal to a fresh one, in every table and report: with a
 * sound index, with one that is cut or has a wrong byte anywhere, and with and without a mapping. Prints how
 * many opens came from an index.
 *
 *   reopen_index TRACE MAPPING [damaged]     in a folder that has no `cache` yet */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/handle.h"

enum { DAMAGED_PLACES = 12 };

static const char *trace_path, *mapping_path;
static unsigned reopenings;

static void require(bool holds, const char *what, const heapsql *h)
{
    if (holds)
        return;
    fprintf(stderr, "%s: %s\n", what, h ? heapsql_message(h) : "");
    abort();
}

static uint64_t hash_rows(heapsql *h, const char *sql, uint64_t hash)
{
    heapsql_cursor *cursor;
    heapsql_status status = heapsql_query(h, sql, &cursor);
    while ((status == HEAPSQL_OK || status == HEAPSQL_ROW) &&
           (status = heapsql_step(cursor)) == HEAPSQL_ROW) {
        for (int column = 0; column < heapsql_column_count(cursor); column++) {
            size_t size = 0;
            const char *text = heapsql_column_text(cursor, column, &size);
            hash = hs_fnv(hs_fnv(hash, hs_bytes_at(text, size)), hs_text(text ? "|" : "NULL"));
        }
    }
    require(status == HEAPSQL_DONE, sql, h);
    heapsql_cursor_close(cursor);
    return hash;
}

static uint64_t hash_report(heapsql *h, const char *command, const char *target, uint64_t hash)
{
    heapsql_request *request;
    heapsql_report *report;
    require(!heapsql_request_new(command, &request) &&
                (!target || !heapsql_request_set(request, "target", target)),
            "no request", NULL);
    const char *text = NULL;
    if (heapsql_make_report(h, strcmp(command, "diff") == 0 ? h : NULL, request, &report) == HEAPSQL_OK)
        require(!heapsql_render(report, HEAPSQL_FORM_JSON, NULL, &text, NULL), "no JSON", NULL);
    hash = hs_fnv(hash, hs_text(text ? text : heapsql_message(h)));
    heapsql_report_free(report);
    heapsql_request_free(request);
    return hash;
}

static uint64_t hash_everything(heapsql *h)
{
    uint64_t hash = hash_report(h, "report", NULL, HS_FNV_START + heapsql_input_packing(h));
    hash = hash_report(h, "diff", NULL, hash_report(h, "why", "*", hash));
    heapsql_cursor *tables;
    require(
        !heapsql_query(h, "SELECT 'SELECT * FROM ' || name FROM heapsql_table WHERE kind = 'table'", &tables),
        "no tables", h);
    while (heapsql_step(tables) == HEAPSQL_ROW)
        hash = hash_rows(h, heapsql_column_text(tables, 0, NULL), hash);
    heapsql_cursor_close(tables);
    /* These build indexes of columns, and of classes. */
    return hash_rows(
        h,
        "SELECT c.name, p.fingerprint, (SELECT count(*) FROM heap_graph_reference r WHERE "
        "r.owned_id = p.example_object_id), (SELECT max(id) FROM heap_graph_class WHERE name = c.name) "
        "FROM heap_graph_class c, heap_graph_class_paths(c.name) p",
        hash);
}

struct opening {
    bool uses_cache, has_mapping, has_second_file;
};

static uint64_t answers(struct opening how)
{
    heapsql *h;
    struct heapsql_options options = {.size = sizeof options, .cache = how.uses_cache ? "cache" : NULL};
    require(!heapsql_open(&options, &h), "no handle", NULL);
    h->cache.least_input = h->cache.least_content = 0;
    require(!heapsql_load_path(h, trace_path), "no load", h);
    reopenings += hs_has_found_index(&h->store);
    if (how.has_second_file)
        require(!heapsql_begin_file(h, "second", 0) && !heapsql_feed(h, "main;more 5\n", 12),
                "no second file", h);
    require(!heapsql_finish(h), "no finish", h);
    heapsql_names *names;
    require(!heapsql_names_new(&names) &&
                (!how.has_mapping || !heapsql_names_add_mapping(names, NULL, mapping_path)) &&
                !heapsql_apply_names(h, names, HEAPSQL_TELL_DOUBTS),
            "no names", h);
    heapsql_names_free(names);
    uint64_t hash = hash_everything(h);
    heapsql_close(h);
    return hash;
}

static int open_index(off_t *size)
{
    glob_t found;
    struct stat status;
    require(glob("cache/*", 0, NULL, &found) == 0 && found.gl_pathc == 1, "there is not one index", NULL);
    int fd = open(found.gl_pathv[0], O_RDWR);
    globfree(&found);
    require(fstat(fd, &status) == 0, "the index does not open", NULL);
    *size = status.st_size;
    return fd;
}

/* An open that finds a part wrong removes the index, and the next saves it again. */
static void damage_anywhere(uint64_t fresh)
{
    const struct opening cached = {.uses_cache = true};
    for (int round = 0; round < 2 * DAMAGED_PLACES; round++) {
        off_t size;
        int fd = open_index(&size);
        const off_t place = size * (round / 2) / DAMAGED_PLACES + round;
        uint8_t byte;
        require(pread(fd, &byte, 1, place) == 1, "the index cannot be read", NULL);
        byte ^= 1U << round % 8;
        require(round % 2 ? ftruncate(fd, place) == 0 : pwrite(fd, &byte, 1, place) == 1, "no damage", NULL);
        close(fd);
        require(answers(cached) == fresh, "a damaged index changes an answer", NULL);
        require(answers(cached) == fresh, "the index that replaced a damaged one changes an answer", NULL);
    }
}

static void require_same(struct opening how, const char *what)
{
    const uint64_t fresh = answers(how);
    how.uses_cache = true;
    require(answers(how) == fresh, what, NULL);
    const unsigned before = reopenings;
    require(answers(how) == fresh && reopenings == before + 1, what, NULL);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_FAILURE;
    trace_path = argv[1];
    mapping_path = argv[2];
    require_same((struct opening){.has_mapping = true}, "a mapped trace differs");
    require_same((struct opening){0}, "a reopened trace differs");
    require_same((struct opening){.has_mapping = true}, "a mapped trace differs after a plain one");
    off_t size;
    off_t later_size;
    close(open_index(&size));
    require_same((struct opening){.has_second_file = true}, "a trace with a second file differs");
    require_same((struct opening){0}, "a second file has got into the index");
    close(open_index(&later_size));
    require(size == later_size, "a part was built again", NULL);
    if (argc > 3)
        damage_anywhere(answers((struct opening){0}));
    printf("%u\n", reopenings);
    return EXIT_SUCCESS;
}
