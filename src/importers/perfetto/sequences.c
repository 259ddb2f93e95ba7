/* Machines, and the incremental state of their sequences. */
#include "importers/perfetto/messages.h"

enum { DEFAULTS_PERF_SAMPLE = 12, DEFAULTS_CLOCK_ID = 58 };

/* Enters a machine for the first time in this file. Its sequences and clocks are the file's own, but it keeps
 * the trace clock that an earlier file chose, so that all files share one timeline. */
static hs_status open_machine(struct hs_perfetto *importer, uint32_t place)
{
    if (place == HS_MAX_MACHINES)
        return hs_fail(importer->pool->env, HS_LIMIT, "the trace covers more than %d machines",
                       HS_MAX_MACHINES);
    struct hs_machine *machine = hs_arena_alloc(importer->pool, &importer->lasting, sizeof *machine);
    if (!machine)
        return HS_NOMEM;
    HS_TRY(hs_stats_open_scope(importer->store, place, importer->file.id));
    *machine = (struct hs_machine){
        .id = place,
        .trace_id = importer->file.id,
        .stat_scope = importer->store->stats.scope,
        .file_name = importer->file.name,
        .art_mapping = HS_NONE,
    };
    hs_enter_machine(importer, machine);
    if (place == importer->machines.count) {
        HS_TRY(HS_PUSH(importer->pool, &importer->machines, machine));
        return hs_add_idle_task(&importer->trackers->processes, place);
    }
    machine->listed_packages = importer->machines.at[place]->listed_packages;
    machine->clocks.chosen_clock = importer->machines.at[place]->clocks.chosen_clock;
    machine->clocks.is_settled = machine->clocks.chosen_clock != 0;
    importer->machines.at[place] = machine;
    return HS_OK;
}

hs_status hs_enter_packet_machine(struct hs_perfetto *importer, uint32_t machine_id, bool is_marker)
{
    uint32_t place = machine_id ? hs_map_get(&importer->machine_places, machine_id) : 0;
    if (place == HS_NONE) {
        /* A trace of one remote machine reads like a trace of the host. */
        place = importer->host_is_taken ? importer->machines.count : 0;
        HS_TRY(hs_map_put(importer->pool, &importer->machine_places, machine_id, place));
    }
    importer->host_is_taken |= machine_id || !is_marker;
    if (place == importer->machines.count || importer->machines.at[place]->trace_id != importer->file.id)
        return open_machine(importer, place);
    hs_enter_machine(importer, importer->machines.at[place]);
    return HS_OK;
}

struct hs_sequence *hs_find_sequence(const struct hs_perfetto *importer, uint32_t id)
{
    uint32_t place = hs_map_get(&importer->machine->sequence_places, id);
    return place == HS_NONE ? NULL : importer->sequences.at[place];
}

hs_status hs_sequence_of(struct hs_perfetto *importer, uint32_t id, struct hs_sequence **sequence)
{
    *sequence = hs_find_sequence(importer, id);
    if (*sequence)
        return HS_OK;
    *sequence = hs_arena_alloc(importer->pool, &importer->lasting, sizeof **sequence);
    if (!*sequence)
        return HS_NOMEM;
    **sequence = (struct hs_sequence){
        .machine = importer->machine, .id = id, .place = importer->sequences.count, .perf_session = HS_NONE};
    HS_TRY(HS_PUSH(importer->pool, &importer->sequences, *sequence));
    return hs_map_put(importer->pool, &importer->machine->sequence_places, id, (*sequence)->place);
}

void hs_break_sequence(struct hs_sequence *sequence)
{
    sequence->is_valid = false;
    sequence->epoch = NULL;
    sequence->sample_clock = 0;
}

void hs_clear_sequence(struct hs_sequence *sequence)
{
    hs_break_sequence(sequence);
    sequence->is_valid = true;
    sequence->interned = NULL;
    sequence->defaults = NULL;
}

hs_status hs_set_defaults(struct hs_perfetto *importer, struct hs_sequence *sequence, struct hs_bytes message)
{
    struct hs_defaults *defaults = hs_arena_alloc(importer->pool, &importer->lasting, sizeof *defaults);
    if (!defaults)
        return HS_NOMEM;
    struct hs_wire wire = hs_wire_open(message);
    for (struct hs_wire_field field; hs_wire_next(&wire, &field);) {
        if (field.tag == HS_VARINT(DEFAULTS_CLOCK_ID)) {
            defaults->clock = (uint32_t)field.value;
        } else if (field.tag == HS_BYTES(DEFAULTS_PERF_SAMPLE)) {
            defaults->perf_sample = field.bytes;
            defaults->perf_sample.data = hs_arena_copy(importer->pool, &importer->lasting, field.bytes);
            if (!defaults->perf_sample.data)
                return HS_NOMEM;
        }
    }
    sequence->defaults = defaults;
    return hs_check_wire(importer, &wire, "TracePacketDefaults");
}
