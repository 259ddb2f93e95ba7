/* The file is sparse and as long as it may ever be, so the mapping can grow without a descriptor. The program
 * is then free to close descriptors, change its root or drop its rights. */
#include "record/preload/ledger.h"

#include "record/identity.h"
#include "record/preload/gaps.h"
#include "record/preload/modules.h"
#include "record/preload/next.h"
#include "record/preload/table.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

enum { SMALLEST_STEP = 16 << 10, LARGEST_LEDGER = 1 << 30 };

struct view {
    struct ledger_header *header; /* NULL if there is no file. */
    size_t size, limit;
};

static const char *own_folder;
static struct view own;
static struct view inherited; /* The parent's, until it is copied. Most children exec before they need it. */
static uint32_t used = sizeof(struct ledger_header);
static struct process_name owner;
static struct table interned; /* By hash. */

/* Claims the disk space first, since a write to a page that has none would kill the program. Kernels before
 * 5.14 cannot, and say EINVAL. */
static bool claim(void *pages, size_t size)
{
    return madvise(pages, size, MADV_POPULATE_WRITE) == 0 || errno == EINVAL;
}

static size_t growth_step(void)
{
    return HS_MAX((size_t)getpagesize(), SMALLEST_STEP);
}

static bool grow_to(size_t needed)
{
    if (needed <= own.size)
        return true;
    size_t step = growth_step();
    size_t size = (needed + own.size / 8 + step - 1) / step * step;
    char *pages = size <= own.limit ? next.mremap(own.header, own.size, size, MREMAP_MAYMOVE) : MAP_FAILED;
    if (pages != MAP_FAILED)
        own.header = (struct ledger_header *)pages;
    if (pages == MAP_FAILED || !claim(pages + own.size, size - own.size)) {
        own.limit = 0;
        ledger_note_trouble(TROUBLE_NO_ROOM);
        return false;
    }
    own.size = size;
    return true;
}

static struct view map_new_file(uint64_t now)
{
    static char path[PATH_MAX + 64];
    struct rlimit file_size = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &file_size); /* To pass it raises a signal. */
    size_t step = growth_step();
    size_t limit = HS_MIN(file_size.rlim_cur, LARGEST_LEDGER);
    snprintf(path, sizeof path, "%s/%020" PRIu64 "-%d", own_folder, now, owner.pid);
    int fd = limit < step ? -1 : open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return (struct view){0};
    void *pages = MAP_FAILED;
    if (fchmod(fd, 0600) == 0 && ftruncate(fd, (off_t)limit) == 0) /* The umask may be anything. */
        pages = next.mmap(NULL, step, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (pages == MAP_FAILED)
        return (struct view){0};
    madvise(pages, step, MADV_RANDOM); /* Or the kernel would fill its cache with the file's zeros. */
    if (claim(pages, step))
        return (struct view){pages, step, limit};
    next.munmap(pages, step);
    return (struct view){0};
}

static struct process_name own_name(void)
{
    uint64_t space = process_namespace("/proc/self");
    if (!space) /* Without /proc, the best guess is the parent's. */
        return (struct process_name){owner.pid_namespace, getpid()};
    return (struct process_name){space == board->pid_namespace ? 0 : space, getpid()};
}

static void create(bool is_forked)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    uint64_t now = ledger_now();
    struct process_name forker = owner;
    owner = own_name();
    own = map_new_file(now);
    struct ledger_header *header = own.header;
    if (header) {
        header->name = owner;
        header->parent = is_forked ? forker : (struct process_name){owner.pid_namespace, getppid()};
        header->birth = owner.pid_namespace ? process_birth("/proc/self") : 0;
        header->uid = getuid();
        header->is_forked = is_forked;
        header->start_time = now;
        header->command_size = process_read("/proc/self", "cmdline", header->command, sizeof header->command);
        header->used = sizeof *header;
    } else {
        gap_note(GAP_NO_LEDGER, modules_program_name());
    }
    pthread_setcancelstate(cancel_state, NULL);
}

bool ledger_open(const char *folder)
{
    own_folder = folder;
    create(false);
    return own.header != NULL;
}

