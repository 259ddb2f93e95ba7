/* Samples are the points of a Poisson process over the bytes that a thread allocates. A block of s bytes
 * holds one with probability p = 1 - exp(-s / interval), and then stands for 1 / p blocks of its size, which
 * makes both bytes and counts unbiased.
 *
 * The highest that a sum of samples ever gets is mostly its luckiest moment. So the moment of the peak is
 * told by a second, independent process, whose samples have no stacks and go only into the heap's gauge. One
 * countdown, at twice the rate, serves both. */
#include "record/preload/heap.h"

#include "record/preload/account.h"
#include "record/preload/ledger.h"
#include "record/preload/unwinder.h"

#include <math.h>

/* From this many intervals up, p is 1 to the precision of a double. */
enum { CERTAIN_INTERVALS = 37 };

struct heap malloc_heap;
static struct heap *newest_heap;

uint32_t heap_add_record(const char *name, uint64_t interval)
{
    struct heap_record record = {interval};
    return ledger_add(RECORD_HEAP, hs_bytes_at(&record, sizeof record), hs_head(hs_text(name), LONGEST_NAME));
}

void heap_open(struct heap *heap, const char *name)
{
    recorder_lock();
    heap->record = heap_add_record(name, settings.interval);
    heap->older = newest_heap;
    newest_heap = heap;
    recorder_unlock();
}

void heap_watch_every_free(struct heap *heap)
{
    memset((void *)heap->filter, UINT8_MAX, sizeof heap->filter);
}

/* The filters stay as they are: too high a count only costs a look in the table. */
void heap_forget_samples(void)
{
    for (struct heap *heap = newest_heap; heap; heap = heap->older)
        table_clear(&heap->samples);
}

struct draw {
    uint64_t bytes;
    uint32_t count;
    bool is_reported, is_gauged;
};

static bool is_sample(struct sample sample)
{
    return sample.account || sample.is_gauged;
}

static void count_as_freed(const struct heap *heap, struct sample sample)
{
    if (sample.account)
        account_freed(sample.account, sample.bytes, sample.count);
    if (sample.is_gauged)
        gauge_lower(heap->record, sample.bytes);
}

/* A count that reaches the top stays there. */
static void count_in_filter(struct heap *heap, uintptr_t address, int change)
{
    _Atomic uint8_t *place = &heap->filter[heap_filter_place(address)];
    uint8_t count = atomic_load_explicit(place, memory_order_relaxed);
    if (count != UINT8_MAX)
        atomic_store_explicit(place, (uint8_t)(count + change), memory_order_relaxed);
}

static bool keep(struct heap *heap, uintptr_t address, struct sample sample)
{
    struct entry *entry = table_find(&heap->samples, address);
    if (entry) /* Its free was never reported. */
        count_as_freed(heap, entry->sample);
    else if ((entry = table_add(&heap->samples, address)))
        count_in_filter(heap, address, 1);
    if (entry)
        entry->sample = sample;
    else
        ledger_note_trouble(TROUBLE_NO_ROOM);
    return entry != NULL;
}

static void add_sample(struct heap *heap, uintptr_t address, struct draw drawn, uintptr_t caller)
{
    uint32_t stack = drawn.is_reported ? unwinder_record_stack(caller) : 0;
    recorder_lock();
    struct sample sample = {
        .bytes = drawn.bytes,
        .count = drawn.count,
        .account = drawn.is_reported ? account_of(heap->record, stack) : 0,
        .is_gauged = drawn.is_gauged && heap->record && ledger_is_writable(),
    };
    if (is_sample(sample) && (!address || keep(heap, address, sample))) {
        if (sample.account)
            account_allocated(sample.account, sample.bytes, sample.count);
        if (sample.is_gauged)
            gauge_raise(heap->record, sample.bytes);
    }
    recorder_unlock();
}

/* Above 0 and below 1, from a SplitMix64 generator. */
static double random_fraction(void)
{
    uint64_t bits = this_thread.random += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return ((double)((bits ^ bits >> 31) >> 12) + 0.5) * 0x1p-52;
}

/* The byte that holds the next point of either process, counting from 1. */
static size_t draw_countdown(void)
{
    return 1 + (size_t)(-log(random_fraction()) * (double)settings.interval / 2);
}

static uint64_t round_without_bias(double number)
{
    return (uint64_t)(number + random_fraction());
}

/* Returns whether the allocation is a sample, and moves the countdown past it. */
static bool draw(size_t *countdown, size_t size, struct draw *drawn)
{
    *drawn = (struct draw){size, 1, true, true};
    if (settings.interval == 1)
        return true;
    if (!this_thread.random)
        this_thread.random = ledger_now() * 0xd6e8feb86659fd93U ^ (uintptr_t)&this_thread;
    if (!*countdown)
        *countdown = draw_countdown();
    if (heap_skips(countdown, size))
        return false;
    *countdown = draw_countdown();
    if (size / CERTAIN_INTERVALS < settings.interval) {
        double p = -expm1(-(double)size / (double)settings.interval);
        /* Given a point of either, the odds of only the first, both and only the second are 1-p : p : 1-p. */
        double place = random_fraction() * (2 - p);
        drawn->is_reported = place < 1;
        drawn->is_gauged = place >= 1 - p;
        drawn->bytes = round_without_bias((double)size / p);
        drawn->count = drawn->is_reported ? (uint32_t)round_without_bias(1 / p) : 0;
    }
    return true;
}

void heap_allocated(struct heap *heap, size_t *countdown, uintptr_t address, size_t size, uintptr_t caller)
{
    if (!recorder_enter()) {
        if (recorder_phase == PHASE_OFF)
            *countdown = SIZE_MAX;
        return;
    }
    struct draw drawn;
    if (draw(countdown, size, &drawn))
        add_sample(heap, address, drawn, caller);
    recorder_leave();
}

void heap_sampled(struct heap *heap, uintptr_t address, uint64_t bytes, uintptr_t caller)
{
    if (!recorder_enter())
        return;
    add_sample(heap, address, (struct draw){bytes, 1, true, true}, caller);
    recorder_leave();
}

/* This also runs inside the recorder, where libunwind can make libc free a block that was sampled. */
static struct sample remove_sample(struct heap *heap, uintptr_t address, bool is_freed)
{
    struct sample sample = {0};
    if (this_thread.holds_lock || !table_may_hold(&heap->samples, address))
        return sample;
    recorder_lock();
    struct entry *entry = table_find(&heap->samples, address);
    if (entry) {
        sample = entry->sample;
        table_remove(&heap->samples, entry);
        count_in_filter(heap, address, -1);
        if (is_freed)
            count_as_freed(heap, sample);
    }
    recorder_unlock();
    return sample;
}

void heap_freed(struct heap *heap, uintptr_t address)
{
    remove_sample(heap, address, true);
}

struct sample heap_take(struct heap *heap, uintptr_t address)
{
    return remove_sample(heap, address, false);
}

void heap_settle(struct heap *heap, uintptr_t address, struct sample taken, bool is_freed)
{
    if (!is_sample(taken))
        return;
    recorder_lock();
    if (is_freed || !keep(heap, address, taken))
        count_as_freed(heap, taken);
    recorder_unlock();
}
