/* Each heap has a sequence of its own, because Perfetto keeps one running total for a callsite in a sequence,
 * whatever the heap. A dump lists only the callstacks whose totals have changed. */
#include "shell/record/profile.h"

#include "shell/record/callstacks.h"

#include <stdlib.h>

enum { PROFILE_DUMPS = 5, PROFILE_CONTINUED = 6, PROFILE_INDEX = 7 };
enum {
    DUMP_PID = 1,
    DUMP_SAMPLES = 2,
    DUMP_FROM_STARTUP = 3,
    DUMP_BUFFER_OVERRAN = 7,
    DUMP_TIME = 9,
    DUMP_HEAP_NAME = 11,
    DUMP_INTERVAL = 12,
    DUMP_REQUESTED_INTERVAL = 13,
    DUMP_START_TIME = 15,
};
enum { SAMPLE_STACK = 1, SAMPLE_ALLOCATED = 2, SAMPLE_FREED = 3, SAMPLE_ALLOCATIONS = 5, SAMPLE_FREES = 6 };
enum {
    ERROR_PID = 1,
    ERROR_KIND = 2,
    ERROR_ADDRESS = 3,
    ERROR_SIZE = 4,
    ERROR_OFFSET = 5,
    ERROR_ALLOCATED_BY = 6,
    ERROR_FREED_BY = 7,
    ERROR_FOUND_BY = 8,
};
enum { PACKET_SIZE = 256 << 10 };

struct totals {
    uint64_t allocated_bytes, allocated_count, freed_bytes, freed_count;
};

struct stack_totals {
    struct totals sum;
    bool is_due; /* To be listed in this dump. */
};

struct heap {
    uint32_t record;
    struct sequence sequence;
    uint64_t packet_count;
    struct callstacks callstacks;
    HS_ARRAY(struct stack_totals) stacks; /* By callstack id. */
};

struct account {
    uint32_t record, heap, callstack;
    struct totals counted;
};

struct profile {
    struct trace_file *file;
    const struct ledger_view *ledger; /* During a dump. */
    uint64_t previous_time, time;
    uint32_t next_record;
    hs_u32_array modules;
    HS_ARRAY(struct heap) heaps;
    struct hs_map heap_of_record;
    HS_ARRAY(struct account) accounts;
    struct hs_buffer packet, dump, sample;
    struct hs_pool pool;
};

struct profile *profile_new(struct trace_file *file)
{
    struct profile *profile = allocated(malloc(sizeof *profile));
    *profile = (struct profile){
        .file = file, .next_record = sizeof(struct ledger_header), .pool = hs_pool_new(&file->env)};
    profile->packet = profile->dump = profile->sample = hs_buffer_new(&profile->pool);
    return profile;
}

void profile_free(struct profile *profile)
{
    hs_pool_clear(&profile->pool);
    free(profile);
}

static void write_definitions(struct profile *profile, struct heap *heap, uint64_t time)
{
    must(heap->callstacks.definitions.status);
    if (heap->callstacks.definitions.bytes.count)
        trace_file_add(profile->file, &heap->sequence, time, PAYLOAD_INTERNED_DATA,
                       &heap->callstacks.definitions);
}

/* Even the stack of an error is listed in the dump, or Perfetto would find symbols for frames that it lacks.
 */
static uint32_t use_callstack(struct profile *profile, struct heap *heap, uint32_t stack, uint32_t tag)
{
    uint32_t frame_count = heap->callstacks.frames.entries.count;
    uint32_t id = callstacks_intern(&heap->callstacks, profile->ledger, &profile->modules, stack, tag);
    profile->file->has_nameless_frames |= heap->callstacks.frames.entries.count > frame_count;
    if (id) {
        must(HS_EXTEND(&profile->pool, &heap->stacks, (uint64_t)id + 1));
        heap->stacks.at[id].is_due = true;
    }
    if (heap->callstacks.definitions.bytes.count > PACKET_SIZE)
        write_definitions(profile, heap, profile->time);
    return id;
}

static const void *body_of(const struct profile *profile, uint32_t record, enum record_type type, size_t size)
{
    return ledger_view_body(profile->ledger, record, type, size).data;
}

