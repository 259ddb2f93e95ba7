/* What all parts of one handle share: the memory budget, the cancel flag, progress and the last error. */
#ifndef HS_BASE_ENV_H
#define HS_BASE_ENV_H

#include <stdatomic.h>

#include "base/pager.h"

/* Why the last allocation was refused. The last reason comes with a message. */
enum hs_shortage { HS_SHORT_OF_MEMORY, HS_SHORT_OF_BUDGET, HS_SHORT_OF_ROWS, HS_SHORT_OF_DISK };

enum hs_stage { HS_STAGE_READ, HS_STAGE_BUILD, HS_STAGE_DOMINATORS, HS_STAGE_PATHS, HS_STAGE_VALUES };

struct hs_env {
    uint64_t memory_limit; /* 0 for none. */
    atomic_uint_least64_t memory_used;
    struct hs_env *account; /* If not NULL, its `memory_used` counts in place of this one. */
    atomic_int shortage;
    atomic_bool cancelled;
    const struct hs_env *caller; /* If not NULL, its flag cancels this one's work too. */
    struct hs_env *leader;       /* If not NULL, its next two count in place of these. */
    atomic_uint thread_count;    /* 0 until the cores are counted. */
    atomic_int extra_threads;    /* Those that run for it, less one. */
    struct hs_pager pager;
    uint64_t hash_seed; /* Unknown to the trace, so that no input can make its keys collide. */
    void (*progress)(void *context, enum hs_stage stage, uint64_t done, uint64_t total);
    void *progress_context;
    void (*on_shortage)(void); /* NULL in the library. A front end ends the program here. */
    char message[256];
};

void hs_env_init(struct hs_env *env, uint64_t memory_limit);

/* For another thread that works for `caller`, within its limits and until it is cancelled. */
void hs_env_init_beside(struct hs_env *env, struct hs_env *caller);

static inline uint64_t hs_memory_used(const struct hs_env *env)
{
    return atomic_load_explicit(&(env->account ? env->account : env)->memory_used, memory_order_relaxed);
}

/* Gives the new total. To take bytes off, add their negative. */
static inline uint64_t hs_count_memory(struct hs_env *env, uint64_t bytes)
{
    return atomic_fetch_add(&(env->account ? env->account : env)->memory_used, bytes) + bytes;
}

/* Records the message and returns `status`. HS_NOMEM and HS_CANCELLED need no message. */
hs_status hs_fail(struct hs_env *env, hs_status status, const char *format, ...) HS_PRINTF(3, 4);

/* Fails with HS_IO, "`what`: " and the text of `error`, an errno value. */
hs_status hs_fail_io(struct hs_env *env, const char *what, int error);

/* Notes why memory is refused, and returns HS_NOMEM. */
hs_status hs_fail_short(struct hs_env *env, enum hs_shortage why);

/* Takes over the failure that `cause` has recorded, and returns `status`. */
hs_status hs_fail_like(struct hs_env *env, const struct hs_env *cause, hs_status status);

/* The message for a failure that has just been returned. */
const char *hs_env_explain(struct hs_env *env, hs_status status);

static inline hs_status hs_check_cancelled(struct hs_env *env)
{
    for (const struct hs_env *each = env; each; each = each->caller)
        if (atomic_load_explicit(&each->cancelled, memory_order_relaxed))
            return HS_CANCELLED;
    return HS_OK;
}

/* For tight loops: looks at the flag only once in many steps. */
static inline hs_status hs_check_cancelled_at(struct hs_env *env, uint64_t step)
{
    return step % 65536 == 0 ? hs_check_cancelled(env) : HS_OK;
}

/* Reports progress, then checks for cancellation. */
hs_status hs_progress(struct hs_env *env, enum hs_stage stage, uint64_t done, uint64_t total);

#endif
