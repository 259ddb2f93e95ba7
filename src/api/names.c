/* The calls about symbols and mappings. */
#include "api/handle.h"
#include "heapsql.h"
#include "symbols/mapping.h"
#include "symbols/mapping_packets.h"
#include "symbols/remarks.h"
#include "symbols/symbol_packets.h"
#include "trackers/deobfuscation.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define SAME_CODE(name) ((int)HS_##name == (int)HEAPSQL_##name)
_Static_assert(SAME_CODE(PLACE_TREE) && SAME_CODE(PLACE_OPTIONAL_TREE) && SAME_CODE(PLACE_USUAL_NAMES) &&
                   SAME_CODE(PLACE_BREAKPAD) && SAME_CODE(PLACE_OWN_PATHS) && SAME_CODE(PLACE_SYSTEM_DEBUG) &&
                   SAME_CODE(BINARY_FOUND) && SAME_CODE(BINARY_MISSING) && SAME_CODE(BINARY_WRONG_BUILD) &&
                   SAME_CODE(BINARY_AMBIGUOUS) && SAME_CODE(TELL_DOUBTS) && SAME_CODE(TELL_MISSING) &&
                   SAME_CODE(TELL_EVERYTHING),
               "internal codes are passed on as they are");

/* What the last search found. */
struct search {
    struct hs_pool pool;
    struct hs_symbols symbols;
    HS_ARRAY(struct heapsql_binary) binaries;
    HS_ARRAY(struct heapsql_remark) remarks;
};

struct heapsql_names {
    struct hs_env env;
    struct hs_pool pool;
    struct hs_arena paths;
    struct hs_places places;
    HS_ARRAY(struct hs_java_mapping) mappings;
    HS_ARRAY(const char *) mapping_paths;
    struct search last;
    struct hs_buffer packets[HEAPSQL_MAPPING_PACKETS + 1];
    const char *message;
};

heapsql_status heapsql_names_new(heapsql_names **out)
{
    if (!out)
        return HEAPSQL_MISUSE;
    heapsql_names *names = *out = calloc(1, sizeof *names);
    if (!names)
        return HEAPSQL_NOMEM;
    hs_env_init(&names->env, 0);
    names->pool = names->last.pool = names->places.index_pool = hs_pool_new(&names->env);
    for (size_t i = 0; i < HS_COUNT(names->packets); i++)
        names->packets[i] = hs_buffer_new(&names->pool);
    names->message = "";
    return HEAPSQL_OK;
}

void heapsql_names_free(heapsql_names *names)
{
    if (!names)
        return;
    hs_pool_clear(&names->last.pool);
    hs_pool_clear(&names->places.index_pool);
    hs_pool_clear(&names->pool);
    free(names);
}

const char *heapsql_names_message(const heapsql_names *names)
{
    return names ? names->message : "there is no set of names";
}

static heapsql_status outcome(heapsql_names *names, hs_status status)
{
    if (status != HS_OK)
        names->message = hs_env_explain(&names->env, status);
    return (heapsql_status)status;
}

static hs_status add_place(heapsql_names *names, heapsql_place kind, const char *path)
{
    bool takes_path = kind < HEAPSQL_PLACE_OWN_PATHS;
    if ((unsigned)kind > HEAPSQL_PLACE_SYSTEM_DEBUG)
        return hs_fail(&names->env, HS_MISUSE, "there is no such kind of place");
    if (takes_path != (path != NULL))
        return hs_fail(&names->env, HS_MISUSE, "this kind of place takes %s path", takes_path ? "a" : "no");
    if (kind == HEAPSQL_PLACE_TREE && access(path, R_OK) != 0)
        return hs_fail_io(&names->env, "cannot open", errno);
    struct hs_place place = {(enum hs_place_kind)kind,
                             hs_arena_copy(&names->pool, &names->paths, hs_text(path ? path : ""))};
    return place.path ? HS_PUSH(&names->pool, &names->places.all, place) : HS_NOMEM;
}

heapsql_status heapsql_names_add_place(heapsql_names *names, heapsql_place kind, const char *path)
{
    return names ? outcome(names, add_place(names, kind, path)) : HEAPSQL_MISUSE;
}

