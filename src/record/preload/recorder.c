/* The life of a recorded process: start, fork and exit. */
#include "record/preload/recorder.h"

#include "record/preload/bindings.h"
#include "record/preload/environment.h"
#include "record/preload/gaps.h"
#include "record/preload/guard.h"
#include "record/preload/heap.h"
#include "record/preload/ledger.h"
#include "record/preload/malloc.h"
#include "record/preload/mappings.h"
#include "record/preload/modules.h"
#include "record/preload/next.h"
#include "record/preload/table.h"
#include "record/preload/unwinder.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <unistd.h>

enum { MOST_YIELDS = 1000, LONGEST_FORK_DELAY_SECONDS = 2 };

_Thread_local struct thread this_thread;
struct settings settings;
enum recorder_phase recorder_phase;
atomic_bool is_malloc_reached;

/* The kernel zeroes this in a child, even one made by a bare system call, for which no fork handler runs.
 * In glibc, zeros are unlocked locks. */
static struct wiped_on_fork {
    pthread_mutex_t lock;
    pthread_rwlock_t fork_gate;
    atomic_int waiting_forks;
    bool owns_ledger;
} * process;

static int errno_before_lock;
static _Thread_local bool is_forking __attribute__((tls_model("initial-exec")));
static bool has_closed_gate, has_taken_mutex; /* Under the lock. */

/* A child starts with empty heaps, so that no memory is counted in two processes. */
static void become_child(void)
{
    process->owns_ledger = true;
    this_thread.random = this_thread.malloc_countdown = this_thread.other_countdown = 0;
    ledger_fork();
    heap_forget_samples();
    mappings_forget();
}

void recorder_lock(void)
{
    this_thread.holds_lock = true;
    int error = errno;
    bool needs_mutex = !__libc_single_threaded;
    if (needs_mutex)
        pthread_mutex_lock(&process->lock);
    has_taken_mutex = needs_mutex;
    if (!process->owns_ledger)
        become_child();
    errno_before_lock = error;
}

void recorder_unlock(void)
{
    errno = errno_before_lock;
    if (has_taken_mutex)
        pthread_mutex_unlock(&process->lock);
    this_thread.holds_lock = false;
}

/* Busy threads could starve a fork. They give way only for a while, as they may hold the loader's lock. */
void recorder_delay_forks(void)
{
    for (int i = 0; i < MOST_YIELDS && atomic_load(&process->waiting_forks); i++)
        sched_yield();
    pthread_rwlock_rdlock(&process->fork_gate);
}

void recorder_allow_forks(void)
{
    pthread_rwlock_unlock(&process->fork_gate);
}

/* fork takes stdio's lock after the handlers have run, and a thread may allocate while it holds that lock. So
 * it has to be taken before ours. glibc exports these and declares them nowhere. */
void lock_stdio(void) __asm__("_IO_list_lock");
void unlock_stdio(void) __asm__("_IO_list_unlock");
void reset_stdio_lock(void) __asm__("_IO_list_resetlock");

static void before_fork(void)
{
    is_forking = recorder_enter();
    if (!is_forking)
        return;
    lock_stdio();
    atomic_fetch_add(&process->waiting_forks, 1);
    /* An unwinding thread may be waiting for a lock that the program took in order to fork. */
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LONGEST_FORK_DELAY_SECONDS;
    bool is_closed = pthread_rwlock_timedwrlock(&process->fork_gate, &deadline) == 0;
    atomic_fetch_sub(&process->waiting_forks, 1);
    recorder_lock();
    has_closed_gate = is_closed;
}

static void after_fork_in_parent(void)
{
    if (!is_forking)
        return;
    this_thread.saved_errno = errno; /* Why the fork failed, if it did. */
    if (has_closed_gate)
        pthread_rwlock_unlock(&process->fork_gate);
    recorder_unlock();
    unlock_stdio();
    recorder_leave();
}

static void after_fork_in_child(void)
{
    if (!is_forking)
        return;
    reset_stdio_lock();
    *process = (struct wiped_on_fork){PTHREAD_MUTEX_INITIALIZER, PTHREAD_RWLOCK_INITIALIZER};
    modules_check_loader(!has_closed_gate);
    become_child(); /* Now, before it gives up the rights that it needs to make a ledger. */
    this_thread.holds_lock = false;
    recorder_leave();
}

