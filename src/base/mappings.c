#include "base/mappings.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/machine.h"

/* Without huge pages, page faults and TLB misses take a third of a big load. But a small block wastes part of
 * its last one, and a small job loses by them: a virtual machine gives its free ones back to the host, and
 * getting one again takes milliseconds, while small pages are at hand in moderate numbers. */
enum { SMALL_BLOCK = 16 << 20, SMALL_JOB = 128 << 20 };

/* Any process has this much, so a small trace never reads the kernel's files. */
enum { SURELY_USABLE = 16 << 20 };

static const uint64_t UNKNOWN = UINT64_MAX;

/* They are the process's, as its limits are. */
static atomic_uint_least64_t anonymous_bytes;
static atomic_uint_least64_t anonymous_budget = UNKNOWN;

void hs_set_anonymous_budget(uint64_t bytes)
{
    anonymous_budget = bytes;
}

/* The other half is for small blocks, SQLite and the pages of files. */
static bool may_stay_anonymous(uint64_t more)
{
    uint64_t held = anonymous_bytes;
    if (anonymous_budget == UNKNOWN && held + more > SURELY_USABLE)
        anonymous_budget = hs_usable_memory() / 2 + held;
    return held + more <= anonymous_budget;
}

static void *map_anonymously(const struct hs_env *env, void *old, struct hs_mapping_state *state, size_t size)
{
    void *memory = old ? mremap(old, state->size, size, MREMAP_MAYMOVE)
                       : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    if (size > SMALL_BLOCK && hs_memory_used(env) > SMALL_JOB)
        madvise(memory, size, MADV_HUGEPAGE);
    anonymous_bytes += size - state->size;
    *state = (struct hs_mapping_state){size, -1};
    return memory;
}

/* A write to a page that the disk has no room for would be a crash, so the room is taken first. */
static void *map_file(int fd, void *old, size_t old_size, size_t size)
{
    errno = hs_may_write_up_to(size) ? posix_fallocate(fd, (off_t)old_size, (off_t)(size - old_size)) : EFBIG;
    if (errno)
        return NULL;
    void *memory = old ? mremap(old, old_size, size, MREMAP_MAYMOVE)
                       : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

static void *map_in_file(void *old, struct hs_mapping_state *state, size_t size)
{
    if (old && state->fd >= 0) {
        void *grown = map_file(state->fd, old, state->size, size);
        state->size = grown ? size : state->size;
        return grown;
    }
    int fd = hs_open_scratch_file();
    void *memory = fd < 0 ? NULL : map_file(fd, NULL, 0, size);
    /* There may be thousands of blocks, but few that grow. */
    if (fd >= 0 && !(memory && old)) {
        int error = errno;
        close(fd);
        errno = error;
    }
    if (!memory)
        return NULL;
    if (old) {
        memcpy(memory, old, state->size);
        hs_unmap_memory(old, *state);
    }
    *state = (struct hs_mapping_state){size, old ? fd : -1, true};
    return memory;
}

void *hs_map_memory(struct hs_env *env, void *old, struct hs_mapping_state *state, size_t size)
{
    void *memory = NULL;
    if (env->memory_limit &&
        !state->is_in_file) { /* Whoever sets one wants a failure, and not a slow answer. */
        if (!(memory = map_anonymously(env, old, state, size)))
            hs_fail_short(env, HS_SHORT_OF_MEMORY);
        return memory;
    }
    if (!state->is_in_file && may_stay_anonymous(size - state->size))
        memory = map_anonymously(env, old, state, size);
    memory = memory ? memory : map_in_file(old, state, size);
    if (memory)
        return memory;
    if (errno != ENOMEM)
        hs_fail(env, HS_NOMEM, "out of memory, and %s cannot take the rest (set TMPDIR): %s",
                hs_scratch_folder(), strerror(errno));
    hs_fail_short(env, errno == ENOMEM ? HS_SHORT_OF_MEMORY : HS_SHORT_OF_DISK);
    return NULL;
}

void hs_unmap_memory(void *memory, struct hs_mapping_state state)
{
    munmap(memory, state.size);
    if (!state.is_in_file)
        anonymous_bytes -= state.size;
    if (state.fd >= 0)
        close(state.fd);
}

hs_status hs_require_room(struct hs_env *env, uint64_t bytes)
{
    if (env->memory_limit || may_stay_anonymous(bytes))
        return HS_OK;
    uint64_t held = anonymous_bytes;
    uint64_t needed = bytes - (anonymous_budget - HS_MIN(held, anonymous_budget));
    uint64_t room = hs_free_disk(hs_scratch_folder());
    if (needed <= room)
        return HS_OK;
    hs_fail(env, HS_NOMEM,
            "out of memory: this trace needs at least %" PRIu64 " MiB more than there is, and %s has only "
            "%" PRIu64 " MiB free (set TMPDIR)",
            (needed >> 20) + 1, hs_scratch_folder(), room >> 20);
    return hs_fail_short(env, HS_SHORT_OF_DISK);
}