static hs_status add_mapping_fd(heapsql_names *names, const char *package, int fd)
{
    HS_TRY(HS_RESERVE(&names->pool, &names->mappings, 1));
    HS_TRY(
        hs_mapping_read_file(&names->pool, fd, hs_text(package), &names->mappings.at[names->mappings.count]));
    names->mappings.count++;
    return HS_OK;
}

heapsql_status heapsql_names_add_mapping_fd(heapsql_names *names, const char *package, int fd)
{
    return names ? outcome(names, add_mapping_fd(names, package, fd)) : HEAPSQL_MISUSE;
}

static hs_status add_mapping(heapsql_names *names, const char *package, const char *path)
{
    if (!path)
        return hs_fail(&names->env, HS_MISUSE, "the path is a null pointer");
    const char *kept = hs_arena_copy(&names->pool, &names->paths, hs_text(path));
    HS_TRY(kept ? HS_RESERVE(&names->pool, &names->mapping_paths, 1) : HS_NOMEM);
    int fd;
    while ((fd = open(path, O_RDONLY | O_CLOEXEC)) < 0) {
        if (errno != EINTR) /* Opening a named pipe waits for its writer. */
            return hs_fail_io(&names->env, "cannot open", errno);
    }
    hs_status status = add_mapping_fd(names, package, fd);
    close(fd);
    if (status == HS_OK)
        names->mapping_paths.at[names->mapping_paths.count++] = kept;
    return status;
}

heapsql_status heapsql_names_add_mapping(heapsql_names *names, const char *package, const char *path)
{
    return names ? outcome(names, add_mapping(names, package, path)) : HEAPSQL_MISUSE;
}

int heapsql_is_mapping(const void *start, size_t size)
{
    return start && hs_mapping_begins(hs_bytes_at(start, size));
}

static void forget_search(heapsql_names *names)
{
    hs_pool_clear(&names->last.pool);
    names->last = (struct search){.pool = hs_pool_new(&names->env)};
}

static hs_status describe_search(struct search *search, const struct hs_places *places, heapsql_detail detail)
{
    for (uint32_t i = 0; i < search->symbols.binaries.count; i++) {
        const struct hs_binary *binary = &search->symbols.binaries.at[i];
        struct heapsql_binary shown = {binary->path,
                                       binary->build_id,
                                       (heapsql_binary_state)binary->state,
                                       binary->file,
                                       binary->file_build_id,
                                       binary->address_count,
                                       hs_resolved_count(binary),
                                       binary->nameless_count};
        HS_TRY(HS_PUSH(&search->pool, &search->binaries, shown));
    }
    hs_remarks remarks = {0};
    HS_TRY(hs_remark_on_symbols(&search->pool, &search->symbols, places, (enum hs_detail)detail, &remarks));
    for (uint32_t i = 0; i < remarks.count; i++)
        HS_TRY(HS_PUSH(&search->pool, &search->remarks,
                       (struct heapsql_remark){remarks.at[i].text, remarks.at[i].is_warning}));
    return HS_OK;
}

/* A failure is explained by the handle's environment. */
static hs_status find_symbols(heapsql *h, heapsql_names *names, heapsql_detail detail)
{
    forget_search(names);
    hs_status status =
        hs_find_symbols(&names->last.pool, &h->env, &h->store, &names->places, &names->last.symbols);
    if (status == HS_OK)
        status = describe_search(&names->last, &names->places, detail);
    if (status == HS_OK)
        return HS_OK;
    forget_search(names);
    return hs_fail(&h->env, status, "%s", hs_env_explain(&names->env, status));
}

static heapsql_status check_search(heapsql *h, const heapsql_names *names, heapsql_detail detail)
{
    if (!h)
        return HEAPSQL_MISUSE;
    if (!names)
        return hs_handle_fail(h, HEAPSQL_MISUSE, "the set of names is a null pointer");
    if ((unsigned)detail > HEAPSQL_TELL_EVERYTHING)
        return hs_handle_fail(h, HEAPSQL_MISUSE, "there is no such level of detail");
    return hs_handle_check_sealed(h);
}

