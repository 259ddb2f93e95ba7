/* Payloads from the tracing service: clocks, the device, the settings and the recording's life cycle. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "importers/perfetto/payloads.h"
#include "protos/config.pb-c.h"

/* From this version on, the service flushes by itself when it streams to a file. */
enum { FIRST_FLUSHING_VERSION = 54 };

enum scope { OF_MACHINE = 1, OF_FILE = 2, REPEATED = 4 };

static struct hs_fact fact(const struct hs_perfetto *importer, const char *name, unsigned scope)
{
    return (struct hs_fact){
        .name = hs_text(name),
        .machine = scope & OF_MACHINE ? importer->machine->id : HS_NONE,
        .file = scope & OF_FILE ? importer->file.id : HS_NONE,
        .repeats = scope & REPEATED,
    };
}

static hs_status set_text(struct hs_perfetto *importer, const char *name, unsigned scope,
                          struct hs_bytes text)
{
    return hs_set_text(&importer->trackers->metadata, fact(importer, name, scope), text);
}

static hs_status set_number(struct hs_perfetto *importer, const char *name, unsigned scope,
                            struct hs_cell number)
{
    return number.present
               ? hs_set_number(&importer->trackers->metadata, fact(importer, name, scope), number.value)
               : HS_OK;
}

/* Sets what has been put together in importer->text. */
static hs_status set_built_text(struct hs_perfetto *importer, const char *name, unsigned scope)
{
    HS_TRY(importer->text.status);
    return set_text(importer, name, scope, hs_buffer_bytes(&importer->text));
}

hs_status hs_read_clock_snapshot(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    HS_DECODE_OR_RETURN(importer, Hs__ClockSnapshot, hs__clock_snapshot__descriptor, snapshot,
                        payload->bytes);
    return hs_clocks_add_snapshot(&importer->machine->clocks, importer->store, importer->pool,
                                  payload->sequence->id, snapshot);
}

hs_status hs_read_service_event(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    HS_DECODE_OR_RETURN(importer, Hs__TracingServiceEvent, hs__tracing_service_event__descriptor, event,
                        payload->bytes);
    const unsigned scope = OF_MACHINE | OF_FILE;
    int64_t ts = payload->ts;
    HS_TRY(set_number(importer, "tracing_started_ns", scope, hs_integer_if(event->tracing_started, ts)));
    HS_TRY(set_number(importer, "tracing_disabled_ns", scope, hs_integer_if(event->tracing_disabled, ts)));
    HS_TRY(set_number(importer, "all_data_source_started_ns", scope,
                      hs_integer_if(event->all_data_sources_started, ts)));
    HS_TRY(set_number(importer, "all_data_source_flushed_ns", scope | REPEATED,
                      hs_integer_if(event->all_data_sources_flushed, ts)));
    const Hs__TracingServiceEvent__DataSources *slow = event->slow_starting_data_sources;
    for (size_t i = 0; slow && i < slow->n_data_source; i++) {
        struct hs_buffer *text = hs_buffer_reset(&importer->text);
        hs_buffer_add(text, HS_TEXT_FIELD(slow->data_source[i], producer_name));
        hs_buffer_add_text(text, " ");
        hs_buffer_add(text, HS_TEXT_FIELD(slow->data_source[i], data_source_name));
        HS_TRY(set_built_text(importer, "slow_start_data_source", scope | REPEATED));
    }
    if (event->clone_started)
        *hs_stat(importer->store, HS_STAT_TRACED_CLONE_STARTED_TIMESTAMP_NS) = ts;
    if (!event->has_buffer_cloned)
        return HS_OK;
    return hs_stat_set_at(importer->store, HS_STAT_TRACED_BUF_CLONE_DONE_TIMESTAMP_NS, event->buffer_cloned,
                          ts);
}

