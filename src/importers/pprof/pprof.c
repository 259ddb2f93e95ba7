/* pprof: protobuf Profiles. The records of one come in any order and refer to each other by id, so the
 * stretch that holds each kind is walked in its turn. Nearly all their fields are plain numbers, which the
 * wire reader gives without decoding a message whole. That also lets a cut file keep its whole records. */
#include <inttypes.h>

#include "importers/file.h"
#include "importers/pprof/joined_pprof.h"
#include "importers/pprof/pprof.h"
#include "importers/profiles/samples.h"

enum { ID = 1 }; /* Of a mapping, a location or a function. */
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER, LABEL_UNIT };
enum { MAPPING_START = 2, MAPPING_LIMIT, MAPPING_OFFSET, MAPPING_FILE, MAPPING_BUILD_ID };
enum { LOCATION_MAPPING = 2, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_NAME = 2, FUNCTION_SYSTEM_NAME, FUNCTION_FILE, FUNCTION_START_LINE };

/* The varint fields of a message, by number. An absent one is 0. */
struct numbers {
    uint64_t of[HS_PPROF_DEFAULT_TYPE + 1];
};

struct function {
    hs_string name, file;
    int64_t start_line;
};

struct pprof {
    struct hs_trackers *trackers;
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_content *file;
    /* Of the current profile: by field number, from the first record of a kind to its last. */
    struct hs_pprof_records stretches[HS_PPROF_DEFAULT_TYPE + 1];
    struct numbers numbers;
    bool ends_with_string, lacks_strings, record_is_damaged;
    hs_string unknown, empty;
    hs_u32_array strings;
    HS_ARRAY(struct function) functions;
    struct hs_id_map function_places, mapping_rows, frame_rows; /* By the file's ids. */
    struct hs_sample_writer writer;
    uint32_t sample_count;
    hs_u32_array stack;
    hs_location_lines lines;
    HS_ARRAY(struct hs_sample_label) labels;
};

/* For the bytes where the wire reader gave up: whether they are the start of a field rather than damage. If
 * so, *field has as much as there is. */
static bool is_cut_field(struct hs_bytes rest, struct hs_wire_field *field)
{
    struct hs_wire wire = hs_wire_open(rest);
    uint64_t tag = 0;
    uint64_t size;
    bool has_header = hs_wire_varint(&wire, &tag) && hs_wire_varint(&wire, &size);
    *field = (struct hs_wire_field){(uint32_t)tag, 0, hs_skip(rest, (size_t)(wire.at - rest.data))};
    if (!has_header)
        return rest.size <= HS_LONGEST_VARINT;
    return tag >= HS_VARINT(1) && tag <= UINT32_MAX && (tag & 7) == HS_WIRE_BYTES;
}

enum sign { AGAINST = -1, NEUTRAL, IN_FAVOUR };

/* Judges a record by how it opens, since the rest may lie past the bytes at hand. No trace packet opens
 * with a number in field 1 or 2, and no text holds these control characters. */
static enum sign judge_record(const struct hs_wire_field *record, bool is_whole, bool *saw_string)
{
    uint32_t number = record->tag >> 3;
    if (number > HS_PPROF_STRING && number != HS_PPROF_PERIOD_TYPE)
        return NEUTRAL;
    if (record->tag != HS_BYTES(number))
        return AGAINST;
    if (number == HS_PPROF_STRING) {
        bool is_first = !*saw_string;
        *saw_string = true;
        return !is_first ? NEUTRAL : record->bytes.size ? AGAINST : is_whole ? IN_FAVOUR : NEUTRAL;
    }
    if (!record->bytes.size)
        return NEUTRAL;
    uint8_t first = record->bytes.data[0];
    if (first == HS_VARINT(1) || first == HS_VARINT(2) ||
        (number == HS_PPROF_SAMPLE &&
         (first == HS_BYTES(SAMPLE_LOCATIONS) || first == HS_BYTES(SAMPLE_VALUES))))
        return IN_FAVOUR;
    return number == HS_PPROF_SAMPLE_TYPE ? AGAINST : NEUTRAL;
}