heapsql_status heapsql_find_symbols(heapsql *h, heapsql_names *names, heapsql_detail detail)
{
    heapsql_status refusal = check_search(h, names, detail);
    if (refusal != HEAPSQL_OK)
        return refusal;
    hs_handle_begin_work(h);
    hs_status status = find_symbols(h, names, detail);
    return status == HS_OK ? HEAPSQL_OK
                           : hs_handle_fail(h, (heapsql_status)status, hs_env_explain(&h->env, status));
}

/* The saved index tells one set of names from another by their packets, which carry all of them. */
static hs_status announce_change(heapsql *h, const heapsql_names *names)
{
    if (!h->store.saved || (!names->mappings.count && !names->last.symbols.resolved.count))
        return HS_OK;
    struct hs_pool scratch = hs_pool_new(&h->unlimited);
    struct hs_buffer packets = hs_buffer_new(&scratch);
    hs_buffer_add_text(&packets, "names"); /* The same packets in a trace are applied in another order. */
    hs_status status = hs_symbols_write_packets(&packets, &names->last.symbols);
    for (uint32_t i = 0; status == HS_OK && i < names->mappings.count; i++)
        status = hs_mapping_write_packets(&packets, &names->mappings.at[i]);
    if (status != HS_OK)
        hs_doubt_saved_store(&h->store);
    status = hs_change_saved_store(&h->store, hs_buffer_bytes(&packets));
    hs_pool_clear(&scratch);
    return status;
}

static hs_status apply(heapsql *h, heapsql_names *names, heapsql_detail detail)
{
    forget_search(names);
    if (names->places.all.count)
        HS_TRY(find_symbols(h, names, detail));
    HS_TRY(announce_change(h, names));
    HS_TRY(hs_apply_symbols(&h->trackers, &names->last.symbols));
    if (names->mappings.count)
        HS_TRY(hs_reopen_deobfuscator(&h->trackers));
    for (uint32_t i = 0; i < names->mappings.count; i++)
        HS_TRY(hs_java_mapping_apply(&h->trackers, &names->mappings.at[i]));
    return HS_OK;
}

heapsql_status heapsql_apply_names(heapsql *h, heapsql_names *names, heapsql_detail detail)
{
    heapsql_status status = check_search(h, names, detail);
    if (status == HEAPSQL_OK)
        status = hs_handle_begin_change(h);
    return status == HEAPSQL_OK ? hs_handle_end_change(h, apply(h, names, detail)) : status;
}

const struct heapsql_binary *heapsql_names_binary(const heapsql_names *names, size_t index)
{
    return names && index < names->last.binaries.count ? &names->last.binaries.at[index] : NULL;
}

const struct heapsql_remark *heapsql_names_remark(const heapsql_names *names, size_t index)
{
    return names && index < names->last.remarks.count ? &names->last.remarks.at[index] : NULL;
}

const char *heapsql_names_file(const heapsql_names *names, size_t index)
{
    if (!names)
        return NULL;
    if (index < names->mapping_paths.count)
        return names->mapping_paths.at[index];
    index -= names->mapping_paths.count;
    const struct hs_strings *files = &names->last.symbols.files;
    return index < files->entries.count ? (const char *)hs_strings_get(files, (hs_string)index + 1).data
                                        : NULL;
}

static hs_status write_packets(heapsql_names *names, heapsql_packets kind, const void **data, size_t *size)
{
    if ((unsigned)kind >= HS_COUNT(names->packets) || !data || !size)
        return hs_fail(&names->env, HS_MISUSE, "the kind of packets is unknown, or they have nowhere to go");
    *data = "";
    *size = 0;
    struct hs_buffer *trace = hs_buffer_reset(&names->packets[kind]);
    if (kind == HEAPSQL_SYMBOL_PACKETS)
        HS_TRY(hs_symbols_write_packets(trace, &names->last.symbols));
    for (uint32_t i = 0; kind == HEAPSQL_MAPPING_PACKETS && i < names->mappings.count; i++)
        HS_TRY(hs_mapping_write_packets(trace, &names->mappings.at[i]));
    *data = hs_buffer_bytes(trace).data;
    *size = trace->bytes.count;
    return HS_OK;
}

heapsql_status heapsql_names_packets(heapsql_names *names, heapsql_packets kind, const void **data,
                                     size_t *size)
{
    return names ? outcome(names, write_packets(names, kind, data, size)) : HEAPSQL_MISUSE;
}