/* For recorders from before SystemInfo had the SDK version. */
static struct hs_cell sdk_of_release(struct hs_bytes release)
{
    static const struct {
        const char *release;
        int sdk;
    } releases[] = {{"5.0", 21}, {"5.0.1", 21}, {"5.0.2", 21}, {"5.1", 22}, {"5.1.1", 22},
                    {"6.0", 23}, {"7.0", 24},   {"7.1", 25},   {"8.0", 26}, {"8.1", 27},
                    {"9", 28},   {"10", 29},    {"11", 30},    {"12", 31}};
    for (size_t i = 0; i < HS_COUNT(releases); i++)
        if (hs_equal(release, hs_text(releases[i].release)))
            return hs_integer(releases[i].sdk);
    return hs_integer_if(hs_starts_with(release, "S") || hs_starts_with(release, "T"), 31);
}

/* BRAND/PRODUCT/DEVICE:RELEASE/ID/INCREMENTAL:TYPE/TAGS */
static hs_status read_fingerprint(struct hs_perfetto *importer, struct hs_bytes fingerprint,
                                  struct hs_cell sdk)
{
    struct hs_bytes build = hs_after(fingerprint, ":");
    struct hs_bytes incremental = hs_after(hs_after(build, "/"), "/");
    HS_TRY(set_text(importer, "android_build_fingerprint", OF_MACHINE, fingerprint));
    if (hs_contains(incremental, ":"))
        HS_TRY(set_text(importer, "android_incremental_build", OF_MACHINE, hs_before(incremental, ":")));
    return set_number(importer, "android_sdk_version", OF_MACHINE,
                      sdk.present ? sdk : sdk_of_release(hs_before(build, "/")));
}

static void read_service_version(struct hs_perfetto *importer, struct hs_bytes version)
{
    char digits[8] = "";
    struct hs_bytes major = hs_head(hs_after(version, "Perfetto v"), sizeof digits - 1);
    if (major.size)
        memcpy(digits, major.data, major.size);
    importer->file.service_version = (unsigned)strtoul(digits, NULL, 10);
}

hs_status hs_read_system_info(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    HS_DECODE_OR_RETURN(importer, Hs__SystemInfo, hs__system_info__descriptor, info, payload->bytes);
    static const Hs__SystemInfo__Utsname no_kernel = HS__SYSTEM_INFO__UTSNAME__INIT;
    const Hs__SystemInfo__Utsname *kernel = info->utsname ? info->utsname : &no_kernel;
#define SAME_NAME(field)                                                                                     \
    {                                                                                                        \
#field, HS_TEXT_FIELD(info, field)                                                                   \
    }
    const struct {
        const char *name;
        struct hs_bytes text;
    } texts[] = {
        {"system_name", HS_TEXT_FIELD(kernel, sysname)},
        {"system_version", HS_TEXT_FIELD(kernel, version)},
        {"system_release", HS_TEXT_FIELD(kernel, release)},
        {"system_machine", HS_TEXT_FIELD(kernel, machine)},
        SAME_NAME(tracing_service_version),
        SAME_NAME(android_soc_model),
        SAME_NAME(android_guest_soc_model),
        SAME_NAME(android_hardware_revision),
        SAME_NAME(android_storage_model),
        SAME_NAME(android_ram_model),
        SAME_NAME(android_device_manufacturer),
        SAME_NAME(android_serial_console),
    };
#undef SAME_NAME
    for (size_t i = 0; i < HS_COUNT(texts); i++)
        HS_TRY(set_text(importer, texts[i].name, OF_MACHINE, texts[i].text));
    if (info->has_tracing_service_version)
        read_service_version(importer, HS_TEXT_FIELD(info, tracing_service_version));
    HS_TRY(read_fingerprint(importer, HS_TEXT_FIELD(info, android_build_fingerprint),
                            HS_CELL_FIELD(info, android_sdk_version)));
    HS_TRY(set_number(importer, "timezone_off_mins", OF_MACHINE, HS_CELL_FIELD(info, timezone_off_mins)));
    HS_TRY(set_number(importer, "system_ram_bytes", OF_MACHINE, HS_CELL_FIELD(info, system_ram_bytes)));
    uint64_t gigabytes = (info->system_ram_bytes / 500000000 + 1) / 2;
    return set_number(importer, "system_ram_gb", OF_MACHINE,
                      hs_integer_if(info->has_system_ram_bytes, (int64_t)gigabytes));
}

