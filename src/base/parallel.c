#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

#include "base/machine.h"

enum { LIMIT_PER_THREAD = 64 << 20 };

struct member {
    struct hs_worker worker;
    struct loop *loop;
    pthread_t thread;
    hs_status status;
    uint32_t failed_item;
    struct member *next;
};

struct loop {
    struct hs_env *env;
    hs_task *task;
    void *context;
    uint32_t count;
    atomic_uint_least64_t next_item;
};

static struct hs_env *leader_of(struct hs_env *env)
{
    return env->leader ? env->leader : env;
}

/* Finding the cores reads several files, which a small trace never needs. */
unsigned hs_thread_count(struct hs_env *env)
{
    struct hs_env *leader = leader_of(env);
    unsigned count = atomic_load(&leader->thread_count);
    if (!count) {
        count = hs_usable_cores();
        atomic_store(&leader->thread_count, count);
    }
    /* Each has a stack and scratch, and speed is not worth running into the memory limit. */
    if (env->memory_limit)
        count = (unsigned)HS_MIN(count, HS_MAX(2, env->memory_limit / LIMIT_PER_THREAD));
    return HS_MIN(count, HS_MOST_THREADS);
}

void hs_begin_waiting(struct hs_env *env)
{
    atomic_fetch_sub(&leader_of(env)->extra_threads, 1);
}

void hs_end_waiting(struct hs_env *env)
{
    atomic_fetch_add(&leader_of(env)->extra_threads, 1);
}

static void enlist(struct member *member, struct loop *loop, unsigned number)
{
    *member = (struct member){.worker.number = number, .loop = loop};
    hs_env_init_beside(&member->worker.env, loop->env);
    member->worker.pool = hs_pool_new(&member->worker.env);
}

/* False once there is none left. */
static bool run_item(struct member *member)
{
    struct loop *loop = member->loop;
    uint64_t item = atomic_fetch_add(&loop->next_item, 1);
    if (item >= loop->count)
        return false;
    member->status = hs_check_cancelled(loop->env);
    if (member->status == HS_OK)
        member->status = loop->task(loop->context, (uint32_t)item, &member->worker);
    if (member->status == HS_OK)
        return true;
    member->failed_item = (uint32_t)item;
    atomic_store(&loop->next_item, loop->count);
    return false;
}

static void *help(void *argument)
{
    struct member *member = argument;
    while (run_item(member))
        continue;
    atomic_fetch_sub(&leader_of(member->loop->env)->extra_threads, 1);
    return NULL;
}

/* Adds helpers to the list after `first` while there are items and cores for them. */
static void recruit(struct member *first)
{
    struct loop *loop = first->loop;
    atomic_int *extra = &leader_of(loop->env)->extra_threads;
    for (;;) {
        unsigned number = first->next ? first->next->worker.number + 1 : 1;
        if (atomic_load(&loop->next_item) + 1 >= loop->count ||
            number >= HS_MIN(loop->count, HS_MOST_THREADS) || number >= hs_thread_count(loop->env))
            return;
        bool is_spare = atomic_fetch_add(extra, 1) + 1 < (int)hs_thread_count(loop->env);
        struct member *member = is_spare ? malloc(sizeof *member) : NULL;
        if (member)
            enlist(member, loop, number);
        if (!member || !hs_start_thread(&member->thread, HS_SHALLOW_STACK, help, member)) {
            atomic_fetch_sub(extra, 1);
            free(member);
            return;
        }
        member->next = first->next;
        first->next = member;
    }
}

hs_status hs_parallel_for(struct hs_pool *pool, uint32_t count, hs_task *task, void *context)
{
    struct loop loop = {pool->env, task, context, count};
    struct member first;
    enlist(&first, &loop, 0);
    first.worker.env.progress = pool->env->progress;
    first.worker.env.progress_context = pool->env->progress_context;
    do
        recruit(&first);
    while (run_item(&first));

    hs_begin_waiting(pool->env);
    for (struct member *member = first.next; member; member = member->next)
        pthread_join(member->thread, NULL);
    hs_end_waiting(pool->env);

    const struct member *failed = NULL;
    for (struct member *member = &first; member; member = member->next) {
        hs_pool_adopt(pool, &member->worker.pool);
        if (member->status != HS_OK && (!failed || member->failed_item < failed->failed_item))
            failed = member;
    }
    hs_status status = failed ? hs_fail_like(pool->env, &failed->worker.env, failed->status) : HS_OK;
    for (struct member *member = first.next, *next; member; member = next) {
        next = member->next;
        free(member);
    }
    return status;
}