bool hs_looks_like_pprof(struct hs_bytes start)
{
    enum { CONVINCING = 2 };
    int signs = 0;
    bool saw_string = false;
    struct hs_wire wire = hs_wire_open(start);
    while (wire.at < wire.end && signs < CONVINCING) {
        struct hs_bytes rest = hs_bytes_at(wire.at, (size_t)(wire.end - wire.at));
        struct hs_wire_field record;
        bool is_whole = hs_wire_next(&wire, &record);
        if (!is_whole && !is_cut_field(rest, &record))
            return false;
        enum sign sign = record.tag ? judge_record(&record, is_whole, &saw_string) : NEUTRAL;
        if (sign == AGAINST)
            return false;
        signs += sign;
    }
    return signs > 0;
}

static struct numbers read_numbers(struct pprof *pprof, struct hs_bytes message)
{
    struct numbers numbers = {0};
    struct hs_wire wire = hs_wire_open(message);
    for (struct hs_wire_field field; hs_wire_next(&wire, &field);)
        if ((field.tag & 7) == HS_WIRE_VARINT && field.tag >> 3 < HS_COUNT(numbers.of))
            numbers.of[field.tag >> 3] = field.value;
    pprof->record_is_damaged |= wire.damaged;
    return numbers;
}

/* Index 0 is the format's way to say "none". */
static hs_string string_or(struct pprof *pprof, uint64_t index, hs_string fallback)
{
    if (index < pprof->strings.count)
        return index ? pprof->strings.at[index] : fallback;
    pprof->lacks_strings = true;
    hs_count(pprof->store, HS_STAT_STACKPROFILE_INVALID_STRING_ID);
    return fallback;
}

static struct hs_bytes text_or(struct pprof *pprof, uint64_t index, const char *fallback)
{
    hs_string string = string_or(pprof, index, 0);
    return string ? hs_string_bytes(pprof->store, string) : hs_text(fallback);
}

/* HS_NONE for id 0, and for an id that the file does not define, which is counted. */
static uint32_t look_up(struct pprof *pprof, const struct hs_id_map *map, uint64_t id, enum hs_stat missing)
{
    uint32_t found = id ? hs_id_map_get(map, id) : HS_NONE;
    if (id && found == HS_NONE)
        hs_count(pprof->store, missing);
    return found;
}

static hs_status define(struct pprof *pprof, struct hs_id_map *map, uint64_t id, uint32_t row)
{
    pprof->record_is_damaged |= id && hs_id_map_get(map, id) != HS_NONE;
    return hs_id_map_put(pprof->pool, map, id, row);
}

static hs_status read_function(struct pprof *pprof, struct hs_bytes message)
{
    struct numbers fields = read_numbers(pprof, message);
    hs_string name = string_or(pprof, fields.of[FUNCTION_NAME], 0);
    if (!name || name == pprof->empty)
        name = string_or(pprof, fields.of[FUNCTION_SYSTEM_NAME], pprof->unknown);
    struct function function = {name, string_or(pprof, fields.of[FUNCTION_FILE], 0),
                                (int64_t)fields.of[FUNCTION_START_LINE]};
    HS_TRY(define(pprof, &pprof->function_places, fields.of[ID], pprof->functions.count));
    return HS_PUSH(pprof->pool, &pprof->functions, function);
}

static hs_status read_mapping(struct pprof *pprof, struct hs_bytes message)
{
    struct numbers fields = read_numbers(pprof, message);
    if (!fields.of[ID])
        return HS_OK;
    struct hs_mapping mapping = {
        .name = string_or(pprof, fields.of[MAPPING_FILE], pprof->unknown),
        .build_id = string_or(pprof, fields.of[MAPPING_BUILD_ID], pprof->empty),
        .exact_offset = (int64_t)fields.of[MAPPING_OFFSET],
        .start = (int64_t)fields.of[MAPPING_START],
        .end = (int64_t)fields.of[MAPPING_LIMIT],
    };
    uint32_t row;
    HS_TRY(hs_share_mapping(&pprof->trackers->stacks, 0, &mapping, &row));
    return define(pprof, &pprof->mapping_rows, fields.of[ID], row);
}

