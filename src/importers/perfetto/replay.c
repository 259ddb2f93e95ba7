/* The second pass: applies the queued payloads in time order, and equal times in file order.
 *
 * Heap graphs and profiles are the bulk of a big trace, and decoding them is up to half the work. So while
 * this thread builds the rows of one packet, others read and decode the next ones. */
#include "base/file.h"
#include "base/parallel.h"
#include "base/pipeline.h"
#include "base/sort.h"
#include "importers/blame.h"
#include "importers/perfetto/graph_batch.h"
#include "importers/perfetto/payloads.h"
#include "importers/perfetto/profile_batch.h"
#include "trackers/deobfuscation.h"

enum { WORTH_A_THREAD = 64 << 10, FEW_SLOTS = 4, PROFILE_READ_AHEAD = 16 << 20 };

/* A payload, read back from the spool. */
struct loaded {
    struct hs_pool pool;
    hs_u8_array buffer;
    struct hs_bytes bytes;
    struct hs_graph_batch graph;
    struct hs_profile_batch profile;
    int read_error;
    hs_status status;
};

struct replay {
    struct hs_perfetto *importer;
    uint32_t *order; /* Places in the queue. */
    uint32_t count;
    uint64_t bytes_done, bytes_total;
    hs_u32_array pipelined; /* The positions that go through the pipeline. */
    uint32_t pipelined_done;
    struct hs_pipeline pipeline;
    struct loaded slots[HS_MOST_PIPELINE_SLOTS + 1]; /* The last is for all other payloads. */
};

hs_status hs_enqueue(struct hs_perfetto *importer, enum hs_packet_field field,
                     const struct hs_payload *payload)
{
    struct hs_sequence *sequence = payload->sequence;
    if (!sequence->epoch) {
        sequence->epoch = hs_arena_alloc(importer->pool, &importer->lasting, sizeof *sequence->epoch);
        if (!sequence->epoch)
            return HS_NOMEM;
        *sequence->epoch = (struct hs_epoch){sequence, importer->epochs++, .interned = sequence->interned};
    }
    if (payload->unconverted.clock)
        HS_TRY(HS_PUSH(importer->pool, &importer->untimed,
                       (struct hs_untimed){importer->queue.count, payload->unconverted}));
    else
        importer->latest_ts = HS_MAX(importer->latest_ts, payload->ts);
    struct hs_queued queued = {
        .ts = payload->ts,
        .offset = importer->offset,
        .epoch = sequence->epoch,
        .defaults = sequence->defaults,
        .field = field,
    };
    HS_TRY(hs_spool_keep(importer->spool, payload->bytes, payload->input_offset, &queued.bytes));
    return HS_PUSH(importer->pool, &importer->queue, queued);
}

/* A snapshot may come after the packets that need it. A payload that still has no time loses its epoch. */
static void retry_untimed(struct hs_perfetto *importer)
{
    for (uint32_t i = 0; i < importer->untimed.count; i++) {
        struct hs_queued *queued = &importer->queue.at[importer->untimed.at[i].place];
        hs_enter_machine(importer, queued->epoch->sequence->machine);
        enum hs_stat why;
        if (!hs_clocks_convert(&importer->machine->clocks, importer->untimed.at[i].time, &queued->ts, &why)) {
            hs_count(importer->store, why);
            hs_count(importer->store, HS_STAT_CLOCK_SYNC_FAILURE_UNDEFERRABLE_PACKET_LOSS);
            queued->epoch = NULL;
        }
    }
}

static hs_status sort_queue(struct replay *replay)
{
    struct hs_perfetto *importer = replay->importer;
    uint64_t *times = hs_alloc(importer->pool, importer->queue.count, sizeof *times);
    replay->order = hs_alloc(importer->pool, importer->queue.count, sizeof *replay->order);
    if (!times || !replay->order)
        return HS_NOMEM;
    for (uint32_t place = 0; place < importer->queue.count; place++) {
        const struct hs_queued *queued = &importer->queue.at[place];
        if (!queued->epoch)
            continue;
        if (queued->ts < 0) {
            hs_count(importer->store, HS_STAT_TRACE_SORTER_NEGATIVE_TIMESTAMP_DROPPED);
            continue;
        }
        queued->epoch->profile_packets_left += queued->field == HS_PACKET_HEAP_PROFILE;
        replay->bytes_total += queued->bytes.size;
        times[replay->count] = (uint64_t)queued->ts;
        replay->order[replay->count++] = place;
    }
    HS_TRY(hs_sort_by_key(importer->pool->env, times, replay->order, replay->count));
    hs_free(importer->pool, times);
    return HS_OK;
}

static const struct hs_queued *queued_at(const struct replay *replay, uint32_t position)
{
    return &replay->importer->queue.at[replay->order[position]];
}

/* The packets of a dump share their time, so its size is known before it is read. */
static void measure_graphs(const struct replay *replay)
{
    for (uint32_t position = replay->count; position-- > 0;) {
        struct hs_queued *queued = &replay->importer->queue.at[replay->order[position]];
        if (queued->field != HS_PACKET_HEAP_GRAPH)
            continue;
        const struct hs_queued *later = queued->epoch->sequence->later_graph;
        queued->graph_bytes =
            queued->bytes.size + (later && later->ts == queued->ts ? later->graph_bytes : 0);
        queued->epoch->sequence->later_graph = queued;
    }
}