static void register_fork_handlers(void)
{
    static atomic_bool has_registered;
    if (next_find() && !atomic_exchange(&has_registered, true))
        next.__register_atfork(before_fork, after_fork_in_parent, after_fork_in_child, NULL);
}

/* Ours must be registered first, to run last before a fork: another handler may wait for a thread that is
 * about to allocate. */
EXPORTED int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *module)
{
    register_fork_handlers();
    return next.__register_atfork(prepare, parent, child, module);
}

static void end_recording(void)
{
    /* The child of a vfork runs in its parent's memory. */
    if (recorder_phase != PHASE_ON || !ledger_is_of(getpid()) || !recorder_enter())
        return;
    bindings_check_deep_libraries();
    recorder_lock();
    ledger_note_exit();
    if (settings.guards)
        guard_check_all();
    recorder_unlock();
    recorder_leave();
}

static void end_after_destructors(int status, void *unused)
{
    (void)status, (void)unused;
    modules_catch_up();
    end_recording();
}

/* Its caller leaves by libc's own _exit, unless the fork fails. */
EXPORTED int daemon(int nochdir, int noclose)
{
    next_find();
    int caller = getpid();
    end_recording();
    int result = next.daemon(nochdir, noclose);
    if (getpid() == caller && recorder_enter()) {
        recorder_lock();
        ledger_withdraw_exit();
        recorder_unlock();
        recorder_leave();
    }
    return result;
}

EXPORTED void _exit(int status) /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
{
    end_recording();
    next_find();
    next._exit(status);
    __builtin_unreachable();
}

EXPORTED void _Exit(int status) /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
{
    _exit(status);
}

static bool start(void)
{
    const char *text = environment_keep_settings();
    uint64_t numbers[5];
    for (size_t i = 0; i < HS_COUNT(numbers); i++) {
        char *end;
        numbers[i] = strtoull(text, &end, 10);
        if (*end != ',')
            return false;
        text = end + 1;
    }
    process = map_zeros(sizeof *process);
    if (numbers[0] != PROTOCOL_VERSION || !process || !gaps_open(text) || !ledger_open(text))
        return false;
    madvise(process, sizeof *process, MADV_WIPEONFORK);
    process->owns_ledger = true;
    settings =
        (struct settings){.interval = numbers[1], .records_mmap = numbers[2], .quarantine = numbers[4]};
    modules_update();
    heap_open(&malloc_heap, MALLOC_HEAP_NAME);
    if (settings.records_mmap)
        mappings_open();
    /* libc's free must never get a block with guards, and once there are some it is too late to stop. */
    bool may_guard = bindings_take_over();
    malloc_find_replacements();
    settings.guards = numbers[3] && may_guard;
    if (settings.guards)
        heap_watch_every_free(&malloc_heap);
    else if (numbers[3])
        gap_note(GAP_UNGUARDED, modules_program_name());
    return true;
}

bool recorder_enter(void)
{
    if (this_thread.is_inside || this_thread.holds_lock || recorder_phase == PHASE_OFF)
        return false;
    this_thread.is_inside = true;
    this_thread.saved_errno = errno;
    /* There is only one thread yet, since making another allocates. There is no environment until libc's own
     * constructor has run. */
    if (recorder_phase == PHASE_UNSTARTED && environ) {
        next_find();
        recorder_phase = start() ? PHASE_ON : PHASE_OFF;
    }
    if (recorder_phase == PHASE_ON)
        return true;
    recorder_leave();
    return false;
}

void recorder_leave(void)
{
    errno = this_thread.saved_errno;
    this_thread.is_inside = false;
}

void recorder_finish_starting(void)
{
    static atomic_bool has_begun;
    if (atomic_load_explicit(&has_begun, memory_order_relaxed) || atomic_exchange(&has_begun, true))
        return;
    register_fork_handlers();
    on_exit(end_after_destructors, NULL); /* With atexit, it would run before those of some libraries. */
    at_quick_exit(end_recording);
    unwinder_load();
}

/* Other libraries' constructors run before this one, and may have started the recording by allocating. */
__attribute__((constructor)) static void construct(void)
{
    if (!recorder_enter()) {
        recorder_phase = PHASE_OFF;
        return;
    }
    recorder_finish_starting();
    if (!is_malloc_reached) /* Loading the unwinder has called malloc. */
        gap_note(GAP_OWN_MALLOC, modules_program_name());
    unwinder_prepare_thread();
    recorder_leave();
}