static bool add_account(struct profile *profile, uint32_t record)
{
    const struct account_record *body = body_of(profile, record, RECORD_ACCOUNT, sizeof *body);
    uint32_t heap = body ? hs_map_get(&profile->heap_of_record, body->key.heap) : HS_NONE;
    if (heap == HS_NONE)
        return false;
    struct account account = {record, heap};
    must(HS_PUSH(&profile->pool, &profile->accounts, account));
    return true;
}

static void add_error_stack(struct profile *profile, struct heap *heap, uint32_t field, uint32_t stack)
{
    uint32_t id = use_callstack(profile, heap, stack, 0);
    if (id)
        hs_wire_add_integer(&profile->packet, field, id);
}

static bool write_error(struct profile *profile, uint32_t record)
{
    const struct error_record *error = body_of(profile, record, RECORD_ERROR, sizeof *error);
    uint32_t place = error ? hs_map_get(&profile->heap_of_record, error->heap) : HS_NONE;
    if (place == HS_NONE)
        return false;
    struct heap *heap = &profile->heaps.at[place];
    struct hs_buffer *packet = &profile->packet;
    hs_wire_add_integer(packet, ERROR_PID, (uint32_t)profile->ledger->header->pid);
    hs_wire_add_integer(packet, ERROR_KIND, error->kind);
    hs_wire_add_integer(packet, ERROR_ADDRESS, error->address);
    if (error->is_in_block)
        hs_wire_add_integer(packet, ERROR_SIZE, error->size);
    if (error->is_in_block && error->kind != ERROR_DOUBLE_FREE) /* Zigzag. */
        hs_wire_add_integer(packet, ERROR_OFFSET,
                            (uint64_t)error->offset << 1 ^ -(uint64_t)(error->offset < 0));
    add_error_stack(profile, heap, ERROR_ALLOCATED_BY, error->allocated_by);
    add_error_stack(profile, heap, ERROR_FREED_BY, error->freed_by);
    add_error_stack(profile, heap, ERROR_FOUND_BY, error->found_by);
    write_definitions(profile, heap, error->time);
    trace_file_add(profile->file, &heap->sequence, error->time, PAYLOAD_HEAP_ERROR, packet);
    return true;
}

static bool take_record(struct profile *profile, uint32_t record, enum record_type type)
{
    switch (type) {
    case RECORD_MODULE:
        must(HS_PUSH(&profile->pool, &profile->modules, record));
        return true;
    case RECORD_HEAP:
        must(hs_map_put(&profile->pool, &profile->heap_of_record, record, profile->heaps.count));
        must(HS_PUSH(&profile->pool, &profile->heaps,
                     (struct heap){.record = record, .callstacks = callstacks_new(&profile->pool)}));
        return true;
    case RECORD_ACCOUNT:
        return add_account(profile, record);
    case RECORD_ERROR:
        return write_error(profile, record);
    default:
        return type == RECORD_VOID || type == RECORD_TAG || type == RECORD_STACK;
    }
}

static bool take_new_records(struct profile *profile)
{
    bool is_sound = true;
    enum record_type type;
    for (uint32_t record = profile->next_record;
         ledger_view_step(profile->ledger, &profile->next_record, &type); record = profile->next_record)
        is_sound &= take_record(profile, record, type);
    return is_sound && profile->next_record == profile->ledger->size;
}

/* Frees are read first, so that a running process never shows more freed than allocated. */
static struct totals read_totals(const struct account_record *body, bool is_replaced)
{
    struct totals totals;
    totals.freed_bytes = body->freed_bytes;
    totals.freed_count = body->freed_count;
    totals.allocated_bytes = body->allocated_bytes;
    totals.allocated_count = body->allocated_count;
    if (is_replaced) {
        totals.freed_bytes = totals.allocated_bytes;
        totals.freed_count = totals.allocated_count;
    }
    return totals;
}

