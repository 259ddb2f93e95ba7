/* The state that all of the preloaded library shares, and the way into it.
 *
 * The library runs inside malloc, in any thread, from before the first constructor to after the last
 * destructor. Its own memory is mapped, never allocated. Locks are taken in this order: the fork gate, the
 * dynamic loader's, the recorder's. Nothing that allocates is called with the recorder's lock held. */
#ifndef RECORD_PRELOAD_RECORDER_H
#define RECORD_PRELOAD_RECORDER_H

#include "record/protocol.h"

#define EXPORTED __attribute__((visibility("default")))
#define OUT_OF_LINE __attribute__((noinline))

/* In an exported function: the address that it returns to. */
#define CALLER ((uintptr_t)__builtin_return_address(0))

struct thread {
    size_t malloc_countdown; /* Bytes to the next sample. While it is 0, every call takes the slow path. */
    size_t other_countdown;  /* The same for named heaps, and for malloc in guard mode. */
    uint64_t random;         /* 0 until the thread first samples. */
    const char *tag;
    int saved_errno;
    /* Volatile, because a signal handler, or a libc function that allocates, comes back in and looks. */
    volatile bool is_inside, holds_lock;
};

/* This model is one instruction, and never allocates. */
extern _Thread_local struct thread this_thread __attribute__((tls_model("initial-exec")));

extern struct settings settings;
extern atomic_bool is_malloc_reached;

/* False if nothing is being recorded or the thread is already inside. Otherwise the caller must leave, which
 * restores errno. The first call starts the recording. */
bool recorder_enter(void);
void recorder_leave(void);

enum recorder_phase { PHASE_UNSTARTED, PHASE_ON, PHASE_OFF };
extern enum recorder_phase recorder_phase;

/* One lock covers the ledger and every table. To unlock restores errno. */
void recorder_lock(void);
void recorder_unlock(void);

/* Keeps other threads from forking, around calls whose locks a child could never take again. */
void recorder_delay_forks(void);
void recorder_allow_forks(void);

/* Registers the handlers for fork and exit, and loads the unwinder. Only the first call does anything. It is
 * not safe under a call from libc or the dynamic loader, which may hold the locks that it needs. */
void recorder_finish_starting(void);

#endif