/* Runs on any thread, and changes nothing but the slot. */
static void load(struct loaded *loaded, const struct hs_queued *queued)
{
    loaded->status = HS_OK;
    loaded->read_error = hs_spool_read(&queued->bytes, &loaded->pool, &loaded->buffer, &loaded->bytes);
    if (loaded->read_error)
        return;
    if (queued->field == HS_PACKET_HEAP_GRAPH)
        loaded->status = hs_decode_graph(&loaded->pool, loaded->bytes, &loaded->graph);
    else if (queued->field == HS_PACKET_HEAP_PROFILE)
        loaded->status = hs_decode_profile(&loaded->pool, loaded->bytes, &loaded->profile);
}

static bool is_pipelined(const struct hs_queued *queued)
{
    return (queued->field == HS_PACKET_HEAP_GRAPH || queued->field == HS_PACKET_HEAP_PROFILE) &&
           queued->bytes.size >= WORTH_A_THREAD;
}

static void load_pipelined(void *context, uint32_t item)
{
    struct replay *replay = context;
    load(&replay->slots[item % replay->pipeline.slots], queued_at(replay, replay->pipelined.at[item]));
}

/* A graph's rows are built packet by packet. A profile's are built all at once at the end of each dump, and
 * the other threads would soon have filled a few slots. More are not worth running into a memory limit. */
static uint32_t slots_needed(const struct replay *replay)
{
    uint64_t slots = replay->importer->pool->env->memory_limit ? FEW_SLOTS : HS_MOST_PIPELINE_SLOTS;
    for (uint32_t item = 0; item < replay->pipelined.count; item++) {
        const struct hs_queued *queued = queued_at(replay, replay->pipelined.at[item]);
        if (queued->field == HS_PACKET_HEAP_GRAPH)
            return FEW_SLOTS;
        slots = HS_MIN(slots, PROFILE_READ_AHEAD / queued->bytes.size);
    }
    return (uint32_t)HS_MAX(slots, FEW_SLOTS);
}

static hs_status start_pipeline(struct replay *replay)
{
    for (uint32_t position = 0; position < replay->count; position++)
        if (is_pipelined(queued_at(replay, position)))
            HS_TRY(HS_PUSH(replay->importer->pool, &replay->pipelined, position));
    /* A small trace needs no threads, and so no count of the cores. */
    struct hs_env *env = replay->importer->pool->env;
    const unsigned threads = replay->bytes_total >= WORTH_A_THREAD ? hs_thread_count(env) : 1;
    if (threads > 1)
        hs_pager_open(&env->pager);
    /* The pager is one of the threads, unless that leaves none to decode. It sleeps most of the time. */
    hs_pipeline_start(&replay->pipeline, threads > 2 ? threads - 1 : threads, replay->pipelined.count,
                      slots_needed(replay), load_pipelined, replay);
    return HS_OK;
}

static struct loaded *load_next(struct replay *replay, const struct hs_queued *queued)
{
    if (is_pipelined(queued)) {
        hs_pipeline_take(&replay->pipeline, replay->pipelined_done);
        return &replay->slots[replay->pipelined_done++ % replay->pipeline.slots];
    }
    load(&replay->slots[HS_MOST_PIPELINE_SLOTS], queued);
    return &replay->slots[HS_MOST_PIPELINE_SLOTS];
}

static hs_status replay_pass(struct replay *replay, enum hs_pass pass)
{
    struct hs_perfetto *importer = replay->importer;
    for (uint32_t position = 0; position < replay->count; position++) {
        const struct hs_queued *queued = queued_at(replay, position);
        const struct hs_payload_kind *kind = hs_payload_kind(queued->field);
        if (kind->pass != pass)
            continue;
        struct loaded *loaded = load_next(replay, queued);
        HS_TRY(hs_read_status(importer->pool->env, loaded->read_error));
        HS_TRY(loaded->status);
        struct hs_payload payload = {
            .bytes = loaded->bytes,
            .ts = queued->ts,
            .sequence = queued->epoch->sequence,
            .epoch = queued->epoch,
            .defaults = queued->defaults,
            .graph_batch = &loaded->graph,
            .profile_batch = &loaded->profile,
            .graph_bytes = queued->graph_bytes,
        };
        importer->offset = queued->offset;
        hs_enter_machine(importer, payload.sequence->machine);
        hs_arena_reset(importer->pool, &importer->messages);
        uint32_t first_warning = importer->store->stats.warnings.count;
        HS_TRY(hs_blame(importer->store, payload.sequence->machine->file_name, first_warning,
                        kind->replay(importer, &payload)));
        replay->bytes_done += queued->bytes.size;
        HS_TRY(hs_progress(importer->pool->env, HS_STAGE_BUILD, replay->bytes_done, replay->bytes_total));
    }
    return HS_OK;
}

static hs_status replay_all(struct replay *replay)
{
    retry_untimed(replay->importer);
    HS_TRY(sort_queue(replay));
    measure_graphs(replay);
    HS_TRY(start_pipeline(replay));
    HS_TRY(replay_pass(replay, HS_PASS_DATA));
    HS_TRY(hs_complete_open_graphs(replay->importer));
    HS_TRY(hs_open_deobfuscator(replay->importer->trackers));
    HS_TRY(replay_pass(replay, HS_PASS_SYMBOLS));
    return replay_pass(replay, HS_PASS_DEOBFUSCATION);
}

hs_status hs_perfetto_finish(struct hs_perfetto *importer)
{
    struct replay replay = {.importer = importer};
    for (size_t i = 0; i < HS_COUNT(replay.slots); i++)
        replay.slots[i].pool = hs_pool_new(importer->pool->env);
    hs_status status = replay_all(&replay);
    hs_pipeline_stop(&replay.pipeline);
    hs_pager_close(&importer->pool->env->pager);
    for (size_t i = 0; i < HS_COUNT(replay.slots); i++)
        hs_pool_clear(&replay.slots[i].pool);
    return status;
}
