/* Each heap has a sequence of its own, because Perfetto keeps one running total for a callsite in a sequence,
 * whatever the heap. A dump lists only the callstacks whose totals have changed. A heap that has
 * peaked since its last dump first gets one more, with the totals of that moment. */
#include "record/driver/profile.h"

#include "record/driver/callstacks.h"
#include "record/driver/totals.h"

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
    DUMP_IS_PEAK = 1853,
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

struct stack_totals {
    struct totals sum;
    bool is_due; /* To be listed in this dump. */
};

struct account {
    uint32_t record, callstack;
    struct totals counted;  /* In the dumps so far. */
    struct reading reading; /* During a dump. */
};

struct heap {
    uint32_t record;
    struct sequence sequence;
    uint64_t packet_count;
    uint64_t dump_time;  /* Of the newest. */
    uint64_t known_peak; /* The gauge's, as of the newest dump. */
    struct callstacks callstacks;
    HS_ARRAY(struct account) accounts;
    HS_ARRAY(struct stack_totals) stacks; /* By callstack id. */
};

struct moment {
    uint64_t time;
    bool is_peak;
};

struct profile {
    struct trace_file *file;
    int pid;
    const struct ledger_view *ledger; /* During a dump. */
    uint64_t previous_time, time;
    uint32_t next_record;
    hs_u32_array modules;
    HS_ARRAY(struct heap) heaps;
    struct hs_map heap_of_record;
    struct hs_buffer packet, dump, sample;
    struct hs_pool pool;
};

