#include "record/driver/binaries.h"

#include "record/driver/built_in_allocator.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_OPEN = 500 }; /* Half of the usual limit. */

struct binary {
    uint64_t identity;
    char *path;
    char *source; /* A path to its bytes that lasts, or NULL. */
    char *alias;  /* A link to the source that has the file's name, once the file has changed. */
    int fd;
};

static bool is_unchanged(const struct binary *binary)
{
    struct stat status;
    return stat(binary->path, &status) == 0 && file_identity(&status) == binary->identity;
}

static void find_source(struct binaries *binaries, struct binary *binary)
{
    struct hs_buffer source = formatted("%s/" KEPT_BINARY_NAME, binaries->folder, binary->identity);
    bool is_kept = access(hs_buffer_string(&source), R_OK) == 0;
    if (!is_kept && binaries->open_count < MOST_OPEN && is_unchanged(binary))
        binary->fd = open(binary->path, O_RDONLY | O_CLOEXEC);
    if (binary->fd >= 0) {
        binaries->open_count++;
        hs_buffer_format(hs_buffer_reset(&source), "/proc/self/fd/%d", binary->fd);
    }
    if (is_kept || binary->fd >= 0)
        binary->source = allocated(strdup(hs_buffer_string(&source)));
    free_buffer(&source);
}

static void take_module(struct binaries *binaries, struct hs_bytes body, struct gaps *gaps)
{
    const struct module_record *module = (const struct module_record *)body.data;
    if (!module || hs_map_get(&binaries->by_identity, module->identity) != HS_NONE)
        return;
    struct hs_bytes path = hs_skip(body, sizeof *module);
    struct binary binary = {module->identity, allocated(strndup((const char *)path.data, path.size)),
                            .fd = -1};
    find_source(binaries, &binary);
    if (module->is_program && has_built_in_allocator(binary.source ? binary.source : binary.path))
        gaps_add_cause(gaps, GAP_OWN_MALLOC, binary.path);
    must(hs_map_put(binaries->pool, &binaries->by_identity, binary.identity, binaries->all.count));
    must(HS_PUSH(binaries->pool, &binaries->all, binary));
}

void binaries_take(struct binaries *binaries, const struct ledger_view *ledger, uint32_t *next_record,
                   struct gaps *gaps)
{
    *next_record = HS_MAX(*next_record, sizeof *ledger->header);
    enum record_type type;
    for (uint32_t record = *next_record; ledger_view_step(ledger, next_record, &type);
         record = *next_record) {
        if (type == RECORD_MODULE)
            take_module(binaries, ledger_view_body(ledger, record, type, sizeof(struct module_record)), gaps);
    }
}

/* A binary that has no build id is looked for by its name. */
static void make_alias(const struct binaries *binaries, struct binary *binary)
{
    struct hs_buffer alias = formatted("%s/" KEPT_BINARY_NAME ".named", binaries->folder, binary->identity);
    (void)mkdir(hs_buffer_string(&alias), S_IRWXU);
    hs_buffer_format(&alias, "/%s", basename(binary->path));
    if (symlink(binary->source, hs_buffer_string(&alias)) == 0)
        binary->alias = allocated(strdup(hs_buffer_string(&alias)));
    free_buffer(&alias);
}

static void add_place(heapsql_names *names, heapsql_place kind, const char *path)
{
    if (heapsql_names_add_place(names, kind, path) != HEAPSQL_OK)
        allocated(NULL);
}

/* A file that is unchanged is read in its own place, since its debug file may lie beside it. */
heapsql_names *binaries_search(struct binaries *binaries)
{
    bool has_alias = false;
    for (uint32_t i = 0; i < binaries->all.count; i++) {
        struct binary *binary = &binaries->all.at[i];
        if (!binary->alias && binary->source && !is_unchanged(binary))
            make_alias(binaries, binary);
        has_alias |= binary->alias != NULL;
    }
    heapsql_names *names;
    heapsql_names_new(&names);
    add_place(allocated(names), HEAPSQL_PLACE_SYSTEM_DEBUG, NULL);
    if (!has_alias)
        add_place(names, HEAPSQL_PLACE_OWN_PATHS, NULL);
    for (uint32_t i = 0; has_alias && i < binaries->all.count; i++) {
        const struct binary *binary = &binaries->all.at[i];
        const char *path = binary->alias ? binary->alias : binary->path;
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            add_place(names, HEAPSQL_PLACE_OPTIONAL_TREE, path);
    }
    return names;
}

void binaries_close(struct binaries *binaries)
{
    for (uint32_t i = 0; i < binaries->all.count; i++) {
        struct binary *binary = &binaries->all.at[i];
        if (binary->fd >= 0)
            close(binary->fd);
        free(binary->path);
        free(binary->source);
        free(binary->alias);
    }
}