static hs_status read_lines(struct pprof *pprof, struct hs_bytes location)
{
    pprof->lines.count = 0;
    struct hs_wire wire = hs_wire_open(location);
    for (struct hs_wire_field field; hs_wire_seek(&wire, HS_BYTES(LOCATION_LINE), &field);) {
        struct numbers fields = read_numbers(pprof, field.bytes);
        uint32_t place = look_up(pprof, &pprof->function_places, fields.of[LINE_FUNCTION],
                                 HS_STAT_STACKPROFILE_INVALID_FRAME_ID);
        if (place == HS_NONE)
            continue;
        const struct function *function = &pprof->functions.at[place];
        int64_t line = (int64_t)fields.of[LINE_NUMBER];
        line = line > 0 ? line : function->start_line;
        struct hs_location_line entry = {function->name, {function->file, hs_integer_if(line > 0, line)}};
        HS_TRY(HS_PUSH(pprof->pool, &pprof->lines, entry));
    }
    return HS_OK;
}

static hs_status read_location(struct pprof *pprof, struct hs_bytes message)
{
    struct numbers fields = read_numbers(pprof, message);
    if (!fields.of[ID])
        return HS_OK;
    uint32_t mapping = look_up(pprof, &pprof->mapping_rows, fields.of[LOCATION_MAPPING],
                               HS_STAT_STACKPROFILE_INVALID_MAPPING_ID);
    uint32_t frame;
    HS_TRY(read_lines(pprof, message));
    HS_TRY(hs_track_location(&pprof->writer, mapping, fields.of[LOCATION_ADDRESS], &pprof->lines, &frame));
    return define(pprof, &pprof->frame_rows, fields.of[ID], frame);
}

static hs_status read_sample_type(struct pprof *pprof, struct hs_bytes message)
{
    struct numbers fields = read_numbers(pprof, message);
    return hs_add_sample_type(&pprof->writer, text_or(pprof, fields.of[TYPE_NAME], "unknown"),
                              text_or(pprof, fields.of[TYPE_UNIT], "count"));
}

static hs_status read_labels(struct pprof *pprof, struct hs_bytes sample)
{
    pprof->labels.count = 0;
    struct hs_wire wire = hs_wire_open(sample);
    for (struct hs_wire_field field; hs_wire_seek(&wire, HS_BYTES(SAMPLE_LABEL), &field);) {
        struct numbers fields = read_numbers(pprof, field.bytes);
        struct hs_sample_label label = {
            .key = string_or(pprof, fields.of[LABEL_KEY], pprof->empty),
            .text = string_or(pprof, fields.of[LABEL_TEXT], 0),
            .unit = string_or(pprof, fields.of[LABEL_UNIT], 0),
            .number = hs_integer_if(!fields.of[LABEL_TEXT], (int64_t)fields.of[LABEL_NUMBER]),
        };
        HS_TRY(HS_PUSH(pprof->pool, &pprof->labels, label));
    }
    pprof->record_is_damaged |= wire.damaged;
    return HS_OK;
}

static hs_status read_stack(struct pprof *pprof, struct hs_bytes sample, uint32_t *callsite)
{
    pprof->stack.count = 0;
    bool has_ids = false;
    struct hs_varints ids = hs_wire_varints(sample, SAMPLE_LOCATIONS);
    for (uint64_t id; hs_varints_next(&ids, &id); has_ids = true) {
        uint32_t frame = look_up(pprof, &pprof->frame_rows, id, HS_STAT_STACKPROFILE_INVALID_FRAME_ID);
        if (frame != HS_NONE)
            HS_TRY(HS_PUSH(pprof->pool, &pprof->stack, frame));
    }
    pprof->record_is_damaged |= hs_varints_damaged(&ids);
    if (!has_ids) /* A profiler that cannot walk a stack still reports the sample. */
        return hs_unknown_stack(&pprof->writer, callsite);
    if (!pprof->stack.count)
        hs_count(pprof->store, HS_STAT_STACKPROFILE_EMPTY_CALLSTACK);
    return hs_track_stack(&pprof->trackers->stacks, &pprof->stack, callsite);
}

