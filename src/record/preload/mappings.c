/* Stands in for mmap, mremap and munmap. The lock is held over each system call, so that the set changes in
 * the same order as the address space. */
#undef _FILE_OFFSET_BITS /* It would rename mmap to mmap64, and both are defined here. */

#include "record/preload/mappings.h"

#include "record/preload/account.h"
#include "record/preload/heap.h"
#include "record/preload/ledger.h"
#include "record/preload/modules.h"
#include "record/preload/next.h"
#include "record/preload/ranges.h"
#include "record/preload/unwinder.h"

#include <errno.h>
#include <stdarg.h>

static struct ranges mappings;
static uint32_t heap_record;

void mappings_open(void)
{
    recorder_lock();
    heap_record = heap_add_record(MMAP_HEAP_NAME, 1);
    recorder_unlock();
}

void mappings_forget(void)
{
    ranges_clear(&mappings);
}

static struct range pages_at(const void *start, size_t size)
{
    size_t page = (size_t)getpagesize();
    return (struct range){(uintptr_t)start, (uintptr_t)start + (size + page - 1) / page * page};
}

static bool insert(struct range mapping)
{
    if (ranges_add(&mappings, mapping))
        return true;
    ledger_note_trouble(TROUBLE_NO_ROOM);
    return false;
}

/* A hole in the middle makes two mappings of one, and counts as one more. */
static void remove_pages(struct range gone)
{
    struct range *mapping;
    while (gone.start < gone.end && (mapping = ranges_last_below(&mappings, gone.end)) &&
           mapping->end > gone.start) {
        struct range old = *mapping;
        bool keeps_start = old.start < gone.start;
        bool keeps_end = old.end > gone.end;
        uint64_t bytes = HS_MIN(old.end, gone.end) - HS_MAX(old.start, gone.start);
        account_freed(old.account, bytes, !keeps_start && !keeps_end);
        gauge_lower(heap_record, bytes);
        if (keeps_start)
            mapping->end = gone.start;
        else if (keeps_end)
            mapping->start = gone.end;
        else
            ranges_remove(&mappings, old.start);
        if (keeps_start && keeps_end && insert((struct range){gone.end, old.end, old.account}))
            account_allocated(old.account, 0, 1);
    }
}

/* New pages replace whatever was there. They are not recorded if `stack` is 0. */
static void add_pages(struct range pages, uint32_t stack)
{
    remove_pages(pages);
    pages.account = account_of(heap_record, stack);
    if (pages.account && insert(pages)) {
        account_allocated(pages.account, pages.end - pages.start, 1);
        gauge_raise(heap_record, pages.end - pages.start);
    }
}

static bool is_recorded(uintptr_t address)
{
    const struct range *mapping = ranges_last_below(&mappings, address + 1);
    return mapping && mapping->end > address;
}

/* Another allocator maps memory while it starts up, and cannot yet serve what the recorder would allocate. So
 * these calls never start the recording. */
static bool enter(void)
{
    next_find();
    return settings.records_mmap && recorder_enter();
}

/* What malloc maps is counted in its own heap, and to unwind under its locks could call it again. */
static uint32_t stack_from(uintptr_t caller)
{
    return module_holds(MODULE_ALLOCATOR, caller) ? 0 : unwinder_record_stack(caller);
}

static void unlock_and_leave(bool has_failed)
{
    if (has_failed)
        this_thread.saved_errno = errno;
    recorder_unlock();
    recorder_leave();
}

EXPORTED void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
    if (!enter())
        return next.mmap(addr, len, prot, flags, fd, offset);
    uint32_t stack = flags & MAP_ANONYMOUS ? stack_from(CALLER) : 0;
    recorder_lock();
    void *start = next.mmap(addr, len, prot, flags, fd, offset);
    if (start != MAP_FAILED)
        add_pages(pages_at(start, len), stack);
    unlock_and_leave(start == MAP_FAILED);
    return start;
}

EXPORTED __typeof__(mmap64) mmap64 __attribute__((alias("mmap")));

EXPORTED int munmap(void *addr, size_t len)
{
    if (!enter())
        return next.munmap(addr, len);
    recorder_lock();
    int result = next.munmap(addr, len);
    if (result == 0)
        remove_pages(pages_at(addr, len));
    unlock_and_leave(result != 0);
    return result;
}

/* Like realloc, it frees the old pages and charges the new ones to its caller. */
EXPORTED void *mremap(void *addr, size_t old_len, size_t new_len, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *target = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(rest, void *) : NULL;
    va_end(rest);
    if (!enter())
        return next.mremap(addr, old_len, new_len, flags, target);
    uint32_t stack = stack_from(CALLER);
    recorder_lock();
    void *start = next.mremap(addr, old_len, new_len, flags, target);
    if (start != MAP_FAILED) {
        bool is_anonymous = is_recorded((uintptr_t)addr);
        if (!(flags & MREMAP_DONTUNMAP))
            remove_pages(pages_at(addr, old_len));
        add_pages(pages_at(start, new_len), is_anonymous ? stack : 0);
    }
    unlock_and_leave(start == MAP_FAILED);
    return start;
}