hs_status hs_set_trace_uuid(struct hs_trackers *trackers, uint32_t trace_id, uint64_t high, uint64_t low)
{
    char text[40];
    snprintf(text, sizeof text, "%08" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%012" PRIx64,
             high >> 32, high >> 16 & 0xffff, high & 0xffff, low >> 48, low & 0xffffffffffff);
    struct hs_fact uuid = {hs_text("trace_uuid"), HS_NONE, trace_id};
    return hs_set_text(&trackers->metadata, uuid, hs_text(text));
}

static hs_status set_uuid(struct hs_perfetto *importer, int64_t high, int64_t low)
{
    importer->has_uuid = true;
    return hs_set_trace_uuid(importer->trackers, importer->file.id, (uint64_t)high, (uint64_t)low);
}

hs_status hs_read_trace_uuid(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    HS_DECODE_OR_RETURN(importer, Hs__TraceUuid, hs__trace_uuid__descriptor, uuid, payload->bytes);
    if (!uuid->msb && !uuid->lsb)
        return HS_OK;
    importer->file.has_uuid_packet = true;
    return set_uuid(importer, uuid->msb, uuid->lsb);
}

static hs_status set_attributes(struct hs_perfetto *importer, const Hs__TraceAttributes *attributes)
{
    for (size_t i = 0; attributes && i < attributes->n_attribute; i++) {
        const Hs__TraceAttributes__Attribute *attribute = attributes->attribute[i];
        struct hs_buffer *name = hs_buffer_reset(&importer->text);
        hs_buffer_add_text(name, "trace_attribute.");
        hs_buffer_add(name, HS_TEXT_FIELD(attribute, key));
        HS_TRY(name->status);
        struct hs_fact named = fact(importer, NULL, OF_MACHINE | OF_FILE);
        named.name = hs_buffer_bytes(name);
        HS_TRY(
            attribute->has_long_value
                ? hs_set_number(&importer->trackers->metadata, named, attribute->long_value)
                : hs_set_text(&importer->trackers->metadata, named, HS_TEXT_FIELD(attribute, string_value)));
    }
    return HS_OK;
}

hs_status hs_read_trace_attributes(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    HS_DECODE_OR_RETURN(importer, Hs__TraceAttributes, hs__trace_attributes__descriptor, attributes,
                        payload->bytes);
    return set_attributes(importer, attributes);
}

hs_status hs_read_trace_config(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    HS_DECODE_OR_RETURN(importer, Hs__TraceConfig, hs__trace_config__descriptor, config, payload->bytes);
    importer->file.streams_without_flush = config->write_into_file && !config->flush_period_ms;
    for (size_t i = 0; config->write_into_file && i < config->n_buffers; i++)
        if (config->buffers[i]->fill_policy == HS__BUFFER_CONFIG__FILL_POLICY__DISCARD)
            HS_TRY(hs_stat_add_at(importer->store, HS_STAT_CONFIG_WRITE_INTO_FILE_DISCARD, (int64_t)i, 1));
    if ((config->trace_uuid_msb || config->trace_uuid_lsb) && !importer->file.has_uuid_packet)
        HS_TRY(set_uuid(importer, config->trace_uuid_msb, config->trace_uuid_lsb));
    HS_TRY(set_text(importer, "unique_session_name", OF_FILE, HS_TEXT_FIELD(config, unique_session_name)));
    HS_TRY(set_attributes(importer, config->trace_attributes));
    hs_print_message(hs_buffer_reset(&importer->text), &hs__trace_config__descriptor, payload->bytes);
    return set_built_text(importer, "trace_config_pbtxt", OF_FILE);
}

hs_status hs_describe_trace(struct hs_perfetto *importer)
{
    hs_enter_machine(importer, importer->machines.at[0]);
    *hs_stat(importer->store, HS_STAT_CONFIG_WRITE_INTO_FILE_NO_FLUSH) =
        importer->file.streams_without_flush && importer->file.service_version < FIRST_FLUSHING_VERSION;
    if (!importer->store->realtime.count && !importer->store->monotonic.count)
        HS_TRY(hs_clocks_keep_readings(&importer->machine->clocks, importer->store));
    uint32_t clock = importer->machine->clocks.chosen_clock;
    return set_number(importer, "trace_time_clock_id", 0, hs_integer_if(clock, clock));
}