/* A child inherits its parent's accounts and uses few of them, so a stack waits for its first total. */
static bool count_account(struct profile *profile, struct account *account, bool is_replaced)
{
    const struct account_record *body = body_of(profile, account->record, RECORD_ACCOUNT, sizeof *body);
    if (!body)
        return false;
    struct totals now = read_totals(body, is_replaced);
    if (memcmp(&now, &account->counted, sizeof now) == 0)
        return true;
    struct heap *heap = &profile->heaps.at[account->heap];
    if (!account->callstack)
        account->callstack = use_callstack(profile, heap, body->key.stack, body->key.tag);
    if (!account->callstack)
        return false;
    struct stack_totals *stack = &heap->stacks.at[account->callstack];
    stack->sum.allocated_bytes += now.allocated_bytes - account->counted.allocated_bytes;
    stack->sum.allocated_count += now.allocated_count - account->counted.allocated_count;
    stack->sum.freed_bytes += now.freed_bytes - account->counted.freed_bytes;
    stack->sum.freed_count += now.freed_count - account->counted.freed_count;
    stack->is_due = true;
    account->counted = now;
    return true;
}

/* Writes the samples that are in profile->dump. */
static void write_packet(struct profile *profile, struct heap *heap, bool is_continued)
{
    const struct ledger_header *header = profile->ledger->header;
    struct hs_bytes body =
        ledger_view_body(profile->ledger, heap->record, RECORD_HEAP, sizeof(struct heap_record));
    uint64_t interval = body.data ? ((const struct heap_record *)body.data)->interval : 0;
    struct hs_buffer *dump = &profile->dump;
    hs_wire_add_integer(dump, DUMP_PID, (uint32_t)header->pid);
    hs_wire_add_integer(dump, DUMP_FROM_STARTUP, !header->is_forked);
    if (header->troubles & TROUBLE_NO_ROOM)
        hs_wire_add_integer(dump, DUMP_BUFFER_OVERRAN, true);
    hs_wire_add_integer(dump, DUMP_TIME, profile->time - profile->file->coarse_clock_lag);
    hs_wire_add_bytes(dump, DUMP_HEAP_NAME, hs_skip(body, sizeof(struct heap_record)));
    hs_wire_add_integer(dump, DUMP_INTERVAL, interval);
    hs_wire_add_integer(dump, DUMP_REQUESTED_INTERVAL, interval);
    hs_wire_add_integer(dump, DUMP_START_TIME, profile->previous_time - profile->file->coarse_clock_lag);
    move_nested(&profile->packet, PROFILE_DUMPS, dump);
    hs_wire_add_integer(&profile->packet, PROFILE_CONTINUED, is_continued);
    hs_wire_add_integer(&profile->packet, PROFILE_INDEX, heap->packet_count++);
    trace_file_add(profile->file, &heap->sequence, profile->time, PAYLOAD_PROFILE, &profile->packet);
}

static void write_heap(struct profile *profile, struct heap *heap)
{
    write_definitions(profile, heap, profile->time);
    for (uint32_t id = 0; id < heap->stacks.count; id++) {
        struct stack_totals *stack = &heap->stacks.at[id];
        if (!stack->is_due)
            continue;
        stack->is_due = false;
        if (profile->dump.bytes.count > PACKET_SIZE)
            write_packet(profile, heap, true);
        hs_wire_add_integer(&profile->sample, SAMPLE_STACK, id);
        hs_wire_add_integer(&profile->sample, SAMPLE_ALLOCATED, stack->sum.allocated_bytes);
        hs_wire_add_integer(&profile->sample, SAMPLE_FREED, stack->sum.freed_bytes);
        hs_wire_add_integer(&profile->sample, SAMPLE_ALLOCATIONS, stack->sum.allocated_count);
        hs_wire_add_integer(&profile->sample, SAMPLE_FREES, stack->sum.freed_count);
        move_nested(&profile->dump, DUMP_SAMPLES, &profile->sample);
    }
    write_packet(profile, heap, false);
}

bool profile_dump(struct profile *profile, const struct ledger_view *ledger, uint64_t time, bool is_replaced)
{
    profile->ledger = ledger;
    profile->previous_time = profile->time ? profile->time : ledger->header->start_time;
    profile->time = HS_MAX(time, profile->previous_time + 1);
    bool is_sound = take_new_records(profile);
    for (uint32_t i = 0; i < profile->accounts.count; i++)
        is_sound &= count_account(profile, &profile->accounts.at[i], is_replaced);
    for (uint32_t i = 0; i < profile->heaps.count; i++)
        write_heap(profile, &profile->heaps.at[i]);
    return is_sound;
}