static hs_status read_sample(struct pprof *pprof, struct hs_bytes message)
{
    int64_t values[HS_MAX_SAMPLE_TYPES];
    struct hs_profile_sample sample = {.values = values};
    HS_TRY(read_stack(pprof, message, &sample.callsite));
    HS_TRY(read_labels(pprof, message));
    sample.labels = pprof->labels.at;
    sample.label_count = pprof->labels.count;

    size_t listed = 0;
    struct hs_varints list = hs_wire_varints(message, SAMPLE_VALUES);
    for (uint64_t value; hs_varints_next(&list, &value); listed++)
        if (listed < pprof->writer.type_count)
            values[sample.value_count++] = (int64_t)value;
    pprof->record_is_damaged |= hs_varints_damaged(&list) || listed != pprof->writer.type_count;
    pprof->sample_count += sample.value_count > 0;
    return hs_write_sample(&pprof->writer, &sample);
}

static hs_status read_all(struct pprof *pprof, uint32_t number, const char *name,
                          hs_status (*read)(struct pprof *, struct hs_bytes))
{
    struct hs_pprof_records records = pprof->stretches[number];
    for (struct hs_wire_field record; hs_seek_record(&records, HS_BYTES(number), &record);) {
        HS_TRY(hs_check_cancelled(pprof->pool->env));
        pprof->record_is_damaged = false;
        HS_TRY(read(pprof, record.bytes));
        if (!pprof->record_is_damaged)
            continue;
        hs_count(pprof->store, HS_STAT_MALFORMED_MESSAGE);
        HS_TRY(hs_warn(pprof->store, HS_STAT_MALFORMED_MESSAGE,
                       hs_integer((int64_t)(records.next - record.bytes.size)),
                       "the profile holds a damaged %s", name));
    }
    return HS_OK;
}

static void note_record(struct pprof *pprof, const struct hs_wire_field *record,
                        struct hs_pprof_records place)
{
    uint32_t number = record->tag >> 3;
    if (number >= HS_COUNT(pprof->stretches))
        return;
    if (record->tag == HS_VARINT(number))
        pprof->numbers.of[number] = record->value;
    else if (pprof->stretches[number].end)
        pprof->stretches[number].end = place.end;
    else
        pprof->stretches[number] = place;
}

/* Reads the strings and the plain numbers, and finds the stretches of the rest. */
static hs_status survey(struct pprof *pprof, struct hs_pprof_records records)
{
    memset(pprof->stretches, 0, sizeof pprof->stretches);
    pprof->numbers = (struct numbers){0};
    uint64_t start = records.next;
    for (struct hs_wire_field record; hs_next_record(&records, &record); start = records.next) {
        HS_TRY(hs_check_cancelled(pprof->pool->env));
        note_record(pprof, &record, (struct hs_pprof_records){records.content, start, records.next});
        pprof->ends_with_string = record.tag == HS_BYTES(HS_PPROF_STRING);
        if (!pprof->ends_with_string)
            continue;
        hs_string string;
        HS_TRY(hs_intern(pprof->store, record.bytes, &string));
        HS_TRY(HS_PUSH(pprof->pool, &pprof->strings, string));
    }
    return HS_OK;
}

/* Go dates a delta profile by its end. */
static struct hs_profile_dump describe_dump(struct pprof *pprof, struct numbers fields)
{
    int64_t ts = HS_MAX((int64_t)fields.of[HS_PPROF_TIME_NANOS], 0);
    int64_t duration = HS_MAX((int64_t)fields.of[HS_PPROF_DURATION_NANOS], 0);
    int64_t period = (int64_t)fields.of[HS_PPROF_PERIOD];
    bool is_in_bytes = true;
    struct hs_pprof_records records = pprof->stretches[HS_PPROF_PERIOD_TYPE];
    for (struct hs_wire_field type; hs_seek_record(&records, HS_BYTES(HS_PPROF_PERIOD_TYPE), &type);)
        is_in_bytes = hs_equal(text_or(pprof, read_numbers(pprof, type.bytes).of[TYPE_UNIT], "bytes"),
                               hs_text("bytes"));
    struct hs_cell interval = hs_integer_if(is_in_bytes && period > 0, period);
    return (struct hs_profile_dump){
        .start_ts = HS_MAX(ts - duration, 0), .ts = ts, .interval = interval, .requested_interval = interval};
}

