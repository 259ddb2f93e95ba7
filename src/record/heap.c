/* Samples are the points of a Poisson process over the bytes that a thread allocates. A block of s bytes
 * holds one with probability p = 1 - exp(-s / interval), and then stands for 1 / p blocks of its size, which
 * makes both bytes and counts unbiased. */
#include "record/heap.h"

#include "record/ledger.h"
#include "record/unwinder.h"

#include <math.h>

/* From this many intervals up, p is 1 to the precision of a double. */
enum { CERTAIN_INTERVALS = 37, LONGEST_NAME = 255 };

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

uint32_t account_of(uint32_t heap_record, uint32_t stack)
{
    struct account_key key = {.heap = heap_record, .stack = stack};
    struct hs_bytes tag = hs_head(hs_text(this_thread.tag), LONGEST_NAME);
    if (tag.size)
        key.tag = ledger_intern(RECORD_TAG, tag, tag.size);
    if (!heap_record || !stack)
        return 0;
    return ledger_intern(RECORD_ACCOUNT, hs_bytes_at(&key, sizeof key), sizeof(struct account_record));
}

/* There is one writer at a time, so this needs no locked instruction. */
static void raise_total(_Atomic uint64_t *total, uint64_t amount)
{
    atomic_store_explicit(total, atomic_load_explicit(total, memory_order_relaxed) + amount,
                          memory_order_release);
}

void account_allocated(struct sample sample)
{
    struct account_record *account = ledger_body(sample.account);
    raise_total(&account->allocated_bytes, sample.bytes);
    raise_total(&account->allocated_count, sample.count);
}

void account_freed(struct sample sample)
{
    struct account_record *account = ledger_body(sample.account);
    raise_total(&account->freed_bytes, sample.bytes);
    raise_total(&account->freed_count, sample.count);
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
        account_freed(entry->sample);
    else if ((entry = table_add(&heap->samples, address)))
        count_in_filter(heap, address, 1);
    if (entry)
        entry->sample = sample;
    else
        ledger_note_trouble(TROUBLE_NO_ROOM);
    return entry != NULL;
}

static void add_sample(struct heap *heap, uintptr_t address, struct sample sample, uintptr_t caller)
{
    uint32_t stack = unwinder_record_stack(caller);
    recorder_lock();
    sample.account = account_of(heap->record, stack);
    if (sample.account && (!address || keep(heap, address, sample)))
        account_allocated(sample);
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

/* The byte that holds the next point, counting from 1. */
static size_t draw_countdown(void)
{
    return 1 + (size_t)(-log(random_fraction()) * (double)settings.interval);
}

static uint64_t round_without_bias(double number)
{
    return (uint64_t)(number + random_fraction());
}

/* Returns whether the allocation is a sample, and moves the countdown past it. */
static bool draw(size_t *countdown, size_t size, struct sample *sample)
{
    *sample = (struct sample){.bytes = size, .count = 1};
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
        double blocks = -1 / expm1(-(double)size / (double)settings.interval);
        sample->bytes = round_without_bias(blocks * (double)size);
        sample->count = (uint32_t)round_without_bias(blocks);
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
    struct sample sample;
    if (draw(countdown, size, &sample))
        add_sample(heap, address, sample, caller);
    recorder_leave();
}

void heap_sampled(struct heap *heap, uintptr_t address, uint64_t bytes, uintptr_t caller)
{
    if (!recorder_enter())
        return;
    add_sample(heap, address, (struct sample){.bytes = bytes, .count = 1}, caller);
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
            account_freed(sample);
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
    if (!taken.account)
        return;
    recorder_lock();
    if (is_freed || !keep(heap, address, taken))
        account_freed(taken);
    recorder_unlock();
}
