/* A block, inside the allocation that is made for it:
 *
 *     | padding, if aligned | guard | the block, poisoned once freed | guard |
 *
 * All that is known about a block is kept in a table, where a stray write is unlikely to land. */
#include "record/preload/guard.h"

#include "record/preload/heap.h"
#include "record/preload/ledger.h"
#include "record/preload/next.h"
#include "record/preload/unwinder.h"

#include <errno.h>
#include <stdalign.h>

/* Neither byte is ASCII, and a pointer made of them faults. */
enum {
    GUARD_SHIFT = 5,
    GUARD_SIZE = 1 << GUARD_SHIFT,
    GUARD_BYTE = 0xab,
    POISON_BYTE = 0xdd,
    SIZE_BITS = 55
};

static struct table blocks;
static atomic_bool has_strays;

/* Freed blocks, oldest first, in a ring. */
static struct {
    uint8_t **at;
    size_t first, count, capacity;
    uint64_t bytes;
} quarantine;

void guard_note_stray(void)
{
    has_strays = true;
}

/* What the recorder itself makes libc allocate has no stack. */
static uint32_t current_stack(uintptr_t caller)
{
    if (!recorder_enter())
        return 0;
    uint32_t stack = unwinder_record_stack(caller);
    recorder_leave();
    return stack;
}

static uint8_t *start_of(const struct entry *entry)
{
    return (uint8_t *)entry->key; /* NOLINT(performance-no-int-to-ptr) */
}

static size_t front_of(struct guarded_block block)
{
    return (size_t)1 << block.front_shift;
}

static size_t footprint_of(struct guarded_block block)
{
    return front_of(block) + block.size + GUARD_SIZE;
}

static void *allocate_around(size_t alignment, struct guarded_block block, bool is_zeroed)
{
    if (alignment > alignof(max_align_t))
        return next.memalign(front_of(block), footprint_of(block));
    return is_zeroed ? next.calloc(footprint_of(block), 1) : next.malloc(footprint_of(block));
}

void *guard_allocate(size_t alignment, size_t size, bool is_zeroed, uintptr_t caller)
{
    struct guarded_block block = {.size = size, .front_shift = GUARD_SHIFT};
    uint8_t *allocation = NULL;
    if ((size | alignment) >> SIZE_BITS == 0) {
        while (front_of(block) < alignment)
            block.front_shift++;
        allocation = allocate_around(alignment, block, is_zeroed);
    }
    if (allocation) {
        uint8_t *start = allocation + front_of(block);
        memset(start - GUARD_SIZE, GUARD_BYTE, GUARD_SIZE);
        memset(start + size, GUARD_BYTE, GUARD_SIZE);
        block.allocated_by = current_stack(caller);
        recorder_lock();
        struct entry *entry = table_add(&blocks, (uintptr_t)start);
        if (entry)
            entry->block = block;
        recorder_unlock();
        if (entry)
            return start;
        next.free(allocation);
    }
    errno = ENOMEM;
    return NULL;
}

static void report(enum error_kind kind, const struct entry *entry, int64_t offset, uint32_t found_by)
{
    ledger_add_error((struct error_record){
        .kind = kind,
        .is_in_block = true,
        .address = entry->key,
        .size = entry->block.size,
        .offset = offset,
        .heap = malloc_heap.record,
        .allocated_by = entry->block.allocated_by,
        .freed_by = entry->block.freed_by,
        .found_by = found_by,
    });
}

/* Reports the first of `size` bytes at `offset` that is not `expected`, and mends them, to report it once. */
static void check_bytes(const struct entry *entry, int64_t offset, size_t size, uint8_t expected,
                        enum error_kind kind, uint32_t found_by)
{
    uint8_t *bytes = start_of(entry) + offset;
    if (size == 0 || (bytes[0] == expected && memcmp(bytes, bytes + 1, size - 1) == 0))
        return;
    size_t first = 0;
    while (first < size - 1 && bytes[first] == expected)
        first++;
    report(kind, entry, offset + (int64_t)first, found_by);
    memset(bytes, expected, size);
}