void ledger_fork(void)
{
    if (!inherited.header)
        inherited = own;
    else if (own.header)
        next.munmap(own.header, own.size);
    create(true);
}

const char *ledger_folder(void)
{
    return own_folder;
}

bool ledger_is_of(int pid)
{
    return owner.pid == pid;
}

static struct record *record_at(uint32_t offset)
{
    return (struct record *)((char *)own.header + offset);
}

void *ledger_body(uint32_t record)
{
    return record_at(record) + 1;
}

/* The parent goes on writing, but of what is copied it changes only totals, which are dropped. */
static bool copy_inherited(void)
{
    if (!grow_to(used))
        return false;
    memcpy(own.header + 1, inherited.header + 1, used - sizeof *own.header);
    next.munmap(inherited.header, inherited.size);
    inherited.header = NULL;
    for (uint32_t at = sizeof *own.header; at < used; at += record_span(record_at(at)->size)) {
        struct account_record *account = ledger_body(at);
        struct heap_record *heap = ledger_body(at);
        if (record_at(at)->type == RECORD_ACCOUNT)
            *account = (struct account_record){.key = account->key};
        else if (record_at(at)->type == RECORD_HEAP)
            *heap = (struct heap_record){.interval = heap->interval};
        else if (record_at(at)->type == RECORD_ERROR)
            record_at(at)->type = RECORD_VOID;
    }
    own.header->used = used;
    return true;
}

bool ledger_is_writable(void)
{
    return own.header && (!inherited.header || copy_inherited());
}

uint32_t ledger_add(enum record_type type, struct hs_bytes head, struct hs_bytes tail)
{
    size_t size = head.size + tail.size;
    if (!ledger_is_writable() || !grow_to(used + record_span(size)))
        return 0;
    uint32_t record = used;
    *record_at(record) = (struct record){type, (uint32_t)size};
    memcpy(ledger_body(record), head.data, head.size);
    if (tail.data)
        memcpy((char *)ledger_body(record) + head.size, tail.data, tail.size);
    used += record_span(size);
    own.header->used = used;
    return record;
}

/* Leaves in *hash the key that the record has, or would have, in `interned`. */
static uint32_t find(enum record_type type, struct hs_bytes key, uint64_t *hash)
{
    *hash = XXH3_64bits(key.data, key.size) | 1;
    if (!ledger_is_writable())
        return 0;
    for (const struct entry *entry; (entry = table_find(&interned, *hash)); *hash += 2) {
        const struct record *record = record_at(entry->record);
        size_t key_size = type == RECORD_ACCOUNT ? sizeof(struct account_key) : record->size;
        if (record->type == type && hs_equal(hs_bytes_at(record + 1, key_size), key))
            return entry->record;
    }
    return 0;
}

uint32_t ledger_find(enum record_type type, struct hs_bytes key)
{
    uint64_t hash;
    return find(type, key, &hash);
}

uint32_t ledger_intern(enum record_type type, struct hs_bytes key, size_t size)
{
    uint64_t hash;
    uint32_t record = find(type, key, &hash);
    if (record)
        return record;
    record = ledger_add(type, key, hs_bytes_at(NULL, size - key.size));
    struct entry *entry = record ? table_add(&interned, hash) : NULL;
    if (entry)
        entry->record = record;
    return record;
}

void ledger_add_error(struct error_record error)
{
    error.time = ledger_now();
    if (own.header && own.header->error_count++ < MOST_ERRORS)
        ledger_add(RECORD_ERROR, hs_bytes_at(&error, sizeof error), HS_ABSENT);
}

void ledger_note_trouble(enum trouble trouble)
{
    if (own.header)
        own.header->troubles |= trouble;
}

void ledger_note_exit(void)
{
    if (!own.header)
        return;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    process_read("/proc/thread-self", "status", own.header->status, sizeof own.header->status - 1);
    pthread_setcancelstate(cancel_state, NULL);
    own.header->exit_time = ledger_now();
}

void ledger_withdraw_exit(void)
{
    if (own.header)
        own.header->exit_time = 0;
}
