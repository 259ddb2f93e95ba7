#include "base/env.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

void hs_env_init(struct hs_env *env, uint64_t memory_limit)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    *env = (struct hs_env){
        .memory_limit = memory_limit,
        .pager = hs_pager_new(),
        .hash_seed = ((uint64_t)now.tv_nsec ^ (uintptr_t)env) * 0x9e3779b97f4a7c15U,
    };
}

void hs_env_init_beside(struct hs_env *env, struct hs_env *caller)
{
    *env = (struct hs_env){
        .memory_limit = caller->memory_limit,
        .account = caller->account ? caller->account : caller,
        .caller = caller,
        .leader = caller->leader ? caller->leader : caller,
        .pager = hs_pager_new(),
        .hash_seed = caller->hash_seed,
        .on_shortage = caller->on_shortage,
    };
}

hs_status hs_fail(struct hs_env *env, hs_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(env->message, sizeof env->message, format, arguments);
    va_end(arguments);
    return status;
}

hs_status hs_fail_io(struct hs_env *env, const char *what, int error)
{
    return hs_fail(env, HS_IO, "%s: %s", what, strerror(error));
}

hs_status hs_fail_short(struct hs_env *env, enum hs_shortage why)
{
    atomic_store(&env->shortage, why);
    if (env->on_shortage)
        env->on_shortage();
    return HS_NOMEM;
}

hs_status hs_fail_like(struct hs_env *env, const struct hs_env *cause, hs_status status)
{
    atomic_store(&env->shortage, atomic_load(&cause->shortage));
    memcpy(env->message, cause->message, sizeof env->message);
    return status;
}

const char *hs_env_explain(struct hs_env *env, hs_status status)
{
    if (status == HS_CANCELLED)
        return "cancelled";
    if (status != HS_NOMEM)
        return env->message;
    enum hs_shortage shortage = atomic_exchange(&env->shortage, HS_SHORT_OF_MEMORY);
    if (shortage == HS_SHORT_OF_ROWS)
        return "a table would pass the limit of 4294967294 rows";
    if (shortage == HS_SHORT_OF_DISK)
        return env->message;
    if (!env->memory_limit)
        return "out of memory";
    bool is_round = env->memory_limit % (1 << 20) == 0;
    /* The system may have refused for the same limit: the program sets it on the whole process too. */
    hs_fail(env, status,
            shortage == HS_SHORT_OF_BUDGET ? "the memory limit of %" PRIu64 " %s is not enough"
                                           : "out of memory, under a memory limit of %" PRIu64 " %s",
            is_round ? env->memory_limit >> 20 : env->memory_limit, is_round ? "MiB" : "bytes");
    return env->message;
}

hs_status hs_progress(struct hs_env *env, enum hs_stage stage, uint64_t done, uint64_t total)
{
    if (env->progress)
        env->progress(env->progress_context, stage, done, total);
    return hs_check_cancelled(env);
}