static void check(const struct entry *entry, uint32_t found_by)
{
    size_t size = entry->block.size;
    if (entry->block.is_freed) {
        check_bytes(entry, -GUARD_SIZE, size + 2 * GUARD_SIZE, POISON_BYTE, ERROR_WRITE_AFTER_FREE, found_by);
    } else {
        check_bytes(entry, -GUARD_SIZE, GUARD_SIZE, GUARD_BYTE, ERROR_UNDERRUN, found_by);
        check_bytes(entry, (int64_t)size, GUARD_SIZE, GUARD_BYTE, ERROR_OVERRUN, found_by);
    }
}

void guard_check_all(void)
{
    for (struct entry *entry = NULL; (entry = table_next(&blocks, entry));)
        check(entry, 0);
}

/* The search for the block that the pointer is in is slow, so it stops when errors are no longer kept. */
static void report_invalid_free(uintptr_t address, uint32_t found_by)
{
    static unsigned searches;
    struct entry *entry = searches++ < MOST_ERRORS ? table_next(&blocks, NULL) : NULL;
    while (entry && address - (entry->key - GUARD_SIZE) >= entry->block.size + 2 * GUARD_SIZE)
        entry = table_next(&blocks, entry);
    if (entry)
        report(ERROR_INVALID_FREE, entry, (int64_t)(address - entry->key), found_by);
    else
        ledger_add_error((struct error_record){.kind = ERROR_INVALID_FREE,
                                               .address = address,
                                               .heap = malloc_heap.record,
                                               .found_by = found_by});
}

/* Returns the allocation, for the caller to free once it has unlocked. */
static void *forget(struct entry *entry)
{
    void *allocation = start_of(entry) - front_of(entry->block);
    table_remove(&blocks, entry);
    return allocation;
}

static bool enter_quarantine(struct entry *entry)
{
    size_t old_capacity = quarantine.capacity;
    if (footprint_of(entry->block) > settings.quarantine ||
        !map_reserve(&quarantine.at, &quarantine.capacity, quarantine.count, sizeof *quarantine.at))
        return false;
    if (quarantine.capacity != old_capacity) /* The part that had wrapped around follows the rest. */
        memcpy(quarantine.at + old_capacity, quarantine.at, quarantine.first * sizeof *quarantine.at);
    quarantine.at[(quarantine.first + quarantine.count++) & (quarantine.capacity - 1)] = start_of(entry);
    quarantine.bytes += footprint_of(entry->block);
    entry->block.is_freed = true;
    memset(start_of(entry) - GUARD_SIZE, POISON_BYTE, entry->block.size + 2 * GUARD_SIZE);
    return true;
}

/* Returns an allocation to free, or NULL if the quarantine is within its bounds. */
static void *leave_quarantine(uint32_t found_by)
{
    if (quarantine.bytes <= settings.quarantine)
        return NULL;
    struct entry *entry = table_find(&blocks, (uintptr_t)quarantine.at[quarantine.first]);
    quarantine.first = (quarantine.first + 1) & (quarantine.capacity - 1);
    quarantine.count--;
    quarantine.bytes -= footprint_of(entry->block);
    check(entry, found_by);
    return forget(entry);
}

/* Returns an allocation to free, or NULL. */
static void *take_back(void *block, uint32_t stack)
{
    struct entry *entry = table_find(&blocks, (uintptr_t)block);
    if (!entry && has_strays)
        return block;
    if (!entry) {
        report_invalid_free((uintptr_t)block, stack);
    } else if (entry->block.is_freed) {
        report(ERROR_DOUBLE_FREE, entry, 0, stack);
    } else {
        entry->block.freed_by = stack;
        check(entry, stack);
        return enter_quarantine(entry) ? leave_quarantine(stack) : forget(entry);
    }
    return NULL;
}

void guard_free(void *block, uintptr_t caller)
{
    if (this_thread.holds_lock) /* A signal handler has interrupted the recorder. To leak is safe. */
        return;
    uint32_t stack = current_stack(caller);
    recorder_lock();
    for (void *allocation = take_back(block, stack); allocation; allocation = leave_quarantine(stack)) {
        recorder_unlock();
        next.free(allocation);
        recorder_lock();
    }
    recorder_unlock();
}

size_t guard_size_of(void *block)
{
    bool locks = !this_thread.holds_lock;
    if (locks)
        recorder_lock();
    const struct entry *entry = table_find(&blocks, (uintptr_t)block);
    size_t size = entry ? entry->block.size : 0;
    if (locks)
        recorder_unlock();
    return !entry && has_strays ? next.malloc_usable_size(block) : size;
}