struct profile *profile_new(struct trace_file *file, int pid)
{
    struct profile *profile = allocated(malloc(sizeof *profile));
    *profile = (struct profile){.file = file,
                                .pid = pid,
                                .next_record = sizeof(struct ledger_header),
                                .pool = hs_pool_new(&file->env)};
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
    must(HS_PUSH(&profile->pool, &profile->heaps.at[heap].accounts, (struct account){record}));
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
    hs_wire_add_integer(packet, ERROR_PID, (uint32_t)profile->pid);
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

/* A child inherits its parent's accounts and uses few of them, so a stack waits for its first total. */
static bool count_account(struct profile *profile, struct heap *heap, struct account *account,
                          struct totals totals)
{
    if (memcmp(&totals, &account->counted, sizeof totals) == 0)
        return true;
    const struct account_record *body = body_of(profile, account->record, RECORD_ACCOUNT, sizeof *body);
    if (body && !account->callstack)
        account->callstack = use_callstack(profile, heap, body->key.stack, body->key.tag);
    if (!account->callstack)
        return false;
    struct stack_totals *stack = &heap->stacks.at[account->callstack];
    totals_add_rise(&stack->sum, account->counted, totals);
    stack->is_due = true;
    account->counted = totals;
    return true;
}

/* Writes the samples that are in profile->dump. */
static void write_packet(struct profile *profile, struct heap *heap, struct moment moment, bool is_continued)
{
    const struct ledger_header *header = profile->ledger->header;
    struct hs_bytes body =
        ledger_view_body(profile->ledger, heap->record, RECORD_HEAP, sizeof(struct heap_record));
    uint64_t interval = body.data ? ((const struct heap_record *)body.data)->interval : 0;
    struct hs_buffer *dump = &profile->dump;
    hs_wire_add_integer(dump, DUMP_PID, (uint32_t)profile->pid);
    hs_wire_add_integer(dump, DUMP_FROM_STARTUP, !header->is_forked);
    if (header->troubles & TROUBLE_NO_ROOM)
        hs_wire_add_integer(dump, DUMP_BUFFER_OVERRAN, true);
    hs_wire_add_integer(dump, DUMP_TIME, moment.time - profile->file->coarse_clock_lag);
    hs_wire_add_bytes(dump, DUMP_HEAP_NAME, hs_skip(body, sizeof(struct heap_record)));
    hs_wire_add_integer(dump, DUMP_INTERVAL, interval);
    hs_wire_add_integer(dump, DUMP_REQUESTED_INTERVAL, interval);
    hs_wire_add_integer(dump, DUMP_START_TIME, heap->dump_time - profile->file->coarse_clock_lag);
    if (moment.is_peak)
        hs_wire_add_integer(dump, DUMP_IS_PEAK, true);
    move_nested(&profile->packet, PROFILE_DUMPS, dump);
    hs_wire_add_integer(&profile->packet, PROFILE_CONTINUED, is_continued);
    hs_wire_add_integer(&profile->packet, PROFILE_INDEX, heap->packet_count++);
    trace_file_add(profile->file, &heap->sequence, moment.time, PAYLOAD_PROFILE, &profile->packet);
}

static bool write_dump(struct profile *profile, struct heap *heap, struct moment moment)
{
    bool is_sound = true;
    for (uint32_t i = 0; i < heap->accounts.count; i++) {
        struct account *account = &heap->accounts.at[i];
        is_sound &= count_account(profile, heap, account,
                                  moment.is_peak ? account->reading.at_peak : account->reading.now);
    }
    write_definitions(profile, heap, moment.time);
    for (uint32_t id = 0; id < heap->stacks.count; id++) {
        struct stack_totals *stack = &heap->stacks.at[id];
        if (!stack->is_due)
            continue;
        stack->is_due = false;
        if (profile->dump.bytes.count > PACKET_SIZE)
            write_packet(profile, heap, moment, true);
        hs_wire_add_integer(&profile->sample, SAMPLE_STACK, id);
        hs_wire_add_integer(&profile->sample, SAMPLE_ALLOCATED, stack->sum.allocated_bytes);
        hs_wire_add_integer(&profile->sample, SAMPLE_FREED, stack->sum.freed_bytes);
        hs_wire_add_integer(&profile->sample, SAMPLE_ALLOCATIONS, stack->sum.allocated_count);
        hs_wire_add_integer(&profile->sample, SAMPLE_FREES, stack->sum.freed_count);
        move_nested(&profile->dump, DUMP_SAMPLES, &profile->sample);
    }
    write_packet(profile, heap, moment, false);
    heap->dump_time = moment.time;
    return is_sound;
}

static bool read_accounts(const struct profile *profile, struct heap *heap, uint64_t peak)
{
    bool is_sound = true;
    for (uint32_t i = 0; i < heap->accounts.count; i++) {
        struct account *account = &heap->accounts.at[i];
        const struct account_record *body = body_of(profile, account->record, RECORD_ACCOUNT, sizeof *body);
        account->reading = body ? totals_read(body, peak, account->counted)
                                : (struct reading){account->counted, account->counted};
        is_sound &= body != NULL;
    }
    return is_sound;
}

static bool dump_heap(struct profile *profile, struct heap *heap, bool is_replaced)
{
    const struct heap_record *record = body_of(profile, heap->record, RECORD_HEAP, sizeof *record);
    if (!record)
        return false;
    uint64_t peak = record->peak;
    uint64_t peak_time = record->peak_end_time;
    bool is_sound = read_accounts(profile, heap, peak);
    /* Totals cannot fall from one dump to the next. So while the heap is climbing, this dump stops at the
     * newest peak, and the next can still show the one on which the climb ends. */
    bool may_lack_accounts = profile->ledger->header->used != profile->ledger->size;
    bool is_fresh = peak != heap->known_peak && (!peak_time || peak_time >= profile->time);
    bool is_climbing = record->peak != peak || (is_fresh && may_lack_accounts);
    if (is_climbing)
        is_sound &= read_accounts(profile, heap, record->peak);
    int64_t fall = 0;
    for (uint32_t i = 0; i < heap->accounts.count; i++) {
        struct reading *reading = &heap->accounts.at[i].reading;
        if (is_climbing)
            reading->now = reading->at_peak;
        if (is_replaced)
            reading->now = totals_all_freed(reading->now);
        fall = hs_wrapping_add(fall, totals_fall(*reading));
    }
    heap->dump_time = profile->previous_time;
    if (peak != heap->known_peak && fall > 0) {
        peak_time = peak_time && peak_time < profile->time ? peak_time : profile->time - 1;
        is_sound &= write_dump(profile, heap, (struct moment){HS_MAX(peak_time, heap->dump_time + 1), true});
    }
    if (!is_climbing)
        heap->known_peak = peak;
    return write_dump(profile, heap, (struct moment){profile->time, false}) && is_sound;
}

bool profile_dump(struct profile *profile, const struct ledger_view *ledger, uint64_t time, bool is_replaced)
{
    profile->ledger = ledger;
    profile->previous_time = profile->time ? profile->time : ledger->header->start_time;
    profile->time = HS_MAX(time, profile->previous_time + 2); /* With room for a peak between them. */
    bool is_sound = take_new_records(profile);
    for (uint32_t i = 0; i < profile->heaps.count; i++)
        is_sound &= dump_heap(profile, &profile->heaps.at[i], is_replaced);
    return is_sound;
}
