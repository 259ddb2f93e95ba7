/* TraceStats: the tracing service's account of its buffers. A later one replaces an earlier one. */
#include "importers/perfetto/payloads.h"
#include "protos/service.pb-c.h"

struct reported {
    enum hs_stat stat;
    uint64_t value;
};

static void set_all(struct hs_store *store, const struct reported *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *hs_stat(store, values[i].stat) = (int64_t)values[i].value;
}

static hs_status read_buffer(struct hs_store *store, int64_t index, const Hs__BufferStats *buffer)
{
    const struct reported values[] = {
        {HS_STAT_TRACED_BUF_BUFFER_SIZE, buffer->buffer_size},
        {HS_STAT_TRACED_BUF_BYTES_WRITTEN, buffer->bytes_written},
        {HS_STAT_TRACED_BUF_BYTES_OVERWRITTEN, buffer->bytes_overwritten},
        {HS_STAT_TRACED_BUF_BYTES_READ, buffer->bytes_read},
        {HS_STAT_TRACED_BUF_PADDING_BYTES_WRITTEN, buffer->padding_bytes_written},
        {HS_STAT_TRACED_BUF_PADDING_BYTES_CLEARED, buffer->padding_bytes_cleared},
        {HS_STAT_TRACED_BUF_CHUNKS_WRITTEN, buffer->chunks_written},
        {HS_STAT_TRACED_BUF_CHUNKS_REWRITTEN, buffer->chunks_rewritten},
        {HS_STAT_TRACED_BUF_CHUNKS_OVERWRITTEN, buffer->chunks_overwritten},
        {HS_STAT_TRACED_BUF_CHUNKS_DISCARDED, buffer->chunks_discarded},
        {HS_STAT_TRACED_BUF_CHUNKS_READ, buffer->chunks_read},
        {HS_STAT_TRACED_BUF_CHUNKS_RELOCATED, buffer->chunks_relocated},
        {HS_STAT_TRACED_BUF_CHUNKS_COMMITTED_OUT_OF_ORDER, buffer->chunks_committed_out_of_order},
        {HS_STAT_TRACED_BUF_WRITE_WRAP_COUNT, buffer->write_wrap_count},
        {HS_STAT_TRACED_BUF_PATCHES_SUCCEEDED, buffer->patches_succeeded},
        {HS_STAT_TRACED_BUF_PATCHES_FAILED, buffer->patches_failed},
        {HS_STAT_TRACED_BUF_READAHEADS_SUCCEEDED, buffer->readaheads_succeeded},
        {HS_STAT_TRACED_BUF_READAHEADS_FAILED, buffer->readaheads_failed},
        {HS_STAT_TRACED_BUF_ABI_VIOLATIONS, buffer->abi_violations},
        {HS_STAT_TRACED_BUF_TRACE_WRITER_PACKET_LOSS, buffer->trace_writer_packet_loss},
    };
    for (size_t i = 0; i < HS_COUNT(values); i++)
        HS_TRY(hs_stat_set_at(store, values[i].stat, index, (int64_t)values[i].value));
    return HS_OK;
}

static hs_status read_filter(struct hs_store *store, const Hs__FilterStats *filter)
{
    const struct reported values[] = {
        {HS_STAT_FILTER_INPUT_PACKETS, filter->input_packets},
        {HS_STAT_FILTER_INPUT_BYTES, filter->input_bytes},
        {HS_STAT_FILTER_OUTPUT_BYTES, filter->output_bytes},
        {HS_STAT_FILTER_ERRORS, filter->errors},
        {HS_STAT_FILTER_TIME_TAKEN_NS, filter->time_taken_ns},
    };
    set_all(store, values, HS_COUNT(values));
    for (size_t i = 0; i < filter->n_bytes_discarded_per_buffer; i++)
        HS_TRY(hs_stat_set_at(store, HS_STAT_TRACED_BUF_BYTES_FILTERED_OUT, (int64_t)i,
                              (int64_t)filter->bytes_discarded_per_buffer[i]));
    return HS_OK;
}

