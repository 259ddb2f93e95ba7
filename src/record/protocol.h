/* What passes between `heapsql record` and the library that it preloads. It is private to one build; only the
 * trace is a stored format.
 *
 * Each process keeps a ledger: a file in the recording's folder, which the process and heapsql both map. The
 * process adds records and raises totals, and heapsql turns them into dumps whenever it likes. So the process
 * needs no thread, signal handler or open descriptor, and loses nothing by dying.
 *
 *     | ledger_header | record, body | record, body | ...      | never written |
 *     0               each starts at a multiple of 8           used
 *
 * A record is known by its offset, and names only records before it. 0 is no record.
 *
 * All processes also map one board, for what they cannot record. Every file in the folder but a new ledger
 * has a name that starts with a dot. */
#ifndef RECORD_PROTOCOL_H
#define RECORD_PROTOCOL_H

#include <inttypes.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <time.h>

#include "base/bytes.h"

/* "VERSION,INTERVAL,MMAP,GUARD,QUARANTINE,FOLDER", with numbers in decimal. */
#define SETTINGS_VARIABLE "HEAPSQL_RECORDING"

#define BOARD_NAME ".board"
#define KEPT_BINARY_NAME ".binary-%016" PRIx64 /* With its file_identity. */

#define MALLOC_HEAP_NAME "libc.malloc"
#define MMAP_HEAP_NAME "mmap"

enum {
    PROTOCOL_VERSION = 2,
    MOST_ERRORS = 1000,
    LISTED_GAPS = 30,
    LONGEST_NAME = 255,
    LONGEST_BUILD_ID = 64,
    STATUS_SIZE = 3072
};

struct settings {
    uint64_t interval, quarantine;
    bool records_mmap, guards;
};

enum trouble {
    TROUBLE_NO_ROOM = 1,     /* Something was left out for want of memory or disk. */
    TROUBLE_NO_UNWINDER = 2, /* Stacks have one frame. */
};

/* Why a program, or a part of its heap, is not recorded. */
enum gap_cause {
    GAP_NONE,
    GAP_STATIC,
    GAP_32_BIT,
    GAP_OTHER_MACHINE,
    GAP_OTHER_LIBC,
    GAP_SETUID,
    GAP_CAPABILITIES,
    GAP_OUT_OF_REACH,
    GAP_OTHER_RECORDING,
    GAP_NO_LEDGER,
    GAP_OWN_MALLOC,
    GAP_UNSEEN_ALLOCATOR,
    GAP_LINK_NAMESPACE,
    GAP_UNGUARDED,
    GAP_DEEP_BINDING,
};

struct listed_gap {
    atomic_uint cause; /* GAP_NONE if the place is free. */
    char subject[LONGEST_NAME + 1];
};

struct board {
    uint64_t pid_namespace;        /* heapsql's own. */
    _Atomic uint64_t copied_bytes; /* Of binaries. */
    atomic_uint gap_count;         /* Also counts those that found no place. */
    struct listed_gap gaps[LISTED_GAPS];
};

struct process_name {
    uint64_t pid_namespace; /* 0 for heapsql's own. */
    int32_t pid;
};

struct ledger_header {
    atomic_uint used; /* 0 until the header is filled in. */
    struct process_name name, parent;
    uint64_t birth; /* Of process_birth; only in another namespace. */
    uint32_t uid;
    uint32_t is_forked; /* It began with memory that the ledger does not list. */
    atomic_uint troubles;
    atomic_uint error_count; /* Also counts those past MOST_ERRORS, which have no record. */
    uint32_t command_size;
    uint64_t start_time;
    _Atomic uint64_t exit_time; /* 0 until `status` is filled in, which a killed process never does. */
    char command[4096];         /* /proc/self/cmdline. */
    char status[STATUS_SIZE];   /* /proc/self/status, ending with NUL. */
};

enum record_type {
    RECORD_VOID,
    RECORD_MODULE,
    RECORD_HEAP,
    RECORD_TAG,
    RECORD_STACK,
    RECORD_ACCOUNT,
    RECORD_ERROR
};

/* The body of a tag is its text. */
struct record {
    uint32_t type;
    uint32_t size; /* Of the body, without padding. */
};

/* The code of an ELF file; its path follows. For later stacks it replaces any module that it overlaps. */
struct module_record {
    uint64_t start, end;
    uint64_t base;        /* An address in memory, less the same address in the file. */
    uint64_t file_offset; /* Of `start`. */
    uint64_t identity;    /* Of file_identity; 0 if the file was not there. */
    uint32_t is_program;
    uint32_t build_id_size;
    uint8_t build_id[LONGEST_BUILD_ID];
};

/* Its name follows. The gauge measures the live bytes apart from the accounts, only to tell when they peak.
 */
struct heap_record {
    uint64_t interval;
    uint64_t gauge;
    _Atomic uint64_t peak;          /* The highest that the gauge has been. */
    _Atomic uint64_t peak_end_time; /* When it first fell from there; 0 if it has not. */
};

/* Return addresses follow, as uint64_t, innermost first. */
struct stack_record {
    uint64_t layout; /* Sets apart equal addresses that are in different modules. */
};

struct account_key {
    uint32_t heap, tag, stack, unused;
};

/* They only rise, and are scaled for sampling. */
struct running_totals {
    _Atomic uint64_t allocated_bytes, allocated_count, freed_bytes, freed_count;
};

/* A new peak copies nothing. Instead, an account saves its totals before its first change after one. So its
 * totals at the peak are `saved` if `saved_peak` is the heap's peak, and otherwise `now`. */
struct account_record {
    struct account_key key;
    struct running_totals now, saved;
    _Atomic uint64_t saved_peak;
};

/* The values of HeapError.Kind. */
enum error_kind {
    ERROR_OVERRUN = 1,
    ERROR_UNDERRUN = 2,
    ERROR_WRITE_AFTER_FREE = 3,
    ERROR_DOUBLE_FREE = 4,
    ERROR_INVALID_FREE = 5,
};

struct error_record {
    uint64_t time, address, size;
    int64_t offset;
    uint32_t kind, is_in_block;
    uint32_t heap, allocated_by, freed_by, found_by;
};

static inline uint64_t record_span(uint64_t body_size)
{
    return sizeof(struct record) + (body_size + 7) / 8 * 8;
}

/* Changes when the file is replaced or written to. */
static inline uint64_t file_identity(const struct stat *status)
{
    uint64_t hash = hs_fnv(HS_FNV_START, hs_bytes_at(&status->st_dev, sizeof status->st_dev));
    hash = hs_fnv(hash, hs_bytes_at(&status->st_ino, sizeof status->st_ino));
    hash = hs_fnv(hash, hs_bytes_at(&status->st_size, sizeof status->st_size));
    return hs_fnv(hash, hs_bytes_at(&status->st_mtim, sizeof status->st_mtim));
}

static inline uint64_t nanoseconds_on(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* The clock of every time in a ledger, and of the trace. */
static inline uint64_t ledger_now(void)
{
    return nanoseconds_on(CLOCK_BOOTTIME);
}

#endif
