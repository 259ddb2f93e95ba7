/* libunwind is loaded privately, because linking it would put its _Unwind functions in front of those that
 * the program's C++ exceptions use.
 *
 * It tests whether an address can be read by writing it to a pipe, and reads, writes and closes those two
 * descriptors even after the program has put files of its own there. So it is refused the pipe, and given
 * another way to read memory. */
#include "record/preload/unwinder.h"

#include "record/preload/bindings.h"
#include "record/preload/ledger.h"
#include "record/preload/modules.h"
#include "record/preload/next.h"
#include "record/preload/recorder.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>

#define UNW_LOCAL_ONLY
#include <libunwind.h>

#define QUOTED(name) #name
#define SYMBOL_OF(macro) QUOTED(macro)

enum { DEEPEST_STACK = 256, SMALLEST_PAGE = 4096, CHECKED_PAGES = 32 };

_Static_assert(sizeof(void *) == sizeof(uint64_t), "the recorder is for 64-bit processes");

static __typeof__(unw_backtrace) *_Atomic find_return_addresses;

/* Pages that were found readable, nearly all of the thread's own stack. libunwind's check remembers too. */
static _Thread_local uintptr_t readable[CHECKED_PAGES] __attribute__((tls_model("initial-exec")));

/* The kernel reads the signal set before it finds that there is no such operation as -1. */
static bool is_readable(uintptr_t address)
{
    uintptr_t page = address / SMALLEST_PAGE;
    if (page == 0)
        return false;
    if (readable[page % CHECKED_PAGES] == page)
        return true;
    if (next.syscall(SYS_rt_sigprocmask, -1, page * SMALLEST_PAGE, NULL, _NSIG / 8) != 0 && errno == EFAULT)
        return false;
    readable[page % CHECKED_PAGES] = page;
    return true;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int writes,
                         void *unused)
{
    (void)space, (void)unused;
    void *word = (void *)address; /* NOLINT(performance-no-int-to-ptr) */
    if (!writes && !(is_readable(address) && is_readable(address + sizeof *value - 1)))
        return -UNW_EINVAL;
    memcpy(writes ? word : value, writes ? value : word, sizeof *value);
    return 0;
}

EXPORTED int pipe2(int pipedes[2], int flags)
{
    next_find();
    if (!this_thread.is_inside)
        return next.pipe2(pipedes, flags);
    errno = EMFILE;
    return -1;
}

void unwinder_load(void)
{
    void *library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
    unw_addr_space_t *space = library ? dlsym(library, SYMBOL_OF(unw_local_addr_space)) : NULL;
    __typeof__(unw_get_accessors) *get_accessors =
        space ? dlsym(library, SYMBOL_OF(unw_get_accessors)) : NULL;
    if (!get_accessors) {
        dlerror(); /* The program must not find our error there. */
        recorder_lock();
        ledger_note_trouble(TROUBLE_NO_UNWINDER);
        recorder_unlock();
        return;
    }
    get_accessors(*space)->access_mem = access_memory;
    find_return_addresses = dlsym(library, "unw_backtrace");
}

/* Fills in return addresses, innermost first, and returns how many. libunwind calls the dynamic loader, for
 * its list of modules and for thread-local storage, so it cannot run under a call from there. */
static int unwind(uintptr_t caller, uint64_t addresses[DEEPEST_STACK])
{
    if (module_holds(MODULE_LOADER, caller) || !modules_can_be_listed())
        return 0;
    if (!module_holds(MODULE_LIBC, caller))
        recorder_finish_starting();
    if (!find_return_addresses)
        return 0;
    recorder_delay_forks();
    int count = find_return_addresses((void **)addresses, DEEPEST_STACK);
    recorder_allow_forks();
    return count;
}

void unwinder_prepare_thread(void)
{
    uint64_t addresses[DEEPEST_STACK];
    if (!is_malloc_reached)
        unwind(CALLER, addresses);
}

struct thread_start {
    void *(*run)(void *);
    void *argument;
};

static void *start_prepared(void *given)
{
    struct thread_start start = *(struct thread_start *)given;
    next.free(given);
    if (recorder_enter()) {
        unwinder_prepare_thread();
        recorder_leave();
    }
    return start.run(start.argument);
}

EXPORTED int pthread_create(pthread_t *newthread, const pthread_attr_t *attr, void *(*start_routine)(void *),
                            void *arg)
{
    next_find();
    if (is_malloc_reached || !find_return_addresses)
        return next.pthread_create(newthread, attr, start_routine, arg);
    struct thread_start *start = next.malloc(sizeof *start);
    if (!start)
        return EAGAIN;
    *start = (struct thread_start){start_routine, arg};
    int error = next.pthread_create(newthread, attr, start_prepared, start);
    if (error)
        next.free(start);
    return error;
}

uint32_t unwinder_record_stack(uintptr_t caller)
{
    uint64_t words[1 + DEEPEST_STACK]; /* A stack_record, and its addresses. */
    int count = unwind(caller, words + 1);
    size_t depth = 0;
    for (int i = 1; i <= count; i++)
        if (!module_holds(MODULE_RECORDER, words[i]))
            words[++depth] = words[i];
    if (depth == 0)
        words[++depth] = caller;
    struct hs_bytes stack = hs_bytes_at(words, (1 + depth) * sizeof *words);
    if (!module_holds(MODULE_LOADER, caller))
        bindings_watch_deep_libraries();

    recorder_lock();
    words[0] = modules_layout();
    uint32_t record = ledger_find(RECORD_STACK, stack);
    recorder_unlock();
    if (record)
        return record;
    if (!module_holds(MODULE_LOADER, caller))
        modules_update();
    recorder_lock();
    words[0] = modules_layout();
    record = ledger_intern(RECORD_STACK, stack, stack.size);
    recorder_unlock();
    return record;
}