/* The causes are in the order of their bits, both here and in the list of statistics. */
_Static_assert(HS_STAT_TRACED_BUF_DATA_LOSS_READ_GAP + HS_LOSS_CAUSES - 1 ==
                   HS_STAT_TRACED_BUF_DATA_LOSS_SMB_FULL,
               "one statistic for each cause of loss");

/* With `reset` the buffer's sums go back to 0; otherwise the sequence's losses are added to them. */
static hs_status sum_losses(struct hs_store *store, const struct hs_sequence *sequence, uint32_t buffer,
                            bool reset)
{
    bool lost_whole = sequence->needy_packets && sequence->needy_packets_dropped == sequence->needy_packets;
    struct reported values[2 + HS_LOSS_CAUSES] = {
        {HS_STAT_TRACED_BUF_SEQUENCE_PACKET_LOSS, sequence->losses},
        {HS_STAT_TRACED_BUF_INCREMENTAL_SEQUENCES_DROPPED, lost_whole},
    };
    size_t count = 2;
    for (unsigned cause = 0; cause < HS_LOSS_CAUSES; cause++)
        if (sequence->losses_by_cause[cause])
            values[count++] = (struct reported){HS_STAT_TRACED_BUF_DATA_LOSS_READ_GAP + cause,
                                                sequence->losses_by_cause[cause]};
    for (size_t i = 0; i < count; i++)
        HS_TRY(reset ? hs_stat_set_at(store, values[i].stat, buffer, 0)
                     : hs_stat_add_at(store, values[i].stat, buffer, (int64_t)values[i].value));
    return HS_OK;
}

static hs_status read_writers(struct hs_perfetto *importer, const Hs__TraceStats *stats, bool reset)
{
    for (size_t i = 0; i < stats->n_writer_stats; i++) {
        const struct hs_sequence *sequence =
            hs_find_sequence(importer, (uint32_t)stats->writer_stats[i]->sequence_id);
        if (sequence)
            HS_TRY(sum_losses(importer->store, sequence, stats->writer_stats[i]->buffer, reset));
    }
    return HS_OK;
}

hs_status hs_read_trace_stats(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    struct hs_store *store = importer->store;
    HS_DECODE_OR_RETURN(importer, Hs__TraceStats, hs__trace_stats__descriptor, stats, payload->bytes);
    const struct reported values[] = {
        {HS_STAT_TRACED_PRODUCERS_CONNECTED, stats->producers_connected},
        {HS_STAT_TRACED_PRODUCERS_SEEN, stats->producers_seen},
        {HS_STAT_TRACED_DATA_SOURCES_REGISTERED, stats->data_sources_registered},
        {HS_STAT_TRACED_DATA_SOURCES_SEEN, stats->data_sources_seen},
        {HS_STAT_TRACED_TRACING_SESSIONS, stats->tracing_sessions},
        {HS_STAT_TRACED_TOTAL_BUFFERS, stats->total_buffers},
        {HS_STAT_TRACED_CHUNKS_DISCARDED, stats->chunks_discarded},
        {HS_STAT_TRACED_PATCHES_DISCARDED, stats->patches_discarded},
        {HS_STAT_TRACED_FLUSHES_REQUESTED, stats->flushes_requested},
        {HS_STAT_TRACED_FLUSHES_SUCCEEDED, stats->flushes_succeeded},
        {HS_STAT_TRACED_FLUSHES_FAILED, stats->flushes_failed},
    };
    set_all(store, values, HS_COUNT(values));
    if (stats->final_flush_outcome == HS__TRACE_STATS__FLUSH_OUTCOME__FINAL_FLUSH_SUCCEEDED)
        hs_count(store, HS_STAT_TRACED_FINAL_FLUSH_SUCCEEDED);
    if (stats->final_flush_outcome == HS__TRACE_STATS__FLUSH_OUTCOME__FINAL_FLUSH_FAILED)
        hs_count(store, HS_STAT_TRACED_FINAL_FLUSH_FAILED);
    for (size_t i = 0; i < stats->n_buffer_stats; i++)
        HS_TRY(read_buffer(store, (int64_t)i, stats->buffer_stats[i]));
    if (stats->filter_stats)
        HS_TRY(read_filter(store, stats->filter_stats));
    HS_TRY(read_writers(importer, stats, true));
    return read_writers(importer, stats, false);
}
