/* ProcessStats: polled memory counters. Rows follow the order of fields, so it is read off the wire. */
#include "importers/perfetto/payloads.h"

enum { STATS_PROCESSES = 1, THREAD_TID = 1, KIB = 1024 };
enum {
    PROCESS_PID = 1,
    PROCESS_THREADS = 11,
    PROCESS_PEAK_IS_RESETTABLE = 12,
    PROCESS_CHROME_PEAK = 14,
    PROCESS_FILES = 15,
};

/* By field number. */
static const struct {
    const char *type, *name;
    int scale;
} counters[] = {
    [2] = {"process_memory", "mem.virt", KIB},
    [3] = {"process_memory", "mem.rss", KIB},
    [4] = {"process_memory", "mem.rss.anon", KIB},
    [5] = {"process_memory", "mem.rss.file", KIB},
    [6] = {"process_memory", "mem.rss.shmem", KIB},
    [7] = {"process_memory", "mem.swap", KIB},
    [8] = {"process_memory", "mem.locked", KIB},
    [9] = {"process_memory", "mem.rss.watermark", KIB},
    [10] = {"oom_score_adj", "oom_score_adj", 1},
    [13] = {"chrome_process_stats", "chrome.private_footprint_kb", KIB},
    [14] = {"chrome_process_stats", "chrome.peak_resident_set_kb", KIB},
    [16] = {"smaps", "mem.smaps.rss", KIB},
    [17] = {"smaps", "mem.smaps.pss", KIB},
    [18] = {"smaps", "mem.smaps.pss.anon", KIB},
    [19] = {"smaps", "mem.smaps.pss.file", KIB},
    [20] = {"smaps", "mem.smaps.pss.smem", KIB},
    [21] = {"proc_stat_runtime", "runtime.user_ns", 1},
    [22] = {"proc_stat_runtime", "runtime.kernel_ns", 1},
    [23] = {"smaps", "mem.smaps.swap.pss", KIB},
    [24] = {"process_memory", "mem.dmabuf_rss", KIB},
};

static uint64_t last_varint(struct hs_bytes message, uint32_t number)
{
    uint64_t value = 0;
    struct hs_wire wire = hs_wire_open(message);
    for (struct hs_wire_field field; hs_wire_seek(&wire, HS_VARINT(number), &field);)
        value = field.value;
    return value;
}

static hs_status read_field(struct hs_perfetto *importer, uint64_t pid, int64_t ts,
                            const struct hs_wire_field *field)
{
    uint32_t number = field->tag >> 3;
    uint32_t row;
    if (field->tag == HS_BYTES(PROCESS_THREADS))
        return hs_mention_tid(importer, pid, last_varint(field->bytes, THREAD_TID), &row);
    if (number == PROCESS_FILES || number == PROCESS_PEAK_IS_RESETTABLE)
        return hs_mention_pid(importer, pid, &row);
    if (field->tag != HS_VARINT(number) || number >= HS_COUNT(counters) || !counters[number].name) {
        *hs_stat(importer->store, HS_STAT_PROC_STAT_UNKNOWN_COUNTERS) += number != PROCESS_PID;
        return HS_OK;
    }
    uint32_t track;
    HS_TRY(hs_mention_pid(importer, pid, &row));
    HS_TRY(hs_process_track(&importer->trackers->counters, row, counters[number].type, counters[number].name,
                            &track));
    return hs_add_reading(importer->store, track, ts, (double)(int64_t)field->value * counters[number].scale);
}

static hs_status read_processes(struct hs_perfetto *importer, const struct hs_payload *payload,
                                bool chrome_fields)
{
    struct hs_wire processes = hs_wire_open(payload->bytes);
    bool damaged = false;
    for (struct hs_wire_field process; hs_wire_seek(&processes, HS_BYTES(STATS_PROCESSES), &process);) {
        uint64_t pid = last_varint(process.bytes, PROCESS_PID);
        struct hs_wire wire = hs_wire_open(process.bytes);
        for (struct hs_wire_field field; hs_wire_next(&wire, &field);) {
            uint32_t number = field.tag >> 3;
            if (chrome_fields == (number >= PROCESS_PEAK_IS_RESETTABLE && number <= PROCESS_CHROME_PEAK))
                HS_TRY(read_field(importer, pid, payload->ts, &field));
        }
        damaged |= wire.damaged;
    }
    return !chrome_fields && (damaged || processes.damaged) ? hs_report_malformed(importer, "ProcessStats")
                                                            : HS_OK;
}

/* Chrome's fields get their rows first, as in Perfetto. */
hs_status hs_replay_process_stats(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    HS_TRY(read_processes(importer, payload, true));
    return read_processes(importer, payload, false);
}
