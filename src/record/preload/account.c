#include "record/preload/account.h"

#include "record/preload/ledger.h"
#include "record/preload/recorder.h"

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

/* There is one writer at a time, so these need no locked instruction. */
static uint64_t get(const _Atomic uint64_t *number)
{
    return atomic_load_explicit(number, memory_order_relaxed);
}

static void set(_Atomic uint64_t *number, uint64_t value)
{
    atomic_store_explicit(number, value, memory_order_release);
}

static struct running_totals *totals_to_change(uint32_t record)
{
    struct account_record *account = ledger_body(record);
    const struct heap_record *heap = ledger_body(account->key.heap);
    uint64_t peak = get(&heap->peak);
    if (get(&account->saved_peak) != peak) {
        set(&account->saved.allocated_bytes, get(&account->now.allocated_bytes));
        set(&account->saved.allocated_count, get(&account->now.allocated_count));
        set(&account->saved.freed_bytes, get(&account->now.freed_bytes));
        set(&account->saved.freed_count, get(&account->now.freed_count));
        set(&account->saved_peak, peak);
    }
    return &account->now;
}

void account_allocated(uint32_t account, uint64_t bytes, uint32_t count)
{
    struct running_totals *totals = totals_to_change(account);
    set(&totals->allocated_bytes, get(&totals->allocated_bytes) + bytes);
    set(&totals->allocated_count, get(&totals->allocated_count) + count);
}

void account_freed(uint32_t account, uint64_t bytes, uint32_t count)
{
    struct running_totals *totals = totals_to_change(account);
    set(&totals->freed_bytes, get(&totals->freed_bytes) + bytes);
    set(&totals->freed_count, get(&totals->freed_count) + count);
}

void gauge_raise(uint32_t heap_record, uint64_t bytes)
{
    struct heap_record *heap = ledger_body(heap_record);
    heap->gauge += bytes;
    if (heap->gauge > get(&heap->peak)) {
        set(&heap->peak_end_time, 0);
        set(&heap->peak, heap->gauge);
    }
}

void gauge_lower(uint32_t heap_record, uint64_t bytes)
{
    struct heap_record *heap = ledger_body(heap_record);
    if (!get(&heap->peak_end_time))
        set(&heap->peak_end_time, ledger_now());
    heap->gauge -= bytes;
}