static hs_status read_profile(struct pprof *pprof, struct hs_pprof_records records)
{
    pprof->strings.count = pprof->functions.count = 0;
    pprof->lacks_strings = false;
    hs_id_map_clear(pprof->pool, &pprof->function_places);
    hs_id_map_clear(pprof->pool, &pprof->mapping_rows);
    hs_id_map_clear(pprof->pool, &pprof->frame_rows);
    HS_TRY(survey(pprof, records));
    if (!pprof->strings.count)
        return HS_OK;
    HS_TRY(read_all(pprof, HS_PPROF_FUNCTION, "function", read_function));
    HS_TRY(read_all(pprof, HS_PPROF_MAPPING, "mapping", read_mapping));
    HS_TRY(read_all(pprof, HS_PPROF_LOCATION, "location", read_location));
    HS_TRY(read_all(pprof, HS_PPROF_SAMPLE_TYPE, "sample type", read_sample_type));
    struct numbers fields = pprof->numbers;
    HS_TRY(hs_begin_samples(&pprof->writer, text_or(pprof, fields.of[HS_PPROF_DEFAULT_TYPE], "")));
    HS_TRY(read_all(pprof, HS_PPROF_SAMPLE, "sample", read_sample));
    return hs_end_samples(&pprof->writer, describe_dump(pprof, fields));
}

static hs_status import(struct pprof *pprof)
{
    struct hs_content *file = pprof->file;
    struct hs_pprof_parts parts = {0};
    HS_TRY(hs_split_pprof(pprof->pool, file, &parts));
    HS_TRY(hs_intern_text(pprof->store, HS_UNKNOWN_NAME, &pprof->unknown));
    HS_TRY(hs_intern_text(pprof->store, "", &pprof->empty));
    bool has_all_names = true;
    for (uint32_t i = 0; i < parts.list.count; i++) {
        HS_TRY(read_profile(pprof, parts.list.at[i].records));
        /* A cut between two strings breaks no record, but leaves names missing. */
        has_all_names &= pprof->strings.count && !(pprof->ends_with_string && pprof->lacks_strings);
    }
    uint64_t end = parts.end;
    if (end == file->size && has_all_names)
        return HS_OK;
    struct hs_wire_field unused;
    bool is_cut =
        end == file->size || is_cut_field(hs_content_at(file, end, HS_LONGEST_RECORD_HEADER), &unused);
    const char *fault = is_cut ? "cut off" : "damaged";
    if (!pprof->sample_count)
        return hs_fail(pprof->pool->env, HS_FORMAT, "the pprof profile is %s at byte %" PRIu64 ", before %s",
                       fault, end,
                       pprof->strings.count ? "its samples" : "the string table that names all it holds");
    enum hs_stat stat = is_cut ? HS_STAT_TRUNCATED_INPUT : HS_STAT_DAMAGED_INPUT;
    *hs_stat(pprof->store, stat) = is_cut ? 1 : *hs_stat(pprof->store, stat) + 1;
    return hs_warn(pprof->store, stat, hs_integer((int64_t)end),
                   "the pprof profile is %s; the records before that are kept", fault);
}

hs_status hs_import_pprof(struct hs_file *file)
{
    struct hs_trackers *trackers = file->importers->trackers;
    struct pprof pprof = {.trackers = trackers,
                          .store = trackers->store,
                          .pool = &file->pool,
                          .file = &file->content,
                          .writer = hs_sample_writer_new(trackers, &file->pool)};
    return import(&pprof);
}
