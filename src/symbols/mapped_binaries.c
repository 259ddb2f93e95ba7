#include "symbols/mapped_binaries.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/call_sites.h"
#include "symbols/symbolize.h"
#include "symbols/wanted_frames.h"

/* The frames of signal handlers and coroutines follow no call. */
enum { FRAMES_PER_MISFIT = 50 };

static hs_status set_verdict(struct hs_trackers *trackers, struct hs_bytes path, const char *verdict,
                             uint32_t trace_id)
{
    return hs_set_text(&trackers->metadata, (struct hs_fact){hs_text(verdict), HS_NONE, trace_id, true},
                       path);
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

hs_status hs_note_mapped_binaries(struct hs_trackers *trackers, const hs_u32_array *mappings,
                                  const struct timespec *written, uint32_t trace_id)
{
    const struct hs_store *store = trackers->store;
    for (uint32_t i = 0; i < mappings->count; i++) {
        struct hs_bytes path = hs_string_bytes(store, store->stacks.mappings.at[mappings->at[i]].name);
        struct stat file;
        if (!hs_starts_with(path, "/") || memchr(path.data, '\0', path.size) ||
            stat((const char *)path.data, &file) != 0 || !S_ISREG(file.st_mode))
            continue;
        bool is_newer = written && is_later(file.st_mtim, *written);
        HS_TRY(set_verdict(trackers, path, is_newer ? HS_CHANGED_BINARY : HS_MAPPED_BINARY, trace_id));
    }
    return HS_OK;
}

/* A file that cannot be read gives no names anyway. */
static bool has_changed(const struct hs_store *store, const char *path, const struct hs_wanted_frame *frames,
                        uint32_t count)
{
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd < 0)
        return false;
    uint16_t machine = hs_elf_machine(fd);
    uint32_t addresses = 0;
    uint32_t misfits = 0;
    for (uint32_t i = 0; machine != EM_NONE && i < count; i++) {
        if (i && frames[i].rel_pc == frames[i - 1].rel_pc)
            continue;
        uint64_t start = (uint64_t)store->stacks.mappings.at[frames[i].mapping].exact_offset;
        addresses++;
        misfits += !hs_follows_call(fd, machine, start + (uint64_t)frames[i].rel_pc + 1);
    }
    close(fd);
    return misfits > addresses / FRAMES_PER_MISFIT;
}

static hs_status judge_code(struct hs_trackers *trackers, const struct hs_wanted_frames *wanted)
{
    const struct hs_store *store = trackers->store;
    const struct hs_wanted_frame *frames = wanted->frames.at;
    for (uint32_t first = 0, end = 0; first < wanted->frames.count; first = end) {
        while (end < wanted->frames.count && frames[end].binary == frames[first].binary)
            end++;
        struct hs_bytes path = hs_string_bytes(store, store->stacks.mappings.at[frames[first].mapping].name);
        HS_TRY(hs_check_cancelled(trackers->pool.env));
        if (has_changed(store, (const char *)path.data, frames + first, end - first))
            HS_TRY(set_verdict(trackers, path, HS_CHANGED_BINARY, HS_NONE));
    }
    return HS_OK;
}

static hs_status name_frames(struct hs_trackers *trackers, struct hs_pool *pool)
{
    struct hs_store *store = trackers->store;
    struct hs_wanted_frames wanted = {.only_mapped_binaries = true};
    HS_TRY(hs_list_wanted_frames(pool, store, &wanted));
    if (!wanted.frames.count)
        return HS_OK;
    HS_TRY(judge_code(trackers, &wanted));

    struct hs_places places = {.index_pool = hs_pool_new(pool->env), .only_mapped_binaries = true};
    struct hs_symbols symbols = {0};
    HS_TRY(HS_PUSH(pool, &places.all, (struct hs_place){HS_PLACE_OWN_PATHS, ""}));
    hs_status status = hs_find_symbols(pool, pool->env, store, &places, &symbols);
    if (status != HS_IO)
        return status == HS_OK ? hs_apply_symbols(trackers, &symbols) : status;
    /* Without libdw, the profile still loads. */
    struct hs_warning warning = {.byte_offset = HS_NULL};
    HS_TRY(hs_intern_text(store, pool->env->message, &warning.message));
    return HS_PUSH(&store->pool, &store->stats.warnings, warning);
}

hs_status hs_name_from_mapped_binaries(struct hs_trackers *trackers)
{
    struct hs_pool pool = hs_pool_new(trackers->pool.env);
    hs_status status = name_frames(trackers, &pool);
    hs_pool_clear(&pool);
    return status;
}
